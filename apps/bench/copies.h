// Baselines for copying, filling and allocating. Each returns when its work has finished.
#ifndef BENCH_COPIES_H
#define BENCH_COPIES_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Square matrices, each on the host or on the device.
typedef struct {
    const double *from;
    double *to;
    float *narrow; // The destination of conversions.
    double *spare; // On the device.
    int64_t n; // Elements along each edge.
    int64_t pitch; // Between the rows of `from`.
} copy_arrays;

#define COPY_FILL_VALUE 0.25

void cuda_memcpy(void *arrays), cuda_memcpy_rows(void *arrays), cuda_fill(void *arrays),
    cuda_transpose(void *arrays), cuda_narrow(void *arrays), cuda_upload_and_narrow(void *arrays),
    cuda_packed_narrow(void *arrays), cuda_allocate_zeroed(void *arrays);
void openmp_copy_rows(void *arrays), openmp_fill(void *arrays), openmp_transpose(void *arrays),
    openmp_narrow(void *arrays);

#ifdef __cplusplus
}
#endif

#endif
