// The integer functions of <stdlib.h> and <inttypes.h>, and conversions of 128-bit integers.
#include "device.h"

#if IS_GPU
#define DEFINE_FOR(type, absolute, divide)           \
    typedef struct {                                 \
        type quot, rem;                              \
    } divide##_result;                               \
    type absolute(type n) { return n < 0 ? -n : n; } \
    divide##_result divide(type n, type d) { return (divide##_result){n / d, n % d}; }

DEFINE_FOR(int, abs, div)
DEFINE_FOR(long, labs, ldiv)
DEFINE_FOR(long long, llabs, lldiv)
DEFINE_FOR(int64_t, imaxabs, imaxdiv)
#endif

// The plug-in calls the rest in place of LLVM's conversions, with each integer in two halves.
__extension__ typedef unsigned __int128 wide;

// A number is about `bits` times 2 to the `shift`. The lowest bit is set if any were cut off, so
// `bits` rounds to a float or a double as the whole number does.
typedef struct {
    uint64_t bits;
    int shift;
    bool is_negative;
} leading_bits;

static leading_bits leading_bits_of(uint64_t high, uint64_t low, int is_signed) {
    const bool is_negative = is_signed && high >> 63;
    const wide given = (wide)high << 64 | low, magnitude = is_negative ? -given : given;
    const uint64_t top = (uint64_t)(magnitude >> 64);
    const int shift = top ? 64 - __builtin_clzll(top) : 0;
    const bool is_cut = shift > 0 && (uint64_t)magnitude << (64 - shift) != 0;
    return (leading_bits){(uint64_t)(magnitude >> shift) | is_cut, shift, is_negative};
}

static float signed_scale(leading_bits number) {
    const union {
        uint32_t bits;
        float value;
    } scale = {(uint32_t)number.is_negative << 31 | (uint32_t)(127 + number.shift) << 23};
    return scale.value;
}

double ferry_impl_wide_to_double(uint64_t high, uint64_t low, int is_signed) {
    const leading_bits number = leading_bits_of(high, low, is_signed);
    return (double)number.bits * signed_scale(number);
}

float ferry_impl_wide_to_float(uint64_t high, uint64_t low, int is_signed) {
    const leading_bits number = leading_bits_of(high, low, is_signed);
    return (float)number.bits * signed_scale(number);
}

static wide truncate_to_wide(double x) {
    const double magnitude = __builtin_fabs(x), high = __builtin_trunc(magnitude * 0x1p-64);
    const wide whole = (wide)(uint64_t)high << 64 | (uint64_t)(magnitude - high * 0x1p64);
    return x < 0 ? -whole : whole;
}

uint64_t ferry_impl_high_half_of(double x) { return (uint64_t)(truncate_to_wide(x) >> 64); }
uint64_t ferry_impl_low_half_of(double x) { return (uint64_t)truncate_to_wide(x); }
