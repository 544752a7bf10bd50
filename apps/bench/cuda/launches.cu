// Many small kernels, queued on a stream with one wait at the end.
#include <utility>

#include "bench/cuda/common.cuh"
#include "bench/launches.h"

namespace {
constexpr int block = 256;

cudaStream_t own_stream() {
    static cudaStream_t stream;
    if (!stream) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void finish_own_stream() {
    check(cudaGetLastError());
    check(cudaStreamSynchronize(own_stream()));
}

__global__ void triad(double *__restrict__ a, const double *__restrict__ b,
                      const double *__restrict__ c, int64_t n) {
    const int64_t i = global_index();
    if (i < n) a[i] = b[i] + 0.4 * c[i];
}

// Two elements for each thread, in 16-byte loads.
__global__ void wide_triad(double2 *__restrict__ a, const double2 *__restrict__ b,
                           const double2 *__restrict__ c, int64_t n) {
    const int64_t i = global_index();
    if (i >= n) return;
    const double2 x = b[i], y = c[i];
    a[i] = {x.x + 0.4 * y.x, x.y + 0.4 * y.y};
}

template <int k>
__global__ void step_kernel(double *__restrict__ to, const double *__restrict__ from,
                            const double *__restrict__ fixed, double scalar, int64_t n) {
    const int64_t i = global_index();
    if (i < n - 1) to[i] = step_rule(k, from[i], from[i + 1], fixed[i], scalar);
}

void queue_step(double *a, double *b, const chain_of_steps &s, double scalar){
#define LAUNCH_STEP_KERNEL(k)                                           \
    step_kernel<k><<<blocks_for(s.n, block), block, 0, own_stream()>>>( \
        (k) % 2 ? b : a, (k) % 2 ? a : b, s.c, scalar, s.n);
    EACH_STEP_KERNEL(LAUNCH_STEP_KERNEL)}

__global__ void gather(double *__restrict__ buffer, const double *__restrict__ field,
                       const int32_t *__restrict__ cells, int64_t n) {
    const int64_t i = global_index();
    if (i < n) buffer[i] = field[cells[i]];
}

__global__ void scatter(double *__restrict__ field, const double *__restrict__ buffer,
                        const int32_t *__restrict__ cells, int64_t n) {
    const int64_t i = global_index();
    if (i < n) field[cells[i]] = buffer[i];
}
} // namespace

void cuda_triad_chain(void *chain) {
    const auto &s = *static_cast<chain_of_steps *>(chain);
    double *a = s.a, *b = s.b;
    for (int step = 0; step < s.steps; step++, std::swap(a, b))
        triad<<<blocks_for(s.n, block), block, 0, own_stream()>>>(a, b, s.c, s.n);
    finish_own_stream();
}

void cuda_wide_triad_chain(void *chain) {
    const auto &s = *static_cast<chain_of_steps *>(chain);
    auto *a = reinterpret_cast<double2 *>(s.a), *b = reinterpret_cast<double2 *>(s.b);
    for (int step = 0; step < s.steps; step++, std::swap(a, b))
        wide_triad<<<blocks_for(s.n / 2, block), block, 0, own_stream()>>>(
            a, b, reinterpret_cast<double2 *>(s.c), s.n / 2);
    finish_own_stream();
}

void cuda_step_chain(void *chain) {
    const auto &s = *static_cast<chain_of_steps *>(chain);
    double *a = s.a, *b = s.b;
    for (int step = 0; step < s.steps; step++) {
        queue_step(a, b, s, step_scalar(&s, step));
        if (s.changes) std::swap(a, b);
    }
    finish_own_stream();
}

// For a step that never changes. It is captured once.
void cuda_step_graph(void *chain) {
    const auto &s = *static_cast<chain_of_steps *>(chain);
    static cudaGraphExec_t executable;
    if (!executable) {
        cudaGraph_t graph;
        check(cudaStreamBeginCapture(own_stream(), cudaStreamCaptureModeThreadLocal));
        queue_step(s.a, s.b, s, step_scalar(&s, 0));
        check(cudaStreamEndCapture(own_stream(), &graph));
        check(cudaGraphInstantiate(&executable, graph));
        check(cudaGraphDestroy(graph));
    }
    for (int step = 0; step < s.steps; step++) check(cudaGraphLaunch(executable, own_stream()));
    finish_own_stream();
}

void cuda_halo(void *arrays) {
    const auto &s = *static_cast<halo_arrays *>(arrays);
    for (int step = 0; step < s.steps; step++) {
        for (int side = 0; side < HALO_NEIGHBOURS; side++)
            for (int f = 0; f < HALO_FIELDS; f++)
                gather<<<blocks_for(s.length[side], block), block, 0, own_stream()>>>(
                    s.buffer[side] + f * s.length[side], s.field[f], s.own[side], s.length[side]);
        for (int side = 0; side < HALO_NEIGHBOURS; side++)
            for (int f = 0; f < HALO_FIELDS; f++)
                scatter<<<blocks_for(s.length[side], block), block, 0, own_stream()>>>(
                    s.field[f], s.buffer[side] + f * s.length[side], s.ghosts[side],
                    s.length[side]);
    }
    finish_own_stream();
}
