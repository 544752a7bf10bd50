// The 7-point Laplacian at the inner points of an n x n x n grid of floats.
#include "bench/kernels/common.h"

static __global__ void laplacian(const float *from, float *to, int n) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
    const int at = (z * n + y) * n + x;
    to[at] = from[at - 1] + from[at + 1] + from[at - n] + from[at + n] + from[at - n * n] +
             from[at + n * n] - 6 * from[at];
}

void ENTRY(stencil)(void *arrays) {
    const kernel_arrays *on = (const kernel_arrays *)arrays;
    const dim3 block = dim3(32, 4, 2);
    const dim3 grid = dim3(blocks_to_cover(on->n, block.x), blocks_to_cover(on->n, block.y),
                           blocks_to_cover(on->n, block.z));
    FERRY_CUDA_LAUNCH(laplacian, grid, block, 0, 0, (const float *)on->input, (float *)on->output,
                      on->n);
    wait_for_kernel();
}
