// CUDA's intrinsics on reals, and its functions beyond C's, for ferry-nvcc. A GPU's pass takes them
// from Clang's headers, and so from its vendor's library. The CPU's pass has its own.
#ifndef FERRY_IMPL_NVCC_REALS_H
#define FERRY_IMPL_NVCC_REALS_H

#include <math.h>

#include <ferry/impl/cuda_device.h>

#if FERRY_IMPL_REAL_GPU_PASS
#define FERRY_IMPL_NVCC_EITHER(vendors, own) vendors
#else
#define FERRY_IMPL_NVCC_EITHER(vendors, own) own

// sin(pi x) and cos(pi x), which are exact at the multiples of a half.
static inline double ferry_impl_cuda_sine_of_turns(double x, int quarters) {
    if (!__builtin_isfinite(x)) return x - x;
    const double within = fmod(x, 2), halves = nearbyint(2 * within);
    const double angle = M_PI * (within - halves / 2);
    const int quadrant = ((int)halves + quarters) & 3;
    const double value = quadrant % 2 ? cos(angle) : sin(angle);
    return quadrant < 2 ? value : -value;
}

// Newton's method on the logarithm of erfc, which is concave, approaches the root from above.
static inline double ferry_impl_cuda_invert_erfc(double y) {
    if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
    if (y > 1) return -ferry_impl_cuda_invert_erfc(2 - y);
    double x = fmin(sqrt(-log(y)), 27); // Beyond that, erfc is 0.
    for (int step = 0; step < 12; step++)
        x += log(erfc(x) / y) * exp(x * x + log(erfc(x))) / M_2_SQRTPI;
    return x;
}

static inline double ferry_impl_cuda_invert_erf(double y) {
    if (!(fabs(y) < 0.5)) return copysign(ferry_impl_cuda_invert_erfc(1 - fabs(y)), y);
    double x = y;
    for (int step = 0; step < 6; step++) x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
    return x;
}
#endif

// Defines ferry_impl_cuda_<name>, for doubles and floats, and the same with an f.
#define FERRY_IMPL_NVCC_DEFINE_FUNCTION(name, own)                        \
    FERRY_IMPL_INLINE float ferry_impl_cuda_##name##f(float y) {          \
        FERRY_IMPL_UNUSED const double x = y;                             \
        return FERRY_IMPL_NVCC_EITHER(name##f(y), (float)(own));          \
    }                                                                     \
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>> \
    FERRY_IMPL_TEMPLATE_INLINE auto ferry_impl_cuda_##name(T y) {         \
        FERRY_IMPL_UNUSED const double x = y;                             \
        if constexpr (std::is_same_v<T, float>)                           \
            return ferry_impl_cuda_##name##f(y);                          \
        else                                                              \
            return FERRY_IMPL_NVCC_EITHER(name(x), (double)(own));        \
    }
FERRY_IMPL_NVCC_DEFINE_FUNCTION(rsqrt, 1 / sqrt(x))
FERRY_IMPL_NVCC_DEFINE_FUNCTION(rcbrt, 1 / cbrt(x))
FERRY_IMPL_NVCC_DEFINE_FUNCTION(sinpi, ferry_impl_cuda_sine_of_turns(x, 0))
FERRY_IMPL_NVCC_DEFINE_FUNCTION(cospi, ferry_impl_cuda_sine_of_turns(x, 1))
FERRY_IMPL_NVCC_DEFINE_FUNCTION(erfinv, ferry_impl_cuda_invert_erf(x))
FERRY_IMPL_NVCC_DEFINE_FUNCTION(erfcinv, ferry_impl_cuda_invert_erfc(x))
FERRY_IMPL_NVCC_DEFINE_FUNCTION(normcdfinv, -M_SQRT2 *ferry_impl_cuda_invert_erfc(2 * x))

template <class T>
FERRY_IMPL_TEMPLATE_INLINE void ferry_impl_cuda_sincospi(std::remove_cv_t<T> x, T *sine,
                                                         T *cosine) {
    *sine = ferry_impl_cuda_sinpi(x);
    *cosine = ferry_impl_cuda_cospi(x);
}
template <class T> FERRY_IMPL_TEMPLATE_INLINE auto ferry_impl_cuda_normcdf(T x) {
    using real = decltype(erfc(x));
    return erfc((real)x * (real)-M_SQRT1_2) / 2;
}
template <class T> FERRY_IMPL_TEMPLATE_INLINE T ferry_impl_cuda_norm(T a, T b, T c = 0, T d = 0) {
    return hypot(hypot(a, b), hypot(c, d));
}
template <class = void>
FERRY_IMPL_TEMPLATE_INLINE void sincos(float x, float *sine, float *cosine) {
    sincosf(x, sine, cosine);
}

