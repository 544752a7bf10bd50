// A chain of small steps in one launch, beside a launch for each step.
#include "bench/baselines.h"
#include "bench/bench.h"

typedef FERRY_VIEW(double, 1) vector;

typedef struct {
    chain_arrays raw;
    ferry_space space;
    vector now, next;
} chain;

static void smooth(void *data) {
    const chain *s = data;
    const vector even = s->now, odd = s->next;
    const int64_t n = s->raw.n;
    const int steps = s->raw.steps;
    FERRY_FUSED(s->space, FERRY_TEAM(all), FERRY_TEAM_SIZE(n)) {
        for (int step = 0; step < steps; step++) {
            const vector now = step % 2 ? odd : even, next = step % 2 ? even : odd;
            FERRY_TEAM_FOR(all, FERRY_RANGE(i, 1, n - 1)) {
                FERRY_AT(next, i) =
                    0.5 * FERRY_AT(now, i) + 0.25 * (FERRY_AT(now, i - 1) + FERRY_AT(now, i + 1));
            }
            ferry_team_barrier(all);
        }
    }
}

static void reset(void *data) {
    const chain *s = data;
    const vector now = s->now, next = s->next;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(now, i) = FERRY_AT(next, i) = bench_noise(i);
    }
}

static double digest(void *data) {
    const chain *s = data;
    const vector now = s->now;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(s->space, FERRY_RANGE(i, 0, s->raw.n), FERRY_SUM(sum)) {
        sum += bench_weight(i) * FERRY_AT(now, i);
    }
    return sum;
}

BENCH_TOPIC(fused, bench) {
    const int64_t n = 16384;
    chain s = {.space = bench->space};
    app_check(FERRY_VIEW_CREATE(&s.now, s.space, "now", n));
    app_check(FERRY_VIEW_CREATE(&s.next, s.space, "next", n));
    s.raw = (chain_arrays){s.now.data, s.next.data, n, bench->quick ? 10 : 1000};
    bench_compare(&(bench_case){"1000-steps", &s, smooth, .host = {"OpenMP", openmp_chain},
                                .nvidia = BENCH_CUDA("queued CUDA", cuda_chain), .reset = reset,
                                .digest = digest, .tolerance = 1e-12});
    app_check(FERRY_VIEW_DESTROY(&s.now));
    app_check(FERRY_VIEW_DESTROY(&s.next));
}
