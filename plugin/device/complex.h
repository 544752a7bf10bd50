// What the sources for complex numbers share. Each follows Annex G of C11 at infinities, NaNs and
// signed zeros. A function for floats computes in doubles.
#ifndef FERRY_PLUGIN_DEVICE_COMPLEX_H
#define FERRY_PLUGIN_DEVICE_COMPLEX_H

#include "device.h"

typedef double _Complex complex_double;
typedef float _Complex complex_float;

#define RE __real__
#define IM __imag__

double VENDOR(asinh)(double), VENDOR(atan2)(double, double), VENDOR(cos)(double),
    VENDOR(cosh)(double), VENDOR(exp)(double), VENDOR(hypot)(double, double),
    VENDOR(ldexp)(double, int), VENDOR(log)(double), VENDOR(log1p)(double), VENDOR(sin)(double),
    VENDOR(sinh)(double);
int VENDOR(ilogb)(double);

static inline complex_double pair(double x, double y) { return __builtin_complex(x, y); }
static inline double magnitude(double x) { return __builtin_fabs(x); }
static inline double with_sign(double x, double sign) { return __builtin_copysign(x, sign); }
static inline bool is_infinite(complex_double z) { return isinf(RE z) || isinf(IM z); }

// It ignores a part that is NaN.
static inline double larger_part(complex_double z) {
    return __builtin_fmax(magnitude(RE z), magnitude(IM z));
}

#endif
