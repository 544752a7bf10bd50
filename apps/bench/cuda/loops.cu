// CUDA for loops/loops.h, with 32-bit indices and the read-only cache. Each kernel is first timed
// in several shapes, and keeps the fastest.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "bench/cuda/common.cuh"
#include "bench/loops/pointers.h"

namespace {
struct box {
    int begin, end; // Along each axis.
};

// Rows of threads start at multiples of their width, so that warps line up with the rows. Each
// thread takes `items` indices of the slowest axis.
template <int items, typename Body> __global__ void each_1d(int n, Body body) {
    const int first = blockIdx.x * blockDim.x * items + threadIdx.x;
    if (items > 1 && first + (items - 1) * blockDim.x < n) {
#pragma unroll
        for (int item = 0; item < items; item++) body(first + item * blockDim.x);
    } else {
#pragma unroll 1
        for (int item = 0; item < items; item++)
            if (first + item * blockDim.x < n) body(first + item * blockDim.x);
    }
}

template <int items, typename Body> __global__ void each_2d(box range, Body body) {
    const int j = blockIdx.x * blockDim.x + threadIdx.x;
    const int first = range.begin + (blockIdx.y * blockDim.y + threadIdx.y) * items;
    if (j < range.begin || j >= range.end) return;
#pragma unroll
    for (int i = first; i < first + items; i++)
        if (i < range.end) body(i, j);
}

template <int items, typename Body> __global__ void each_3d(box range, Body body) {
    const int k = blockIdx.x * blockDim.x + threadIdx.x;
    const int j = range.begin + blockIdx.y * blockDim.y + threadIdx.y;
    const int first = range.begin + blockIdx.z * items;
    if (k < range.begin || k >= range.end || j >= range.end) return;
#pragma unroll
    for (int i = first; i < first + items; i++)
        if (i < range.end) body(i, j, k);
}

constexpr dim3 tiles[] = {{32, 4}, {32, 8}, {64, 2}, {64, 4}, {128, 1}, {256, 1}};
constexpr int tile_count = sizeof tiles / sizeof *tiles;

template <typename Body> void launch_1d(int n, Body body) {
    launch_fastest(6, [&](int shape) {
        const int block = 128 << shape % 2;
        if (shape / 2 == 0) each_1d<1><<<blocks_for(n, block), block>>>(n, body);
        if (shape / 2 == 1) each_1d<2><<<blocks_for(n, 2 * block), block>>>(n, body);
        if (shape / 2 == 2) each_1d<4><<<blocks_for(n, 4 * block), block>>>(n, body);
    });
}

template <typename Body> void launch_2d(box range, Body body) {
    launch_fastest(2 * tile_count, [&](int shape) {
        const dim3 tile = tiles[shape / 2];
        const int items = shape % 2 ? 4 : 1;
        const dim3 grid(blocks_for(range.end, tile.x),
                        blocks_for(range.end - range.begin, tile.y * items));
        if (items == 1) each_2d<1><<<grid, tile>>>(range, body);
        if (items == 4) each_2d<4><<<grid, tile>>>(range, body);
    });
}

template <typename Body> void launch_3d(box range, Body body) {
    launch_fastest(2 * tile_count, [&](int shape) {
        const dim3 tile = tiles[shape / 2];
        const int items = shape % 2 ? 4 : 1, extent = range.end - range.begin;
        const dim3 grid(blocks_for(range.end, tile.x), blocks_for(extent, tile.y),
                        blocks_for(extent, items));
        if (items == 1) each_3d<1><<<grid, tile>>>(range, body);
        if (items == 4) each_3d<4><<<grid, tile>>>(range, body);
    });
}

struct adding {
    static constexpr double identity = 0;
    __device__ static double join(double a, double b) { return a + b; }
    __device__ static void merge(double *total, double value) { atomicAdd(total, value); }
};

// Positive doubles have the order of their bits.
struct lessening {
    static constexpr double identity = 1e300;
    __device__ static double join(double a, double b) { return fmin(a, b); }
    __device__ static void merge(double *total, double value) {
        atomicMin(reinterpret_cast<long long *>(total), __double_as_longlong(value));
    }
};

template <typename Rule> __device__ void merge_block(double *total, double value) {
    __shared__ double warps[8];
    for (int distance = 16; distance > 0; distance /= 2)
        value = Rule::join(value, __shfl_down_sync(~0U, value, distance));
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (unsigned warp = 1; warp < blockDim.x / 32; warp++) value = Rule::join(value, warps[warp]);
    Rule::merge(total, value);
}

template <typename Body> __global__ void sum_1d(double *total, int n, Body body) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    merge_block<adding>(total, i < n ? body(i) : 0);
}

