// The functions of <complex.h>.
#include "complex.h"

static const double half_pi = 0x1.921fb54442d18p+0, ln_2 = 0x1.62e42fefa39efp-1;

// The exponential of this is near the largest double.
static const double large_exponent = 709, large_exponential = 0x1.d422d2be5dc9bp+1022;

static bool has_nan(complex_double z) { return isnan(RE z) || isnan(IM z); }
static complex_double swapped(complex_double z) { return pair(IM z, RE z); }
static complex_double times_i(complex_double z) { return pair(-IM z, RE z); }
static complex_double over_i(complex_double z) { return pair(IM z, -RE z); }

double creal(complex_double z) { return RE z; }
double cimag(complex_double z) { return IM z; }
double cabs(complex_double z) { return VENDOR(hypot)(RE z, IM z); }
double carg(complex_double z) { return VENDOR(atan2)(IM z, RE z); }
complex_double conj(complex_double z) { return pair(RE z, -IM z); }

complex_double cproj(complex_double z) {
    return is_infinite(z) ? pair(INFINITY, with_sign(0, IM z)) : z;
}

// z * share * exp(x) for a large x, where a small part of z can keep the product finite.
static complex_double times_large_exponential(complex_double z, double share, double x) {
    z *= share * large_exponential, x -= large_exponent;
    if (x > large_exponent) z *= large_exponential, x -= large_exponent;
    return z * VENDOR(exp)(x);
}

static complex_double on_unit_circle(double angle) {
    return pair(VENDOR(cos)(angle), VENDOR(sin)(angle));
}

complex_double cexp(complex_double z) {
    const double x = RE z, y = IM z;
    if (isinf(x) && !isfinite(y)) return x < 0 ? pair(0, with_sign(0, y)) : pair(x, NAN);
    const double size = VENDOR(exp)(x);
    if (y == 0) return pair(size, y);
    const complex_double turn = on_unit_circle(y);
    return x > large_exponent ? times_large_exponential(turn, 1, x) : turn * size;
}

// cosh(x) * RE z + i sinh(x) * IM z
static complex_double times_cosh_and_sinh(complex_double z, double x) {
    if (magnitude(x) > large_exponent)
        return times_large_exponential(x < 0 ? conj(z) : z, 0.5, magnitude(x));
    return pair(VENDOR(cosh)(x) * RE z, VENDOR(sinh)(x) * IM z);
}

complex_double ccosh(complex_double z) {
    const double x = RE z, y = IM z;
    if (y == 0) return pair(VENDOR(cosh)(x), with_sign(1, x) * y);
    if (!isfinite(y)) return pair(isinf(x) ? INFINITY : NAN, x == 0 ? 0 : NAN);
    return times_cosh_and_sinh(on_unit_circle(y), x);
}

complex_double csinh(complex_double z) {
    const double x = RE z, y = IM z;
    if (y == 0) return pair(VENDOR(sinh)(x), y);
    if (!isfinite(y)) return pair(x == 0 || isinf(x) ? x : NAN, NAN);
    return swapped(times_cosh_and_sinh(swapped(on_unit_circle(y)), x));
}

complex_double ctanh(complex_double z) {
    const double x = RE z, y = IM z;
    if (isinf(x) && !isfinite(y)) return pair(with_sign(1, x), with_sign(0, y));
    if (isnan(x) || !isfinite(y)) return pair(x == 0 ? x : NAN, y == 0 ? y : NAN);
    const complex_double turn = on_unit_circle(y);
    if (magnitude(x) > 22) { // The real part rounds to 1.
        const double decay = VENDOR(exp)(-magnitude(x));
        return pair(with_sign(1, x), 4 * RE turn * IM turn * decay * decay);
    }
    const double sinh_x = VENDOR(sinh)(x), below = sinh_x * sinh_x + RE turn * RE turn;
    return pair(sinh_x * VENDOR(cosh)(x) / below, RE turn * IM turn / below);
}

complex_double ccos(complex_double z) { return ccosh(times_i(z)); }
complex_double csin(complex_double z) { return over_i(csinh(times_i(z))); }
complex_double ctan(complex_double z) { return over_i(ctanh(times_i(z))); }

complex_double csqrt(complex_double z) {
    const double x = RE z, y = IM z, larger = larger_part(z);
    if (isinf(y)) return pair(INFINITY, y);
    if (isinf(x))
        return x > 0 ? pair(x, isnan(y) ? y : with_sign(0, y))
                     : pair(isnan(y) ? y : 0, with_sign(x, y));
    if (x == 0 && y == 0) return pair(0, y);
    const double root_of_scale = larger > 0x1p1000 ? 0.5 : larger < 0x1p-1000 ? 0x1p54 : 1;
    const complex_double w = z * (root_of_scale * root_of_scale);
    const double major = __builtin_sqrt((magnitude(RE w) + cabs(w)) / 2) / root_of_scale;
    const double minor = magnitude(y) / (2 * major);
    return x >= 0 ? pair(major, with_sign(minor, y)) : pair(minor, with_sign(major, y));
}

// Adds the rounding error of the sum to `*error`.
static double add_with_error(double a, double b, double *error) {
    const double sum = a + b, from_b = sum - a;
    *error += (a - (sum - from_b)) + (b - from_b);
    return sum;
}

