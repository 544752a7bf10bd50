/** @file
 *  Exact sums of doubles, whose bits do not depend on the space, the thread count or the order.
 *
 *  The terms are added with no rounding and no overflow, and the total is rounded once, to the
 *  nearest double. Infinities, NaN and signed zeros behave as in IEEE 754; a sum of no terms is 0.
 */
#ifndef FERRY_IMPL_PUBLIC_EXACT_H
#define FERRY_IMPL_PUBLIC_EXACT_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/exact.h>
#include <ferry/view.h>

/** A sum that has not been rounded yet. `{0}` is the sum of no terms. It holds no pointer, so it
 *  can be copied, kept in a view, or sent as bytes. Its members are private. */
typedef struct ferry_exact_sum ferry_exact_sum;
/** @cond */
FERRY_DEFINE_VIEW(ferry_exact_sum);
/** @endcond */

/** A reducer for a double, or for a ferry_exact_sum. It can be used wherever FERRY_SUM can, except
 *  in a scan or a FERRY_ARRAY. The body can use the variable only in FERRY_EXACT_ADD. */
#define FERRY_EXACT_SUM(variable) \
    (ferry_reducer, FERRY_IMPL_EXACT, variable, (FERRY_IMPL_EXACT_ELEMENT, ~), ~)

/** Adds @p value, converted to double, to the variable of a FERRY_EXACT_SUM. */
#define FERRY_EXACT_ADD(variable, value)                                                          \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_HAS_TYPE(variable, ferry_impl_running_sum),                    \
                        "FERRY_EXACT_ADD belongs in a loop with FERRY_EXACT_SUM(" #variable ")"), \
     ferry_impl_running_add(&(variable), value))

/** @name Unrounded sums
 *  These work in kernels too.
 *  @{ */

/** Adds one term. In a loop, FERRY_EXACT_SUM is much faster. */
static inline void ferry_exact_sum_add(ferry_exact_sum *sum, double value) {
    sum->ferry_impl_seen |= ferry_impl_seen_in(value);
    ferry_impl_long_add(sum, value);
}

/** Adds all the terms of @p other to @p sum. Any order of joins gives the same total. */
static inline void ferry_exact_sum_join(ferry_exact_sum *sum, const ferry_exact_sum *other) {
    ferry_impl_long_join(sum, other);
}

/** The double nearest to the sum, with ties to even. */
static inline double ferry_exact_sum_round(const ferry_exact_sum *sum) {
    return ferry_impl_long_round(sum, 0, FERRY_IMPL_DIGITS);
}

/** @} */

#endif
