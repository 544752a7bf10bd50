// Ranges with a step, beside the same loops with the index worked out by hand.
#include "bench/bench.h"

typedef struct {
    ferry_space space;
    int64_t side, step;
    FERRY_VIEW(double, 2) u;
} grid;

#define RELAX(u, i, j)                                                               \
    (FERRY_AT(u, i, j) = 0.25 * (FERRY_AT(u, (i) - 1, j) + FERRY_AT(u, (i) + 1, j) + \
                                 FERRY_AT(u, i, (j) - 1) + FERRY_AT(u, i, (j) + 1)))

// A red-black sweep is four lattices: two red ones, and then two black ones.
static const int first_row[] = {1, 2, 1, 2}, first_column[] = {1, 2, 2, 1};

static void sweep_in_steps(void *data) {
    const grid g = *(grid *)data;
    const FERRY_VIEW(double, 2) u = g.u;
    for (int n = 0; n < 4; n++)
        FERRY_PARALLEL_FOR(g.space, FERRY_RANGE(i, first_row[n], g.side - 1, 2),
                           FERRY_RANGE(j, first_column[n], g.side - 1, 2)) {
            RELAX(u, i, j);
        }
}

static void sweep_by_hand(void *data) {
    const grid g = *(grid *)data;
    const FERRY_VIEW(double, 2) u = g.u;
    for (int n = 0; n < 4; n++) {
        const int64_t top = first_row[n], left = first_column[n];
        FERRY_PARALLEL_FOR(g.space, FERRY_RANGE(row, 0, (g.side - top) / 2),
                           FERRY_RANGE(column, 0, (g.side - left) / 2)) {
            RELAX(u, top + 2 * row, left + 2 * column);
        }
    }
}

// One level of a multigrid cycle, whose step is known only at run time.
static void coarsen_in_steps(void *data) {
    const grid g = *(grid *)data;
    const FERRY_VIEW(double, 2) u = g.u;
    FERRY_PARALLEL_FOR(g.space, FERRY_RANGE(i, 1, g.side - 1, g.step),
                       FERRY_RANGE(j, 1, g.side - 1, g.step)) {
        RELAX(u, i, j);
    }
}

static void coarsen_by_hand(void *data) {
    const grid g = *(grid *)data;
    const FERRY_VIEW(double, 2) u = g.u;
    const int64_t step = g.step, count = (g.side - 3) / step + 1;
    FERRY_PARALLEL_FOR(g.space, FERRY_RANGE(row, 0, count), FERRY_RANGE(column, 0, count)) {
        RELAX(u, 1 + step * row, 1 + step * column);
    }
}

static void reset(void *data) {
    const grid g = *(grid *)data;
    const FERRY_VIEW(double, 2) u = g.u;
    FERRY_PARALLEL_FOR(g.space, FERRY_RANGE(i, 0, g.side), FERRY_RANGE(j, 0, g.side)) {
        FERRY_AT(u, i, j) = bench_noise(i * FERRY_EXTENT(u, 1) + j);
    }
}

static double digest(void *data) {
    const grid g = *(grid *)data;
    const double *values = g.u.data;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(g.space, FERRY_RANGE(i, 0, g.side * g.side), FERRY_SUM(sum)) {
        sum += values[i] * bench_weight(i);
    }
    return sum;
}

BENCH_TOPIC(steps, bench) {
    grid g = {.space = bench->space, .side = bench->quick ? 34 : 8192, .step = 4};
    app_check(FERRY_VIEW_CREATE(&g.u, g.space, "u", g.side, g.side));
    const bench_baseline sweep = {"by hand", sweep_by_hand}, coarsen = {"by hand", coarsen_by_hand};
    bench_compare(
        &(bench_case){"red-black", &g, sweep_in_steps, sweep, sweep, reset, .digest = digest});
    bench_compare(
        &(bench_case){"coarse", &g, coarsen_in_steps, coarsen, coarsen, reset, .digest = digest});
    app_check(FERRY_VIEW_DESTROY(&g.u));
}
