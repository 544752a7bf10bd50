#include "foreign.h"

static __global__ void add_late(double *values, int count, double amount) {
    for (const long long start = clock64(); clock64() - start < 20000000;) {
    }
    for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] += amount;
}

void foreign_add(double *values, int count, double amount, void *stream) {
    add_late<<<1, 256, 0, static_cast<cudaStream_t>(stream)>>>(values, count, amount);
}

void *foreign_create_stream(void) {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

void foreign_destroy_stream(void *stream) { cudaStreamDestroy(static_cast<cudaStream_t>(stream)); }

double foreign_read(const double *value) {
    double copy = -1;
    cudaMemcpy(&copy, value, sizeof copy, cudaMemcpyDeviceToHost);
    return copy;
}