template <typename Body> __global__ void min_2d(double *total, box range, int rows, Body body) {
    const int j = blockIdx.x * blockDim.x + threadIdx.x, first = range.begin + blockIdx.y * rows;
    double least = lessening::identity;
    if (j >= range.begin && j < range.end)
        for (int i = first; i < min(first + rows, range.end); i++) least = fmin(least, body(i, j));
    merge_block<lessening>(total, least);
}

template <typename Rule, typename Launch> double reduce_fastest(int shapes, Launch launch) {
    static double *total;
    if (!total) check(cudaMalloc(&total, sizeof *total));
    double *result = pinned_result<double>();
    *result = Rule::identity;
    check(cudaMemcpyAsync(total, result, sizeof *total, cudaMemcpyHostToDevice));
    launch_fastest(shapes, [&](int shape) { launch(total, shape); });
    check(cudaMemcpyAsync(result, total, sizeof *total, cudaMemcpyDeviceToHost));
    finish();
    return *result;
}

template <typename Body> double launch_sum(int n, Body body) {
    return reduce_fastest<adding>(2, [&](double *total, int shape) {
        sum_1d<<<blocks_for(n, 128 << shape), 128 << shape>>>(total, n, body);
    });
}

template <typename Body> double launch_min(box range, Body body) {
    return reduce_fastest<lessening>(6, [&](double *total, int shape) {
        const int block = 128 << shape % 2, rows = 1 << shape / 2 * 2;
        const dim3 grid(blocks_for(range.end, block), blocks_for(range.end - range.begin, rows));
        min_2d<<<grid, block>>>(total, range, rows, body);
    });
}
} // namespace

typedef int loop_index;
#define BODY static __device__ __forceinline__
#define READ(element) __ldg(&(element))
#define ADD_ATOMICALLY(element, term) atomicAdd(&(element), term)

#define EACH(code, body, launch, range)                                                 \
    struct body##_functor {                                                             \
        code##_fields f;                                                                \
        template <typename... Index> __device__ auto operator()(Index... index) const { \
            return body(f, index...);                                                   \
        }                                                                               \
    };                                                                                  \
    static auto each_##body(const code##_fields &f) { return launch(range, body##_functor{f}); }
#define EACH_1D(code, body) EACH(code, body, launch_1d, f.n)
#define EACH_2D(code, body, begin, end) EACH(code, body, launch_2d, (box{begin, end}))
#define EACH_3D(code, body, begin, end) EACH(code, body, launch_3d, (box{begin, end}))
#define SUM_1D(code, body) EACH(code, body, launch_sum, f.n)
#define MIN_2D(code, body, begin, end) EACH(code, body, launch_min, (box{begin, end}))
#define CASE(code, value)                                     \
    void cuda_##code(void *arrays) {                          \
        const code##_fields f = code##_of(arrays);            \
        static_cast<loop_arrays *>(arrays)->result = (value); \
        finish();                                             \
    }

#include "bench/loops/grids.h"
#include "bench/loops/lists.h"

namespace {
#define CONTRACT(depth, height, width, to, length, term)                                         \
    _Pragma("unroll") for (unsigned first = 0; first < depth * height * width; first += block) { \
        const unsigned at = first + threadIdx.x;                                                 \
        const unsigned i = at / (height * width), j = at / width % height, k = at % width;       \
        if (at >= depth * height * width) break;                                                 \
        double sum = 0;                                                                          \
        for (int m = 0; m < length; m++) sum += term;                                            \
        to;                                                                                      \
    }                                                                                            \
    __syncthreads()

template <unsigned block> __global__ void __launch_bounds__(block) mass_kernel(mass_fields f) {
    __shared__ double basis[POINTS][NODES], a[POINTS][POINTS][POINTS], b[POINTS][POINTS][POINTS];
    const int nodes = blockIdx.x * NODES * NODES * NODES,
              points = blockIdx.x * POINTS * POINTS * POINTS;
    if (threadIdx.x < POINTS * NODES)
        basis[threadIdx.x / NODES][threadIdx.x % NODES] = __ldg(&f.basis[threadIdx.x]);
    CONTRACT(NODES, NODES, NODES, a[i][j][k] = sum, 1, __ldg(&f.x[nodes + at]));
    CONTRACT(NODES, NODES, POINTS, b[i][j][k] = sum, NODES, a[i][j][m] * basis[k][m]);
    CONTRACT(NODES, POINTS, POINTS, a[i][j][k] = sum, NODES, b[i][m][k] * basis[j][m]);
    CONTRACT(POINTS, POINTS, POINTS, b[i][j][k] = sum * __ldg(&f.weight[points + at]), NODES,
             a[m][j][k] * basis[i][m]);
    CONTRACT(POINTS, POINTS, NODES, a[i][j][k] = sum, POINTS, b[i][j][m] * basis[m][k]);
    CONTRACT(POINTS, NODES, NODES, b[i][j][k] = sum, POINTS, a[i][m][k] * basis[m][j]);
    CONTRACT(NODES, NODES, NODES, f.y[nodes + at] += sum, POINTS, b[m][j][k] * basis[m][i]);
}

void apply_mass(const mass_fields &f) {
    launch_fastest(3, [&](int shape) {
        if (shape == 0) mass_kernel<32><<<f.n, 32>>>(f);
        if (shape == 1) mass_kernel<64><<<f.n, 64>>>(f);
        if (shape == 2) mass_kernel<128><<<f.n, 128>>>(f);
    });
}

struct is_negative {
    __device__ bool operator()(double x) const { return x < 0; }
};

int list_negatives(const compact_fields &f) {
    int *count = pinned_result<int>();
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::FlaggedIf(scratch, bytes, thrust::counting_iterator<int>(0), f.x,
                                            f.list, count, f.n, is_negative{});
    });
    finish();
    return *count;
}

