// Device code for test_language.cu's kernels, and a launch in HIP's spelling.
#include <hip/hip_runtime.h>

#include "elsewhere.cuh"

__constant__ int foreign_factor = 3;
static __device__ int counter = 100; // The other file has one of the same name.

__host__ __device__ int foreign_side() {
#ifdef __HIP_DEVICE_COMPILE__
    return 1;
#else
    return 2;
#endif
}

__device__ int foreign_scaled(int x) { return x * foreign_factor + (int)hipThreadIdx_x; }

__global__ void foreign_kernel(int *out) { *out = ++counter; }

template <class T, int offset> static __global__ void reverse(T *out) {
    HIP_DYNAMIC_SHARED(T, tile)
    tile[hipThreadIdx_x] = (T)hipThreadIdx_x + offset;
    __syncthreads();
    out[hipThreadIdx_x] = tile[hipBlockDim_x - 1 - hipThreadIdx_x] + __shfl(offset, 0);
}

void launch_with_hip(int *out) {
    hipLaunchKernelGGL(HIP_KERNEL_NAME(reverse<int, 5>), dim3(1), dim3(3), 3 * sizeof(int), 0, out);
}
