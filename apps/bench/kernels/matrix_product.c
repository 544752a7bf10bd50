// Multiplies two n x n matrices of floats, a tile at a time.
#include "bench/kernels/common.h"

enum { PRODUCT_TILE = 16 };

static __global__ void matrix_product(const float *a, const float *b, float *product, int n) {
    __shared__ float a_tile[PRODUCT_TILE][PRODUCT_TILE], b_tile[PRODUCT_TILE][PRODUCT_TILE];
    const int row = blockIdx.y * PRODUCT_TILE + threadIdx.y;
    const int column = blockIdx.x * PRODUCT_TILE + threadIdx.x;
    float sum = 0;
    for (int first = 0; first < n; first += PRODUCT_TILE) {
        const int a_column = first + threadIdx.x, b_row = first + threadIdx.y;
        a_tile[threadIdx.y][threadIdx.x] = row < n && a_column < n ? a[row * n + a_column] : 0;
        b_tile[threadIdx.y][threadIdx.x] = b_row < n && column < n ? b[b_row * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < PRODUCT_TILE; k++)
            sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
        __syncthreads();
    }
    if (row < n && column < n) product[row * n + column] = sum;
}

void ENTRY(matrix_product)(void *arrays) {
    const kernel_arrays *on = (const kernel_arrays *)arrays;
    const int tiles = blocks_to_cover(on->n, PRODUCT_TILE);
    FERRY_CUDA_LAUNCH(matrix_product, dim3(tiles, tiles), dim3(PRODUCT_TILE, PRODUCT_TILE), 0, 0,
                      (const float *)on->input, (const float *)on->other_input, (float *)on->output,
                      on->n);
    wait_for_kernel();
}
