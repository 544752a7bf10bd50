// Plain OpenMP for bodies unlike triad, as a careful user would write it.
#include "bench/bodies.h"

#define UNPACK(T)                                                                          \
    body_arrays *s = arrays;                                                               \
    __attribute__((unused)) __typeof__(T) *const to = s->array[0], *const x = s->array[1], \
                                                 *const y = s->array[2];                   \
    const int64_t n = s->n

void openmp_float_triad(void *arrays) {
    UNPACK(float);
#pragma omp parallel for simd firstprivate(to, x, y)
    for (int64_t i = 0; i < n; i++) to[i] = x[i] + FLOAT_SCALAR * y[i];
}

void openmp_float_dot(void *arrays) {
    UNPACK(float);
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum) firstprivate(x, y)
    for (int64_t i = 0; i < n; i++) sum += x[i] * y[i];
    s->sum = sum;
}

void openmp_byte_add(void *arrays) {
    UNPACK(uint8_t);
#pragma omp parallel for simd firstprivate(to, x, y)
    for (int64_t i = 0; i < n; i++) to[i] = (uint8_t)(x[i] + y[i]);
}

void openmp_byte_count(void *arrays) {
    UNPACK(uint8_t);
    int64_t count = 0;
#pragma omp parallel for simd reduction(+ : count) firstprivate(x)
    for (int64_t i = 0; i < n; i++) count += x[i] > BRIGHT_BYTE;
    s->sum = (double)count;
}

void openmp_n_by_3(void *arrays) {
    UNPACK(double);
#pragma omp parallel for firstprivate(to, x, y)
    for (int64_t i = 0; i < n; i++)
        for (int axis = 0; axis < 3; axis++) to[3 * i + axis] += x[3 * i + axis] * y[i];
}

void openmp_column_major(void *arrays) {
    UNPACK(double);
#pragma omp parallel for firstprivate(to, x, n)
    for (int64_t j = 1; j < n - 1; j++) {
#pragma omp simd
        for (int64_t at = j * n + 1; at < j * n + n - 1; at++)
            to[at] = 0.25 * (x[at - 1] + x[at + 1] + x[at - n] + x[at + n]);
    }
}

void openmp_twenty_views(void *arrays) {
    const body_arrays s = *(const body_arrays *)arrays;
#pragma omp parallel for simd firstprivate(s)
    for (int64_t i = 0; i < s.n; i++) {
        double in[MIXED_INPUTS], out[MIXED_OUTPUTS];
        for (int k = 0; k < MIXED_INPUTS; k++) in[k] = ((double *)s.array[MIXED_OUTPUTS + k])[i];
        bench_mix(out, in);
        for (int k = 0; k < MIXED_OUTPUTS; k++) ((double *)s.array[k])[i] = out[k];
    }
}

void openmp_many_registers(void *arrays) {
    UNPACK(double);
#pragma omp parallel for simd firstprivate(to, x)
    for (int64_t i = 0; i < n; i++) to[i] = bench_solve(x[i]);
}
