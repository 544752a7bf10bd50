// Plain OpenMP, as a careful user would write it.
#include <omp.h>

#include "bench/baselines.h"

#define STREAM_LOOP(statement)                                \
    const stream_arrays *s = arrays;                          \
    double *const a = s->a, *const b = s->b, *const c = s->c; \
    const int64_t n = s->n;                                   \
    _Pragma("omp parallel for simd firstprivate(a, b, c)") for (int64_t i = 0; i < n; i++) statement

void openmp_copy(void *arrays) { STREAM_LOOP(c[i] = a[i]); }
void openmp_mul(void *arrays) { STREAM_LOOP(b[i] = STREAM_SCALAR * c[i]); }
void openmp_add(void *arrays) { STREAM_LOOP(c[i] = a[i] + b[i]); }
void openmp_triad(void *arrays) { STREAM_LOOP(a[i] = b[i] + STREAM_SCALAR * c[i]); }

void openmp_dot(void *arrays) {
    stream_arrays *s = arrays;
    const double *a = s->a, *b = s->b;
    const int64_t n = s->n;
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum) firstprivate(a, b)
    for (int64_t i = 0; i < n; i++) sum += a[i] * b[i];
    s->dot = sum;
}

void openmp_stencil(void *arrays) {
    const stencil_arrays *s = arrays;
    const double *from = s->from;
    double *to = s->to;
    const int64_t n = s->n, plane = n * n;
#pragma omp parallel for collapse(2) firstprivate(from, to, n, plane)
    for (int64_t i = 1; i < n - 1; i++) {
        for (int64_t j = 1; j < n - 1; j++) {
#pragma omp simd
            for (int64_t at = i * plane + j * n + 1; at < i * plane + j * n + n - 1; at++)
                to[at] =
                    0.4 * from[at] + 0.1 * (from[at - plane] + from[at + plane] + from[at - n] +
                                            from[at + n] + from[at - 1] + from[at + 1]);
        }
    }
}

// Two passes by hand: Clang's own `omp scan` takes a logarithmic number of them.
static inline __attribute__((always_inline)) void scan_share(const scan_arrays *s, int32_t *sums,
                                                             int inclusive) {
    const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
    const int32_t *from = s->from;
    int32_t *to = s->to, sum = 0;
    const int64_t begin = s->n * thread / threads, end = s->n * (thread + 1) / threads;
    if (thread < threads - 1) {
#pragma omp simd reduction(+ : sum)
        for (int64_t i = begin; i < end; i++) sum += from[i];
    }
    sums[thread] = sum;
#pragma omp barrier
    sum = 0;
    for (int earlier = 0; earlier < thread; earlier++) sum += sums[earlier];
    for (int64_t i = begin; i < end; i++) {
        const int32_t before = sum;
        sum += from[i];
        to[i] = inclusive ? sum : before;
    }
}

void openmp_exclusive_scan(void *arrays) {
    int32_t sums[omp_get_max_threads()];
#pragma omp parallel
    scan_share(arrays, sums, 0);
}

void openmp_inclusive_scan(void *arrays) {
    int32_t sums[omp_get_max_threads()];
#pragma omp parallel
    scan_share(arrays, sums, 1);
}

void openmp_chain(void *arrays) {
    const chain_arrays s = *(const chain_arrays *)arrays;
#pragma omp parallel firstprivate(s)
    for (int step = 0; step < s.steps; step++) {
        const double *from = step % 2 ? s.next : s.now;
        double *to = step % 2 ? s.now : s.next;
#pragma omp for simd
        for (int64_t i = 1; i < s.n - 1; i++)
            to[i] = 0.5 * from[i] + 0.25 * (from[i - 1] + from[i + 1]);
    }
}
