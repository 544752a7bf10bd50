// What the copies need to know about the memory of cudaMalloc and its kin.
#ifndef FERRY_LIB_CUDA_ALLOCATIONS_H
#define FERRY_LIB_CUDA_ALLOCATIONS_H

#include "cuda_api/session.h"

typedef struct {
    ferry_space space; // NULL if these calls did not allocate it, and the host's if it is pinned.
    bool is_pinned;
    size_t room; // From the address to the end of its allocation.
} ferry_impl_cuda_memory;

ferry_impl_cuda_memory ferry_impl_cuda_find_memory(const void *address);

#endif
