// The atomic operations, ferry_impl_atomic_<operation>_<type>. All are relaxed.
#ifndef FERRY_IMPL_ATOMIC_H
#define FERRY_IMPL_ATOMIC_H

#include <ferry/impl/gpu.h>
#include <ferry/impl/preprocessor.h>
#include <ferry/impl/watch.h>

// X(argument, type, name). The floating types add the signed and unsigned integers of their size.
#define FERRY_IMPL_ATOMIC_INTEGERS(X, x) \
    X(x, int, int)                       \
    X(x, unsigned, uint)                 \
    X(x, long, long)                     \
    X(x, unsigned long, ulong) X(x, long long, llong) X(x, unsigned long long, ullong)
#define FERRY_IMPL_ATOMIC_NUMBERS(X, x) \
    FERRY_IMPL_ATOMIC_INTEGERS(X, x) X(x, float, float) X(x, double, double)

#if FERRY_IMPL_GPU_PASS
#define FERRY_IMPL_ACCESS(operation, ...) \
    __scoped_atomic_##operation(__VA_ARGS__, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define FERRY_IMPL_FETCH(operation, ...) FERRY_IMPL_DEVICE_ATOMIC(operation, __VA_ARGS__)
#define FERRY_IMPL_FETCH_EXTREME(operation, name, address, value, beats) \
    return FERRY_IMPL_FETCH(operation, address, value)
#define FERRY_IMPL_FETCH_FLOATING_SUM(name, address, value) \
    return FERRY_IMPL_FETCH(fetch_add, address, value)
#else
#define FERRY_IMPL_ACCESS(operation, address, ...) \
    (FERRY_IMPL_WATCH_ATOMIC(address), __atomic_##operation(address, __VA_ARGS__, __ATOMIC_RELAXED))
#define FERRY_IMPL_FETCH FERRY_IMPL_ACCESS
// The host has no instructions for these two, and gcc has no built-ins.
#define FERRY_IMPL_FETCH_EXTREME(operation, name, address, value, beats)                          \
    __typeof__(value) old = ferry_impl_atomic_load_##name(address);                               \
    while (value beats old && !__atomic_compare_exchange_n(address, &old, value, true,            \
                                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED)) { \
    }                                                                                             \
    return old
#define FERRY_IMPL_FETCH_FLOATING_SUM(name, address, value)                                        \
    __typeof__(value) old = ferry_impl_atomic_load_##name(address), sum = old + value;             \
    while (                                                                                        \
        !__atomic_compare_exchange(address, &old, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) \
        sum = old + value;                                                                         \
    return old
#endif

#define FERRY_IMPL_DEFINE_ATOMIC(operation, type, name, ...)                                   \
    FERRY_IMPL_INLINE type ferry_impl_atomic_##operation##_##name(type *address, type value) { \
        __VA_ARGS__;                                                                           \
    }

#define FERRY_IMPL_DEFINE_ATOMIC_ACCESS(unused, type, name)                                        \
    FERRY_IMPL_INLINE type ferry_impl_atomic_load_##name(const type *address) {                    \
        type value;                                                                                \
        FERRY_IMPL_ACCESS(load, address, &value);                                                  \
        return value;                                                                              \
    }                                                                                              \
    FERRY_IMPL_INLINE void ferry_impl_atomic_store_##name(type *address, type value) {             \
        FERRY_IMPL_ACCESS(store, address, &value);                                                 \
    }                                                                                              \
    FERRY_IMPL_INLINE type ferry_impl_atomic_compare_exchange_##name(type *address, type expected, \
                                                                     type desired) {               \
        FERRY_IMPL_ACCESS(compare_exchange, address, &expected, &desired, false,                   \
                          __ATOMIC_RELAXED);                                                       \
        return expected;                                                                           \
    }                                                                                              \
    FERRY_IMPL_DEFINE_ATOMIC(exchange, type, name, type old;                                       \
                             FERRY_IMPL_ACCESS(exchange, address, &value, &old); return old)