#define rsqrt(...) ferry_impl_cuda_rsqrt(__VA_ARGS__)
#define rsqrtf(...) ferry_impl_cuda_rsqrtf(__VA_ARGS__)
#define rcbrt(...) ferry_impl_cuda_rcbrt(__VA_ARGS__)
#define rcbrtf(...) ferry_impl_cuda_rcbrtf(__VA_ARGS__)
#define sinpi(...) ferry_impl_cuda_sinpi(__VA_ARGS__)
#define sinpif(...) ferry_impl_cuda_sinpif(__VA_ARGS__)
#define cospi(...) ferry_impl_cuda_cospi(__VA_ARGS__)
#define cospif(...) ferry_impl_cuda_cospif(__VA_ARGS__)
#define sincospi(...) ferry_impl_cuda_sincospi(__VA_ARGS__)
#define sincospif(...) ferry_impl_cuda_sincospi<float>(__VA_ARGS__)
#define erfinv(...) ferry_impl_cuda_erfinv(__VA_ARGS__)
#define erfinvf(...) ferry_impl_cuda_erfinvf(__VA_ARGS__)
#define erfcinv(...) ferry_impl_cuda_erfcinv(__VA_ARGS__)
#define erfcinvf(...) ferry_impl_cuda_erfcinvf(__VA_ARGS__)
#define normcdf(...) ferry_impl_cuda_normcdf(__VA_ARGS__)
#define normcdff(...) ferry_impl_cuda_normcdf<float>(__VA_ARGS__)
#define normcdfinv(...) ferry_impl_cuda_normcdfinv(__VA_ARGS__)
#define normcdfinvf(...) ferry_impl_cuda_normcdfinvf(__VA_ARGS__)
#define norm3d(...) ferry_impl_cuda_norm<double>(__VA_ARGS__)
#define norm3df(...) ferry_impl_cuda_norm<float>(__VA_ARGS__)
#define norm4d(...) ferry_impl_cuda_norm<double>(__VA_ARGS__)
#define norm4df(...) ferry_impl_cuda_norm<float>(__VA_ARGS__)
#define rnorm3d(...) (1 / norm3d(__VA_ARGS__))
#define rnorm3df(...) (1 / norm3df(__VA_ARGS__))
#define rhypot(...) (1 / hypot(__VA_ARGS__))
#define rhypotf(...) (1 / hypotf(__VA_ARGS__))

// The fast approximations. The CPU gives the accurate values.
#define FERRY_IMPL_NVCC_DEFINE_FAST(name)                          \
    FERRY_IMPL_INLINE float ferry_impl_cuda_fast_##name(float x) { \
        return FERRY_IMPL_NVCC_EITHER(__##name, name)(x);          \
    }
FERRY_IMPL_NVCC_DEFINE_FAST(expf)
FERRY_IMPL_NVCC_DEFINE_FAST(exp10f)
FERRY_IMPL_NVCC_DEFINE_FAST(logf)
FERRY_IMPL_NVCC_DEFINE_FAST(log2f)
FERRY_IMPL_NVCC_DEFINE_FAST(log10f)
FERRY_IMPL_NVCC_DEFINE_FAST(sinf)
FERRY_IMPL_NVCC_DEFINE_FAST(cosf)
FERRY_IMPL_NVCC_DEFINE_FAST(tanf)
FERRY_IMPL_INLINE float ferry_impl_cuda_fast_powf(float x, float y) {
    return FERRY_IMPL_NVCC_EITHER(__powf, powf)(x, y);
}
FERRY_IMPL_INLINE float ferry_impl_cuda_fast_quotient(float x, float y) {
    return FERRY_IMPL_NVCC_EITHER(__fdividef(x, y), x / y);
}
FERRY_IMPL_INLINE void ferry_impl_cuda_fast_sincosf(float x, float *sine, float *cosine) {
    *sine = ferry_impl_cuda_fast_sinf(x);
    *cosine = ferry_impl_cuda_fast_cosf(x);
}
FERRY_IMPL_INLINE float ferry_impl_cuda_saturate(float x) {
    return __builtin_fminf(__builtin_fmaxf(x, 0), 1);
}

