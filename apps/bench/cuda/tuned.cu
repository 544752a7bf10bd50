// Second baselines, tuned by hand beyond what a plain kernel or a library gives.
#include "bench/algorithm_baselines.h"
#include "bench/app_baselines.h"
#include "bench/baselines.h"
#include "bench/bodies.h"
#include "bench/copies.h"
#include "bench/cuda/common.cuh"

namespace {
constexpr int block = 256;

// Grids of 2, 4, 8 and 32 blocks for each multiprocessor, for kernels that stride by the grid.
constexpr int grid_shapes = 4;
unsigned grid_of(int shape) {
    static int multiprocessors;
    if (!multiprocessors)
        check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    return multiprocessors * (shape == 3 ? 32 : 2 << shape);
}

__global__ void histogram(uint32_t *counts, const uint4 *__restrict__ samples, int64_t quads) {
    __shared__ uint32_t own[HISTOGRAM_BINS];
    own[threadIdx.x] = 0;
    __syncthreads();
    const auto count = [&](uint32_t x) {
        if (x < HISTOGRAM_END) atomicAdd(&own[x * HISTOGRAM_BINS / HISTOGRAM_END], 1);
    };
#pragma unroll 2
    for (int64_t i = global_index(); i < quads; i += gridDim.x * block) {
        const uint4 x = samples[i];
        count(x.x), count(x.y), count(x.z), count(x.w);
    }
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

template <int lanes, int batch> __global__ void csr_rows(csr_arrays a) {
    const int row = (blockIdx.x * block + threadIdx.x) / lanes, lane = threadIdx.x % lanes;
    double sum = 0;
    const int end = row < a.rows ? __ldg(a.start + row + 1) : 0;
#pragma unroll 1
    for (int k = row < a.rows ? __ldg(a.start + row) + lane : 0; k < end; k += batch * lanes) {
        int column[batch];
        double value[batch];
        for (int n = 0; n < batch; n++) {
            const bool exists = k + n * lanes < end;
            column[n] = exists ? __ldg(a.column + k + n * lanes) : row;
            value[n] = exists ? __ldg(a.value + k + n * lanes) : 0;
        }
        for (int n = 0; n < batch; n++) sum += value[n] * __ldg(a.x + column[n]);
    }
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance, lanes);
    if (lane == 0 && row < a.rows) a.y[row] = sum;
}

template <typename Term> __global__ void sum_terms(double *total, int64_t count, Term term) {
    __shared__ double warps[block / 32];
    decltype(term(0)) own = 0;
#pragma unroll 4
    for (int64_t i = global_index(); i < count; i += gridDim.x * block) own += term(i);
    double sum = own;
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int warp = 1; warp < block / 32; warp++) sum += warps[warp];
    atomicAdd(total, sum);
}

template <typename Term> double launch_sum(int64_t count, Term term) {
    static double *total;
    if (!total) check(cudaMalloc(&total, sizeof *total));
    double *result = pinned_result<double>();
    check(cudaMemsetAsync(total, 0, sizeof *total));
    launch_fastest(grid_shapes,
                   [&](int shape) { sum_terms<<<grid_of(shape), block>>>(total, count, term); });
    check(cudaMemcpyAsync(result, total, sizeof *total, cudaMemcpyDeviceToHost));
    finish();
    return *result;
}

struct bright_bytes {
    const uint4 *x;
    __device__ static unsigned in(unsigned word) {
        return __popc(__vcmpgtu4(word, BRIGHT_BYTE * 0x01010101U));
    }
    __device__ unsigned operator()(int64_t i) const {
        const uint4 v = __ldg(x + i);
        return (in(v.x) + in(v.y) + in(v.z) + in(v.w)) / 8;
    }
};

struct four_products {
    const float4 *x, *y;
    __device__ double operator()(int64_t i) const {
        const float4 a = __ldg(x + i), b = __ldg(y + i);
        return static_cast<double>(a.x * b.x) + a.y * b.y + a.z * b.z + a.w * b.w;
    }
};

