// Operations on doubles that are each rounded once, as written. Neither -ffp-contract nor
// -ffast-math can fuse or reorder them, so they give the same bits on every space. An operand
// that comes from other arithmetic must first pass through ferry_impl_opaque().
#ifndef FERRY_IMPL_ROUNDED_H
#define FERRY_IMPL_ROUNDED_H

#include <ferry/impl/gpu.h>

FERRY_IMPL_INLINE uint64_t ferry_impl_bits_of(double value) {
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

FERRY_IMPL_INLINE double ferry_impl_double_of(uint64_t bits) {
    double value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

#if !defined(FERRY_IMPL_HAS_ROUNDED_OPERATIONS)
// The same value, of which the optimiser knows nothing.
FERRY_IMPL_INLINE double ferry_impl_opaque(double value) {
#if defined(FERRY_IMPL_REAL_REGISTER)
    __asm__("" : FERRY_IMPL_REAL_REGISTER(value));
#elif defined(__x86_64__)
    __asm__("" : "+x"(value));
#elif defined(__aarch64__)
    __asm__("" : "+w"(value));
#else
    __asm__("" : "+m"(value));
#endif
    return value;
}

FERRY_IMPL_INLINE double ferry_impl_plus(double a, double b) { return ferry_impl_opaque(a + b); }
FERRY_IMPL_INLINE double ferry_impl_minus(double a, double b) { return ferry_impl_opaque(a - b); }
FERRY_IMPL_INLINE double ferry_impl_times(double a, double b) { return ferry_impl_opaque(a * b); }
FERRY_IMPL_INLINE double ferry_impl_over(double a, double b) { return ferry_impl_opaque(a / b); }
FERRY_IMPL_INLINE double ferry_impl_sqrt(double a) { return ferry_impl_opaque(__builtin_sqrt(a)); }
#endif

#endif
