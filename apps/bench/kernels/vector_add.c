// Adds two vectors of n floats.
#include "bench/kernels/common.h"

enum { ADD_BLOCK = 256 };

static __global__ void vector_add(const float *a, const float *b, float *sum, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}

void ENTRY(vector_add)(void *arrays) {
    const kernel_arrays *on = (const kernel_arrays *)arrays;
    FERRY_CUDA_LAUNCH(vector_add, blocks_to_cover(on->n, ADD_BLOCK), ADD_BLOCK, 0, 0,
                      (const float *)on->input, (const float *)on->other_input, (float *)on->output,
                      on->n);
    wait_for_kernel();
}
