/** @file
 *  HIP's names for CUDA's runtime calls. Include ferry/cuda.h to get them. */
#ifndef FERRY_IMPL_HIP_NAMES_H
#define FERRY_IMPL_HIP_NAMES_H

#define hipError_t cudaError_t
#define hipSuccess cudaSuccess
#define hipErrorInvalidValue cudaErrorInvalidValue
#define hipErrorMemoryAllocation cudaErrorMemoryAllocation
#define hipErrorInvalidConfiguration cudaErrorInvalidConfiguration
#define hipErrorInvalidMemcpyDirection cudaErrorInvalidMemcpyDirection
#define hipErrorNoDevice cudaErrorNoDevice
#define hipErrorInvalidDevice cudaErrorInvalidDevice
#define hipErrorInvalidResourceHandle cudaErrorInvalidResourceHandle
#define hipErrorNotReady cudaErrorNotReady
#define hipErrorLaunchOutOfResources cudaErrorLaunchOutOfResources
#define hipErrorLaunchFailure cudaErrorLaunchFailure

#define hipGetLastError cudaGetLastError
#define hipPeekAtLastError cudaPeekAtLastError
#define hipGetErrorName cudaGetErrorName
#define hipGetErrorString cudaGetErrorString

#define hipDeviceProp_t cudaDeviceProp
#define hipGetDeviceProperties cudaGetDeviceProperties
#define hipGetDeviceCount cudaGetDeviceCount
#define hipGetDevice cudaGetDevice
#define hipSetDevice cudaSetDevice
#define hipDeviceSynchronize cudaDeviceSynchronize
#define hipDeviceReset cudaDeviceReset
#define hipStream_t cudaStream_t
#define hipStreamSynchronize cudaStreamSynchronize

#define hipMalloc cudaMalloc
#define hipFree cudaFree
#define hipMemcpyKind cudaMemcpyKind
#define hipMemcpyHostToHost cudaMemcpyHostToHost
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipMemcpyDefault cudaMemcpyDefault
#define hipMemcpy cudaMemcpy
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemset cudaMemset
#define hipMemsetAsync cudaMemsetAsync

#define hipEvent_t cudaEvent_t
#define hipEventCreate cudaEventCreate
#define hipEventDestroy cudaEventDestroy
#define hipEventRecord cudaEventRecord
#define hipEventSynchronize cudaEventSynchronize
#define hipEventQuery cudaEventQuery
#define hipEventElapsedTime cudaEventElapsedTime

#define hipErrorOutOfMemory cudaErrorMemoryAllocation
#define hipErrorInvalidHandle cudaErrorInvalidResourceHandle
#define hipErrorNoBinaryForGpu cudaErrorNoKernelImageForDevice
#define hipHostMallocDefault cudaHostAllocDefault
#define hipHostMalloc(...) FERRY_IMPL_HIP_HOST_MALLOC(__VA_ARGS__, cudaHostAllocDefault, ~)
#define FERRY_IMPL_HIP_HOST_MALLOC(pointer, bytes, flags, ...) cudaHostAlloc(pointer, bytes, flags)
#define hipHostFree cudaFreeHost
#define hipLaunchKernelGGL FERRY_CUDA_LAUNCH
#define HIP_DYNAMIC_SHARED(type, name) FERRY_CUDA_DYNAMIC_SHARED(type, name);

#endif
