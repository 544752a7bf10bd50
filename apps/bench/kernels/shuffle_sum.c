// Reduces n floats by shuffles, to one sum for each block. There are at most KERNEL_SUM_PARTS.
#include "bench/kernels/common.h"

enum { SUM_BLOCK = 256, SUM_WARPS = SUM_BLOCK / WARP_LANES };

static __device__ float warp_sum(float value) {
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(ALL_LANES, value, distance);
    return value;
}

static __global__ void shuffle_sum(const float *values, float *parts, int n) {
    __shared__ float warp_sums[SUM_WARPS];
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += values[i];
    sum = warp_sum(sum);
    if (threadIdx.x % WARP_LANES == 0) warp_sums[threadIdx.x / WARP_LANES] = sum;
    __syncthreads();
    if (threadIdx.x >= WARP_LANES) return;
    sum = warp_sum(threadIdx.x < SUM_WARPS ? warp_sums[threadIdx.x] : 0);
    if (threadIdx.x == 0) parts[blockIdx.x] = sum;
}

void ENTRY(shuffle_sum)(void *arrays) {
    const kernel_arrays *on = (const kernel_arrays *)arrays;
    const int blocks = min(blocks_to_cover(on->n, SUM_BLOCK), (int)KERNEL_SUM_PARTS);
    FERRY_CUDA_LAUNCH(shuffle_sum, blocks, SUM_BLOCK, 0, 0, (const float *)on->input,
                      (float *)on->output, on->n);
    wait_for_kernel();
}
