// Starts Ferry on the GPU that CUDA's libraries use.
#ifndef EXAMPLES_GPU_H
#define EXAMPLES_GPU_H

#include <cuda_runtime_api.h>

#include "../check.h"

// They use the thread's current device, which Ferry leaves for the program to set.
static inline ferry_space start_on_nvidia(void) {
    enum { SKIPPED = 77 };
    ferry_space space;
    check(ferry_init(NULL));
    if (ferry_space_find("nvidia:0", &space) != FERRY_OK) {
        printf("skipped, for want of an NVIDIA GPU: %s\n", ferry_last_error());
        exit(SKIPPED);
    }
    EXPECT(cudaSetDevice(0) == cudaSuccess);
    return space;
}

#endif
