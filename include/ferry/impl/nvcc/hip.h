// What <hip/hip_runtime.h> is under ferry-nvcc: HIP as it is on an NVIDIA GPU, with warps of 32.
#ifndef FERRY_IMPL_NVCC_HIP_H
#define FERRY_IMPL_NVCC_HIP_H
#pragma GCC system_header

#ifdef __cplusplus
#include <ferry/impl/nvcc/kernels.h>
#else
#include <ferry/impl/nvcc/runtime.h>
#endif
#include <ferry/impl/hip_names.h>

#define __HIPCC__ 1
#ifndef __HIP_PLATFORM_AMD__
#undef __HIP_PLATFORM_NVIDIA__
#define __HIP_PLATFORM_NVIDIA__ 1
#endif
#ifdef __CUDA_ARCH__
#define __HIP_DEVICE_COMPILE__ 1
#endif

#undef hipLaunchKernelGGL
#undef HIP_DYNAMIC_SHARED
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
    kernel<<<grid, block, shared_bytes, stream>>>(__VA_ARGS__)
#define HIP_KERNEL_NAME(...) (__VA_ARGS__)
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#define hipGetSymbolAddress cudaGetSymbolAddress
#define hipGetSymbolSize cudaGetSymbolSize
#define hipRuntimeGetVersion cudaRuntimeGetVersion
#define hipDriverGetVersion cudaDriverGetVersion
#define hipSetDeviceFlags cudaSetDeviceFlags
#define hipHostRegister cudaHostRegister
#define hipHostRegisterDefault cudaHostRegisterDefault
#define hipHostUnregister cudaHostUnregister
#define hipDeviceSetCacheConfig cudaDeviceSetCacheConfig
#define hipFuncSetCacheConfig cudaFuncSetCacheConfig
#define hipFuncCachePreferShared cudaFuncCachePreferShared
#define hipFuncCachePreferL1 cudaFuncCachePreferL1
#define hipFuncSetAttribute cudaFuncSetAttribute
#define hipFuncAttributeMaxDynamicSharedMemorySize cudaFuncAttributeMaxDynamicSharedMemorySize

#endif