// A thread takes two adjacent points, and keeps the planes that it has passed in registers.
__global__ void paired_stencil(double *__restrict__ to, const double *__restrict__ from, int n,
                               int planes) {
    const int k = 2 * (blockIdx.x * blockDim.x + threadIdx.x),
              j = 1 + blockIdx.y * blockDim.y + threadIdx.y;
    if (k >= n || j >= n - 1) return;
    const auto pair = [&](int at) { return *reinterpret_cast<const double2 *>(from + at); };
    const int plane = n * n, first = 1 + blockIdx.z * planes;
    int at = first * plane + j * n + k;
    double2 below = pair(at - plane), here = pair(at);
    for (int i = first; i < min(first + planes, n - 1); i++, at += plane) {
        const double2 above = pair(at + plane), south = pair(at - n), north = pair(at + n);
        const double2 result = {
            0.4 * here.x + 0.1 * (below.x + above.x + south.x + north.x + from[at - 1] + here.y),
            0.4 * here.y + 0.1 * (below.y + above.y + south.y + north.y + here.x + from[at + 2])};
        if (k == 0)
            to[at + 1] = result.y;
        else if (k == n - 2)
            to[at] = result.x;
        else
            *reinterpret_cast<double2 *>(to + at) = result;
        below = here, here = above;
    }
}

__global__ void narrow_four(float4 *__restrict__ to, const double2 *__restrict__ from,
                            int64_t quads) {
    const int64_t i = global_index();
    if (i >= quads) return;
    const double2 a = from[2 * i], b = from[2 * i + 1];
    to[i] = make_float4(a.x, a.y, b.x, b.y);
}
} // namespace

void cuda_tuned_histogram(void *arrays) {
    static_assert(HISTOGRAM_BINS == block);
    const algorithm_arrays &a = *static_cast<algorithm_arrays *>(arrays);
    check(cudaMemsetAsync(a.out, 0, HISTOGRAM_BINS * sizeof *a.out));
    launch_fastest(grid_shapes, [&](int shape) {
        histogram<<<grid_of(shape), block>>>(a.out, reinterpret_cast<const uint4 *>(a.in), a.n / 4);
    });
    finish();
}

template <int> static void launch_csr_rows(const csr_arrays &a) {
    constexpr void (*kernels[])(csr_arrays) = {csr_rows<4, 1>,  csr_rows<8, 1>, csr_rows<16, 1>,
                                               csr_rows<32, 1>, csr_rows<4, 4>, csr_rows<8, 4>,
                                               csr_rows<16, 4>, csr_rows<32, 4>};
    launch_fastest(8, [&](int shape) {
        kernels[shape]<<<blocks_for(a.rows * (4 << shape % 4), block), block>>>(a);
    });
}

// Matrices with short rows and with long ones each remember their own shape.
void cuda_tuned_csr_product(void *arrays) {
    const csr_arrays &a = *static_cast<csr_arrays *>(arrays);
    a.nonzeros < 32 * a.rows ? launch_csr_rows<0>(a) : launch_csr_rows<1>(a);
    finish();
}

void cuda_packed_byte_count(void *arrays) {
    body_arrays &s = *static_cast<body_arrays *>(arrays);
    s.sum = launch_sum(s.n / 16, bright_bytes{static_cast<const uint4 *>(s.array[1])});
}

void cuda_packed_float_dot(void *arrays) {
    body_arrays &s = *static_cast<body_arrays *>(arrays);
    s.sum = launch_sum(s.n / 4, four_products{static_cast<const float4 *>(s.array[1]),
                                              static_cast<const float4 *>(s.array[2])});
}

// The edge is even.
void cuda_paired_stencil(void *arrays) {
    const stencil_arrays &s = *static_cast<stencil_arrays *>(arrays);
    launch_fastest(16, [&](int shape) {
        constexpr dim3 tiles[] = {{32, 4}, {32, 8}, {64, 4}, {256, 1}};
        const dim3 tile = tiles[shape % 4];
        const int planes = 1 << shape / 4;
        const dim3 grid(blocks_for(s.n / 2, tile.x), blocks_for(s.n - 2, tile.y),
                        blocks_for(s.n - 2, planes));
        paired_stencil<<<grid, tile>>>(s.to, s.from, static_cast<int>(s.n), planes);
    });
    finish();
}

void cuda_packed_narrow(void *arrays) {
    const copy_arrays &a = *static_cast<copy_arrays *>(arrays);
    const int64_t quads = a.n * a.n / 4;
    narrow_four<<<blocks_for(quads, block), block>>>(
        reinterpret_cast<float4 *>(a.narrow), reinterpret_cast<const double2 *>(a.from), quads);
    finish();
}
