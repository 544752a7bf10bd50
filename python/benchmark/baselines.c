// The benchmark's kernels, as a C programmer would write them with Ferry.
#include <ferry.h>

void axpy(ferry_space space, int64_t n, double a, const double *x, double *y) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        y[i] += a * x[i];
    }
}

double dot(ferry_space space, int64_t n, const double *x, const double *y) {
    double sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_SUM(sum)) {
        sum += x[i] * y[i];
    }
    return sum;
}

void stencil(ferry_space space, int64_t n, const double *old_data, double *new_data) {
    FERRY_VIEW(const double, 3) u;
    FERRY_VIEW(double, 3) v;
    if (FERRY_VIEW_WRAP(&u, space, old_data, n, n, n) != FERRY_OK) return;
    if (FERRY_VIEW_WRAP(&v, space, new_data, n, n, n) != FERRY_OK) return;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 1, n - 1), FERRY_RANGE(j, 1, n - 1),
                       FERRY_RANGE(k, 1, n - 1)) {
        const double across = FERRY_AT(u, i - 1, j, k) + FERRY_AT(u, i + 1, j, k);
        const double down = FERRY_AT(u, i, j - 1, k) + FERRY_AT(u, i, j + 1, k);
        const double along = FERRY_AT(u, i, j, k - 1) + FERRY_AT(u, i, j, k + 1);
        FERRY_AT(v, i, j, k) = 0.4 * FERRY_AT(u, i, j, k) + 0.1 * (across + down + along);
    }
}
