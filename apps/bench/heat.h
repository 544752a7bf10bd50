// The baselines for ferry-heat: the same two-pass conjugate gradients, on plain pointers.
#ifndef BENCH_HEAT_H
#define BENCH_HEAT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Each array holds side x side cells, and has a spare row before and after them.
typedef struct {
    double *u, *r, *q, *p[2];
    const double *kx, *ky;
    int64_t side;
    double rr, goal; // Iterate until r . r has gone from the first to the second...
    int iterations; // ...or this many times.
} heat_arrays;

void cuda_heat(void *arrays), openmp_heat(void *arrays);

#ifdef __cplusplus
}
#endif

#endif
