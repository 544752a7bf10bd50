// What <cuda_fp16.h> and <cuda_bf16.h> are under ferry-nvcc. Both types are one template, over the
// way in which a float is rounded to 16 bits.
#ifndef FERRY_IMPL_NVCC_HALF_H
#define FERRY_IMPL_NVCC_HALF_H
#pragma GCC system_header

#include <ferry/impl/nvcc/kernels.h>

extern "C++" {
#define FERRY_IMPL_NVCC_INLINE FERRY_IMPL_TEMPLATE_INLINE

// A format has the type in which it computes, and converts between that and its bits.
struct ferry_impl_cuda_ieee_half {
    using real = _Float16;
    static FERRY_IMPL_NVCC_INLINE constexpr real widen(unsigned short bits) {
        return __builtin_bit_cast(real, bits);
    }
    template <class Number>
    static FERRY_IMPL_NVCC_INLINE constexpr unsigned short narrow(Number value) {
        return __builtin_bit_cast(unsigned short, (real)value);
    }
    static FERRY_IMPL_NVCC_INLINE auto fuse(real a, real b, real c) {
        return FERRY_IMPL_NVCC_EITHER(__builtin_elementwise_fma(a, b, c),
                                      (double)a * (double)b + (double)c);
    }
};

struct ferry_impl_cuda_brain_half {
    using real = float;
    static FERRY_IMPL_NVCC_INLINE constexpr real widen(unsigned short bits) {
        return __builtin_bit_cast(real, (unsigned)bits << 16);
    }
    // A wider number is first rounded to odd, so that rounding twice does no harm.
    template <class Number>
    static FERRY_IMPL_NVCC_INLINE constexpr unsigned short narrow(Number value) {
        const float near = (float)value;
        unsigned bits = __builtin_bit_cast(unsigned, near);
        if (near != near) return 0x7FFF;
        if constexpr (!std::is_same_v<Number, float> && sizeof value >= sizeof near) {
            const double exact = (double)value;
            if (near != exact) bits = (bits - (exact < 0 ? near < exact : near > exact)) | 1;
        }
#if FERRY_IMPL_REAL_GPU_PASS
        return __builtin_bit_cast(unsigned short, (__bf16)__builtin_bit_cast(float, bits));
#else
        return (unsigned short)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
#endif
    }
    static FERRY_IMPL_NVCC_INLINE float fuse(real a, real b, real c) {
        return __builtin_fmaf(a, b, c);
    }
};

template <class Format> struct ferry_impl_cuda_raw_half {
    unsigned short x;
};

#define FERRY_IMPL_NVCC_OPERATOR(Own, sign, result)                                                \
    friend FERRY_IMPL_NVCC_INLINE Own operator sign(const Own &a, const Own &b) { return result; } \
    friend FERRY_IMPL_NVCC_INLINE Own &operator sign##=(Own & a, const Own & b) {                  \
        return a = a sign b;                                                                       \
    }
#define FERRY_IMPL_NVCC_COMPARISON(sign)                                                        \
    template <class Same, class = std::enable_if_t<std::is_same_v<Same, ferry_impl_cuda_half>>> \
    FERRY_IMPL_NVCC_INLINE bool operator sign(const Same &other) const {                        \
        return real() sign other.real();                                                        \
    }
// Exactly two halves give a half. With any other number, both become floats.
#define FERRY_IMPL_NVCC_ARITHMETIC(sign)                                                        \
    template <class Same, class = std::enable_if_t<std::is_same_v<Same, ferry_impl_cuda_half>>> \
    FERRY_IMPL_NVCC_INLINE Same operator sign(const Same &other) const {                        \
        return real() sign other.real();                                                        \
    }                                                                                           \
    FERRY_IMPL_NVCC_INLINE ferry_impl_cuda_half &operator sign##=(                              \
        const ferry_impl_cuda_half & other) {                                                   \
        return *this = *this sign other;                                                        \
    }

