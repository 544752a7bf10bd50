// What <cuda_runtime.h> is under ferry-nvcc, in any file: the qualifiers, the vector types and the
// runtime's calls. A file with kernels also gets kernels.h.
#ifndef FERRY_IMPL_NVCC_RUNTIME_H
#define FERRY_IMPL_NVCC_RUNTIME_H
#pragma GCC system_header

#include <ferry/impl/cuda_names.h>
#include <ferry/impl/cuda_vectors.h>

// Programs test these to learn whether CUDA's headers have been read.
#define CUDART_VERSION 12000
#define CUDA_VERSION CUDART_VERSION
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define CUDARTAPI
#define CUDART_CB

// The plug-in finds these words after all macros have been expanded; see plugin/cuda/translate.cpp.
#ifdef __cplusplus
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __launch_bounds__ __launch_bounds__
#else
#define __global__
#define __device__
#define __host__
#define __constant__
#endif
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __grid_constant__

#define FERRY_IMPL_CUDA_DEFINE_FAMILY(type, name)                           \
    FERRY_IMPL_CUDA_DEFINE_VECTOR(name##1, sizeof(type), type, (type x), x) \
    FERRY_IMPL_CUDA_DEFINE_VECTORS(type, name)
FERRY_IMPL_CUDA_DEFINE_FAMILY(signed char, char)
FERRY_IMPL_CUDA_DEFINE_FAMILY(unsigned char, uchar)
FERRY_IMPL_CUDA_DEFINE_FAMILY(short, short)
FERRY_IMPL_CUDA_DEFINE_FAMILY(unsigned short, ushort)
FERRY_IMPL_CUDA_DEFINE_FAMILY(int, int)
FERRY_IMPL_CUDA_DEFINE_FAMILY(unsigned, uint)
FERRY_IMPL_CUDA_DEFINE_FAMILY(long, long)
FERRY_IMPL_CUDA_DEFINE_FAMILY(unsigned long, ulong)
FERRY_IMPL_CUDA_DEFINE_FAMILY(long long, longlong)
FERRY_IMPL_CUDA_DEFINE_FAMILY(unsigned long long, ulonglong)
FERRY_IMPL_CUDA_DEFINE_FAMILY(float, float)
FERRY_IMPL_CUDA_DEFINE_FAMILY(double, double)

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 vector) : x(vector.x), y(vector.y), z(vector.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;

// The calls below are hints, or permit what Ferry always allows. None can change a result.
typedef enum cudaFuncCache {
    cudaFuncCachePreferNone,
    cudaFuncCachePreferShared,
    cudaFuncCachePreferL1,
    cudaFuncCachePreferEqual,
} cudaFuncCache;
typedef enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
    cudaFuncAttributePreferredSharedMemoryCarveout,
} cudaFuncAttribute;
enum {
    cudaSharedmemCarveoutDefault = -1,
    cudaSharedmemCarveoutMaxL1,
    cudaSharedmemCarveoutMaxShared = 100
};
enum { cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited };
enum {
    cudaDeviceScheduleAuto,
    cudaDeviceScheduleSpin,
    cudaDeviceScheduleYield,
    cudaDeviceScheduleBlockingSync = 4,
    cudaDeviceMapHost = 8,
};
enum { cudaHostRegisterDefault, cudaHostRegisterPortable };

FERRY_IMPL_CUDA_CALL cudaSetDeviceFlags(FERRY_IMPL_UNUSED unsigned flags) { return cudaSuccess; }
FERRY_IMPL_CUDA_CALL cudaProfilerStart(void) { return cudaSuccess; }
FERRY_IMPL_CUDA_CALL cudaProfilerStop(void) { return cudaSuccess; }
FERRY_IMPL_CUDA_CALL cudaDeviceSetCacheConfig(FERRY_IMPL_UNUSED cudaFuncCache preference) {
    return cudaSuccess;
}
FERRY_IMPL_CUDA_CALL cudaHostRegister(FERRY_IMPL_UNUSED void *memory,
                                      FERRY_IMPL_UNUSED size_t bytes,
                                      FERRY_IMPL_UNUSED unsigned flags) {
    return cudaSuccess;
}
FERRY_IMPL_CUDA_CALL cudaHostUnregister(FERRY_IMPL_UNUSED void *memory) { return cudaSuccess; }

FERRY_IMPL_CUDA_CALL cudaRuntimeGetVersion(int *version) {
    return ferry_impl_cuda_tell(version, CUDART_VERSION);
}
#define cudaDriverGetVersion cudaRuntimeGetVersion
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset

#ifdef __cplusplus
extern "C++" {
template <class Kernel> cudaError_t cudaFuncSetCacheConfig(Kernel *, cudaFuncCache) {
    return cudaSuccess;
}
template <class Kernel> cudaError_t cudaFuncSetAttribute(Kernel *, cudaFuncAttribute, int) {
    return cudaSuccess;
}

// A symbol is a variable, or a temporary that holds its address.
struct ferry_impl_cuda_any_symbol {
    template <class Variable>
    ferry_impl_cuda_any_symbol(Variable &variable)
        : address((void *)__builtin_addressof(variable)) {}
    template <class Variable>
    ferry_impl_cuda_any_symbol(Variable *&&pointer) : address((void *)pointer) {}
    void *address;
};

inline cudaError_t cudaMemcpyToSymbolAsync(ferry_impl_cuda_any_symbol symbol, const void *from,
                                           size_t bytes, size_t offset = 0,
                                           cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                           cudaStream_t stream = nullptr) {
    return ferry_impl_cuda_copy_to_symbol({symbol.address, 0, offset, bytes}, from, kind,
                                          ferry_impl_cuda_stream_of(stream));
}
inline cudaError_t cudaMemcpyFromSymbolAsync(void *to, ferry_impl_cuda_any_symbol symbol,
                                             size_t bytes, size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                             cudaStream_t stream = nullptr) {
    return ferry_impl_cuda_copy_from_symbol({symbol.address, 0, offset, bytes}, to, kind,
                                            ferry_impl_cuda_stream_of(stream));
}
// On the default stream, a copy to or from the host has always finished when it returns.
#define cudaMemcpyToSymbol cudaMemcpyToSymbolAsync
#define cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync

inline cudaError_t cudaGetSymbolAddress(void **address, ferry_impl_cuda_any_symbol symbol) {
    size_t size;
    return ferry_impl_cuda_find_variable(symbol.address, address, &size);
}
inline cudaError_t cudaGetSymbolSize(size_t *size, ferry_impl_cuda_any_symbol symbol) {
    void *address;
    return ferry_impl_cuda_find_variable(symbol.address, &address, size);
}
}
#endif

#endif
