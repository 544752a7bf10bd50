// Symbolic values. Equal expressions of equal values are one term, so terms compare by address.
#ifndef FERRY_PLUGIN_CHECKS_TERMS_H
#define FERRY_PLUGIN_CHECKS_TERMS_H

#include "precompiled.h"

namespace ferry {
struct term {
    enum { constant = -1, unknown = -2, opaque = -3 };
    int operation; // One of those, or a clang::BinaryOperatorKind.
    int64_t number; // A constant's value, or what tells one opaque operation from another.
    const term *left, *right;
    unsigned time; // When the newest unknown in it was made.
    bool has_opaque; // It may then differ from itself: memory changes, and a NaN is unequal.

    bool is_constant() const { return operation == constant; }
    bool is(int64_t value) const { return is_constant() && number == value; }
};

class term_table {
  public:
    unsigned tick() { return ++clock; }

    const term *constant(int64_t number) { return find(term::constant, number, nullptr, nullptr); }
    const term *unknown() { return find(term::unknown, tick(), nullptr, nullptr); }
    // An operation of which nothing is known but its operands.
    const term *opaque(int64_t tag, const term *left, const term *right = nullptr) {
        return find(term::opaque, tag, left, right);
    }
    // An operation on integers, folded as far as is simple.
    const term *apply(clang::BinaryOperatorKind operation, const term *left, const term *right);
    const term *negation(const term *value);
    // 1 if `value` is not 0.
    const term *truth(const term *value);
    const term *substitute(const term *within, const term *from, const term *to, int depth = 6);

    // For the negation of a truth value, that value. Otherwise null.
    static const term *negated_in(const term *value);

  private:
    const term *find(int operation, int64_t number, const term *left, const term *right);
    const term *compare(clang::BinaryOperatorKind operation, const term *left, const term *right);

    std::map<std::tuple<int, int64_t, const term *, const term *>, term> terms;
    unsigned clock = 0;
};
} // namespace ferry

#endif