// |z|^2 - 1, which keeps its digits near the unit circle.
static double square_less_one(complex_double z) {
    const double x = RE z, y = IM z, xx = x * x, yy = y * y;
    double error = 0;
    const double major = add_with_error(add_with_error(xx, -1, &error), yy, &error);
    const double minor = add_with_error(__builtin_fma(x, x, -xx), __builtin_fma(y, y, -yy), &error);
    return (major + minor) + error;
}

static double log_of_magnitude(complex_double z) {
    const double larger = larger_part(z);
    if (larger > 0.5 && larger < 2) return VENDOR(log1p)(square_less_one(z)) / 2;
    const int shift = larger > 0x1p1000 ? -1 : larger < 0x1p-1000 ? 64 : 0;
    const double scale = shift < 0 ? 0.5 : shift > 0 ? 0x1p64 : 1;
    return VENDOR(log)(cabs(z * scale)) - shift * ln_2;
}

complex_double clog(complex_double z) { return pair(log_of_magnitude(z), carg(z)); }

complex_double __muldc3(double a, double b, double c, double d);

complex_double cpow(complex_double z, complex_double w) {
    const complex_double logarithm = clog(z);
    return cexp(__muldc3(RE w, IM w, RE logarithm, IM logarithm));
}

// The inverse sine and cosine come from the roots of 1 - z and 1 + z, as in W. Kahan's "Branch cuts
// for complex elementary functions". Their imaginary parts differ only in sign.
typedef struct {
    double of_sine, of_cosine, imaginary;
} inverse_parts;

static inverse_parts inverse_parts_of(complex_double z) {
    const double x = RE z, y = IM z;
    if (x == 0 && isnan(y)) return (inverse_parts){x, half_pi, y};
    if (larger_part(z) > 0x1p30 || has_nan(z)) // The 1 no longer counts.
        return (inverse_parts){VENDOR(atan2)(x, magnitude(y)), VENDOR(atan2)(magnitude(y), x),
                               with_sign(log_of_magnitude(z) + ln_2, y)};
    const complex_double less = csqrt(pair(1 - x, -y)), more = csqrt(pair(1 + x, y));
    return (inverse_parts){VENDOR(atan2)(x, RE less * RE more - IM less * IM more),
                           2 * VENDOR(atan2)(RE less, RE more),
                           VENDOR(asinh)(RE less * IM more - IM less * RE more)};
}

complex_double casin(complex_double z) {
    const inverse_parts parts = inverse_parts_of(z);
    return pair(parts.of_sine, parts.imaginary);
}

complex_double cacos(complex_double z) {
    const inverse_parts parts = inverse_parts_of(z);
    return pair(parts.of_cosine, -parts.imaginary);
}

complex_double casinh(complex_double z) { return swapped(casin(swapped(z))); }

complex_double cacosh(complex_double z) {
    const complex_double w = cacos(z);
    return pair(magnitude(IM w), with_sign(RE w, IM z));
}

complex_double catanh(complex_double z) {
    const double x = RE z, y = IM z, across = magnitude(x), up = magnitude(y);
    if (is_infinite(z)) return pair(with_sign(0, x), isnan(y) ? y : with_sign(half_pi, y));
    if (has_nan(z)) return pair(x == 0 ? x : NAN, NAN);
    if (larger_part(z) > 0x1p60) {
        const double half_size = cabs(z * 0.5);
        return pair(x / half_size / half_size / 4, with_sign(half_pi, y));
    }
    const double gap = 1 - across;
    const double real = gap == 0 && up < 0x1p-400
                            ? (ln_2 - VENDOR(log)(up)) / 2
                            : VENDOR(log1p)(4 * across / (gap * gap + up * up)) / 4;
    return pair(with_sign(real, x), VENDOR(atan2)(2 * y, 0 - square_less_one(z)) / 2);
}

complex_double catan(complex_double z) { return swapped(catanh(swapped(z))); }

float VENDOR_FLOAT(atan2)(float, float), VENDOR_FLOAT(hypot)(float, float);

float crealf(complex_float z) { return RE z; }
float cimagf(complex_float z) { return IM z; }
float cabsf(complex_float z) { return VENDOR_FLOAT(hypot)(RE z, IM z); }
float cargf(complex_float z) { return VENDOR_FLOAT(atan2)(IM z, RE z); }
complex_float conjf(complex_float z) { return __builtin_complex(RE z, -IM z); }
complex_float cpowf(complex_float z, complex_float w) { return (complex_float)cpow(z, w); }

#define BY_DOUBLES(name) \
    complex_float name##f(complex_float z) { return (complex_float)name(z); }

// clang-format off
BY_DOUBLES(cacos) BY_DOUBLES(cacosh) BY_DOUBLES(casin) BY_DOUBLES(casinh) BY_DOUBLES(catan)
BY_DOUBLES(catanh) BY_DOUBLES(ccos) BY_DOUBLES(ccosh) BY_DOUBLES(cexp) BY_DOUBLES(clog)
BY_DOUBLES(cproj) BY_DOUBLES(csin) BY_DOUBLES(csinh) BY_DOUBLES(csqrt) BY_DOUBLES(ctan)
BY_DOUBLES(ctanh)