template <class Format> struct ferry_impl_cuda_half {
    using raw = ferry_impl_cuda_raw_half<Format>;
    ferry_impl_cuda_half() = default;
    FERRY_IMPL_NVCC_INLINE constexpr ferry_impl_cuda_half(raw given) : ferry_impl_bits(given.x) {}
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number> ||
                                                     std::is_same_v<Number, _Float16>>>
    FERRY_IMPL_NVCC_INLINE constexpr ferry_impl_cuda_half(Number value)
        : ferry_impl_bits(Format::narrow(value)) {}
    template <class Other>
    FERRY_IMPL_NVCC_INLINE explicit ferry_impl_cuda_half(ferry_impl_cuda_half<Other> value)
        : ferry_impl_cuda_half((float)value) {}

    FERRY_IMPL_NVCC_INLINE constexpr auto real() const { return Format::widen(ferry_impl_bits); }
    FERRY_IMPL_NVCC_INLINE constexpr operator float() const { return real(); }
    FERRY_IMPL_NVCC_INLINE operator float() const volatile {
        return Format::widen(ferry_impl_bits);
    }
    FERRY_IMPL_NVCC_INLINE constexpr operator raw() const { return {ferry_impl_bits}; }

    FERRY_IMPL_NVCC_ARITHMETIC(+)
    FERRY_IMPL_NVCC_ARITHMETIC(-)
    FERRY_IMPL_NVCC_ARITHMETIC(*)
    FERRY_IMPL_NVCC_ARITHMETIC(/)
    FERRY_IMPL_NVCC_COMPARISON(==)
    FERRY_IMPL_NVCC_COMPARISON(!=)
    FERRY_IMPL_NVCC_COMPARISON(<)
    FERRY_IMPL_NVCC_COMPARISON(<=)
    FERRY_IMPL_NVCC_COMPARISON(>)
    FERRY_IMPL_NVCC_COMPARISON(>=)
    FERRY_IMPL_NVCC_INLINE ferry_impl_cuda_half operator-() const { return -real(); }
    FERRY_IMPL_NVCC_INLINE ferry_impl_cuda_half operator+() const { return *this; }

    unsigned short ferry_impl_bits;
};

template <class Format> struct alignas(4) ferry_impl_cuda_half_pair {
    using one = ferry_impl_cuda_half<Format>;
    using vector = typename Format::real __attribute__((ext_vector_type(2)));
    ferry_impl_cuda_half_pair() = default;
    FERRY_IMPL_NVCC_INLINE constexpr ferry_impl_cuda_half_pair(const one &low, const one &high)
        : x(low), y(high) {}
    static FERRY_IMPL_NVCC_INLINE ferry_impl_cuda_half_pair of(vector both) {
        return {both.x, both.y};
    }
    FERRY_IMPL_NVCC_INLINE vector reals() const { return {x.real(), y.real()}; }

    FERRY_IMPL_NVCC_OPERATOR(ferry_impl_cuda_half_pair, +, of(a.reals() + b.reals()))
    FERRY_IMPL_NVCC_OPERATOR(ferry_impl_cuda_half_pair, -, of(a.reals() - b.reals()))
    FERRY_IMPL_NVCC_OPERATOR(ferry_impl_cuda_half_pair, *, of(a.reals() * b.reals()))
    FERRY_IMPL_NVCC_OPERATOR(ferry_impl_cuda_half_pair, /, of(a.reals() / b.reals()))
    FERRY_IMPL_NVCC_INLINE ferry_impl_cuda_half_pair operator-() const { return of(-reals()); }

    one x, y;
};

using __half = ferry_impl_cuda_half<ferry_impl_cuda_ieee_half>;
using __half2 = ferry_impl_cuda_half_pair<ferry_impl_cuda_ieee_half>;
using __half_raw = __half::raw;
using __nv_bfloat16 = ferry_impl_cuda_half<ferry_impl_cuda_brain_half>;
using __nv_bfloat162 = ferry_impl_cuda_half_pair<ferry_impl_cuda_brain_half>;
using __nv_bfloat16_raw = __nv_bfloat16::raw;
using __hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;
using half = __half;
using half2 = __half2;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

// Each of these defines a function on one number and its twin on a pair.
#define FERRY_IMPL_NVCC_UNARY(One, Two, name, twin, result) \
    FERRY_IMPL_INLINE One name(One a) { return result; }    \
    FERRY_IMPL_INLINE Two twin(Two a) { return {name(a.x), name(a.y)}; }
