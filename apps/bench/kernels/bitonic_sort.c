// Sorts each KERNEL_SORT_SEGMENT of n unsigned integers in shared memory, two keys to a thread.
#include "bench/kernels/common.h"

static __global__ void bitonic_sort(const unsigned *from, unsigned *to, int n) {
    __shared__ unsigned keys[KERNEL_SORT_SEGMENT];
    const int first = blockIdx.x * KERNEL_SORT_SEGMENT;
    for (int k = threadIdx.x; k < KERNEL_SORT_SEGMENT; k += blockDim.x)
        keys[k] = first + k < n ? from[first + k] : ~0U;
    for (unsigned run = 2; run <= KERNEL_SORT_SEGMENT; run *= 2) {
        const bool ascends = (threadIdx.x & run / 2) == 0;
        for (unsigned distance = run / 2; distance > 0; distance /= 2) {
            __syncthreads();
            const unsigned low = 2 * threadIdx.x - (threadIdx.x & (distance - 1));
            const unsigned a = keys[low], b = keys[low + distance];
            if ((a > b) == ascends) {
                keys[low] = b;
                keys[low + distance] = a;
            }
        }
    }
    __syncthreads();
    for (int k = threadIdx.x; k < KERNEL_SORT_SEGMENT; k += blockDim.x)
        if (first + k < n) to[first + k] = keys[k];
}

void ENTRY(bitonic_sort)(void *arrays) {
    const kernel_arrays *on = (const kernel_arrays *)arrays;
    FERRY_CUDA_LAUNCH(bitonic_sort, blocks_to_cover(on->n, KERNEL_SORT_SEGMENT),
                      KERNEL_SORT_SEGMENT / 2, 0, 0, (const unsigned *)on->input,
                      (unsigned *)on->output, on->n);
    wait_for_kernel();
}
