// Inclusive prefix sums of n unsigned integers, afresh in each KERNEL_SCAN_SEGMENT of them.
#include "bench/kernels/common.h"

static __device__ unsigned warp_scan(unsigned value) {
    const int lane = threadIdx.x % WARP_LANES;
    for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        const unsigned below = __shfl_up_sync(ALL_LANES, value, distance);
        if (lane >= distance) value += below;
    }
    return value;
}

static __global__ void block_scan(const unsigned *values, unsigned *sums, int n) {
    FERRY_CUDA_DYNAMIC_SHARED(unsigned, warp_totals);
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int lane = threadIdx.x % WARP_LANES, warp = threadIdx.x / WARP_LANES;
    const int warps = blockDim.x / WARP_LANES;
    const unsigned sum = warp_scan(i < n ? values[i] : 0);
    if (lane == WARP_LANES - 1) warp_totals[warp] = sum;
    __syncthreads();
    if (warp == 0) {
        const unsigned total = warp_scan(lane < warps ? warp_totals[lane] : 0);
        if (lane < warps) warp_totals[lane] = total;
    }
    __syncthreads();
    if (i < n) sums[i] = sum + (warp > 0 ? warp_totals[warp - 1] : 0);
}

void ENTRY(block_scan)(void *arrays) {
    const kernel_arrays *on = (const kernel_arrays *)arrays;
    FERRY_CUDA_LAUNCH(block_scan, blocks_to_cover(on->n, KERNEL_SCAN_SEGMENT), KERNEL_SCAN_SEGMENT,
                      KERNEL_SCAN_SEGMENT / WARP_LANES * sizeof(unsigned), 0,
                      (const unsigned *)on->input, (unsigned *)on->output, on->n);
    wait_for_kernel();
}
