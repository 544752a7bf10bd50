#include "../copies.h"
#include "common.cuh"

namespace {

constexpr int block = 256;
constexpr int tile = 32;
constexpr int tile_rows = 8;

const copy_arrays &arrays_of(void *data) { return *static_cast<copy_arrays *>(data); }

size_t bytes_of(const copy_arrays &a) { return a.n * a.n * sizeof(double); }

// The edge is even, so the elements come in pairs.
__global__ void fill(double2 *to, int64_t pairs) {
    const int64_t i = global_index();
    if (i < pairs) to[i] = {COPY_FILL_VALUE, COPY_FILL_VALUE};
}

__global__ void narrow(float *to, const double *from, int64_t count) {
    const int64_t i = global_index();
    if (i < count) to[i] = static_cast<float>(from[i]);
}

// The edge is a multiple of the tile.
__global__ void transpose(double *to, const double *from, int64_t n) {
    __shared__ double held[tile][tile + 1];
    const int64_t top = blockIdx.y * tile, left = blockIdx.x * tile;
#pragma unroll
    for (int k = 0; k < tile; k += tile_rows)
        held[threadIdx.y + k][threadIdx.x] = from[(top + threadIdx.y + k) * n + left + threadIdx.x];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < tile; k += tile_rows)
        to[(left + threadIdx.y + k) * n + top + threadIdx.x] = held[threadIdx.x][threadIdx.y + k];
}

} // namespace

void cuda_memcpy(void *data) {
    const copy_arrays &a = arrays_of(data);
    check(cudaMemcpy(a.to, a.from, bytes_of(a), cudaMemcpyDefault));
    finish();
}

void cuda_memcpy_rows(void *data) {
    const copy_arrays &a = arrays_of(data);
    const size_t row = a.n * sizeof(double);
    check(cudaMemcpy2D(a.to, row, a.from, a.pitch * sizeof(double), row, a.n, cudaMemcpyDefault));
    finish();
}

void cuda_fill(void *data) {
    const copy_arrays &a = arrays_of(data);
    const int64_t pairs = a.n * a.n / 2;
    fill<<<blocks_for(pairs, block), block>>>(reinterpret_cast<double2 *>(a.to), pairs);
    finish();
}

void cuda_transpose(void *data) {
    const copy_arrays &a = arrays_of(data);
    const unsigned tiles = blocks_for(a.n, tile);
    transpose<<<dim3(tiles, tiles), dim3(tile, tile_rows)>>>(a.to, a.from, a.n);
    finish();
}

void cuda_narrow(void *data) {
    const copy_arrays &a = arrays_of(data);
    narrow<<<blocks_for(a.n * a.n, block), block>>>(a.narrow, a.from, a.n * a.n);
    finish();
}

void cuda_upload_and_narrow(void *data) {
    copy_arrays a = arrays_of(data);
    check(cudaMemcpy(a.spare, a.from, bytes_of(a), cudaMemcpyHostToDevice));
    a.from = a.spare;
    cuda_narrow(&a);
}

void cuda_allocate_zeroed(void *data) {
    void *memory = nullptr;
    check(cudaMalloc(&memory, bytes_of(arrays_of(data))));
    check(cudaMemset(memory, 0, bytes_of(arrays_of(data))));
    finish();
    check(cudaFree(memory));
}
