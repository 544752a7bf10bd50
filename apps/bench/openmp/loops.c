// Plain OpenMP for loops/loops.h.
#include <omp.h>
#include <stdlib.h>

#include "bench/loops/pointers.h"

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

typedef int64_t loop_index;
#define BODY static inline __attribute__((always_inline))
#define READ(element) (element)
#define ADD_ATOMICALLY(element, term) PRAGMA(omp atomic)(element) += (term)

#define EACH_1D(code, body)                           \
    static void each_##body(const code##_fields f) {  \
        PRAGMA(omp parallel for simd firstprivate(f)) \
        for (int64_t i = 0; i < f.n; i++) body(f, i); \
    }
#define EACH_2D(code, body, begin, end)                              \
    static void each_##body(const code##_fields f) {                 \
        PRAGMA(omp parallel for firstprivate(f))                     \
        for (int64_t i = (begin); i < (end); i++) {                  \
            PRAGMA(omp simd)                                         \
            for (int64_t j = (begin); j < (end); j++) body(f, i, j); \
        }                                                            \
    }
#define EACH_3D(code, body, begin, end)                                     \
    static void each_##body(const code##_fields f) {                        \
        PRAGMA(omp parallel for collapse(2) firstprivate(f))                \
        for (int64_t i = (begin); i < (end); i++)                           \
            for (int64_t j = (begin); j < (end); j++) {                     \
                PRAGMA(omp simd)                                            \
                for (int64_t k = (begin); k < (end); k++) body(f, i, j, k); \
            }                                                               \
    }
#define SUM_1D(code, body)                                          \
    static double each_##body(const code##_fields f) {              \
        double sum = 0;                                             \
        PRAGMA(omp parallel for reduction(+ : sum) firstprivate(f)) \
        for (int64_t i = 0; i < f.n; i++) sum += body(f, i);        \
        return sum;                                                 \
    }
#define MIN_2D(code, body, begin, end)                                                    \
    static double each_##body(const code##_fields f) {                                    \
        double least = INFINITY;                                                          \
        PRAGMA(omp parallel for reduction(min : least) firstprivate(f))                   \
        for (int64_t i = (begin); i < (end); i++)                                         \
            for (int64_t j = (begin); j < (end); j++) least = fmin(least, body(f, i, j)); \
        return least;                                                                     \
    }
#define CASE(code, value)                          \
    void openmp_##code(void *arrays) {             \
        const code##_fields f = code##_of(arrays); \
        ((loop_arrays *)arrays)->result = (value); \
    }

#include "bench/loops/grids.h"
#include "bench/loops/lists.h"

#define CONTRACT(depth, height, width, to, length, term)          \
    for (int i = 0; i < (depth); i++)                             \
        for (int j = 0; j < (height); j++)                        \
            for (int k = 0; k < (width); k++) {                   \
                double sum = 0;                                   \
                for (int m = 0; m < (length); m++) sum += (term); \
                to;                                               \
            }

static void apply_mass(const mass_fields f) {
#pragma omp parallel for firstprivate(f)
    for (int64_t e = 0; e < f.n; e++) {
        double a[POINTS][POINTS][POINTS], b[POINTS][POINTS][POINTS];
        const double(*basis)[NODES] = (const void *)f.basis;
        const double(*x)[NODES][NODES] = (const void *)&f.x[e * NODES * NODES * NODES];
        const double(*weight)[POINTS][POINTS] =
            (const void *)&f.weight[e * POINTS * POINTS * POINTS];
        double(*y)[NODES][NODES] = (void *)&f.y[e * NODES * NODES * NODES];
        CONTRACT(NODES, NODES, POINTS, b[i][j][k] = sum, NODES, x[i][j][m] * basis[k][m])
        CONTRACT(NODES, POINTS, POINTS, a[i][j][k] = sum, NODES, b[i][m][k] * basis[j][m])
        CONTRACT(POINTS, POINTS, POINTS, b[i][j][k] = sum * weight[i][j][k], NODES,
                 a[m][j][k] * basis[i][m])
        CONTRACT(POINTS, POINTS, NODES, a[i][j][k] = sum, POINTS, b[i][j][m] * basis[m][k])
        CONTRACT(POINTS, NODES, NODES, b[i][j][k] = sum, POINTS, a[i][m][k] * basis[m][j])
        CONTRACT(NODES, NODES, NODES, y[i][j][k] += sum, POINTS, b[m][j][k] * basis[m][i])
    }
}
CASE(mass, (apply_mass(f), 0))

// Each thread counts its stretch, and then lists it.
static int32_t list_negatives(const compact_fields f) {
    int32_t *const counts = calloc((size_t)omp_get_max_threads(), sizeof *counts), total = 0;
    if (!counts) abort();
#pragma omp parallel firstprivate(f) reduction(+ : total)
    {
        const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
        const int64_t begin = f.n * thread / threads, end = f.n * (thread + 1) / threads;
        int32_t place = 0;
        for (int64_t i = begin; i < end; i++) total += f.x[i] < 0;
        counts[thread] = total;
#pragma omp barrier
        for (int earlier = 0; earlier < thread; earlier++) place += counts[earlier];
        for (int64_t i = begin; i < end; i++)
            if (f.x[i] < 0) f.list[place++] = (int32_t)i;
    }
    free(counts);
    return total;
}
CASE(compact, list_negatives(f))

static double measure_points(const six_fields f) {
    double x_sum = 0, x_least = 1e300, x_most = -1e300, y_sum = 0, y_least = 1e300, y_most = -1e300;
#pragma omp parallel for simd firstprivate(f) reduction(+ : x_sum, y_sum) \
    reduction(min : x_least, y_least) reduction(max : x_most, y_most)
    for (int64_t i = 0; i < f.n; i++) {
        const double x = f.x[i], y = f.y[i];
        x_sum += x, x_least = x < x_least ? x : x_least, x_most = x > x_most ? x : x_most;
        y_sum += y, y_least = y < y_least ? y : y_least, y_most = y > y_most ? y : y_most;
    }
    return (x_sum + y_sum) / (double)f.n + x_least + x_most + y_least + y_most;
}
CASE(six, measure_points(f))

static double add_bytes(const bytes_fields f) {
    int64_t sum = 0;
#pragma omp parallel for simd firstprivate(f) reduction(+ : sum)
    for (int64_t i = 0; i < f.n; i++) sum += f.x[i];
    return (double)sum;
}
CASE(bytes, add_bytes(f))

static double find_bounds(const interval_fields f) {
    double least = 1e300, most = -1e300;
#pragma omp parallel for simd firstprivate(f) reduction(min : least) reduction(max : most)
    for (int64_t i = 0; i < f.n; i++)
        least = f.x[i] < least ? f.x[i] : least, most = f.x[i] > most ? f.x[i] : most;
    return least + most;
}
CASE(interval, find_bounds(f))

static int32_t find_last_match(const last_match_fields f) {
    int32_t at = -1;
#pragma omp parallel for firstprivate(f) reduction(max : at)
    for (int64_t i = 0; i < f.n; i++)
        if (f.x[i] > LAST_MATCH_THRESHOLD) at = (int32_t)i;
    return at;
}
CASE(last_match, find_last_match(f))
