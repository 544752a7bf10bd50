// The rest of the C library that kernels have, in a file with neither <math.h> nor <complex.h>.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "codegen/exact.h"

__extension__ typedef __int128 signed_wide;
__extension__ typedef unsigned __int128 wide;

static uint64_t mix_wide(uint64_t sum, wide value) {
    return mix(mix(sum, (uint64_t)(value >> 64)), (uint64_t)value);
}

EXACT_TEST(wide_arithmetic) {
    const wide x = (wide)a << 64 | b, y = ((wide)b << 64 | a) >> a % 128 | 2;
    const signed_wide p = (signed_wide)x, q = (signed_wide)(b % 2 ? y : -y) | 1;
    uint64_t sum = mix_wide(mix_wide(mix_wide(0, x + y), x - y), x * y);
    sum = mix_wide(mix_wide(sum, x / y), x % y);
    if (q != -1) sum = mix_wide(mix_wide(sum, (wide)(p / q)), (wide)(p % q));
    sum = mix_wide(mix_wide(mix_wide(sum, x << b % 128), (wide)(p >> b % 128)), x / 10);
    return mix(sum, (x < y) + 2 * (p < q));
}

EXACT_TEST(wide_integers_become_reals) {
    // The second lies just beside a tie between two floats or two doubles.
    const wide x = (wide)a << 64 | b,
               tie = ((wide)(a >> (b % 2 ? 10 : 39) | 1) << b % 70) + a % 3 - 1;
    uint64_t sum = mix(bits_of((double)x), bits_of((float)x));
    sum = mix(mix(sum, bits_of((double)(signed_wide)x)), bits_of((float)(signed_wide)x));
    return mix(mix(sum, bits_of((double)tie)), bits_of((float)-(signed_wide)tie));
}

EXACT_TEST(reals_become_wide_integers) {
    const double x = (double)(int64_t)a * (double)(b >> 1) / 3, size = x < 0 ? -x : x;
    const uint64_t sum = mix_wide(mix_wide(0, (wide)(signed_wide)x), (wide)(signed_wide)(float)x);
    return mix_wide(mix_wide(sum, (wide)(size * 11)), (wide)(float)(size * 11));
}

EXACT_TEST(absolute_values_and_division) {
    const int n = (int)a / 2, d = (int)(b % 1000) - 500;
    const long m = (long)a / 2;
    const uint64_t sum = mix(mix(mix((uint64_t)abs(n), (uint64_t)labs(m)), (uint64_t)llabs(m)),
                             (uint64_t)imaxabs(m));
    if (d == 0) return sum;
    const div_t of_int = div(n, d);
    const ldiv_t of_long = ldiv(m, d);
    const lldiv_t of_long_long = lldiv(m, d);
    const imaxdiv_t of_widest = imaxdiv(m, d);
    const long parts[] = {of_int.quot,       of_int.rem,       of_long.quot,   of_long.rem,
                          of_long_long.quot, of_long_long.rem, of_widest.quot, of_widest.rem};
    uint64_t all = sum;
    for (int p = 0; p < 8; p++) all = mix(all, (uint64_t)parts[p]);
    return all;
}

static uint64_t sign_of(int n) { return (uint64_t)((n > 0) - (n < 0)); }

EXACT_TEST(memory_and_strings) {
    char x[200], y[200];
    for (int n = 0; n < 200; n++) x[n] = (char)(a >> n % 57);
    memset(y, (int)b, sizeof y);
    memcpy(y + b % 7, x + a % 5, b % 190);
    memmove(x + a % 16, x + b % 16, a % 180);
    memmove(y + 3, y, 150);
    memset(x + b % 50, (int)a, a % 9);
    x[199] = y[199] = 0;
    const char *found = memchr(x, (int)b, a % 200);
    uint64_t sum = mix(sign_of(memcmp(x, y + 3, b % 9)), found ? (uint64_t)(found - x) : 200);
    sum = mix(mix(mix(sum, strlen(x)), sign_of(strcmp(x, y))), sign_of(strncmp(x, y + 3, a % 4)));
    for (int n = 0; n < 200; n++) sum = mix(sum, (uint64_t)(x[n] + 256 * y[n]));
    return sum;
}

// Small whole parts make each product exact, and so each quotient of that product.
EXACT_TEST(complex_operators_need_no_header) {
    const double _Complex z = __builtin_complex((double)(a % 99), -(double)(a % 7));
    const double _Complex w = b % 2 ? __builtin_complex(4.0, 4.0) : __builtin_complex(0.0, -2.0);
    const float _Complex narrow = (float _Complex)z * (float _Complex)w / (float _Complex)w;
    const double _Complex infinite = z * __builtin_complex(__builtin_inf(), __builtin_nan(""));
    const bool is_infinite =
        __builtin_isinf(__real__ infinite) || __builtin_isinf(__imag__ infinite);
    return (z * w / w == z) + 2 * (narrow == z) + 4 * is_infinite;
}

EXACT_TEST(built_ins_need_no_header) {
    const double x = (double)(a % 1000 + 1), y = (double)(b % 1000 + 1);
    int exponent = 0;
    uint64_t sum =
        mix(bits_of(__builtin_fmod((double)a, y / 7)), bits_of(__builtin_frexp(x, &exponent)));
    sum = mix(sum, bits_of(__builtin_ldexp(y, exponent)));
    sum = mix(sum, (uint64_t)__builtin_lround(__builtin_exp(__builtin_log(x))));
    sum = mix(sum, (uint64_t)__builtin_lrintf(__builtin_powf(__builtin_sqrtf((float)y), 2)));
    return mix(sum, (uint64_t)__builtin_llround(y * __builtin_sin(__builtin_asin(1 / y))));
}

SUITE_MAIN(cmocka_unit_test(wide_arithmetic), cmocka_unit_test(wide_integers_become_reals),
           cmocka_unit_test(reals_become_wide_integers),
           cmocka_unit_test(absolute_values_and_division), cmocka_unit_test(memory_and_strings),
           cmocka_unit_test(complex_operators_need_no_header),
           cmocka_unit_test(built_ins_need_no_header))
