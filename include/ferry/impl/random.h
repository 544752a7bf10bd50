// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and the Box-Muller transform. The latter has
// its own logarithm and sine, because those of each space's libm differ in their last bits.
#ifndef FERRY_IMPL_RANDOM_H
#define FERRY_IMPL_RANDOM_H

#include <ferry/impl/clauses.h>
#include <ferry/impl/rounded.h>

// Four 32-bit words, the first of them least significant.
typedef struct {
    uint64_t low, high;
} ferry_impl_philox_block;

FERRY_IMPL_INLINE ferry_impl_philox_block ferry_impl_philox(ferry_impl_philox_block counter,
                                                            uint64_t key) {
    uint32_t a = (uint32_t)counter.low, b = (uint32_t)(counter.low >> 32);
    uint32_t c = (uint32_t)counter.high, d = (uint32_t)(counter.high >> 32);
    FERRY_IMPL_UNROLL
    for (uint32_t step = 0; step < 10; step++) {
        const uint64_t first = UINT64_C(0xd2511f53) * a, second = UINT64_C(0xcd9e8d57) * c;
        a = (uint32_t)(second >> 32) ^ b ^ ((uint32_t)key + step * 0x9e3779b9U);
        b = (uint32_t)second;
        c = (uint32_t)(first >> 32) ^ d ^ ((uint32_t)(key >> 32) + step * 0xbb67ae85U);
        d = (uint32_t)first;
    }
    return (ferry_impl_philox_block){(uint64_t)b << 32 | a, (uint64_t)d << 32 | c};
}

// The high half of a 128-bit product.
FERRY_IMPL_INLINE uint64_t ferry_impl_high_product(uint64_t a, uint64_t b) {
    const uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    const uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
}

enum { FERRY_IMPL_SERIES_TERMS = 11 }; // The next term of either series is below 2^-59.

// The sum of coefficient[n] * x^(2 n + 1).
FERRY_IMPL_INLINE double ferry_impl_odd_series(double x, const double *coefficient) {
    const double square = ferry_impl_times(x, x);
    double sum = coefficient[FERRY_IMPL_SERIES_TERMS - 1];
    FERRY_IMPL_UNROLL
    for (int n = FERRY_IMPL_SERIES_TERMS - 2; n >= 0; n--)
        sum = ferry_impl_plus(ferry_impl_times(sum, square), coefficient[n]);
    return ferry_impl_times(sum, x);
}

// For a normal, positive x = m 2^e, with m within a factor of sqrt(2) of 1. Then
// log m = 2 atanh((m - 1) / (m + 1)).
FERRY_IMPL_INLINE double ferry_impl_logarithm(double x) {
    const double twice_atanh[FERRY_IMPL_SERIES_TERMS] = {2.0,      2.0 / 3,  2.0 / 5,  2.0 / 7,
                                                         2.0 / 9,  2.0 / 11, 2.0 / 13, 2.0 / 15,
                                                         2.0 / 17, 2.0 / 19, 2.0 / 21};
    const uint64_t bits = ferry_impl_bits_of(x);
    const int64_t e = (int64_t)(bits - ferry_impl_bits_of(0.7071067811865476)) >> 52;
    const double m = ferry_impl_double_of(bits - ((uint64_t)e << 52));
    const double ratio = ferry_impl_over(ferry_impl_minus(m, 1), ferry_impl_plus(m, 1));
    return ferry_impl_plus(ferry_impl_times((double)e, 0.6931471805599453),
                           ferry_impl_odd_series(ratio, twice_atanh));
}

// For x within pi/2 of 0.
FERRY_IMPL_INLINE double ferry_impl_sine(double x) {
    const double taylor[FERRY_IMPL_SERIES_TERMS] = {1,
                                                    -1 / 6.0,
                                                    1 / 120.0,
                                                    -1 / 5040.0,
                                                    1 / 362880.0,
                                                    -1 / 39916800.0,
                                                    1 / 6227020800.0,
                                                    -1 / 1307674368000.0,
                                                    1 / 355687428096000.0,
                                                    -1 / 121645100408832000.0,
                                                    1 / 51090942171709440000.0};
    return ferry_impl_odd_series(x, taylor);
}

// Only the sine is used, so half a turn gives the same distribution as a whole one.
FERRY_IMPL_INLINE double ferry_impl_normal_of(uint64_t radial, uint64_t angular) {
    const double above_zero = ferry_impl_times((double)(int64_t)((radial >> 11) + 1), 0x1p-53);
    const double radius = ferry_impl_sqrt(ferry_impl_times(ferry_impl_logarithm(above_zero), -2));
    const int64_t steps = (int64_t)(angular >> 11 | 1) - (INT64_C(1) << 52);
    return ferry_impl_times(
        radius, ferry_impl_sine(ferry_impl_times((double)steps, 3.141592653589793 * 0x1p-53)));
}

#endif
