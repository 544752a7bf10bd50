// Atomics, and loads and stores with cache hints, for ferry-nvcc. They are templates, so that a
// program's own overloads come first.
#ifndef FERRY_IMPL_NVCC_ATOMICS_H
#define FERRY_IMPL_NVCC_ATOMICS_H

#include <ferry/impl/cuda_device.h>

// T, if Ferry has atomics for it. A parameter of this type takes no part in deduction.
template <class T>
using ferry_impl_cuda_number = std::enable_if_t<std::is_arithmetic_v<T> && !std::is_const_v<T> &&
                                                    (sizeof(T) == 4 || sizeof(T) == 8),
                                                std::remove_volatile_t<T>>;
template <class T>
using ferry_impl_cuda_integer = std::enable_if_t<std::is_integral_v<T>, ferry_impl_cuda_number<T>>;

// Ferry's atomics hold among all of a device's threads, so they serve a block too.
#define FERRY_IMPL_NVCC_DEFINE_ATOMIC(name, kind, operation)                                     \
    template <class T>                                                                           \
    FERRY_IMPL_TEMPLATE_INLINE ferry_impl_cuda_##kind<T> name(T *given,                          \
                                                              ferry_impl_cuda_##kind<T> value) { \
        auto *const address = const_cast<std::remove_volatile_t<T> *>(given);                    \
        return operation;                                                                        \
    }                                                                                            \
    template <class T>                                                                           \
    FERRY_IMPL_TEMPLATE_INLINE ferry_impl_cuda_##kind<T> name##_block(                           \
        T *address, ferry_impl_cuda_##kind<T> value) {                                           \
        return name(address, value);                                                             \
    }
FERRY_IMPL_NVCC_DEFINE_ATOMIC(atomicAdd, number, FERRY_IMPL_CUDA_ADD(address, value))
FERRY_IMPL_NVCC_DEFINE_ATOMIC(atomicSub, number, FERRY_IMPL_CUDA_ADD(address, 0 - value))
FERRY_IMPL_NVCC_DEFINE_ATOMIC(atomicMin, number, FERRY_ATOMIC_MIN(address, value))
FERRY_IMPL_NVCC_DEFINE_ATOMIC(atomicMax, number, FERRY_ATOMIC_MAX(address, value))
FERRY_IMPL_NVCC_DEFINE_ATOMIC(atomicAnd, integer, FERRY_ATOMIC_AND(address, value))
FERRY_IMPL_NVCC_DEFINE_ATOMIC(atomicOr, integer, FERRY_ATOMIC_OR(address, value))
FERRY_IMPL_NVCC_DEFINE_ATOMIC(atomicXor, integer, FERRY_ATOMIC_XOR(address, value))
FERRY_IMPL_NVCC_DEFINE_ATOMIC(atomicInc, integer, ferry_impl_cuda_count_round(address, value, true))
FERRY_IMPL_NVCC_DEFINE_ATOMIC(atomicDec, integer,
                              ferry_impl_cuda_count_round(address, value, false))
// A thread may spin on this one, and must then let the other fibers of its block run.
FERRY_IMPL_NVCC_DEFINE_ATOMIC(atomicExch, number,
                              (ferry_impl_pause(), FERRY_ATOMIC_EXCHANGE(address, value)))

// NVIDIA's GPUs have no atomic on 16 bits but a compare-and-swap, which takes the whole word here.
template <class Change>
FERRY_IMPL_TEMPLATE_INLINE unsigned short ferry_impl_cuda_change_short(void *address,
                                                                       Change change) {
    const int shift = (int)((uintptr_t)address & 2) * 8;
    unsigned *const word = (unsigned *)((char *)address - shift / 8);
    for (unsigned old = FERRY_ATOMIC_LOAD(word);;) {
        const unsigned short part = (unsigned short)(old >> shift);
        const unsigned wanted = (old & ~(0xFFFFU << shift)) | (unsigned)change(part) << shift;
        const unsigned seen = FERRY_ATOMIC_COMPARE_EXCHANGE(word, old, wanted);
        if (seen == old) return part;
        old = seen;
    }
}

template <class T, class = std::enable_if_t<std::is_integral_v<T> && sizeof(T) >= 2>>
FERRY_IMPL_TEMPLATE_INLINE std::remove_volatile_t<T>
atomicCAS(T *given, std::remove_volatile_t<T> expected, std::remove_volatile_t<T> value) {
    auto *const address = const_cast<std::remove_volatile_t<T> *>(given);
    if constexpr (sizeof(T) == 2)
        return ferry_impl_cuda_change_short(address, [=](unsigned short old) -> unsigned short {
            return old == (unsigned short)expected ? value : old;
        });
    else
        return FERRY_IMPL_INTEGER_ATOMIC(ferry_impl_cuda_swap, address, "")(address, expected,
                                                                            value);
}
#define atomicCAS_block atomicCAS

// A load that other blocks may race with must not be served from a register.
template <class T> FERRY_IMPL_TEMPLATE_INLINE T ferry_impl_cuda_load_anew(const T *address) {
    if constexpr (std::is_scalar_v<T>)
        return *(const volatile T *)address;
    else
        return ferry_memory_fence(), *address;
}

template <class T> FERRY_IMPL_TEMPLATE_INLINE T __ldg(const T *address) { return *address; }
template <class T> FERRY_IMPL_TEMPLATE_INLINE T __ldca(const T *address) { return *address; }
template <class T> FERRY_IMPL_TEMPLATE_INLINE T __ldcs(const T *address) { return *address; }
template <class T> FERRY_IMPL_TEMPLATE_INLINE T __ldlu(const T *address) { return *address; }
template <class T> FERRY_IMPL_TEMPLATE_INLINE T __ldcg(const T *address) {
    return ferry_impl_cuda_load_anew(address);
}
#define __ldcv __ldcg
template <class T> FERRY_IMPL_TEMPLATE_INLINE void __stwb(T *address, std::remove_cv_t<T> value) {
    *address = value;
}
#define __stcg __stwb
#define __stcs __stwb
#define __stwt __stwb

#endif
