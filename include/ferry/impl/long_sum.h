// A fixed-point number wide enough for any sum of doubles, after Kulisch's long accumulator.
//
// Digit k counts units of 2^(32 k - 1074). A digit is signed and has room to spare, so that the
// digits of many threads can be added up before any carry.
#ifndef FERRY_IMPL_LONG_SUM_H
#define FERRY_IMPL_LONG_SUM_H

#include <ferry/impl/rounded.h>
#include <ferry/impl/work.h>

// Unrolling a loop that seldom runs would only cost registers.
#if defined(__clang__)
#define FERRY_IMPL_ROLLED _Pragma("clang loop unroll(disable)")
#else
#define FERRY_IMPL_ROLLED
#endif

// What a sum has seen, beyond the value of its digits.
enum {
    FERRY_IMPL_SEEN_NUMBER = 1, // Any finite term but -0.
    FERRY_IMPL_SEEN_MINUS_ZERO = 2,
    FERRY_IMPL_SEEN_INFINITY = 4,
    FERRY_IMPL_SEEN_MINUS_INFINITY = 8,
    FERRY_IMPL_SEEN_NAN = FERRY_IMPL_SEEN_INFINITY | FERRY_IMPL_SEEN_MINUS_INFINITY,
};

#define FERRY_IMPL_SIGN_BIT (UINT64_C(1) << 63)
#define FERRY_IMPL_INFINITY_BITS (UINT64_C(0x7ff) << 52)

FERRY_IMPL_INLINE uint32_t ferry_impl_seen_in(double value) {
    const uint64_t bits = ferry_impl_bits_of(value), magnitude = bits & ~FERRY_IMPL_SIGN_BIT;
    if (magnitude < FERRY_IMPL_INFINITY_BITS)
        return bits == FERRY_IMPL_SIGN_BIT ? FERRY_IMPL_SEEN_MINUS_ZERO : FERRY_IMPL_SEEN_NUMBER;
    if (magnitude > FERRY_IMPL_INFINITY_BITS) return FERRY_IMPL_SEEN_NAN;
    return bits == magnitude ? FERRY_IMPL_SEEN_INFINITY : FERRY_IMPL_SEEN_MINUS_INFINITY;
}

// A double as significand * 2^(position - 1074). Infinities and NaN have the significand 0.
typedef struct {
    uint64_t significand;
    int position;
    bool is_negative;
} ferry_impl_fixed;

FERRY_IMPL_INLINE ferry_impl_fixed ferry_impl_fixed_of(double value) {
    const uint64_t bits = ferry_impl_bits_of(value), hidden = UINT64_C(1) << 52;
    const int exponent = (int)(bits >> 52 & 0x7ff);
    const uint64_t significand = (bits & (hidden - 1)) | (exponent > 0 ? hidden : 0);
    return (ferry_impl_fixed){exponent == 0x7ff ? 0 : significand, exponent - (exponent > 0),
                              bits >> 63};
}

FERRY_IMPL_INLINE int64_t ferry_impl_digit_of(ferry_impl_fixed number, int k) {
    const int shift = number.position - 32 * k;
    if (shift >= 32 || shift <= -64) return 0;
    const int64_t word =
        (uint32_t)(shift >= 0 ? number.significand << shift : number.significand >> -shift);
    return number.is_negative ? -word : word;
}

// Brings every digit within 32 bits. They keep their signs, so a negative sum does not fill all the
// digits above it.
FERRY_IMPL_INLINE void ferry_impl_long_carry(struct ferry_exact_sum *sum) {
    int64_t carry = 0;
    FERRY_IMPL_ROLLED
    for (int k = 0; k < FERRY_IMPL_DIGITS; k++) {
        carry += sum->ferry_impl_digit[k];
        sum->ferry_impl_digit[k] = (int32_t)(uint32_t)carry;
        carry = (carry - sum->ferry_impl_digit[k]) >> 32;
    }
}

