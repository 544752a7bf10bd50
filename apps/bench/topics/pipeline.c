// Composable arrays beside the loops that one would write by hand.
#include "bench/bench.h"

typedef FERRY_VIEW(double, 1) vector;

// `a` has two more elements than `b` and `out`.
typedef struct {
    ferry_space space;
    int64_t n;
    vector a, b, out;
} arrays;

static void five_stages(void *data) {
    const arrays *s = data;
    FERRY_PARALLEL_STORE(s->space, s->out, s->a, FERRY_PULL_SLICE(1, s->n + 1),
                         FERRY_PULL_MAP(x, 2 * x + 1), FERRY_PULL_REVERSE,
                         FERRY_PULL_ZIP(s->b, x, y, x - y), FERRY_PULL_MAP(x, x * x));
}

static void five_stages_by_hand(void *data) {
    const arrays *s = data;
    const vector a = s->a, b = s->b, out = s->out;
    const int64_t n = s->n;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, n)) {
        const double difference = 2 * FERRY_AT(a, n - i) + 1 - FERRY_AT(b, i);
        FERRY_AT(out, i) = difference * difference;
    }
}

static void append(void *data) {
    const arrays *s = data;
    FERRY_PARALLEL_STORE(s->space, s->out, s->a, FERRY_PULL_SLICE(0, s->n / 2),
                         FERRY_PUSH_APPEND(FERRY_PIPE(s->b, FERRY_PULL_SLICE(0, s->n / 2))));
}

static void append_by_hand(void *data) {
    const arrays *s = data;
    const vector a = s->a, b = s->b, out = s->out;
    const int64_t half = s->n / 2;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->n)) {
        FERRY_AT(out, i) = i < half ? FERRY_AT(a, i) : FERRY_AT(b, i - half);
    }
}

static void reset(void *data) { app_check(FERRY_FILL(((arrays *)data)->out, -1)); }

static double digest(void *data) {
    const arrays *s = data;
    const vector out = s->out;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(s->space, FERRY_RANGE(i, 0, s->n), FERRY_SUM(sum)) {
        sum += bench_weight(i) * FERRY_AT(out, i);
    }
    return sum;
}

static vector noise(ferry_space space, const char *label, int64_t n, int64_t seed) {
    vector made;
    app_check(FERRY_VIEW_CREATE(&made, space, label, n));
    FERRY_PARALLEL_STORE(space, made, FERRY_PULL_GENERATE(i, n, bench_noise(seed + i)));
    return made;
}

static void compare(const char *name, arrays *s, void (*pipeline)(void *), void (*by_hand)(void *),
                    int arrays_moved) {
    const bench_baseline baseline = {"by hand", by_hand};
    bench_compare(&(bench_case){name, s, pipeline, .host = baseline, .nvidia = baseline,
                                .reset = reset, .digest = digest, .tolerance = 1e-12,
                                .bytes = sizeof(double) * (double)(arrays_moved * s->n)});
}

BENCH_TOPIC(pipeline, bench) {
    const int64_t n = bench->quick ? 2000 : INT64_C(1) << (bench->on_host ? 25 : 28);
    arrays s = {bench->space, n, noise(bench->space, "a", n + 2, 0),
                noise(bench->space, "b", n, 2 * n), noise(bench->space, "out", n, 0)};
    compare("five_stages", &s, five_stages, five_stages_by_hand, 3);
    compare("append", &s, append, append_by_hand, 2);
    app_check(FERRY_VIEW_DESTROY(&s.a));
    app_check(FERRY_VIEW_DESTROY(&s.b));
    app_check(FERRY_VIEW_DESTROY(&s.out));
}