#define __expf(...) ferry_impl_cuda_fast_expf(__VA_ARGS__)
#define __exp10f(...) ferry_impl_cuda_fast_exp10f(__VA_ARGS__)
#define __logf(...) ferry_impl_cuda_fast_logf(__VA_ARGS__)
#define __log2f(...) ferry_impl_cuda_fast_log2f(__VA_ARGS__)
#define __log10f(...) ferry_impl_cuda_fast_log10f(__VA_ARGS__)
#define __sinf(...) ferry_impl_cuda_fast_sinf(__VA_ARGS__)
#define __cosf(...) ferry_impl_cuda_fast_cosf(__VA_ARGS__)
#define __tanf(...) ferry_impl_cuda_fast_tanf(__VA_ARGS__)
#define __powf(...) ferry_impl_cuda_fast_powf(__VA_ARGS__)
#define __sincosf(...) ferry_impl_cuda_fast_sincosf(__VA_ARGS__)
#define __fdividef(...) ferry_impl_cuda_fast_quotient(__VA_ARGS__)
#define __saturatef(...) ferry_impl_cuda_saturate(__VA_ARGS__)

// Operations that are rounded to nearest, and never fused with another.
#if defined(FERRY_IMPL_HAS_ROUNDED_OPERATIONS)
#define FERRY_IMPL_NVCC_ROUNDED(vendors, own) return vendors
#else
#define FERRY_IMPL_NVCC_ROUNDED(vendors, own) _Pragma("clang fp contract(off)") return own
#endif
#define FERRY_IMPL_NVCC_DEFINE_ROUNDED(T, letter)                 \
    FERRY_IMPL_INLINE T ferry_impl_cuda_##letter##add(T a, T b) { \
        FERRY_IMPL_NVCC_ROUNDED(__##letter##add_rn(a, b), a + b); \
    }                                                             \
    FERRY_IMPL_INLINE T ferry_impl_cuda_##letter##sub(T a, T b) { \
        return ferry_impl_cuda_##letter##add(a, -b);              \
    }                                                             \
    FERRY_IMPL_INLINE T ferry_impl_cuda_##letter##mul(T a, T b) { \
        FERRY_IMPL_NVCC_ROUNDED(__##letter##mul_rn(a, b), a *b);  \
    }                                                             \
    FERRY_IMPL_INLINE T ferry_impl_cuda_##letter##div(T a, T b) { \
        FERRY_IMPL_NVCC_ROUNDED(__##letter##div_rn(a, b), a / b); \
    }                                                             \
    FERRY_IMPL_INLINE T ferry_impl_cuda_##letter##sqrt(T a) {     \
        FERRY_IMPL_NVCC_ROUNDED(__##letter##sqrt_rn(a), sqrt(a)); \
    }
FERRY_IMPL_NVCC_DEFINE_ROUNDED(float, f)
FERRY_IMPL_NVCC_DEFINE_ROUNDED(double, d)

#define __fadd_rn(...) ferry_impl_cuda_fadd(__VA_ARGS__)
#define __fsub_rn(...) ferry_impl_cuda_fsub(__VA_ARGS__)
#define __fmul_rn(...) ferry_impl_cuda_fmul(__VA_ARGS__)
#define __fdiv_rn(...) ferry_impl_cuda_fdiv(__VA_ARGS__)
#define __frcp_rn(...) ferry_impl_cuda_fdiv(1, __VA_ARGS__)
#define __fsqrt_rn(...) ferry_impl_cuda_fsqrt(__VA_ARGS__)
#define __frsqrt_rn(...) ((float)(1 / ferry_impl_cuda_dsqrt((float)(__VA_ARGS__))))
#define __fmaf_rn(...) __builtin_fmaf(__VA_ARGS__)
#define __dadd_rn(...) ferry_impl_cuda_dadd(__VA_ARGS__)
#define __dsub_rn(...) ferry_impl_cuda_dsub(__VA_ARGS__)
#define __dmul_rn(...) ferry_impl_cuda_dmul(__VA_ARGS__)
#define __ddiv_rn(...) ferry_impl_cuda_ddiv(__VA_ARGS__)
#define __drcp_rn(...) ferry_impl_cuda_ddiv(1, __VA_ARGS__)
#define __dsqrt_rn(...) ferry_impl_cuda_dsqrt(__VA_ARGS__)
#define __fma_rn(...) __builtin_fma(__VA_ARGS__)
#define fdividef(...) ferry_impl_cuda_fdiv(__VA_ARGS__)