#define FERRY_IMPL_NVCC_BINARY(Result, One, Two, name, twin, result) \
    FERRY_IMPL_INLINE Result name(One a, One b) { return result; }   \
    FERRY_IMPL_INLINE Two twin(Two a, Two b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define FERRY_IMPL_NVCC_VECTOR(One, Two, name, twin, sign)        \
    FERRY_IMPL_INLINE One name(One a, One b) { return a sign b; } \
    FERRY_IMPL_INLINE Two twin(Two a, Two b) { return a sign b; }
#define FERRY_IMPL_NVCC_MATH(One, Two, name, function) \
    FERRY_IMPL_NVCC_UNARY(One, Two, h##name, h2##name, function((float)a))

#define FERRY_IMPL_NVCC_DEFINE_HALVES(Format, One, Two, one, two)                                \
    FERRY_IMPL_NVCC_VECTOR(One, Two, ferry_impl_cuda_hadd, __hadd2, +)                           \
    FERRY_IMPL_NVCC_VECTOR(One, Two, __hsub, __hsub2, -)                                         \
    FERRY_IMPL_NVCC_VECTOR(One, Two, __hmul, __hmul2, *)                                         \
    FERRY_IMPL_NVCC_VECTOR(One, Two, __hdiv, __h2div, /)                                         \
    FERRY_IMPL_NVCC_UNARY(One, Two, __hneg, __hneg2, -a)                                         \
    FERRY_IMPL_NVCC_UNARY(One, Two, __habs, __habs2, __builtin_elementwise_abs(a.real()))        \
    FERRY_IMPL_NVCC_BINARY(One, One, Two, __hmax, __hmax2,                                       \
                           __builtin_elementwise_max(a.real(), b.real()))                        \
    FERRY_IMPL_NVCC_BINARY(One, One, Two, __hmin, __hmin2,                                       \
                           __builtin_elementwise_min(a.real(), b.real()))                        \
    FERRY_IMPL_NVCC_BINARY(bool, One, Two, __heq, __heq2, a == b)                                \
    FERRY_IMPL_NVCC_BINARY(bool, One, Two, __hne, __hne2, a<b || a> b)                           \
    FERRY_IMPL_NVCC_BINARY(bool, One, Two, __hlt, __hlt2, a < b)                                 \
    FERRY_IMPL_NVCC_BINARY(bool, One, Two, __hle, __hle2, a <= b)                                \
    FERRY_IMPL_NVCC_BINARY(bool, One, Two, __hgt, __hgt2, a > b)                                 \
    FERRY_IMPL_NVCC_BINARY(bool, One, Two, __hge, __hge2, a >= b)                                \
    FERRY_IMPL_NVCC_MATH(One, Two, sqrt, sqrtf)                                                  \
    FERRY_IMPL_NVCC_MATH(One, Two, rsqrt, rsqrtf)                                                \
    FERRY_IMPL_NVCC_MATH(One, Two, rcp, 1 /)                                                     \
    FERRY_IMPL_NVCC_MATH(One, Two, exp, __expf)                                                  \
    FERRY_IMPL_NVCC_MATH(One, Two, exp2, exp2f)                                                  \
    FERRY_IMPL_NVCC_MATH(One, Two, log, logf)                                                    \
    FERRY_IMPL_NVCC_MATH(One, Two, log2, log2f)                                                  \
    FERRY_IMPL_NVCC_MATH(One, Two, sin, sinf)                                                    \
    FERRY_IMPL_NVCC_MATH(One, Two, cos, cosf)                                                    \
    FERRY_IMPL_NVCC_MATH(One, Two, floor, floorf)                                                \
    FERRY_IMPL_NVCC_MATH(One, Two, ceil, ceilf)                                                  \
    FERRY_IMPL_NVCC_MATH(One, Two, rint, rintf)                                                  \
    FERRY_IMPL_INLINE bool __hisnan(One a) { return a != a; }                                    \
    FERRY_IMPL_INLINE int __hisinf(One a) { return __builtin_isinf_sign((float)a); }             \
    FERRY_IMPL_INLINE One __hfma(One a, One b, One c) {                                          \
        return Format::fuse(a.real(), b.real(), c.real());                                       \
    }                                                                                            \
    FERRY_IMPL_INLINE Two __hfma2(Two a, Two b, Two c) {                                         \
        return FERRY_IMPL_NVCC_EITHER(                                                           \
            Two::of(__builtin_elementwise_fma(a.reals(), b.reals(), c.reals())),                 \
            (Two{__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}));                                \
    }                                                                                            \
    FERRY_IMPL_INLINE float __##one##2float(One a) { return a; }                                 \
    FERRY_IMPL_INLINE One __float2##one(float a) { return a; }                                   \
    FERRY_IMPL_INLINE One __float2##one##_rn(float a) { return a; }                              \
    FERRY_IMPL_INLINE One __double2##one(double a) { return a; }                                 \
    FERRY_IMPL_INLINE One __int2##one##_rn(int a) { return a; }                                  \
    FERRY_IMPL_INLINE One __uint2##one##_rn(unsigned a) { return a; }                            \
    FERRY_IMPL_INLINE int __##one##2int_rn(One a) { return __float2int_rn(a); }                  \
    FERRY_IMPL_INLINE int __##one##2int_rz(One a) { return __float2int_rz(a); }                  \
    FERRY_IMPL_INLINE unsigned short __##one##_as_ushort(One a) { return a.ferry_impl_bits; }    \
    FERRY_IMPL_INLINE short __##one##_as_short(One a) { return (short)a.ferry_impl_bits; }       \
    FERRY_IMPL_INLINE One __ushort_as_##one(unsigned short a) { return One::raw{a}; }            \
    FERRY_IMPL_INLINE One __short_as_##one(short a) { return One::raw{(unsigned short)a}; }      \
    FERRY_IMPL_INLINE Two make_##two(One a, One b) { return {a, b}; }                            \
    FERRY_IMPL_INLINE Two __halves2##two(One a, One b) { return {a, b}; }                        \
    FERRY_IMPL_INLINE Two __##one##2##two(One a) { return {a, a}; }                              \
    FERRY_IMPL_INLINE Two __float2##two##_rn(float a) { return {a, a}; }                         \
    FERRY_IMPL_INLINE Two __floats2##two##_rn(float a, float b) { return {a, b}; }               \
    FERRY_IMPL_INLINE Two __float22##two##_rn(float2 a) { return {a.x, a.y}; }                   \
    FERRY_IMPL_INLINE float2 __##two##2float2(Two a) { return {a.x, a.y}; }                      \
    FERRY_IMPL_INLINE One __low2##one(Two a) { return a.x; }                                     \
    FERRY_IMPL_INLINE One __high2##one(Two a) { return a.y; }                                    \
    FERRY_IMPL_INLINE Two __low2##two(Two a) { return {a.x, a.x}; }                              \
    FERRY_IMPL_INLINE Two __high2##two(Two a) { return {a.y, a.y}; }                             \
    FERRY_IMPL_INLINE float __low2float(Two a) { return a.x; }                                   \
    FERRY_IMPL_INLINE float __high2float(Two a) { return a.y; }                                  \
    FERRY_IMPL_INLINE Two __lowhigh2highlow(Two a) { return {a.y, a.x}; }                        \
    FERRY_IMPL_INLINE One atomicAdd(One *address, One value) {                                   \
        return __ushort_as_##one(ferry_impl_cuda_change_short(address, [=](unsigned short old) { \
            return (__ushort_as_##one(old) + value).ferry_impl_bits;                             \
        }));                                                                                     \
    }                                                                                            \
    FERRY_IMPL_INLINE Two atomicAdd(Two *address, Two value) {                                   \
        return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};               \
    }
FERRY_IMPL_NVCC_DEFINE_HALVES(ferry_impl_cuda_ieee_half, __half, __half2, half, half2)
FERRY_IMPL_NVCC_DEFINE_HALVES(ferry_impl_cuda_brain_half, __nv_bfloat16, __nv_bfloat162, bfloat16,
                              bfloat162)
}

#endif
