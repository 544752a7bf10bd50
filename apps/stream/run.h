// The benchmark in one precision. double.c and float.c define REAL, EPSILON and TYPED, and
// then include this.
#include <math.h>

#include "common/app.h"
#include "common/progress.h"
#include "stream/stream.h"

#define SCALAR ((REAL)0.4)

typedef FERRY_VIEW(REAL, 1) array;

// The arrays, and beside them the one value that all the elements of each should hold.
typedef struct {
    array a, b, c;
    double dot;
    struct {
        REAL a, b, c;
        double product;
    } expected;
} stream;

// Clang 19 names a kernel after its file, function and line, so each precision needs its own name
// for this function, or the linker would keep one precision's kernels for both.
static void TYPED(launch)(ferry_space space, stream_kernel kernel, stream *s) {
    array a = s->a, b = s->b, c = s->c;
    int64_t n = FERRY_EXTENT(a, 0);
    double sum;
    switch (kernel) {
    case COPY:
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
            FERRY_AT(c, i) = FERRY_AT(a, i);
        }
        break;
    case MUL:
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
            FERRY_AT(b, i) = SCALAR * FERRY_AT(c, i);
        }
        break;
    case ADD:
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
            FERRY_AT(c, i) = FERRY_AT(a, i) + FERRY_AT(b, i);
        }
        break;
    case TRIAD:
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
            FERRY_AT(a, i) = FERRY_AT(b, i) + SCALAR * FERRY_AT(c, i);
        }
        break;
    case DOT:
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_SUM(sum)) {
            sum += FERRY_AT(a, i) * FERRY_AT(b, i);
        }
        s->dot = sum;
        break;
    default:
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
            FERRY_AT(a, i) += FERRY_AT(b, i) + SCALAR * FERRY_AT(c, i);
        }
    }
}

static void predict(stream_kernel kernel, stream *s) {
    REAL a = s->expected.a, b = s->expected.b, c = s->expected.c;
    if (kernel == COPY) s->expected.c = a;
    if (kernel == MUL) s->expected.b = SCALAR * c;
    if (kernel == ADD) s->expected.c = a + b;
    if (kernel == TRIAD) s->expected.a = b + SCALAR * c;
    if (kernel == DOT) s->expected.product = a * b;
    if (kernel == NSTREAM) s->expected.a = a + (b + SCALAR * c);
}

// Returns the mean time of some launches in a row.
static double time_kernel(ferry_space space, stream_kernel kernel, int64_t launches, stream *s) {
    double start = app_seconds();
    for (int64_t i = 0; i < launches; i++) TYPED(launch)(space, kernel, s);
    double seconds = app_seconds() - start;
    for (int64_t i = 0; i < launches; i++) predict(kernel, s);
    return seconds / launches;
}

// An isolated run is one round of long batches. A classic run leaves out its first round.
static void time_rounds(stream_plan plan, stream *s, stream_times times[KERNEL_COUNT]) {
    int64_t rounds = plan.isolated ? 1 : plan.repetitions;
    int64_t skipped = plan.isolated ? 0 : 1;
    for (int64_t round = 0; round < rounds; round++) {
        for (stream_kernel k = plan.first; k <= plan.last; k++) {
            app_progress("round %lld of %lld, kernel %d", (long long)round + 1, (long long)rounds,
                         (int)k + 1);
            double seconds = time_kernel(plan.space, k, plan.repetitions / rounds, s);
            if (round <= skipped) times[k] = (stream_times){.least = seconds, .greatest = seconds};
            times[k].least = fmin(times[k].least, seconds);
            times[k].greatest = fmax(times[k].greatest, seconds);
            times[k].mean += seconds / (rounds - skipped);
        }
    }
    app_progress_clear();
}

static bool agrees(double value, double expected, double tolerance) {
    return value == expected ||
           (isfinite(value) &&
            fabs(value - expected) <= tolerance * fmax(fabs(value), fabs(expected)));
}

enum { FAILURES_SHOWN = 10 };

static void check_array(array values, REAL expected, int *failures) {
    array copy;
    app_check(FERRY_VIEW_CREATE(&copy, ferry_host_space(), "check", FERRY_EXTENT(values, 0),
                                FERRY_UNINITIALIZED));
    app_check(FERRY_COPY(copy, values));
    for (int64_t i = 0; i < FERRY_EXTENT(copy, 0) && *failures < FAILURES_SHOWN; i++) {
        if (agrees(FERRY_AT(copy, i), expected, 100 * EPSILON)) continue;
        fprintf(stderr, "FAILED validation of %s[%lld]: %.17g, not %.17g\n",
                FERRY_VIEW_LABEL(values), (long long)i, FERRY_AT(copy, i), expected);
        ++*failures;
    }
    app_check(FERRY_VIEW_DESTROY(&copy));
}

static bool check(const stream *s) {
    int failures = 0;
    // The sum is kept in double, so it can be held far closer than BabelStream's 1.19 for floats.
    double dot = s->expected.product * FERRY_EXTENT(s->a, 0);
    if (!agrees(s->dot, dot, fmin(1e7 * EPSILON, 1e-4))) {
        fprintf(stderr, "FAILED validation of sum: %.17g, not %.17g\n", s->dot, dot);
        failures++;
    }
    check_array(s->a, s->expected.a, &failures);
    check_array(s->b, s->expected.b, &failures);
    check_array(s->c, s->expected.c, &failures);
    return failures == 0;
}

bool TYPED(stream_run)(stream_plan plan, stream_times times[KERNEL_COUNT]) {
    stream s = {.expected = {.a = (REAL)0.1, .b = (REAL)0.2, .c = 0}};
    app_check(FERRY_VIEW_CREATE(&s.a, plan.space, "a", plan.elements));
    app_check(FERRY_VIEW_CREATE(&s.b, plan.space, "b", plan.elements));
    app_check(FERRY_VIEW_CREATE(&s.c, plan.space, "c", plan.elements));
    app_check(FERRY_FILL(s.a, s.expected.a));
    app_check(FERRY_FILL(s.b, s.expected.b));
    time_rounds(plan, &s, times);
    bool right = check(&s);
    app_check(FERRY_VIEW_DESTROY(&s.a));
    app_check(FERRY_VIEW_DESTROY(&s.b));
    app_check(FERRY_VIEW_DESTROY(&s.c));
    return right;
}
