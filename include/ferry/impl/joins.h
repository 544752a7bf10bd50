// The built-in reducers' identities, and their joins: ferry_impl_join_<operation>_<type>.
#ifndef FERRY_IMPL_JOINS_H
#define FERRY_IMPL_JOINS_H

#include <limits.h>

#include <ferry/impl/compiler.h>
#include <ferry/impl/preprocessor.h>

// Sets *left to the join of *left and *right.
typedef void ferry_impl_join(void *left, const void *right);

// The state of a reducer with a location. `position` is negative until an index has been seen.
typedef struct {
    uint64_t value; // The bytes of the user's variable.
    int64_t position;
} ferry_impl_located;

// X(argument, type, name, lowest, highest)
#define FERRY_IMPL_INTEGER_TYPES(X, x)             \
    X(x, bool, boolean, 0, 1)                      \
    X(x, char, char, CHAR_MIN, CHAR_MAX)           \
    X(x, signed char, schar, SCHAR_MIN, SCHAR_MAX) \
    X(x, unsigned char, uchar, 0, UCHAR_MAX)       \
    X(x, short, short, SHRT_MIN, SHRT_MAX)         \
    X(x, unsigned short, ushort, 0, USHRT_MAX)     \
    X(x, int, int, INT_MIN, INT_MAX)               \
    X(x, unsigned, uint, 0, UINT_MAX)              \
    X(x, long, long, LONG_MIN, LONG_MAX)           \
    X(x, unsigned long, ulong, 0, ULONG_MAX)       \
    X(x, long long, llong, LLONG_MIN, LLONG_MAX)   \
    X(x, unsigned long long, ullong, 0, ULLONG_MAX)
#define FERRY_IMPL_FLOATING_TYPES(X, x)                                     \
    X(x, float, float, -FERRY_IMPL_HIGHEST_FLOAT, FERRY_IMPL_HIGHEST_FLOAT) \
    X(x, double, double, -FERRY_IMPL_HIGHEST_DOUBLE, FERRY_IMPL_HIGHEST_DOUBLE)
#define FERRY_IMPL_COMPLEX_TYPES(X, x) \
    X(x, float _Complex, cfloat, 0, 0) X(x, double _Complex, cdouble, 0, 0)
#define FERRY_IMPL_REAL_TYPES(X, x) FERRY_IMPL_INTEGER_TYPES(X, x) FERRY_IMPL_FLOATING_TYPES(X, x)
#define FERRY_IMPL_NUMBER_TYPES(X, x) FERRY_IMPL_REAL_TYPES(X, x) FERRY_IMPL_COMPLEX_TYPES(X, x)

#define FERRY_IMPL_DEFINE_JOIN(operation, type, name, ...)                                       \
    FERRY_IMPL_INLINE void ferry_impl_join_##operation##_##name(void *left, const void *right) { \
        const type a = *(type *)left, b = *(const type *)right;                                  \
        *(type *)left = (type)(__VA_ARGS__);                                                     \
    }

#define FERRY_IMPL_DEFINE_LOCATED_JOIN(operation, type, name, beats)                             \
    FERRY_IMPL_INLINE void ferry_impl_join_##operation##_##name(void *left, const void *right) { \
        const ferry_impl_located a = *(ferry_impl_located *)left,                                \
                                 b = *(const ferry_impl_located *)right;                         \
        type x, y;                                                                               \
        __builtin_memcpy(&x, &a.value, sizeof x);                                                \
        __builtin_memcpy(&y, &b.value, sizeof y);                                                \
        if (y beats x || (y == x && (uint64_t)b.position < (uint64_t)a.position))                \
            *(ferry_impl_located *)left = b;                                                     \
    }

// Integers wrap: a partial result may overflow although the whole does not.
#define FERRY_IMPL_DEFINE_INTEGER_JOINS(unused, type, name, ...)                      \
    FERRY_IMPL_DEFINE_JOIN(sum, type, name, (uint64_t)a + (uint64_t)b)                \
    FERRY_IMPL_DEFINE_JOIN(product, type, name, a &&b ? (uint64_t)a *(uint64_t)b : 0) \
    FERRY_IMPL_DEFINE_JOIN(least, type, name, b < a ? b : a)                          \
    FERRY_IMPL_DEFINE_JOIN(greatest, type, name, b > a ? b : a)                       \
    FERRY_IMPL_DEFINE_JOIN(all, type, name, a &&b)                                    \
    FERRY_IMPL_DEFINE_JOIN(any, type, name, a || b)                                   \
    FERRY_IMPL_DEFINE_JOIN(all_bits, type, name, a &b)                                \
    FERRY_IMPL_DEFINE_JOIN(any_bits, type, name, a | b)                               \
    FERRY_IMPL_DEFINE_JOIN(odd_bits, type, name, a ^ b)

