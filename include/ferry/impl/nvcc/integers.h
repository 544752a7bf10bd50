// CUDA's intrinsics on integers, and min and max, for ferry-nvcc. Clang's headers for GPUs have
// functions of the same names, so each is a macro over one of ours.
#ifndef FERRY_IMPL_NVCC_INTEGERS_H
#define FERRY_IMPL_NVCC_INTEGERS_H

#include <ferry/impl/cuda_device.h>
#include <ferry/impl/nvcc/runtime.h>

// A program's own overloads come first. For reals these ignore a NaN.
#define FERRY_IMPL_NVCC_DEFINE_EXTREME(name, beats)                                  \
    template <class A, class B, class T = decltype(A() + B()),                       \
              class = std::enable_if_t<!std::is_class_v<A> && !std::is_class_v<B> && \
                                       std::is_arithmetic_v<T>>>                     \
    FERRY_IMPL_TEMPLATE_INLINE constexpr T name(A a, B b) {                          \
        if constexpr (std::is_same_v<T, float>)                                      \
            return __builtin_f##name##f(a, b);                                       \
        else if constexpr (std::is_same_v<T, double>)                                \
            return __builtin_f##name(a, b);                                          \
        else                                                                         \
            return (T)b beats(T) a ? (T)b : (T)a;                                    \
    }                                                                                \
    FERRY_IMPL_INLINE unsigned ferry_impl_cuda_u##name(unsigned a, unsigned b) {     \
        return name(a, b);                                                           \
    }
FERRY_IMPL_NVCC_DEFINE_EXTREME(min, <)
FERRY_IMPL_NVCC_DEFINE_EXTREME(max, >)
#define umin(...) ferry_impl_cuda_umin(__VA_ARGS__)
#define umax(...) ferry_impl_cuda_umax(__VA_ARGS__)

FERRY_IMPL_INLINE int ferry_impl_cuda_mul24(int a, int b) {
    return (int)((unsigned)((int)((unsigned)a << 8) >> 8) *
                 (unsigned)((int)((unsigned)b << 8) >> 8));
}
FERRY_IMPL_INLINE unsigned ferry_impl_cuda_umul24(unsigned a, unsigned b) {
    return (a & 0xFFFFFF) * (b & 0xFFFFFF);
}

template <class T, class Wide> FERRY_IMPL_TEMPLATE_INLINE T ferry_impl_cuda_high_product(T a, T b) {
    return (T)((Wide)a * b >> 8 * sizeof(T));
}
template <class T> FERRY_IMPL_TEMPLATE_INLINE unsigned ferry_impl_cuda_sad(T a, T b, unsigned c) {
    return (a > b ? (unsigned)a - (unsigned)b : (unsigned)b - (unsigned)a) + c;
}
template <class T, int carry> FERRY_IMPL_TEMPLATE_INLINE T ferry_impl_cuda_mean(T a, T b) {
    return (T)(((int64_t)a + b + carry) >> 1);
}

FERRY_IMPL_INLINE unsigned ferry_impl_cuda_byte_perm(unsigned low, unsigned high, unsigned choice) {
#if defined(FERRY_IMPL_PERMUTE_BYTES)
    return (unsigned)FERRY_IMPL_PERMUTE_BYTES((int)low, (int)high, (int)(choice & 0x7777));
#else
    const uint64_t bytes = (uint64_t)high << 32 | low;
    unsigned chosen = 0;
    for (int n = 0; n < 4; n++)
        chosen |= (unsigned)(bytes >> 8 * (choice >> 4 * n & 7) & 0xFF) << 8 * n;
    return chosen;
#endif
}

template <bool is_left, bool clamps>
FERRY_IMPL_TEMPLATE_INLINE unsigned ferry_impl_cuda_funnel(unsigned low, unsigned high,
                                                           unsigned count) {
    if (clamps && count >= 32) return is_left ? low : high;
    const uint64_t both = (uint64_t)high << 32 | low;
    return (unsigned)(is_left ? both << count % 32 >> 32 : both >> count % 32);
}

template <class T>
FERRY_IMPL_TEMPLATE_INLINE T __dp4a(T a, std::remove_cv_t<T> b, std::remove_cv_t<T> sum) {
    static_assert(std::is_integral_v<T> && sizeof(T) == 4, "ferry: __dp4a takes 32-bit integers");
    using byte = std::conditional_t<std::is_signed_v<T>, signed char, unsigned char>;
    for (int shift = 0; shift < 32; shift += 8)
        sum = (T)((unsigned)sum + (unsigned)((byte)(a >> shift) * (byte)(b >> shift)));
    return sum;
}

#define __popc(...) __builtin_popcount(__VA_ARGS__)
#define __popcll(...) __builtin_popcountll(__VA_ARGS__)
#define __ffs(...) __builtin_ffs((int)(__VA_ARGS__))
#define __ffsll(...) __builtin_ffsll((long long)(__VA_ARGS__))
#define __clz(...) __builtin_clzg((uint32_t)(__VA_ARGS__), 32)
#define __clzll(...) __builtin_clzg((uint64_t)(__VA_ARGS__), 64)
#define __brev(...) __builtin_bitreverse32(__VA_ARGS__)
#define __brevll(...) ((unsigned long long)__builtin_bitreverse64(__VA_ARGS__))
#define __mul24(...) ferry_impl_cuda_mul24(__VA_ARGS__)
#define __umul24(...) ferry_impl_cuda_umul24(__VA_ARGS__)
#define __mulhi(...) (ferry_impl_cuda_high_product<int, int64_t>(__VA_ARGS__))
#define __umulhi(...) (ferry_impl_cuda_high_product<unsigned, uint64_t>(__VA_ARGS__))
#define __mul64hi(...) (ferry_impl_cuda_high_product<long long, __int128>(__VA_ARGS__))
#define __umul64hi(...) \
    (ferry_impl_cuda_high_product<unsigned long long, unsigned __int128>(__VA_ARGS__))
#define __sad(...) ferry_impl_cuda_sad<int>(__VA_ARGS__)
#define __usad(...) ferry_impl_cuda_sad<unsigned>(__VA_ARGS__)
#define __rhadd(...) (ferry_impl_cuda_mean<int, 1>(__VA_ARGS__))
#define __uhadd(...) (ferry_impl_cuda_mean<unsigned, 0>(__VA_ARGS__))
#define __urhadd(...) (ferry_impl_cuda_mean<unsigned, 1>(__VA_ARGS__))
#define __byte_perm(...) ferry_impl_cuda_byte_perm(__VA_ARGS__)
#define __funnelshift_l(...) (ferry_impl_cuda_funnel<true, false>(__VA_ARGS__))
#define __funnelshift_lc(...) (ferry_impl_cuda_funnel<true, true>(__VA_ARGS__))
#define __funnelshift_r(...) (ferry_impl_cuda_funnel<false, false>(__VA_ARGS__))
#define __funnelshift_rc(...) (ferry_impl_cuda_funnel<false, true>(__VA_ARGS__))

// half.h overloads this one.
FERRY_IMPL_INLINE int ferry_impl_cuda_hadd(int a, int b) {
    return ferry_impl_cuda_mean<int, 0>(a, b);
}
#define __hadd(...) ferry_impl_cuda_hadd(__VA_ARGS__)

#endif
