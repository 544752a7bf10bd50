#include "elsewhere.h"

__global__ void reverse_some(int *values, int count) {
    __shared__ int staged[1024];
    if ((int)threadIdx.x >= count) return;
    int *mine = &values[blockIdx.x * count + threadIdx.x];
    staged[threadIdx.x] = *mine;
    __syncthreads();
    *mine = staged[count - 1 - threadIdx.x];
}

__device__ unsigned number_in_grid(void) {
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x +
           threadIdx.x;
}