template <typename T, typename Input, typename Join, typename Term>
T reduce_terms(Input input, int n, Join join, Term term, T identity) {
    T *result = pinned_result<T>();
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::TransformReduce(scratch, bytes, input, result, n, join, term,
                                                  identity);
    });
    finish();
    return *result;
}

struct summary {
    double sum, least, most;
};
struct two_summaries {
    summary x, y;
};
struct summarise {
    const double *x, *y;
    __device__ two_summaries operator()(int i) const {
        const double a = __ldg(x + i), b = __ldg(y + i);
        return {{a, a, a}, {b, b, b}};
    }
    __device__ summary operator()(summary a, summary b) const {
        return {a.sum + b.sum, b.least < a.least ? b.least : a.least,
                b.most > a.most ? b.most : a.most};
    }
    __device__ two_summaries operator()(two_summaries a, two_summaries b) const {
        return {(*this)(a.x, b.x), (*this)(a.y, b.y)};
    }
};

double measure_points(const six_fields &f) {
    const summarise rule{f.x, f.y};
    const summary none{0, 1e300, -1e300};
    const two_summaries s =
        reduce_terms(thrust::counting_iterator<int>(0), f.n, rule, rule, two_summaries{none, none});
    return (s.x.sum + s.y.sum) / f.n + s.x.least + s.x.most + s.y.least + s.y.most;
}

struct add_bytes {
    __device__ int64_t operator()(uint4 x) const {
        const unsigned ones = 0x01010101;
        return __dp4a(x.x, ones, __dp4a(x.y, ones, __dp4a(x.z, ones, __dp4a(x.w, ones, 0U))));
    }
};

struct widen {
    __device__ double2 operator()(double x) const { return {x, x}; }
    __device__ double2 operator()(double2 a, double2 b) const {
        return {b.x < a.x ? b.x : a.x, b.y > a.y ? b.y : a.y};
    }
};

double find_bounds(const interval_fields &f) {
    const double2 seen = reduce_terms(f.x, f.n, widen{}, widen{}, double2{1e300, -1e300});
    return seen.x + seen.y;
}

// The last match is the greatest, and that join commutes.
struct last_of_four {
    const float4 *x;
    __device__ int operator()(int i) const {
        const float4 v = __ldg(x + i);
        const float edge = LAST_MATCH_THRESHOLD;
        return v.w > edge   ? 4 * i + 3
               : v.z > edge ? 4 * i + 2
               : v.y > edge ? 4 * i + 1
               : v.x > edge ? 4 * i
                            : -1;
    }
    __device__ int operator()(int a, int b) const { return max(a, b); }
};

int find_last_match(const last_match_fields &f) {
    const last_of_four rule{reinterpret_cast<const float4 *>(f.x)};
    return reduce_terms(thrust::counting_iterator<int>(0), f.n / 4, rule, rule, -1);
}
} // namespace

CASE(mass, (apply_mass(f), 0))
CASE(compact, list_negatives(f))
CASE(six, measure_points(f))
CASE(bytes, reduce_terms(reinterpret_cast<const uint4 *>(f.x), f.n / 16, cuda::std::plus<>{},
                         add_bytes{}, int64_t{0}))
CASE(interval, find_bounds(f))
CASE(last_match, find_last_match(f))
