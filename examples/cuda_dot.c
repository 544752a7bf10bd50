// A CUDA program in C: a dot product. It builds with Ferry, and with `nvcc -x cu`.
#include <stdio.h>

#include <ferry/cuda.h>

enum { COUNT = 10000, BLOCKS = 8, THREADS = 128 };

static __global__ void dot(const int *a, const int *b, int count, int *result) {
    __shared__ int partial[THREADS];
    int sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    partial[threadIdx.x] = sum;
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) atomicAdd(result, partial[0]);
}

static void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(EXIT_FAILURE);
}

int main(void) {
    static int values[COUNT];
    int expected = 0, result = 0;
    for (int i = 0; i < COUNT; i++) {
        values[i] = i % 7;
        expected += values[i] * values[i];
    }

    int *device_values = NULL, *device_result = NULL;
    check(cudaMalloc(&device_values, sizeof values));
    check(cudaMalloc(&device_result, sizeof result));
    check(cudaMemcpy(device_values, values, sizeof values, cudaMemcpyHostToDevice));
    check(cudaMemset(device_result, 0, sizeof result));
    FERRY_CUDA_LAUNCH(dot, BLOCKS, THREADS, 0, 0, device_values, device_values, COUNT,
                      device_result);
    check(cudaGetLastError());
    check(cudaMemcpy(&result, device_result, sizeof result, cudaMemcpyDeviceToHost));
    check(cudaFree(device_values));
    check(cudaFree(device_result));

    printf("the dot product is %d, and should be %d\n", result, expected);
    return result == expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
