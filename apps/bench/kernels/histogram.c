// Counts n unsigned integers by their low bits, adding to KERNEL_HISTOGRAM_BINS unsigned counts.
#include "bench/kernels/common.h"

enum { HISTOGRAM_BLOCK = 512, HISTOGRAM_MOST_BLOCKS = 2048 };

static __global__ void histogram(const unsigned *values, unsigned *counts, int n) {
    __shared__ unsigned block_counts[KERNEL_HISTOGRAM_BINS];
    for (int bin = threadIdx.x; bin < KERNEL_HISTOGRAM_BINS; bin += blockDim.x)
        block_counts[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&block_counts[values[i] % KERNEL_HISTOGRAM_BINS], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < KERNEL_HISTOGRAM_BINS; bin += blockDim.x)
        atomicAdd(&counts[bin], block_counts[bin]);
}

void ENTRY(histogram)(void *arrays) {
    const kernel_arrays *on = (const kernel_arrays *)arrays;
    const int blocks = min(blocks_to_cover(on->n, HISTOGRAM_BLOCK), (int)HISTOGRAM_MOST_BLOCKS);
    FERRY_CUDA_LAUNCH(histogram, blocks, HISTOGRAM_BLOCK, 0, 0, (const unsigned *)on->input,
                      (unsigned *)on->output, on->n);
    wait_for_kernel();
}
