#include <ferry/cuda.h>

static __global__ void scale(float *values, float factor) {
#if CASE == 1
    // error: extern
    extern __shared__ float staged[];
#endif
    values[threadIdx.x] *= factor;
}

void launch(float *values) {
#if CASE == 2
    // error: 'kernel' must name a __global__ function, not point to one
    void (*kernel)(float *, float) = scale;
    FERRY_CUDA_LAUNCH(kernel, 1, 1, 0, 0, values, 2);
#elif CASE == 3
    // error: too few arguments
    FERRY_CUDA_LAUNCH(scale, 1, 1, 0, 0, values);
#elif CASE == 4
    // error: 'values' must be the address of a pointer
    cudaMalloc(values, 4);
#endif
    FERRY_CUDA_LAUNCH(scale, 1, 1, 0, 0, values, 2);
}
