// BabelStream's kernels: from memory, from the host's caches, and so small that only the launch
// counts.
#include <omp.h>

#include "bench/baselines.h"
#include "bench/bench.h"

typedef FERRY_VIEW(double, 1) vector;

typedef struct {
    stream_arrays raw;
    ferry_space space;
    vector a, b, c;
    int64_t launches;
} stream;

static void copy(void *data) {
    const stream *s = data;
    const vector a = s->a, c = s->c;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(c, i) = FERRY_AT(a, i);
    }
}

static void mul(void *data) {
    const stream *s = data;
    const vector b = s->b, c = s->c;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(b, i) = STREAM_SCALAR * FERRY_AT(c, i);
    }
}

static void add(void *data) {
    const stream *s = data;
    const vector a = s->a, b = s->b, c = s->c;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(c, i) = FERRY_AT(a, i) + FERRY_AT(b, i);
    }
}

static void triad(void *data) {
    const stream *s = data;
    const vector a = s->a, b = s->b, c = s->c;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(a, i) = FERRY_AT(b, i) + STREAM_SCALAR * FERRY_AT(c, i);
    }
}

// Captures a struct that never recurs, so the device cannot keep a copy of the arguments.
static void triad_with_new_arguments(void *data) {
    stream *s = data;
    const vector a = s->a, b = s->b, c = s->c;
    const struct {
        double scalar;
        int64_t launch;
    } step = {STREAM_SCALAR, s->launches++};
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(a, i) = FERRY_AT(b, i) + step.scalar * FERRY_AT(c, i);
    }
}

static void dot(void *data) {
    stream *s = data;
    const vector a = s->a, b = s->b;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(s->space, FERRY_RANGE(i, 0, s->raw.n), FERRY_SUM(sum)) {
        sum += FERRY_AT(a, i) * FERRY_AT(b, i);
    }
    s->raw.dot = sum;
}

static void reset(void *data) {
    stream *s = data;
    const vector a = s->a, b = s->b, c = s->c;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(a, i) = bench_noise(3 * i);
        FERRY_AT(b, i) = bench_noise(3 * i + 1);
        FERRY_AT(c, i) = bench_noise(3 * i + 2);
    }
    s->raw.dot = 0;
}

static double digest(void *data) {
    const stream *s = data;
    if (s->raw.dot != 0) return s->raw.dot;
    const vector a = s->a, b = s->b, c = s->c;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(s->space, FERRY_RANGE(i, 0, s->raw.n), FERRY_SUM(sum)) {
        sum += bench_weight(i) * (FERRY_AT(a, i) + 2 * FERRY_AT(b, i) + 3 * FERRY_AT(c, i));
    }
    return sum;
}

// A case's `bytes` here counts the words that it moves for each element.
static void compare_at_length(ferry_space space, int64_t n, const bench_case *cases) {
    stream s = {.space = space};
    app_check(FERRY_VIEW_CREATE(&s.a, space, "a", n));
    app_check(FERRY_VIEW_CREATE(&s.b, space, "b", n));
    app_check(FERRY_VIEW_CREATE(&s.c, space, "c", n));
    s.raw = (stream_arrays){s.a.data, s.b.data, s.c.data, n, 0};
    for (; cases->name; cases++) {
        bench_case comparison = *cases;
        comparison.data = &s;
        comparison.reset = reset;
        comparison.digest = digest;
        comparison.tolerance = 1e-12;
        comparison.bytes *= (double)n * sizeof(double);
        bench_compare(&comparison);
    }
    app_check(FERRY_VIEW_DESTROY(&s.a));
    app_check(FERRY_VIEW_DESTROY(&s.b));
    app_check(FERRY_VIEW_DESTROY(&s.c));
}

#define SIDES(kernel, baseline, library)                      \
    .ferry = (kernel), .host = {"OpenMP", openmp_##baseline}, \
    .nvidia = BENCH_CUDA(library, cuda_##baseline)

static const bench_case stream_cases[] = {
    {"copy", SIDES(copy, copy, "CUDA"), .bytes = 2},
    {"mul", SIDES(mul, mul, "CUDA"), .bytes = 2},
    {"add", SIDES(add, add, "CUDA"), .bytes = 3},
    {"triad", SIDES(triad, triad, "CUDA"), .bytes = 3},
    {"dot", SIDES(dot, dot, "CUB"), .bytes = 2},
    {0},
};

BENCH_TOPIC(stream, bench) {
    compare_at_length(bench->space, bench->quick ? 5000 : INT64_C(1) << (bench->on_host ? 26 : 27),
                      stream_cases);
}

// On the host the three arrays take 384 KiB of each core's cache, and on a GPU 24 MiB in all.
BENCH_TOPIC(stream_cached, bench) {
    compare_at_length(bench->space,
                      bench->quick     ? 1000
                      : bench->on_host ? INT64_C(16384) * omp_get_max_threads()
                                       : 1 << 20,
                      stream_cases);
}

// Between the two, the launch and the work both count. topics/launches.c has triads of these sizes.
BENCH_TOPIC(sizes, bench) {
    static const char *const names[] = {"dot-1e4", "dot-1e5", "dot-1e6"};
    for (int64_t n = 0, length = 10000; n < (bench->quick ? 1 : 3); n++, length *= 10) {
        const bench_case cases[] = {{names[n], SIDES(dot, dot, "CUB"), .bytes = 2}, {0}};
        compare_at_length(bench->space, length, cases);
    }
}

// Both sides wait for each launch.
BENCH_TOPIC(tiny, bench) {
    const bench_case cases[] = {
        {"launch", SIDES(triad, triad, "CUDA")},
        {"launch-new-arguments", SIDES(triad_with_new_arguments, triad, "CUDA")},
        {"reduction", SIDES(dot, dot, "CUB")},
        {0},
    };
    compare_at_length(bench->space, 1000, cases);
}