// Keeps digits within 2^37, which leaves room to add up those of 2^24 threads.
FERRY_IMPL_INLINE void ferry_impl_long_add(struct ferry_exact_sum *sum, double value) {
    const ferry_impl_fixed number = ferry_impl_fixed_of(value);
    if (number.significand == 0) return;
    const unsigned shift = (unsigned)number.position % 32;
    const uint64_t upper = number.significand >> (32 - shift);
    const int64_t words[3] = {(uint32_t)number.significand << shift, (uint32_t)upper,
                              (int64_t)(upper >> 32)};
    int64_t *digit = &sum->ferry_impl_digit[(unsigned)number.position / 32];
    bool is_crowded = false;
    for (int n = 0; n < 3; n++) {
        digit[n] += number.is_negative ? -words[n] : words[n];
        is_crowded |= (uint64_t)((digit[n] >> 37) + 1) > 1;
    }
    if (is_crowded) ferry_impl_long_carry(sum);
}

static inline void ferry_impl_long_join(void *left, const void *right) {
    struct ferry_exact_sum *sum = (struct ferry_exact_sum *)left;
    const struct ferry_exact_sum *other = (const struct ferry_exact_sum *)right;
    for (int k = 0; k < FERRY_IMPL_DIGITS; k++)
        sum->ferry_impl_digit[k] += other->ferry_impl_digit[k];
    sum->ferry_impl_seen |= other->ferry_impl_seen;
    ferry_impl_long_carry(sum);
}

// The three leading 32-bit words of a magnitude.
typedef struct {
    uint32_t word; // Not 0, unless the magnitude is.
    int k; // The digit of `word`.
    uint64_t next; // The two words below it.
    bool has_more; // Whether any bit below those is set.
} ferry_impl_leading;

// Of `sign` times the digits from `low` up to `high`, which must not be negative.
static inline ferry_impl_leading ferry_impl_leading_words(const int64_t *digit, int low, int high,
                                                          int sign) {
    ferry_impl_leading leading = {0, 0, 0, false}, here = leading;
    int64_t carry = 0;
    FERRY_IMPL_ROLLED
    for (here.k = low; here.k < high || carry != 0; here.k++, carry >>= 32) {
        if (here.k < high) carry += sign * digit[here.k];
        here.has_more |= (uint32_t)here.next != 0;
        here.next = (uint64_t)here.word << 32 | here.next >> 32;
        here.word = (uint32_t)carry;
        if (here.word != 0) leading = here;
    }
    return leading;
}

// The bits of the nearest double, with ties to even.
static inline uint64_t ferry_impl_nearest_bits(ferry_impl_leading leading) {
    const int zeros = __builtin_clz(leading.word), top = 32 * leading.k + 31 - zeros;
    const uint64_t head = (uint64_t)leading.word << (32 + zeros) | leading.next >> (32 - zeros);
    if (top <= 52) return head >> (63 - top);
    const bool breaks_tie = leading.has_more || leading.next << (32 + zeros) || head & 0xbff;
    // The significand's leading 1, and any carry from rounding it, add to the exponent.
    const uint64_t bits =
        ((uint64_t)(top - 52) << 52) + (head >> 11) + (head & 0x400 && breaks_tie);
    return bits < FERRY_IMPL_INFINITY_BITS ? bits : FERRY_IMPL_INFINITY_BITS;
}

// Rounds a sum whose digits are 0 below `low` and from `high` on. Those are not read.
static inline double ferry_impl_long_round(const struct ferry_exact_sum *sum, int low, int high) {
    switch (sum->ferry_impl_seen & FERRY_IMPL_SEEN_NAN) {
    case FERRY_IMPL_SEEN_NAN:
        return ferry_impl_double_of(FERRY_IMPL_INFINITY_BITS | UINT64_C(1) << 51);
    case FERRY_IMPL_SEEN_INFINITY:
        return ferry_impl_double_of(FERRY_IMPL_INFINITY_BITS);
    case FERRY_IMPL_SEEN_MINUS_INFINITY:
        return ferry_impl_double_of(FERRY_IMPL_INFINITY_BITS | FERRY_IMPL_SIGN_BIT);
    default:
        break;
    }
    int64_t carry = 0;
    FERRY_IMPL_ROLLED
    for (int k = low; k < high; k++) carry = (carry + sum->ferry_impl_digit[k]) >> 32;
    const bool is_negative = carry < 0 || sum->ferry_impl_seen == FERRY_IMPL_SEEN_MINUS_ZERO;
    const ferry_impl_leading leading =
        ferry_impl_leading_words(sum->ferry_impl_digit, low, high, is_negative ? -1 : 1);
    return ferry_impl_double_of((leading.word != 0 ? ferry_impl_nearest_bits(leading) : 0) |
                                (is_negative ? FERRY_IMPL_SIGN_BIT : 0));
}

#endif
