// The sums stay on the GPU, and the kernels test for convergence themselves, so that iterations can
// be queued with no wait between them. The launch shapes are the fastest of those tried.
#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "bench/cuda/common.cuh"
#include "bench/heat.h"

namespace {
constexpr int block = 256;
constexpr int iterations_between_waits = 50;

// What iteration n reads and writes is in entry n, and the r . r that it leaves in entry n + 1.
struct sums {
    double rr, pq;
};

__device__ void add_to(double *total, double term) {
    using reduce = cub::BlockReduce<double, block>;
    __shared__ typename reduce::TempStorage storage;
    const double sum = reduce(storage).Sum(term);
    if (threadIdx.x == 0) atomicAdd(total, sum);
}

__global__ void __launch_bounds__(block)
    advance(double *__restrict__ u, double *__restrict__ next, double *__restrict__ q,
            const double *__restrict__ r, const double *__restrict__ old,
            const double *__restrict__ kx, const double *__restrict__ ky, int side, sums *now,
            bool is_first, double goal) {
    if (now->rr <= goal) return;
    const double alpha = is_first ? 0 : now[-1].rr / now[-1].pq,
                 beta = is_first ? 0 : now->rr / now[-1].rr;
    const auto direction = [&](int at) { return r[at] + beta * old[at]; };
    double sum = 0;
    for (int at = blockIdx.x * block + threadIdx.x; at < side * side; at += gridDim.x * block) {
        const double p = direction(at);
        const double product =
            p + kx[at] * (p - direction(at - 1)) + kx[at + 1] * (p - direction(at + 1)) +
            ky[at] * (p - direction(at - side)) + ky[at + side] * (p - direction(at + side));
        u[at] += alpha * old[at];
        next[at] = p;
        q[at] = product;
        sum += p * product;
    }
    add_to(&now->pq, sum);
}

// Two cells at a time. The side is even.
__global__ void __launch_bounds__(block)
    descend(double2 *__restrict__ r, const double2 *__restrict__ q, int pairs, sums *now,
            double goal) {
    if (now->rr <= goal) return;
    const double alpha = now->rr / now->pq;
    double sum = 0;
    for (int at = blockIdx.x * block + threadIdx.x; at < pairs; at += gridDim.x * block) {
        const double2 pair = {r[at].x - alpha * q[at].x, r[at].y - alpha * q[at].y};
        r[at] = pair;
        sum += pair.x * pair.x + pair.y * pair.y;
    }
    add_to(&now[1].rr, sum);
}

sums *cleared_history(int entries) {
    static sums *history;
    static int capacity;
    if (entries > capacity) {
        check(cudaFree(history));
        check(cudaMalloc(&history, (capacity = entries) * sizeof(sums)));
    }
    check(cudaMemsetAsync(history, 0, entries * sizeof(sums)));
    return history;
}
} // namespace

void cuda_heat(void *arrays) {
    const heat_arrays &s = *static_cast<heat_arrays *>(arrays);
    const int side = static_cast<int>(s.side), cells = side * side, pairs = cells / 2;
    const int cells_per_thread = side > 2000   ? 16
                                 : side > 1000 ? 4
                                               : 2,
              pairs_per_thread = side > 1000 ? 4 : 2;

    sums *history = cleared_history(s.iterations + 1);
    double *rr = pinned_result<double>();
    *rr = s.rr;
    check(cudaMemcpyAsync(&history->rr, rr, sizeof *rr, cudaMemcpyHostToDevice));
    for (int n = 0; n < s.iterations && *rr > s.goal;) {
        for (const int pause = std::min(n + iterations_between_waits, s.iterations); n < pause;
             n++) {
            advance<<<blocks_for(cells, block * cells_per_thread), block>>>(
                s.u, s.p[(n + 1) % 2], s.q, s.r, s.p[n % 2], s.kx, s.ky, side, history + n, n == 0,
                s.goal);
            descend<<<blocks_for(pairs, block * pairs_per_thread), block>>>(
                reinterpret_cast<double2 *>(s.r), reinterpret_cast<const double2 *>(s.q), pairs,
                history + n, s.goal);
        }
        check(cudaMemcpyAsync(rr, &history[n].rr, sizeof *rr, cudaMemcpyDeviceToHost));
        finish();
    }
}