#define FERRY_IMPL_DEFINE_INTEGER_ATOMICS(unused, type, name)                                     \
    FERRY_IMPL_DEFINE_ATOMIC(add, type, name, return FERRY_IMPL_FETCH(fetch_add, address, value)) \
    FERRY_IMPL_DEFINE_ATOMIC(subtract, type, name,                                                \
                             return FERRY_IMPL_FETCH(fetch_sub, address, value))                  \
    FERRY_IMPL_DEFINE_ATOMIC(all_bits, type, name,                                                \
                             return FERRY_IMPL_FETCH(fetch_and, address, value))                  \
    FERRY_IMPL_DEFINE_ATOMIC(any_bits, type, name,                                                \
                             return FERRY_IMPL_FETCH(fetch_or, address, value))                   \
    FERRY_IMPL_DEFINE_ATOMIC(odd_bits, type, name,                                                \
                             return FERRY_IMPL_FETCH(fetch_xor, address, value))                  \
    FERRY_IMPL_DEFINE_ATOMIC(least, type, name,                                                   \
                             FERRY_IMPL_FETCH_EXTREME(fetch_min, name, address, value, <))        \
    FERRY_IMPL_DEFINE_ATOMIC(greatest, type, name,                                                \
                             FERRY_IMPL_FETCH_EXTREME(fetch_max, name, address, value, >))

// The bits of non-negative numbers order as signed integers do, and those of negative numbers in
// reverse as unsigned ones. So one integer instruction gives a floating minimum or maximum.
#define FERRY_IMPL_DEFINE_FLOATING_EXTREME(operation, opposite, type, name, integer, signed_name, \
                                           unsigned_name)                                         \
    FERRY_IMPL_INLINE type ferry_impl_atomic_##operation##_##name(type *address, type value) {    \
        if (FERRY_IMPL_IS_NAN(value)) return ferry_impl_atomic_load_##name(address);              \
        integer bits;                                                                             \
        __builtin_memcpy(&bits, &value, sizeof bits);                                             \
        bits =                                                                                    \
            bits >= 0                                                                             \
                ? ferry_impl_atomic_##operation##_##signed_name((integer *)(void *)address, bits) \
                : (integer)ferry_impl_atomic_##opposite##_##unsigned_name(                        \
                      (unsigned integer *)(void *)address, (unsigned integer)bits);               \
        __builtin_memcpy(&value, &bits, sizeof bits);                                             \
        return value;                                                                             \
    }

#define FERRY_IMPL_DEFINE_FLOATING_ATOMICS(type, name, ...)                                        \
    FERRY_IMPL_DEFINE_ATOMIC(add, type, name, FERRY_IMPL_FETCH_FLOATING_SUM(name, address, value)) \
    FERRY_IMPL_DEFINE_ATOMIC(subtract, type, name,                                                 \
                             return ferry_impl_atomic_add_##name(address, -value))                 \
    FERRY_IMPL_DEFINE_FLOATING_EXTREME(least, greatest, type, name, __VA_ARGS__)                   \
    FERRY_IMPL_DEFINE_FLOATING_EXTREME(greatest, least, type, name, __VA_ARGS__)

// NOLINTBEGIN(readability-non-const-parameter): the built-ins write through their pointers.
FERRY_IMPL_ATOMIC_NUMBERS(FERRY_IMPL_DEFINE_ATOMIC_ACCESS, ~)
FERRY_IMPL_ATOMIC_INTEGERS(FERRY_IMPL_DEFINE_INTEGER_ATOMICS, ~)
FERRY_IMPL_DEFINE_FLOATING_ATOMICS(float, float, int, int, uint)
FERRY_IMPL_DEFINE_FLOATING_ATOMICS(double, double, long long, llong, ullong)
// NOLINTEND(readability-non-const-parameter)

// The function for `*pointer`'s type. __typeof__ keeps `p++` from drawing a warning. `text`
// is the pointer as the user wrote it, before its macros were expanded.
#define FERRY_IMPL_ATOMIC(stem, types, needs, pointer, text)                     \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_IS_AMONG(*(__typeof__(&*(pointer)))0, types), \
                        "'" text "' must point to " needs),                      \
     FERRY_IMPL_FUNCTION_FOR(*(__typeof__(&*(pointer)))0, types, stem))
#define FERRY_IMPL_NUMBER_ATOMIC(stem, pointer, text)  \
    FERRY_IMPL_ATOMIC(stem, FERRY_IMPL_ATOMIC_NUMBERS, \
                      "a 32-bit or 64-bit integer, a float or a double", pointer, text)
#define FERRY_IMPL_INTEGER_ATOMIC(stem, pointer, text) \
    FERRY_IMPL_ATOMIC(stem, FERRY_IMPL_ATOMIC_INTEGERS, "a 32-bit or 64-bit integer", pointer, text)

#endif
