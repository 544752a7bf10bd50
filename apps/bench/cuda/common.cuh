// What the CUDA baselines share.
#ifndef BENCH_CUDA_COMMON_CUH
#define BENCH_CUDA_COMMON_CUH

#include <cstdint>
#include <cstdio>
#include <cstdlib>

inline void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "ferry-bench: a CUDA baseline failed: %s\n", cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
}

// Waits for the kernels launched so far.
inline void finish() {
    check(cudaGetLastError());
    check(cudaStreamSynchronize(nullptr));
}

inline unsigned blocks_for(int64_t count, int per_block) {
    return static_cast<unsigned>((count + per_block - 1) / per_block);
}

__device__ inline int64_t global_index() {
    return static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

// Calls a CUB algorithm, as `call(scratch, bytes)`, with scratch that is kept between calls.
template <typename Call> void with_scratch(Call call) {
    static void *scratch;
    static size_t capacity;
    size_t bytes = 0;
    check(call(nullptr, bytes));
    if (!scratch || bytes > capacity) {
        check(cudaFree(scratch));
        check(cudaMalloc(&scratch, capacity = bytes + 1));
    }
    check(call(scratch, bytes));
}

// Calls `launch(shape)` with the fastest of `shapes` shapes. The first call from each place in the
// code times them all, so its results are of no use.
template <typename Launch> void launch_fastest(int shapes, Launch launch) {
    static int fastest = -1;
    if (fastest < 0) {
        cudaEvent_t start, stop;
        check(cudaEventCreate(&start));
        check(cudaEventCreate(&stop));
        float least = 0, elapsed = 0;
        for (int trial = 0; trial < 3 * shapes; trial++) {
            check(cudaEventRecord(start));
            launch(trial / 3);
            check(cudaEventRecord(stop));
            finish();
            check(cudaEventElapsedTime(&elapsed, start, stop));
            if (fastest < 0 || elapsed < least) fastest = trial / 3, least = elapsed;
        }
        check(cudaEventDestroy(start));
        check(cudaEventDestroy(stop));
    }
    launch(fastest);
}

// A place in pinned host memory that a kernel can write its result to.
template <typename T> T *pinned_result() {
    static T *result;
    if (!result) check(cudaMallocHost(&result, sizeof(T)));
    return result;
}

#endif
