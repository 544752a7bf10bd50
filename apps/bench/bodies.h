// Baselines for bodies unlike triad, and the arithmetic that all sides share.
#ifndef BENCH_BODIES_H
#define BENCH_BODIES_H

#include <stdint.h>

#ifdef __CUDACC__
#define BENCH_SHARED __device__ __forceinline__
#define BENCH_UNROLL _Pragma("unroll")
#else
#define BENCH_SHARED static inline __attribute__((always_inline))
#define BENCH_UNROLL _Pragma("GCC unroll 8")
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum { MIXED_INPUTS = 16, MIXED_OUTPUTS = 4, MOST_ARRAYS = MIXED_INPUTS + MIXED_OUTPUTS };

// The outputs come first. Each body says how many arrays it has, and of what.
typedef struct {
    void *array[MOST_ARRAYS];
    int64_t n;
    double sum;
} body_arrays;

#define FLOAT_SCALAR 0.4F
#define BRIGHT_BYTE 200

// Mixes sixteen fields into four, as a body of a multi-species code would.
BENCH_SHARED void bench_mix(double *out, const double *in) {
    double total = 0;
    for (int k = 0; k < MIXED_INPUTS; k++) total += in[k];
    for (int k = 0; k < MIXED_OUTPUTS; k++)
        out[k] = in[k] * total + in[k + 4] * in[k + 8] - in[k + 12];
}

enum { UNKNOWNS = 7 };

// Solves a dense system that depends on `t`, and returns the sum of its unknowns. Unrolled, the
// whole matrix lives in registers.
BENCH_SHARED double bench_solve(double t) {
    double m[UNKNOWNS][UNKNOWNS + 1], entry = t, sum = 0;
    BENCH_UNROLL
    for (int row = 0; row < UNKNOWNS; row++) BENCH_UNROLL
    for (int column = 0; column <= UNKNOWNS; column++) {
        entry = entry * t + 0.125;
        m[row][column] = entry + (row == column ? 100 : 0);
    }
    BENCH_UNROLL
    for (int pivot = UNKNOWNS - 1; pivot >= 0; pivot--) {
        const double inverse = 1 / m[pivot][pivot];
        BENCH_UNROLL
        for (int column = 0; column <= UNKNOWNS; column++) m[pivot][column] *= inverse;
        BENCH_UNROLL
        for (int row = 0; row < UNKNOWNS; row++) {
            const double factor = row == pivot ? 0 : m[row][pivot];
            BENCH_UNROLL
            for (int column = 0; column <= UNKNOWNS; column++)
                if (row != pivot) m[row][column] -= factor * m[pivot][column];
        }
    }
    BENCH_UNROLL
    for (int row = 0; row < UNKNOWNS; row++) sum += m[row][UNKNOWNS];
    return sum;
}

#define BENCH_DECLARE_BODIES(prefix)                                           \
    void prefix##_float_triad(void *arrays), prefix##_float_dot(void *arrays), \
        prefix##_byte_add(void *arrays), prefix##_byte_count(void *arrays),    \
        prefix##_n_by_3(void *arrays), prefix##_column_major(void *arrays),    \
        prefix##_twenty_views(void *arrays), prefix##_many_registers(void *arrays)

BENCH_DECLARE_BODIES(cuda);
BENCH_DECLARE_BODIES(openmp);
void cuda_packed_float_triad(void *arrays), cuda_packed_byte_add(void *arrays),
    cuda_packed_float_dot(void *arrays), cuda_packed_byte_count(void *arrays);

#ifdef __cplusplus
}
#endif

#endif
