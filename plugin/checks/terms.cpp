#include "terms.h"

using namespace clang;
using namespace ferry;

namespace {
bool is_truth_value(const term *value) {
    return value->operation == BO_LT || value->operation == BO_EQ || value->operation == BO_LAnd ||
           value->operation == BO_LOr;
}

// Splits `value` into a term and a constant that is added to it.
std::pair<const term *, int64_t> split_sum(const term *value) {
    if (value->is_constant()) return {nullptr, value->number};
    if (value->operation == BO_Add && value->right->is_constant())
        return {value->left, value->right->number};
    return {value, 0};
}

std::optional<int64_t> fold(BinaryOperatorKind operation, int64_t left, int64_t right) {
    const auto a = static_cast<uint64_t>(left), b = static_cast<uint64_t>(right);
    const bool are_positive = left >= 0 && right > 0; // Signed and unsigned operations then agree.
    switch (operation) {
    case BO_Add:
        return a + b;
    case BO_Sub:
        return a - b;
    case BO_Mul:
        return a * b;
    case BO_And:
        return a & b;
    case BO_Or:
        return a | b;
    case BO_Xor:
        return a ^ b;
    case BO_LAnd:
        return a && b;
    case BO_LOr:
        return a || b;
    case BO_Div:
        return are_positive ? std::optional<int64_t>(a / b) : std::nullopt;
    case BO_Rem:
        return are_positive ? std::optional<int64_t>(a % b) : std::nullopt;
    case BO_Shl:
        return b < 64 ? std::optional<int64_t>(a << b) : std::nullopt;
    case BO_Shr:
        return left >= 0 && b < 64 ? std::optional<int64_t>(a >> b) : std::nullopt;
    default:
        return std::nullopt;
    }
}
} // namespace

const term *term_table::find(int operation, int64_t number, const term *left, const term *right) {
    term made = {operation, number, left, right, 0, operation == term::opaque};
    if (operation == term::unknown) made.time = static_cast<unsigned>(number);
    for (const term *operand : {left, right}) {
        if (!operand) continue;
        made.time = std::max(made.time, operand->time);
        made.has_opaque |= operand->has_opaque;
    }
    return &terms.try_emplace({operation, number, left, right}, made).first->second;
}

const term *term_table::negated_in(const term *value) {
    return value->operation == BO_EQ && value->right->is(0) && is_truth_value(value->left)
               ? value->left
               : nullptr;
}

const term *term_table::negation(const term *value) { return compare(BO_EQ, value, constant(0)); }

const term *term_table::truth(const term *value) {
    return is_truth_value(value) ? value : negation(negation(value));
}

const term *term_table::compare(BinaryOperatorKind operation, const term *left, const term *right) {
    const auto [left_base, a] = split_sum(left);
    const auto [right_base, b] = split_sum(right);
    if (left_base == right_base && !left->has_opaque)
        return constant(operation == BO_LT ? a < b : a == b);
    if (operation == BO_EQ && left->is_constant()) std::swap(left, right);
    if (operation == BO_EQ && right->is(0) && negated_in(left)) return negated_in(left);
    return find(operation, 0, left, right);
}

const term *term_table::apply(BinaryOperatorKind operation, const term *left, const term *right) {
    if (left->is_constant() && right->is_constant())
        if (const auto result = fold(operation, left->number, right->number))
            return constant(*result);
    switch (operation) {
    case BO_LT:
    case BO_EQ:
        return compare(operation, left, right);
    case BO_GT:
        return compare(BO_LT, right, left);
    case BO_GE:
        return negation(compare(BO_LT, left, right));
    case BO_LE:
        return negation(compare(BO_LT, right, left));
    case BO_NE:
        return negation(compare(BO_EQ, left, right));
    case BO_Sub:
        if (right->is_constant()) return apply(BO_Add, left, apply(BO_Sub, constant(0), right));
        break;
    case BO_Add:
        if (left->is_constant()) return apply(BO_Add, right, left);
        if (right->is_constant()) {
            const auto [base, added] = split_sum(left);
            right = apply(BO_Add, right, constant(added));
            return right->is(0) ? base : find(BO_Add, 0, base, right);
        }
        break;
    case BO_Mul:
    case BO_And:
    case BO_LAnd:
        if (left->is(0) || right->is(0)) return constant(0);
        if (operation != BO_And && (left->is(1) || right->is(1))) return left->is(1) ? right : left;
        break;
    case BO_LOr:
        if (left->is(1) || right->is(1)) return constant(1);
        if (left->is(0) || right->is(0)) return left->is(0) ? right : left;
        break;
    default:
        break;
    }
    return find(operation, 0, left, right);
}

const term *term_table::substitute(const term *within, const term *from, const term *to,
                                   int depth) {
    if (within == from) return to;
    if (within->operation < 0 || depth == 0) return within;
    return apply(static_cast<BinaryOperatorKind>(within->operation),
                 substitute(within->left, from, to, depth - 1),
                 substitute(within->right, from, to, depth - 1));
}
