// FERRY_PARALLEL_SCAN with a body of the user's, beside a library's scan of an array.
#include <omp.h>

#include "bench/baselines.h"
#include "bench/bench.h"

typedef FERRY_VIEW(int32_t, 1) integers;

typedef struct {
    scan_arrays raw;
    ferry_space space;
    integers from, to;
} scan;

static void exclusive(void *data) {
    const scan *s = data;
    const integers from = s->from, to = s->to;
    int32_t total = 0;
    FERRY_PARALLEL_SCAN(s->space, FERRY_RANGE(i, 0, s->raw.n), FERRY_SUM(total),
                        FERRY_FINAL(final)) {
        const int32_t count = FERRY_AT(from, i);
        if (final) FERRY_AT(to, i) = total;
        total += count;
    }
}

static void inclusive(void *data) {
    const scan *s = data;
    const integers from = s->from, to = s->to;
    int32_t total = 0;
    FERRY_PARALLEL_SCAN(s->space, FERRY_RANGE(i, 0, s->raw.n), FERRY_SUM(total),
                        FERRY_FINAL(final)) {
        total += FERRY_AT(from, i);
        if (final) FERRY_AT(to, i) = total;
    }
}

static void reset(void *data) {
    const scan *s = data;
    const integers from = s->from, to = s->to;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(from, i) = (int32_t)(8 * bench_noise(i)), FERRY_AT(to, i) = -1;
    }
}

static double digest(void *data) {
    const scan *s = data;
    const integers to = s->to;
    uint32_t sum = 0;
    FERRY_PARALLEL_REDUCE(s->space, FERRY_RANGE(i, 0, s->raw.n), FERRY_SUM(sum)) {
        sum += (uint32_t)bench_weight(i) * (uint32_t)FERRY_AT(to, i);
    }
    return sum;
}

static void compare_at_length(ferry_space space, int64_t n) {
    scan s = {.space = space};
    app_check(FERRY_VIEW_CREATE(&s.from, space, "from", n));
    app_check(FERRY_VIEW_CREATE(&s.to, space, "to", n));
    s.raw = (scan_arrays){s.from.data, s.to.data, n};
    const double bytes = 2.0 * sizeof(int32_t) * (double)n;
    bench_compare(&(bench_case){"exclusive", &s, exclusive,
                                .host = {"OpenMP", openmp_exclusive_scan},
                                .nvidia = BENCH_CUDA("CUB", cuda_exclusive_scan), .reset = reset,
                                .digest = digest, .bytes = bytes});
    bench_compare(&(bench_case){"inclusive", &s, inclusive,
                                .host = {"OpenMP", openmp_inclusive_scan},
                                .nvidia = BENCH_CUDA("CUB", cuda_inclusive_scan), .reset = reset,
                                .digest = digest, .bytes = bytes});
    app_check(FERRY_VIEW_DESTROY(&s.from));
    app_check(FERRY_VIEW_DESTROY(&s.to));
}

BENCH_TOPIC(scan, bench) {
    compare_at_length(bench->space,
                      bench->quick ? 20000 : INT64_C(1) << (bench->on_host ? 27 : 28));
}

BENCH_TOPIC(scan_cached, bench) {
    compare_at_length(bench->space, bench->quick     ? 1000
                                    : bench->on_host ? INT64_C(49152) * omp_get_max_threads()
                                                     : 1 << 21);
}
