// Transposes an n x n matrix of floats through shared memory, so that reads and writes are
// coalesced.
#include "bench/kernels/common.h"

enum { TRANSPOSE_TILE = 32, TRANSPOSE_ROWS = 8 };

static __global__ void transpose(const float *from, float *to, int n) {
    __shared__ float tile[TRANSPOSE_TILE][TRANSPOSE_TILE + 1]; // Padded against bank conflicts.
    int x = blockIdx.x * TRANSPOSE_TILE + threadIdx.x,
        y = blockIdx.y * TRANSPOSE_TILE + threadIdx.y;
    for (int k = 0; k < TRANSPOSE_TILE; k += TRANSPOSE_ROWS)
        if (x < n && y + k < n) tile[threadIdx.y + k][threadIdx.x] = from[(y + k) * n + x];
    __syncthreads();
    x = blockIdx.y * TRANSPOSE_TILE + threadIdx.x;
    y = blockIdx.x * TRANSPOSE_TILE + threadIdx.y;
    for (int k = 0; k < TRANSPOSE_TILE; k += TRANSPOSE_ROWS)
        if (x < n && y + k < n) to[(y + k) * n + x] = tile[threadIdx.x][threadIdx.y + k];
}

void ENTRY(transpose)(void *arrays) {
    const kernel_arrays *on = (const kernel_arrays *)arrays;
    const int tiles = blocks_to_cover(on->n, TRANSPOSE_TILE);
    FERRY_CUDA_LAUNCH(transpose, dim3(tiles, tiles), dim3(TRANSPOSE_TILE, TRANSPOSE_ROWS), 0, 0,
                      (const float *)on->input, (float *)on->output, on->n);
    wait_for_kernel();
}
