// Complex * and /. Clang multiplies in line, and calls these only if both parts come out as NaN.
#include "complex.h"

static complex_double plain_product(complex_double z, complex_double w) {
    return pair(RE z * RE w - IM z * IM w, RE z * IM w + IM z * RE w);
}

static complex_double plain_quotient(complex_double z, complex_double w) {
    const complex_double above = plain_product(z, pair(RE w, -IM w));
    const double below = RE w * RE w + IM w * IM w;
    return pair(RE above / below, IM above / below);
}

static bool is_all_nan(complex_double z) { return isnan(RE z) && isnan(IM z); }
static bool is_all_finite(complex_double z) { return isfinite(RE z) && isfinite(IM z); }
static complex_double scaled(complex_double z, double by) { return pair(RE z * by, IM z * by); }

// A finite number that points the same way. A part that is NaN counts as 0.
static complex_double direction_of(complex_double z) {
    if (is_infinite(z)) return pair(with_sign(isinf(RE z), RE z), with_sign(isinf(IM z), IM z));
    return pair(isnan(RE z) ? 0 : RE z, isnan(IM z) ? 0 : IM z);
}

complex_double __muldc3(double a, double b, double c, double d) {
    const complex_double z = pair(a, b), w = pair(c, d), product = plain_product(z, w);
    if (!is_all_nan(product)) return product;
    if (!is_infinite(z) && !is_infinite(w) && !isinf(larger_part(z) * larger_part(w)))
        return product;
    return scaled(plain_product(direction_of(z), direction_of(w)), INFINITY);
}

complex_float __mulsc3(float a, float b, float c, float d) {
    const complex_float product = (complex_float)__muldc3(a, b, c, d);
    const complex_double z = pair(a, b), w = pair(c, d);
    // As floats, the terms beside a NaN can overflow where doubles do not.
    if (!is_all_nan(product) || !isinf((float)larger_part(z) * (float)larger_part(w)))
        return product;
    return (complex_float)scaled(plain_product(direction_of(z), direction_of(w)), INFINITY);
}

static int exponent_of(complex_double z) {
    const double larger = larger_part(z);
    return isfinite(larger) && larger > 0 ? VENDOR(ilogb)(larger) : 0;
}

static complex_double shifted(complex_double z, int exponent) {
    return pair(VENDOR(ldexp)(RE z, exponent), VENDOR(ldexp)(IM z, exponent));
}

__attribute__((noinline)) static complex_double extreme_quotient(double a, double b, double c,
                                                                 double d) {
    const complex_double z = pair(a, b), w = pair(c, d);
    const int above = exponent_of(z), below = exponent_of(w);
    const complex_double near_one = shifted(w, -below);
    const complex_double quotient =
        shifted(plain_quotient(shifted(z, -above), near_one), above - below);
    if (!is_all_nan(quotient)) return quotient;
    if (c == 0 && d == 0) return scaled(z, with_sign(INFINITY, c));
    if (is_infinite(z) && is_all_finite(w))
        return scaled(plain_product(direction_of(z), pair(c, -d)), INFINITY);
    if (is_infinite(w) && is_all_finite(z))
        return scaled(plain_product(shifted(z, -above), direction_of(pair(c, -d))), 0);
    return quotient;
}

// The products of such numbers neither overflow nor underflow.
static bool is_moderate(complex_double z) {
    const double size = magnitude(RE z) + magnitude(IM z);
    return size > 0x1p-400 && size < 0x1p400;
}

complex_double __divdc3(double a, double b, double c, double d) {
    const complex_double z = pair(a, b), w = pair(c, d);
    if (is_moderate(w) && (is_moderate(z) || (a == 0 && b == 0))) return plain_quotient(z, w);
    return extreme_quotient(a, b, c, d);
}

complex_float __divsc3(float a, float b, float c, float d) {
    return (complex_float)__divdc3(a, b, c, d);
}
