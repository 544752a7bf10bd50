// What the eight kernels' sources share.
#ifndef BENCH_KERNELS_COMMON_H
#define BENCH_KERNELS_COMMON_H

#include <stdio.h>

#include <ferry/cuda.h>

#include "bench/kernels/kernels.h"

// One program holds both compilations of each source.
#ifdef __CUDACC__
#define ENTRY(name) native_##name
#else
#define ENTRY(name) ported_##name
#endif

// nvcc does not take warpSize for a constant, and would divide by it.
#define WARP_LANES 32
#define ALL_LANES 0xffffffffU

static inline int blocks_to_cover(int count, int per_block) {
    return (count + per_block - 1) / per_block;
}

static inline void wait_for_kernel(void) {
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess) error = cudaDeviceSynchronize();
    if (error == cudaSuccess) return;
    fprintf(stderr, "a kernel failed: %s\n", cudaGetErrorString(error));
    exit(EXIT_FAILURE);
}

#endif
