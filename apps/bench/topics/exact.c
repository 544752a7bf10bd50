// FERRY_EXACT_SUM beside FERRY_SUM, on terms whose magnitudes spread less or more widely.
#include <math.h>

#include "bench/bench.h"

typedef FERRY_VIEW(double, 1) vector;

typedef struct {
    vector terms;
    double total;
} summation;

static void exact(void *data) {
    summation *s = data;
    const vector terms = s->terms;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(FERRY_VIEW_SPACE(terms), FERRY_RANGE(i, 0, FERRY_EXTENT(terms, 0)),
                          FERRY_EXACT_SUM(sum)) {
        FERRY_EXACT_ADD(sum, FERRY_AT(terms, i));
    }
    s->total = sum;
}

static void plain(void *data) {
    summation *s = data;
    const vector terms = s->terms;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(FERRY_VIEW_SPACE(terms), FERRY_RANGE(i, 0, FERRY_EXTENT(terms, 0)),
                          FERRY_SUM(sum)) {
        sum += FERRY_AT(terms, i);
    }
    s->total = sum;
}

static void reset(void *data) { ((summation *)data)->total = NAN; }
static double digest(void *data) { return ((summation *)data)->total; }

// Each term is scaled by a power of ten, drawn evenly from a range `decades` wide. A quarter of the
// terms are negative.
static void compare_at_spread(const char *name, vector terms, double decades) {
    FERRY_PARALLEL_FOR(FERRY_VIEW_SPACE(terms), FERRY_RANGE(i, 0, FERRY_EXTENT(terms, 0))) {
        FERRY_AT(terms, i) =
            (bench_noise(2 * i) - 0.25) * exp(log(10) * decades * (bench_noise(2 * i + 1) - 0.5));
    }
    const bench_baseline baseline = {"FERRY_SUM", plain};
    bench_compare(&(bench_case){name, &(summation){terms, 0}, exact, .host = baseline,
                                .nvidia = baseline, .reset = reset, .digest = digest,
                                .tolerance = 1e-9,
                                .bytes = sizeof(double) * (double)FERRY_EXTENT(terms, 0)});
}

BENCH_TOPIC(exact_sum, bench) {
    vector terms;
    app_check(FERRY_VIEW_CREATE(&terms, bench->space, "terms",
                                bench->quick ? 500 : INT64_C(1) << (bench->on_host ? 25 : 28)));
    compare_at_spread("8_decades", terms, 8);
    compare_at_spread("20_decades", terms, 20);
    compare_at_spread("500_decades", terms, 500);
    app_check(FERRY_VIEW_DESTROY(&terms));
}
