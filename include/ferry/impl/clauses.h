// How the loop macros read their clauses, and the one-trip loops that they are built from.
//
// A clause expands to a tuple, (role, fields...). A macro picks the tuples of one role into a
// list, and then applies one small macro to each tuple in it.
#ifndef FERRY_IMPL_CLAUSES_H
#define FERRY_IMPL_CLAUSES_H

#include <ferry/impl/compiler.h>
#include <ferry/impl/preprocessor.h>

// The roles. Each is recognised by pasting it to itself.
#define FERRY_IMPL_MATCH_ferry_impl_range_ferry_impl_range ~, FERRY_IMPL_KEEP
#define FERRY_IMPL_MATCH_ferry_reducer_ferry_reducer ~, FERRY_IMPL_KEEP
#define FERRY_IMPL_MATCH_ferry_option_ferry_option ~, FERRY_IMPL_KEEP
#define FERRY_IMPL_MATCH_ferry_final_ferry_final ~, FERRY_IMPL_KEEP
#define FERRY_IMPL_MATCH_ferry_team_ferry_team ~, FERRY_IMPL_KEEP
#define FERRY_IMPL_MATCH_ferry_team_size_ferry_team_size ~, FERRY_IMPL_KEEP
#define FERRY_IMPL_MATCH_ferry_scratch_ferry_scratch ~, FERRY_IMPL_KEEP

// This role reaches the compiler only from a range that stands where the space or team belongs.
#if __has_attribute(unavailable)
extern const int ferry_impl_range
    __attribute__((unavailable("ferry: a loop's first argument is its space or team")));
#endif

// The list (ferry_list, (fields...), (fields...)) of the clauses that have `role`.
#define FERRY_IMPL_PICK(role, ...) \
    (ferry_list FERRY_IMPL_EACH(FERRY_IMPL_PICK_ONE, role, __VA_ARGS__))
#define FERRY_IMPL_PICK_ONE(role, n, clause)                                \
    FERRY_IMPL_SECOND(FERRY_IMPL_IS_TUPLE clause, FERRY_IMPL_NOTHING)(role, \
                                                                      FERRY_IMPL_UNPACK clause)
#define FERRY_IMPL_IS_TUPLE(...) ~, FERRY_IMPL_PICK_TUPLE,
#define FERRY_IMPL_PICK_TUPLE(...) FERRY_IMPL_PICK_FIELDS(__VA_ARGS__, )
#define FERRY_IMPL_PICK_FIELDS(wanted, role, ...) \
    FERRY_IMPL_SECOND(FERRY_IMPL_MATCH_##wanted##_##role, FERRY_IMPL_NOTHING)(__VA_ARGS__)
#define FERRY_IMPL_KEEP(...) , (__VA_ARGS__)

// The length of a list, as a constant expression.
#define FERRY_IMPL_LENGTH(list) (FERRY_IMPL_COUNT list - 1)

// Expands f(n, fields..., ) for each tuple of `list`, where n counts down to 0. Every `f` ends its
// parameters with "...".
#define FERRY_IMPL_OVER(f, list) \
    FERRY_IMPL_EACH(FERRY_IMPL_OVER_ONE, FERRY_IMPL_WITH_HEAD(f, FERRY_IMPL_UNPACK list))
#define FERRY_IMPL_WITH_HEAD(f, ...) f FERRY_IMPL_CAT(FERRY_IMPL_DROP_, __VA_ARGS__)
#define FERRY_IMPL_DROP_ferry_list
#define FERRY_IMPL_OVER_ONE(f, n, fields) FERRY_IMPL_OVER_CALL(f, (n - 1), FERRY_IMPL_UNPACK fields)
#define FERRY_IMPL_OVER_CALL(f, ...) f(__VA_ARGS__)

// A statement that runs once, made of layers. SCOPE opens it; each LET declares variables for all
// that follows; each AFTERWARDS evaluates expressions once all that follows it has run.
#define FERRY_IMPL_SCOPE_IF(...) \
    for (bool ferry_impl_go_ = (__VA_ARGS__); ferry_impl_go_; ferry_impl_go_ = false)
#define FERRY_IMPL_SCOPE FERRY_IMPL_SCOPE_IF(true)
#define FERRY_IMPL_LET(...) for (__VA_ARGS__; ferry_impl_go_; ferry_impl_go_ = false)
#define FERRY_IMPL_AFTERWARDS(...) for (; ferry_impl_go_; __VA_ARGS__, ferry_impl_go_ = false)

// Opens a statement whose first compile error, if any, comes from the FERRY_IMPL_REQUIREs given.
#define FERRY_IMPL_CHECKED_SCOPE(...) \
    for (bool ferry_impl_go_ = true; __VA_ARGS__, ferry_impl_go_; ferry_impl_go_ = false)

// A reducer's private copy hides the user's variable on purpose, and nested loops reuse names.
#define FERRY_IMPL_BEGIN_LAYERS \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")
#define FERRY_IMPL_END_LAYERS _Pragma("GCC diagnostic pop")

#if defined(__clang__)
// Loop hints are requests: a body that cannot be vectorised or unrolled is still right.
#pragma clang diagnostic ignored "-Wpass-failed"
#define FERRY_IMPL_UNROLL _Pragma("clang loop unroll(full)")
#else
#define FERRY_IMPL_UNROLL
#endif

#endif
