// One parallel region for the whole solve, with vectorised rows.
#include "bench/heat.h"

static double advance_row(const heat_arrays *s, int64_t row, int turn, double alpha, double beta) {
    const int64_t side = s->side, start = row * side;
    const double *r = s->r + start, *old = s->p[turn] + start, *kx = s->kx + start,
                 *ky = s->ky + start;
    double *u = s->u + start, *next = s->p[!turn] + start, *q = s->q + start, sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < side; i++) {
        const double p = r[i] + beta * old[i];
        const double product = p + kx[i] * (p - (r[i - 1] + beta * old[i - 1])) +
                               kx[i + 1] * (p - (r[i + 1] + beta * old[i + 1])) +
                               (ky[i] * (p - (r[i - side] + beta * old[i - side])) +
                                ky[i + side] * (p - (r[i + side] + beta * old[i + side])));
        u[i] += alpha * old[i];
        next[i] = p;
        q[i] = product;
        sum += p * product;
    }
    return sum;
}

static double descend_row(const heat_arrays *s, int64_t row, double alpha) {
    const int64_t side = s->side;
    const double *q = s->q + row * side;
    double *r = s->r + row * side, sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < side; i++) {
        r[i] -= alpha * q[i];
        sum += r[i] * r[i];
    }
    return sum;
}

// Each iteration has sums of its own, so no barrier is spent on clearing them.
void openmp_heat(void *arrays) {
    const heat_arrays *s = arrays;
    double pq[s->iterations], rr[s->iterations];
    for (int n = 0; n < s->iterations; n++) pq[n] = rr[n] = 0;
#pragma omp parallel
    {
        double alpha = 0, beta = 0, residual = s->rr;
        for (int n = 0; n < s->iterations && residual > s->goal; n++) {
#pragma omp for schedule(static) reduction(+ : pq[n])
            for (int64_t row = 0; row < s->side; row++)
                pq[n] += advance_row(s, row, n % 2, alpha, beta);
            alpha = residual / pq[n];
#pragma omp for schedule(static) reduction(+ : rr[n])
            for (int64_t row = 0; row < s->side; row++) rr[n] += descend_row(s, row, alpha);
            beta = rr[n] / residual;
            residual = rr[n];
        }
    }
}
