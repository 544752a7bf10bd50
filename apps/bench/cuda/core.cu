// Plain CUDA and CUB. The launch shapes are the fastest of those tried on an H200.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "bench/baselines.h"
#include "bench/cuda/common.cuh"

namespace {
constexpr int block = 256;

template <typename Rule>
__global__ void assign(double *__restrict__ to, const double *__restrict__ x,
                       const double *__restrict__ y, int64_t n, Rule rule) {
    const int64_t i = global_index();
    if (i < n) to[i] = rule(x, y, i);
}

template <typename Rule>
void stream(double *to, const double *x, const double *y, int64_t n, Rule rule) {
    assign<<<blocks_for(n, block), block>>>(to, x, y, n, rule);
    finish();
}

struct copy_rule {
    __device__ double operator()(const double *x, const double *, int64_t i) const { return x[i]; }
};
struct mul_rule {
    __device__ double operator()(const double *x, const double *, int64_t i) const {
        return STREAM_SCALAR * x[i];
    }
};
struct add_rule {
    __device__ double operator()(const double *x, const double *y, int64_t i) const {
        return x[i] + y[i];
    }
};
struct triad_rule {
    __device__ double operator()(const double *x, const double *y, int64_t i) const {
        return x[i] + STREAM_SCALAR * y[i];
    }
};
struct product {
    const double *x, *y;
    __device__ double operator()(int64_t i) const { return x[i] * y[i]; }
};
struct plus {
    __device__ double operator()(double x, double y) const { return x + y; }
};

constexpr int planes = 4;

// The warps line up with the rows, and one thread of each row idles.
__global__ void stencil(double *__restrict__ to, const double *__restrict__ from, int n) {
    const int k = blockIdx.x * blockDim.x + threadIdx.x,
              j = 1 + blockIdx.y * blockDim.y + threadIdx.y;
    if (k < 1 || k >= n - 1 || j >= n - 1) return;
    const int64_t plane = static_cast<int64_t>(n) * n;
    const int first = 1 + blockIdx.z * planes;
    for (int i = first; i < first + planes && i < n - 1; i++) {
        const int64_t at = i * plane + j * n + k;
        to[at] = 0.4 * from[at] + 0.1 * (from[at - plane] + from[at + plane] + from[at - n] +
                                         from[at + n] + from[at - 1] + from[at + 1]);
    }
}

__global__ void smooth(double *__restrict__ to, const double *__restrict__ from, int64_t n) {
    const int64_t i = 1 + global_index();
    if (i < n - 1) to[i] = 0.5 * from[i] + 0.25 * (from[i - 1] + from[i + 1]);
}

stream_arrays &as_stream(void *arrays) { return *static_cast<stream_arrays *>(arrays); }
} // namespace

void cuda_copy(void *arrays) {
    const stream_arrays &s = as_stream(arrays);
    stream(s.c, s.a, nullptr, s.n, copy_rule{});
}

void cuda_mul(void *arrays) {
    const stream_arrays &s = as_stream(arrays);
    stream(s.b, s.c, nullptr, s.n, mul_rule{});
}

void cuda_add(void *arrays) {
    const stream_arrays &s = as_stream(arrays);
    stream(s.c, s.a, s.b, s.n, add_rule{});
}

void cuda_triad(void *arrays) {
    const stream_arrays &s = as_stream(arrays);
    stream(s.a, s.b, s.c, s.n, triad_rule{});
}

void cuda_dot(void *arrays) {
    stream_arrays &s = as_stream(arrays);
    double *result = pinned_result<double>();
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::TransformReduce(
            scratch, bytes, thrust::counting_iterator<int64_t>(0), result, static_cast<int>(s.n),
            plus{}, product{s.a, s.b}, 0.0);
    });
    finish();
    s.dot = *result;
}

void cuda_stencil(void *arrays) {
    const stencil_arrays &s = *static_cast<stencil_arrays *>(arrays);
    const dim3 threads(64, 4),
        blocks(blocks_for(s.n - 1, 64), blocks_for(s.n - 2, 4), blocks_for(s.n - 2, planes));
    stencil<<<blocks, threads>>>(s.to, s.from, static_cast<int>(s.n));
    finish();
}

void cuda_exclusive_scan(void *arrays) {
    const scan_arrays &s = *static_cast<scan_arrays *>(arrays);
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, s.from, s.to, static_cast<int>(s.n));
    });
    finish();
}

void cuda_inclusive_scan(void *arrays) {
    const scan_arrays &s = *static_cast<scan_arrays *>(arrays);
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, s.from, s.to, static_cast<int>(s.n));
    });
    finish();
}

// All the steps are queued, with one wait at the end.
void cuda_chain(void *arrays) {
    const chain_arrays &s = *static_cast<chain_arrays *>(arrays);
    for (int step = 0; step < s.steps; step++)
        smooth<<<blocks_for(s.n - 2, block), block>>>(step % 2 ? s.now : s.next,
                                                      step % 2 ? s.next : s.now, s.n);
    finish();
}