// A partial extreme is NaN only if the body chose to keep a NaN, so the join keeps it too.
#define FERRY_IMPL_DEFINE_FLOATING_JOINS(unused, type, name, ...)                    \
    FERRY_IMPL_DEFINE_JOIN(sum, type, name, a + b)                                   \
    FERRY_IMPL_DEFINE_JOIN(product, type, name, a *b)                                \
    FERRY_IMPL_DEFINE_JOIN(least, type, name, b < a || FERRY_IMPL_IS_NAN(b) ? b : a) \
    FERRY_IMPL_DEFINE_JOIN(greatest, type, name, b > a || FERRY_IMPL_IS_NAN(b) ? b : a)

// The product is spelt out, because `*` calls a run-time helper that a GPU may not have.
#define FERRY_IMPL_DEFINE_COMPLEX_JOINS(unused, type, name, ...)                                \
    FERRY_IMPL_DEFINE_JOIN(sum, type, name, a + b)                                              \
    FERRY_IMPL_DEFINE_JOIN(product, type, name,                                                 \
                           FERRY_IMPL_COMPLEX(type,                                             \
                                              __real__ a *__real__ b - __imag__ a * __imag__ b, \
                                              __real__ a * __imag__ b + __imag__ a * __real__ b))

#define FERRY_IMPL_DEFINE_LOCATED_JOINS(unused, type, name, ...) \
    FERRY_IMPL_DEFINE_LOCATED_JOIN(least_at, type, name, <)      \
    FERRY_IMPL_DEFINE_LOCATED_JOIN(greatest_at, type, name, >)

FERRY_IMPL_INTEGER_TYPES(FERRY_IMPL_DEFINE_INTEGER_JOINS, ~)
FERRY_IMPL_FLOATING_TYPES(FERRY_IMPL_DEFINE_FLOATING_JOINS, ~)
FERRY_IMPL_COMPLEX_TYPES(FERRY_IMPL_DEFINE_COMPLEX_JOINS, ~)
FERRY_IMPL_REAL_TYPES(FERRY_IMPL_DEFINE_LOCATED_JOINS, ~)

// An operation is a tuple, (family, arguments...). For an lvalue `x` of the reduced type, a family
// gives _CHECK(x, ...), _JOIN(x, ...) and _IDENTITY(x, ...); the last is an initialiser. Its
// _KEEPS_ORDER(x, ...) is 1 if the join may not commute, and otherwise 0.
#define FERRY_IMPL_OPERATE(aspect, x, operation) \
    FERRY_IMPL_OPERATE_(aspect, x, FERRY_IMPL_UNPACK operation)
#define FERRY_IMPL_OPERATE_(...) FERRY_IMPL_OPERATE_FAMILY(__VA_ARGS__)
#define FERRY_IMPL_OPERATE_FAMILY(aspect, x, family, ...) family##aspect(x, __VA_ARGS__)

// (FERRY_IMPL_BUILTIN, stem of its joins, types, identity macro, what it needs)
#define FERRY_IMPL_BUILTIN_CHECK(x, stem, types, identity, needs) \
    FERRY_IMPL_REQUIRE(FERRY_IMPL_IS_AMONG(x, types), needs ", and '" #x "' is not one")
#define FERRY_IMPL_BUILTIN_JOIN(x, stem, types, ...) FERRY_IMPL_FUNCTION_FOR(x, types, stem)
#define FERRY_IMPL_BUILTIN_IDENTITY(x, stem, types, identity, ...) (__typeof__(x))identity(x)
#define FERRY_IMPL_BUILTIN_KEEPS_ORDER(...) 0

#define FERRY_IMPL_DEFINE_LIMITS(unused, type, name, lowest, highest)        \
    FERRY_IMPL_INLINE type ferry_impl_lowest_##name(void) { return lowest; } \
    FERRY_IMPL_INLINE type ferry_impl_highest_##name(void) { return highest; }
FERRY_IMPL_REAL_TYPES(FERRY_IMPL_DEFINE_LIMITS, ~)

#define FERRY_IMPL_ZERO(x) 0
#define FERRY_IMPL_ONE(x) 1
#define FERRY_IMPL_ALL_ONES(x) (-1)
#define FERRY_IMPL_LOWEST(x) FERRY_IMPL_FUNCTION_FOR(x, FERRY_IMPL_REAL_TYPES, ferry_impl_lowest)()
#define FERRY_IMPL_HIGHEST(x) \
    FERRY_IMPL_FUNCTION_FOR(x, FERRY_IMPL_REAL_TYPES, ferry_impl_highest)()

// (FERRY_IMPL_CUSTOM, join, identity...)
#define FERRY_IMPL_CUSTOM_CHECK(x, join, ...)                                           \
    FERRY_IMPL_REQUIRE(                                                                 \
        FERRY_IMPL_HAS_TYPE(&(join), void (*)(__typeof__(x) *, const __typeof__(x) *)), \
        "the join '" #join                                                              \
        "' must be a function void(T *left, const T *right), where T is the type of '" #x "'")
#define FERRY_IMPL_CUSTOM_JOIN(x, join, ...) (ferry_impl_join *)(void (*)(void))(join)
#define FERRY_IMPL_CUSTOM_IDENTITY(x, join, ...) __VA_ARGS__
#define FERRY_IMPL_CUSTOM_KEEPS_ORDER(...) 1

#endif
