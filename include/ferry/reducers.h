/** @file
 *  Reducers: the clauses that combine a loop's results.
 *
 *  Each takes the name of a plain variable, not a member or an element. The loop overwrites the
 *  variable, starting from the operation's identity. Repeating a loop on one space gives the same
 *  bits. */
#ifndef FERRY_IMPL_PUBLIC_REDUCERS_H
#define FERRY_IMPL_PUBLIC_REDUCERS_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/launch.h>

/** The sum of an integer, floating or complex variable. */
#define FERRY_SUM(variable) FERRY_IMPL_NUMERIC(variable, ferry_impl_join_sum, FERRY_IMPL_ZERO)

/** The product of an integer, floating or complex variable. */
#define FERRY_PRODUCT(variable) \
    FERRY_IMPL_NUMERIC(variable, ferry_impl_join_product, FERRY_IMPL_ONE)

/** The least value. The identity is infinity, or the integer type's greatest value. */
#define FERRY_MIN(variable) \
    FERRY_IMPL_ORDERED(FERRY_IMPL_PLAIN, variable, ferry_impl_join_least, FERRY_IMPL_HIGHEST, ~)

/** The greatest value. The identity is minus infinity, or the integer type's least value. */
#define FERRY_MAX(variable) \
    FERRY_IMPL_ORDERED(FERRY_IMPL_PLAIN, variable, ferry_impl_join_greatest, FERRY_IMPL_LOWEST, ~)

/** FERRY_MIN with the location of the minimum. Name one int64_t variable for each range, in the
 *  ranges' order. The body updates only the value; Ferry sets the location. The lowest index wins a
 *  tie. */
#define FERRY_MIN_LOC(variable, ...)                                                               \
    FERRY_IMPL_ORDERED(FERRY_IMPL_LOCATED, variable, ferry_impl_join_least_at, FERRY_IMPL_HIGHEST, \
                       (__VA_ARGS__))

/** FERRY_MAX with the location of the maximum, as for FERRY_MIN_LOC. */
#define FERRY_MAX_LOC(variable, ...)                                              \
    FERRY_IMPL_ORDERED(FERRY_IMPL_LOCATED, variable, ferry_impl_join_greatest_at, \
                       FERRY_IMPL_LOWEST, (__VA_ARGS__))

/** The location that FERRY_MIN_LOC and FERRY_MAX_LOC give for an empty range. */
#define FERRY_NO_LOCATION INT64_MIN

/** Logical and, of a bool or integer variable. */
#define FERRY_LOGICAL_AND(variable) \
    FERRY_IMPL_INTEGRAL(variable, ferry_impl_join_all, FERRY_IMPL_ONE)

/** Logical or, of a bool or integer variable. */
#define FERRY_LOGICAL_OR(variable) \
    FERRY_IMPL_INTEGRAL(variable, ferry_impl_join_any, FERRY_IMPL_ZERO)

/** Bitwise and. */
#define FERRY_BIT_AND(variable) \
    FERRY_IMPL_INTEGRAL(variable, ferry_impl_join_all_bits, FERRY_IMPL_ALL_ONES)

/** Bitwise or. */
#define FERRY_BIT_OR(variable) \
    FERRY_IMPL_INTEGRAL(variable, ferry_impl_join_any_bits, FERRY_IMPL_ZERO)

/** Bitwise exclusive or. */
#define FERRY_BIT_XOR(variable) \
    FERRY_IMPL_INTEGRAL(variable, ferry_impl_join_odd_bits, FERRY_IMPL_ZERO)

/** `FERRY_REDUCER(variable, join, identity)` is your own operation, on any type T. `join` names a
 *  function `void join(T *left, const T *right)` that leaves its result in `*left`. It must be
 *  associative, but need not be commutative: values are joined in the order of their indices.
 *  `identity` is a value or a braced initialiser. */
#define FERRY_REDUCER(variable, join, ...) \
    (ferry_reducer, FERRY_IMPL_PLAIN, variable, (FERRY_IMPL_CUSTOM, join, __VA_ARGS__), ~)

/** Applies a reducer to each of @p length elements: `FERRY_ARRAY(FERRY_SUM(bins), n)`, where `bins`
 *  is an array or a pointer in host memory. Every thread has a private copy, so keep it short. */
#define FERRY_ARRAY(reducer, length) FERRY_IMPL_AS_ARRAY(length, FERRY_IMPL_UNPACK reducer)

/** Stores the result for @p variable in a view of rank 1, and leaves the variable unchanged. The
 *  view has one element or, for FERRY_ARRAY, the array's length. Evaluates @p view more than
 *  once. */
#define FERRY_INTO(variable, view) (ferry_option, FERRY_IMPL_INTO(variable, view))

#endif
