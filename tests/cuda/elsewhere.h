// A kernel and a function that are compiled apart from their callers.
#ifndef FERRY_TESTS_CUDA_ELSEWHERE_H
#define FERRY_TESTS_CUDA_ELSEWHERE_H

#include <ferry/cuda.h>

// Threads from `count` on return at once. The others reverse the block's part of `values`.
__global__ void reverse_some(int *values, int count);

__device__ unsigned number_in_grid(void);

FERRY_CUDA_EXPORT(reverse_some, number_in_grid)

#endif
