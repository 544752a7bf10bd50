// The functions of real.c for one type, REAL.
#ifndef BUILTIN
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define BUILTIN(name) JOIN(__builtin_, NAME(name))
#endif

#if IS_GPU
#define UNARY(name)               \
    REAL FROM_VENDOR(name)(REAL); \
    REAL NAME(name)(REAL x) { return FROM_VENDOR(name)(x); }
#define BINARY(name)                    \
    REAL FROM_VENDOR(name)(REAL, REAL); \
    REAL NAME(name)(REAL x, REAL y) { return FROM_VENDOR(name)(x, y); }

// clang-format off
UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(cos)
UNARY(cosh) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(lgamma) UNARY(log)
UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(sin) UNARY(sinh) UNARY(tan) UNARY(tanh)
UNARY(tgamma)
BINARY(atan2) BINARY(fdim) BINARY(fmod) BINARY(hypot) BINARY(nextafter) BINARY(pow)
BINARY(remainder)

REAL NAME(ceil)(REAL x) { return BUILTIN(ceil)(x); }
// clang-format on
REAL NAME(copysign)(REAL x, REAL y) { return BUILTIN(copysign)(x, y); }
REAL NAME(fabs)(REAL x) { return BUILTIN(fabs)(x); }
REAL NAME(floor)(REAL x) { return BUILTIN(floor)(x); }
REAL NAME(fma)(REAL x, REAL y, REAL z) { return BUILTIN(fma)(x, y, z); }
REAL NAME(fmax)(REAL x, REAL y) { return BUILTIN(fmax)(x, y); }
REAL NAME(fmin)(REAL x, REAL y) { return BUILTIN(fmin)(x, y); }
REAL NAME(nearbyint)(REAL x) { return BUILTIN(rint)(x); }
REAL NAME(rint)(REAL x) { return BUILTIN(rint)(x); }
REAL NAME(round)(REAL x) { return BUILTIN(round)(x); }
REAL NAME(sqrt)(REAL x) { return BUILTIN(sqrt)(x); }
REAL NAME(trunc)(REAL x) { return BUILTIN(trunc)(x); }
long NAME(lrint)(REAL x) { return (long)BUILTIN(rint)(x); }
long NAME(lround)(REAL x) { return (long)BUILTIN(round)(x); }
long long NAME(llrint)(REAL x) { return (long long)BUILTIN(rint)(x); }
long long NAME(llround)(REAL x) { return (long long)BUILTIN(round)(x); }

// AMD's library returns a second result only in a thread's private memory.
#if defined(__AMDGCN__)
#define PRIVATE __attribute__((address_space(5)))
#else
#define PRIVATE
#endif

REAL FROM_VENDOR(frexp)(REAL, PRIVATE int *);
REAL NAME(frexp)(REAL x, int *exponent) {
    int own;
    const REAL fraction = FROM_VENDOR(frexp)(x, (PRIVATE int *)&own);
    *exponent = own;
    return fraction;
}

REAL FROM_VENDOR(remquo)(REAL, REAL, PRIVATE int *);
REAL NAME(remquo)(REAL x, REAL y, int *quotient) {
    int own;
    const REAL rest = FROM_VENDOR(remquo)(x, y, (PRIVATE int *)&own);
    *quotient = own;
    return rest;
}

REAL FROM_VENDOR(ldexp)(REAL, int);
REAL NAME(ldexp)(REAL x, int exponent) { return FROM_VENDOR(ldexp)(x, exponent); }
REAL NAME(scalbn)(REAL x, int exponent) { return FROM_VENDOR(ldexp)(x, exponent); }

// FP_ILOGB0 and FP_ILOGBNAN are those of the host's <math.h>.
int FROM_VENDOR(ilogb)(REAL);
int NAME(ilogb)(REAL x) {
    if (x == 0) return HOST_IS_X86 ? INT_MIN : -INT_MAX;
    if (isnan(x)) return HOST_IS_X86 ? INT_MIN : INT_MAX;
    return FROM_VENDOR(ilogb)(x);
}
#else
REAL NAME(ldexp)(REAL x, int exponent);
#endif

REAL NAME(modf)(REAL x, REAL *whole) {
    *whole = BUILTIN(trunc)(x);
    return BUILTIN(copysign)(isinf(x) ? 0 : x - *whole, x);
}

REAL NAME(nan)(const char *tag) {
    (void)tag;
    return (REAL)NAN;
}

REAL NAME(scalbln)(REAL x, long exponent) {
    const long ample = 10000; // It takes any finite number to 0 or to infinity.
    if (exponent > ample) exponent = ample;
    if (exponent < -ample) exponent = -ample;
    return NAME(ldexp)(x, (int)exponent);
}

#undef FROM_VENDOR
#undef NAME
#undef REAL
