// The 7-point stencil over the inside of a cube.
#include <math.h>
#include <omp.h>

#include "bench/baselines.h"
#include "bench/bench.h"

typedef FERRY_VIEW(double, 3) cube;

typedef struct {
    stencil_arrays raw;
    ferry_space space;
    cube from, to;
} stencil;

static void apply(void *data) {
    const stencil *s = data;
    const cube from = s->from, to = s->to;
    const int64_t last = s->raw.n - 1;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 1, last), FERRY_RANGE(j, 1, last),
                       FERRY_RANGE(k, 1, last)) {
        FERRY_AT(to, i, j, k) = 0.4 * FERRY_AT(from, i, j, k) +
                                0.1 * (FERRY_AT(from, i - 1, j, k) + FERRY_AT(from, i + 1, j, k) +
                                       FERRY_AT(from, i, j - 1, k) + FERRY_AT(from, i, j + 1, k) +
                                       FERRY_AT(from, i, j, k - 1) + FERRY_AT(from, i, j, k + 1));
    }
}

static void reset(void *data) {
    const stencil *s = data;
    double *from = s->raw.from, *to = s->raw.to;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, FERRY_VIEW_SIZE(s->to))) {
        from[i] = bench_noise(i), to[i] = -1;
    }
}

static double digest(void *data) {
    const stencil *s = data;
    const double *to = s->raw.to;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(s->space, FERRY_RANGE(i, 0, FERRY_VIEW_SIZE(s->to)), FERRY_SUM(sum)) {
        sum += bench_weight(i) * to[i];
    }
    return sum;
}

static void compare_at_edge(const bench_setting *bench, const char *name, int64_t n) {
    const ferry_space space = bench->space;
    stencil s = {.space = space};
    app_check(FERRY_VIEW_CREATE(&s.from, space, "from", n, n, n));
    app_check(FERRY_VIEW_CREATE(&s.to, space, "to", n, n, n));
    s.raw = (stencil_arrays){s.from.data, s.to.data, n};
    bench_case comparison = {name,
                             &s,
                             apply,
                             .host = {"OpenMP", openmp_stencil},
                             .nvidia = BENCH_CUDA("CUDA", cuda_stencil),
                             .tuned = BENCH_CUDA("CUDA", cuda_paired_stencil),
                             .reset = reset,
                             .digest = digest,
                             .tolerance = 1e-12,
                             .bytes = 2.0 * sizeof(double) * pow((double)n - 2, 3)};
    bench_compare(&comparison);
    app_check(FERRY_VIEW_DESTROY(&s.from));
    app_check(FERRY_VIEW_DESTROY(&s.to));
}

BENCH_TOPIC(stencil, bench) {
    compare_at_edge(bench, "7-point", bench->quick ? 18 : 512);
    if (bench->on_host)
        compare_at_edge(bench, "7-point-cached", lround(cbrt(24576.0 * omp_get_max_threads())));
}
