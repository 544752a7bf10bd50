// What <cuComplex.h> and <hip/hip_complex.h> are under ferry-nvcc.
#ifndef FERRY_IMPL_NVCC_COMPLEX_H
#define FERRY_IMPL_NVCC_COMPLEX_H
#pragma GCC system_header

#include <math.h>

#include <ferry/impl/nvcc/runtime.h>

// A quotient is scaled by the divisor's size, so that no product overflows needlessly.
#define FERRY_IMPL_NVCC_DEFINE_COMPLEX(vendor, Complex, real, f)                               \
    typedef real##2 Complex;                                                                   \
    FERRY_IMPL_INLINE Complex make_##Complex(real x, real y) { return make_##real##2(x, y); }  \
    FERRY_IMPL_INLINE real vendor##Creal##f(Complex z) { return z.x; }                         \
    FERRY_IMPL_INLINE real vendor##Cimag##f(Complex z) { return z.y; }                         \
    FERRY_IMPL_INLINE real vendor##Cabs##f(Complex z) { return hypot##f(z.x, z.y); }           \
    FERRY_IMPL_INLINE Complex vendor##Conj##f(Complex z) { return make_##Complex(z.x, -z.y); } \
    FERRY_IMPL_INLINE Complex vendor##Cadd##f(Complex a, Complex b) {                          \
        return make_##Complex(a.x + b.x, a.y + b.y);                                           \
    }                                                                                          \
    FERRY_IMPL_INLINE Complex vendor##Csub##f(Complex a, Complex b) {                          \
        return make_##Complex(a.x - b.x, a.y - b.y);                                           \
    }                                                                                          \
    FERRY_IMPL_INLINE Complex vendor##Cmul##f(Complex a, Complex b) {                          \
        return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                   \
    }                                                                                          \
    FERRY_IMPL_INLINE Complex vendor##Cfma##f(Complex a, Complex b, Complex c) {               \
        return vendor##Cadd##f(vendor##Cmul##f(a, b), c);                                      \
    }                                                                                          \
    FERRY_IMPL_INLINE Complex vendor##Cdiv##f(Complex a, Complex b) {                          \
        const real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                  \
        const Complex unit = make_##Complex(b.x * scale, -b.y * scale);                        \
        const Complex top = vendor##Cmul##f(make_##Complex(a.x * scale, a.y * scale), unit);   \
        const real factor = 1 / (unit.x * unit.x + unit.y * unit.y);                           \
        return make_##Complex(top.x * factor, top.y * factor);                                 \
    }

#define FERRY_IMPL_NVCC_DEFINE_COMPLEXES(vendor)                            \
    FERRY_IMPL_NVCC_DEFINE_COMPLEX(vendor, vendor##FloatComplex, float, f)  \
    FERRY_IMPL_NVCC_DEFINE_COMPLEX(vendor, vendor##DoubleComplex, double, ) \
    typedef float2 vendor##Complex;                                         \
    FERRY_IMPL_INLINE float2 make_##vendor##Complex(float x, float y) {     \
        return make_float2(x, y);                                           \
    }                                                                       \
    FERRY_IMPL_INLINE double2 vendor##ComplexFloatToDouble(float2 z) {      \
        return make_double2(z.x, z.y);                                      \
    }                                                                       \
    FERRY_IMPL_INLINE float2 vendor##ComplexDoubleToFloat(double2 z) {      \
        return make_float2((float)z.x, (float)z.y);                         \
    }
FERRY_IMPL_NVCC_DEFINE_COMPLEXES(cu)
FERRY_IMPL_NVCC_DEFINE_COMPLEXES(hip)

#endif
