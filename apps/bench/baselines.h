// The core kernels' baselines, on plain pointers. Each returns when its work has finished.
#ifndef BENCH_BASELINES_H
#define BENCH_BASELINES_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Every topic's data starts with one of these, so a baseline takes the same pointer as Ferry's
// side.
typedef struct {
    double *a, *b, *c;
    int64_t n;
    double dot;
} stream_arrays;

typedef struct {
    double *from, *to;
    int64_t n; // Points along each edge.
} stencil_arrays;

typedef struct {
    int32_t *from, *to;
    int64_t n;
} scan_arrays;

typedef struct {
    double *now, *next;
    int64_t n;
    int steps; // Even, so that the result is in `now`.
} chain_arrays;

#define STREAM_SCALAR 0.4

#define BENCH_DECLARE_BASELINES(prefix)                                                           \
    void prefix##_copy(void *arrays), prefix##_mul(void *arrays), prefix##_add(void *arrays),     \
        prefix##_triad(void *arrays), prefix##_dot(void *arrays), prefix##_stencil(void *arrays), \
        prefix##_exclusive_scan(void *arrays), prefix##_inclusive_scan(void *arrays),             \
        prefix##_chain(void *arrays)

// cuda_copy, openmp_copy and so on.
BENCH_DECLARE_BASELINES(cuda);
BENCH_DECLARE_BASELINES(openmp);
void cuda_paired_stencil(void *arrays);

#ifdef __cplusplus
}
#endif

#endif
