// What the check of writes knows at one point of a function, over all the paths that lead there.
#ifndef FERRY_PLUGIN_CHECKS_STATE_H
#define FERRY_PLUGIN_CHECKS_STATE_H

#include "terms.h"

namespace ferry {
// A variable, a compound literal, or a function's result.
struct object {
    const clang::VarDecl *variable = nullptr; // Null unless it is a variable of the user's.
    int64_t bits = 0;
    unsigned time = 0; // When it was declared.
    const term *first_value = nullptr;
    bool is_static = false;
    bool is_initialised = false; // It may hold a value when a launch captures it.
    bool has_escaped = false; // Its address is in memory that the check does not follow.
};

// Some bits of an object.
struct range {
    object *base;
    int64_t begin, end;

    bool overlaps(const range &other) const {
        return base == other.base && begin < other.end && other.begin < end;
    }
    bool operator<(const range &other) const {
        return std::tie(base, begin, end) < std::tie(other.base, other.begin, other.end);
    }
};

constexpr int64_t unknown_offset = -1;

// Where a pointer may point.
struct target {
    range bounds = {}; // The array or member. With no base: a view's elements, or the heap.
    int64_t offset = unknown_offset;
    bool is_original = false; // In a body: the variable itself, and not the body's copy of it.
    bool is_element = false;
};
using targets = llvm::SmallVector<target, 1>;
void add_targets(targets &to, const targets &more);

// Where a variable is used: the statement in the body, and the one in a helper that it calls.
struct site {
    clang::SourceLocation place, within_helper;
    const clang::FunctionDecl *unseen_helper = nullptr; // It was given the address, and may write.
};

// A write in a body that the code after the launch cannot see.
struct lost_write {
    site where;
    bool is_temporary; // The body itself reads what it wrote.
};

// A truth value, and whether it holds.
using assumption = std::pair<const term *, bool>;

// That a range has been set since the index began or, after a launch, since the launch.
struct definition {
    enum certainty_level {
        on_some_paths,
        by_all_indices_or_none, // Under a condition that is the same for every index.
        always,
    } certainty = always;
    // Only the one element at this address is set. Null if the whole range is.
    const term *element = nullptr;
    bool is_array = false;
    // The paths that skip the write are presumed not to read it: in a loop, or to the index's end.
    enum { never, in_loop, in_index } is_presumed = never;
    // For a write on some paths. It happened if all the assumptions of one guard hold, and also if
    // the term of one flag differs from its constant.
    std::vector<std::set<assumption>> guards;
    std::vector<std::pair<const term *, int64_t>> flags;
};

// Why two paths that meet had parted. For a loop, the other path is the one that skipped it.
enum class divergence { varying, uniform, varying_loop, uniform_loop };

struct state {
    bool is_reachable = false;
    std::map<object *, const term *> values;
    // By the offset of the pointer in its object. One with no entry points to unknown memory.
    std::map<std::pair<object *, int64_t>, targets> pointers;
    std::map<range, definition> definitions;
    std::map<range, lost_write> lost;
    std::set<assumption> assumptions;

    const term *value_of(object *variable) const;
    void forget(object *variable);
    // Gives the variable an unknown value, which stands for any that it has in a loop.
    void widen(object *variable, term_table &terms);
    void assume(const term *condition, bool holds, term_table &terms);
    void join(state other, term_table &terms, divergence why = divergence::varying);

    void undefine(const range &bits);
    // The parts of `bits` that are not set with at least this certainty.
    std::vector<range> undefined(const range &bits, definition::certainty_level certainty) const;
    bool has_same_targets(const state &other) const;
};
} // namespace ferry

#endif