// Conversions to integers saturate, and give 0 for a NaN. `way` is n, z, u or d.
template <class Integer, class Real, char way>
FERRY_IMPL_TEMPLATE_INLINE Integer ferry_impl_cuda_round(Real given) {
    const Real x = way == 'n'   ? rint(given)
                   : way == 'u' ? ceil(given)
                   : way == 'd' ? floor(given)
                                : given;
    constexpr Integer most =
        (Integer)(~0ULL >> (64 - 8 * sizeof(Integer) + std::is_signed_v<Integer>));
    constexpr Integer least = std::is_signed_v<Integer> ? -most - 1 : 0;
    return x != x ? 0 : x >= (Real)most ? most : x <= (Real)least ? least : (Integer)x;
}

#define __float2int_rn(...) (ferry_impl_cuda_round<int, float, 'n'>(__VA_ARGS__))
#define __float2int_rz(...) (ferry_impl_cuda_round<int, float, 'z'>(__VA_ARGS__))
#define __float2int_ru(...) (ferry_impl_cuda_round<int, float, 'u'>(__VA_ARGS__))
#define __float2int_rd(...) (ferry_impl_cuda_round<int, float, 'd'>(__VA_ARGS__))
#define __float2uint_rn(...) (ferry_impl_cuda_round<unsigned, float, 'n'>(__VA_ARGS__))
#define __float2uint_rz(...) (ferry_impl_cuda_round<unsigned, float, 'z'>(__VA_ARGS__))
#define __float2uint_ru(...) (ferry_impl_cuda_round<unsigned, float, 'u'>(__VA_ARGS__))
#define __float2uint_rd(...) (ferry_impl_cuda_round<unsigned, float, 'd'>(__VA_ARGS__))
#define __float2ll_rn(...) (ferry_impl_cuda_round<long long, float, 'n'>(__VA_ARGS__))
#define __float2ll_rz(...) (ferry_impl_cuda_round<long long, float, 'z'>(__VA_ARGS__))
#define __double2int_rn(...) (ferry_impl_cuda_round<int, double, 'n'>(__VA_ARGS__))
#define __double2int_rz(...) (ferry_impl_cuda_round<int, double, 'z'>(__VA_ARGS__))
#define __double2int_ru(...) (ferry_impl_cuda_round<int, double, 'u'>(__VA_ARGS__))
#define __double2int_rd(...) (ferry_impl_cuda_round<int, double, 'd'>(__VA_ARGS__))
#define __double2uint_rn(...) (ferry_impl_cuda_round<unsigned, double, 'n'>(__VA_ARGS__))
#define __double2uint_rz(...) (ferry_impl_cuda_round<unsigned, double, 'z'>(__VA_ARGS__))
#define __double2ll_rn(...) (ferry_impl_cuda_round<long long, double, 'n'>(__VA_ARGS__))
#define __double2ll_rz(...) (ferry_impl_cuda_round<long long, double, 'z'>(__VA_ARGS__))
#define __int2float_rn(...) ((float)(int)(__VA_ARGS__))
#define __uint2float_rn(...) ((float)(unsigned)(__VA_ARGS__))
#define __ll2float_rn(...) ((float)(long long)(__VA_ARGS__))
#define __ull2float_rn(...) ((float)(unsigned long long)(__VA_ARGS__))
#define __int2double_rn(...) ((double)(int)(__VA_ARGS__))
#define __uint2double_rn(...) ((double)(unsigned)(__VA_ARGS__))
#define __ll2double_rn(...) ((double)(long long)(__VA_ARGS__))
#define __ull2double_rn(...) ((double)(unsigned long long)(__VA_ARGS__))
#define __double2float_rn(...) ((float)(double)(__VA_ARGS__))

FERRY_IMPL_INLINE double ferry_impl_cuda_join_halves(int high, int low) {
    return __builtin_bit_cast(double, (uint64_t)(unsigned)high << 32 | (unsigned)low);
}
#define __float_as_int(...) FERRY_IMPL_CUDA_BITS(float, int, (__VA_ARGS__))
#define __float_as_uint(...) FERRY_IMPL_CUDA_BITS(float, unsigned, (__VA_ARGS__))
#define __int_as_float(...) FERRY_IMPL_CUDA_BITS(int, float, (__VA_ARGS__))
#define __uint_as_float(...) FERRY_IMPL_CUDA_BITS(unsigned, float, (__VA_ARGS__))
#define __double_as_longlong(...) FERRY_IMPL_CUDA_BITS(double, long long, (__VA_ARGS__))
#define __longlong_as_double(...) FERRY_IMPL_CUDA_BITS(long long, double, (__VA_ARGS__))
#define __double2hiint(...) ((int)(__double_as_longlong(__VA_ARGS__) >> 32))
#define __double2loint(...) ((int)__double_as_longlong(__VA_ARGS__))
#define __hiloint2double(...) ferry_impl_cuda_join_halves(__VA_ARGS__)

#endif
