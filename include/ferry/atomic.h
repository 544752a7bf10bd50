/** @file
 *  Atomic operations on 32-bit and 64-bit integers, float and double.
 *
 *  They are atomic among the threads of one space, on that space's own memory or on scratch. Their
 *  memory order is relaxed; see ferry_memory_fence(). Each evaluates its arguments once, and all
 *  but FERRY_ATOMIC_STORE return the value that was there before. */
#ifndef FERRY_IMPL_PUBLIC_ATOMIC_H
#define FERRY_IMPL_PUBLIC_ATOMIC_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/atomic.h>

/** Adds @p value to `*pointer`. Integers wrap. */
#define FERRY_ATOMIC_ADD(pointer, value) \
    FERRY_IMPL_NUMBER_ATOMIC(ferry_impl_atomic_add, pointer, #pointer)(pointer, value)

/** Subtracts @p value from `*pointer`. */
#define FERRY_ATOMIC_SUB(pointer, value) \
    FERRY_IMPL_NUMBER_ATOMIC(ferry_impl_atomic_subtract, pointer, #pointer)(pointer, value)

/** Stores the minimum of `*pointer` and @p value. A NaN @p value is ignored, -0 is less than 0, and
 *  `*pointer` must not be NaN. */
#define FERRY_ATOMIC_MIN(pointer, value) \
    FERRY_IMPL_NUMBER_ATOMIC(ferry_impl_atomic_least, pointer, #pointer)(pointer, value)

/** Stores the maximum of `*pointer` and @p value, by the rules of FERRY_ATOMIC_MIN. */
#define FERRY_ATOMIC_MAX(pointer, value) \
    FERRY_IMPL_NUMBER_ATOMIC(ferry_impl_atomic_greatest, pointer, #pointer)(pointer, value)

/** Bitwise and, on integers. */
#define FERRY_ATOMIC_AND(pointer, value) \
    FERRY_IMPL_INTEGER_ATOMIC(ferry_impl_atomic_all_bits, pointer, #pointer)(pointer, value)

/** Bitwise or, on integers. */
#define FERRY_ATOMIC_OR(pointer, value) \
    FERRY_IMPL_INTEGER_ATOMIC(ferry_impl_atomic_any_bits, pointer, #pointer)(pointer, value)

/** Bitwise exclusive or, on integers. */
#define FERRY_ATOMIC_XOR(pointer, value) \
    FERRY_IMPL_INTEGER_ATOMIC(ferry_impl_atomic_odd_bits, pointer, #pointer)(pointer, value)

/** Stores @p value. */
#define FERRY_ATOMIC_EXCHANGE(pointer, value) \
    FERRY_IMPL_NUMBER_ATOMIC(ferry_impl_atomic_exchange, pointer, #pointer)(pointer, value)

/** Stores @p desired if `*pointer` is bitwise equal to @p expected. The exchange happened if the
 *  value that is returned is bitwise equal to @p expected. */
#define FERRY_ATOMIC_COMPARE_EXCHANGE(pointer, expected, desired)         \
    FERRY_IMPL_NUMBER_ATOMIC(ferry_impl_atomic_compare_exchange, pointer, \
                             #pointer)(pointer, expected, desired)

/** Reads a value that other threads may be changing. */
#define FERRY_ATOMIC_LOAD(pointer) \
    FERRY_IMPL_NUMBER_ATOMIC(ferry_impl_atomic_load, pointer, #pointer)(pointer)

/** Writes a value that other threads may be reading. */
#define FERRY_ATOMIC_STORE(pointer, value) \
    FERRY_IMPL_NUMBER_ATOMIC(ferry_impl_atomic_store, pointer, #pointer)(pointer, value)

/** An acquire and release fence. To hand data to another thread, write it, fence, and set a flag
 *  atomically; the reader reads the flag atomically, fences, and reads the data. */
FERRY_IMPL_INLINE void ferry_memory_fence(void) {
#if FERRY_IMPL_GPU_PASS
    ferry_impl_fence();
#else
    FERRY_IMPL_WATCH_FENCE();
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
#endif
}

#endif
