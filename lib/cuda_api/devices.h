// CUDA's devices. Number 0 is Ferry's default space, and the others of its kind follow.
#ifndef FERRY_LIB_CUDA_DEVICES_H
#define FERRY_LIB_CUDA_DEVICES_H

#include "cuda_api/session.h"

enum {
    FERRY_IMPL_CUDA_DEEPEST_BLOCK = 64,
    FERRY_IMPL_CUDA_TALLEST_GRID = 65535, // Along y, and along z.
};

// The space of the last cudaSetDevice. Ferry must be running.
ferry_impl_cuda_error ferry_impl_cuda_space_of_thread(ferry_space *space);
void ferry_impl_cuda_forget_devices(void);

// The shared memory that a kernel can have for itself.
size_t ferry_impl_cuda_shared_room(ferry_space space);

#endif
