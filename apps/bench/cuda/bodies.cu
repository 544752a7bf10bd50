// Plain CUDA and CUB for bodies unlike triad. The launch shapes are the fastest of those tried.
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "bench/bodies.h"
#include "bench/cuda/common.cuh"

namespace {
constexpr int block = 256;

const body_arrays &as_body(void *arrays) { return *static_cast<body_arrays *>(arrays); }

// Narrow elements need several loads in flight in each thread to fill the memory's pipeline.
template <int items, typename T, typename Rule>
__global__ void combine(T *__restrict__ to, const T *__restrict__ x, const T *__restrict__ y,
                        int64_t n, Rule rule) {
    const int64_t first = static_cast<int64_t>(blockIdx.x) * block * items + threadIdx.x;
    if (first + (items - 1) * block < n) {
        for (int k = 0; k < items; k++)
            to[first + k * block] = rule(x[first + k * block], y[first + k * block]);
        return;
    }
    for (int64_t i = first; i < n; i += block) to[i] = rule(x[i], y[i]);
}

// A T may pack several elements, of which the arrays hold a whole number.
template <int items, typename T, typename Rule>
void launch_combine(void *arrays, int packed, Rule rule) {
    const body_arrays &s = as_body(arrays);
    combine<items><<<blocks_for(s.n / packed, block * items), block>>>(
        static_cast<T *>(s.array[0]), static_cast<const T *>(s.array[1]),
        static_cast<const T *>(s.array[2]), s.n / packed, rule);
    finish();
}

struct triad_rule {
    __device__ float operator()(float x, float y) const { return x + FLOAT_SCALAR * y; }
    __device__ float4 operator()(float4 x, float4 y) const {
        return {(*this)(x.x, y.x), (*this)(x.y, y.y), (*this)(x.z, y.z), (*this)(x.w, y.w)};
    }
};
struct add_rule {
    __device__ uint8_t operator()(uint8_t x, uint8_t y) const { return x + y; }
    __device__ uint4 operator()(uint4 x, uint4 y) const {
        return {__vadd4(x.x, y.x), __vadd4(x.y, y.y), __vadd4(x.z, y.z), __vadd4(x.w, y.w)};
    }
};
struct float_product {
    const float *x, *y;
    __device__ double operator()(int64_t i) const { return x[i] * y[i]; }
};
struct is_bright {
    __device__ int64_t operator()(uint8_t x) const { return x > BRIGHT_BYTE; }
};

template <typename Sum, typename Input, typename Term>
void sum_terms(void *arrays, Input input, Term term) {
    body_arrays &s = *static_cast<body_arrays *>(arrays);
    Sum *result = pinned_result<Sum>();
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::TransformReduce(scratch, bytes, input, result,
                                                  static_cast<int>(s.n), cuda::std::plus<>{}, term,
                                                  Sum{0});
    });
    finish();
    s.sum = static_cast<double>(*result);
}

__global__ void kick(double *__restrict__ velocity, const double *__restrict__ force,
                     const double *__restrict__ inverse_mass, unsigned count) {
    const unsigned at = blockIdx.x * block + threadIdx.x;
    if (at < count) velocity[at] += force[at] * inverse_mass[at / 3];
}

constexpr int columns = 4;

__global__ void relax(double *__restrict__ to, const double *__restrict__ from, int n) {
    const int i = blockIdx.x * block + threadIdx.x, first = 1 + blockIdx.y * columns;
    if (i < 1 || i >= n - 1) return;
    for (int j = first; j < first + columns && j < n - 1; j++) {
        const int64_t at = static_cast<int64_t>(j) * n + i;
        to[at] = 0.25 * (from[at - 1] + from[at + 1] + from[at - n] + from[at + n]);
    }
}

__global__ void mix(body_arrays s) {
    const int64_t i = global_index();
    if (i >= s.n) return;
    double in[MIXED_INPUTS], out[MIXED_OUTPUTS];
    for (int k = 0; k < MIXED_INPUTS; k++)
        in[k] = __ldg(static_cast<const double *>(s.array[MIXED_OUTPUTS + k]) + i);
    bench_mix(out, in);
    for (int k = 0; k < MIXED_OUTPUTS; k++) static_cast<double *>(s.array[k])[i] = out[k];
}

__global__ void solve(double *__restrict__ to, const double *__restrict__ from, int64_t n) {
    const int64_t i = global_index();
    if (i < n) to[i] = bench_solve(from[i]);
}

double *doubles(const body_arrays &s, int n) { return static_cast<double *>(s.array[n]); }
} // namespace

void cuda_float_triad(void *arrays) { launch_combine<4, float>(arrays, 1, triad_rule{}); }
void cuda_packed_float_triad(void *arrays) { launch_combine<1, float4>(arrays, 4, triad_rule{}); }
void cuda_byte_add(void *arrays) { launch_combine<8, uint8_t>(arrays, 1, add_rule{}); }
void cuda_packed_byte_add(void *arrays) { launch_combine<1, uint4>(arrays, 16, add_rule{}); }

void cuda_float_dot(void *arrays) {
    const body_arrays &s = as_body(arrays);
    sum_terms<double>(
        arrays, thrust::counting_iterator<int64_t>(0),
        float_product{static_cast<float *>(s.array[1]), static_cast<float *>(s.array[2])});
}

void cuda_byte_count(void *arrays) {
    sum_terms<int64_t>(arrays, static_cast<const uint8_t *>(as_body(arrays).array[1]), is_bright{});
}

void cuda_n_by_3(void *arrays) {
    const body_arrays &s = as_body(arrays);
    kick<<<blocks_for(3 * s.n, block), block>>>(doubles(s, 0), doubles(s, 1), doubles(s, 2),
                                                static_cast<unsigned>(3 * s.n));
    finish();
}

void cuda_column_major(void *arrays) {
    const body_arrays &s = as_body(arrays);
    relax<<<dim3(blocks_for(s.n - 1, block), blocks_for(s.n - 2, columns)), block>>>(
        doubles(s, 0), doubles(s, 1), static_cast<int>(s.n));
    finish();
}

void cuda_twenty_views(void *arrays) {
    mix<<<blocks_for(as_body(arrays).n, block), block>>>(as_body(arrays));
    finish();
}

void cuda_many_registers(void *arrays) {
    const body_arrays &s = as_body(arrays);
    solve<<<blocks_for(s.n, 128), 128>>>(doubles(s, 0), doubles(s, 1), s.n);
    finish();
}
