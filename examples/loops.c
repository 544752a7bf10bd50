// The code of docs/loops.md, docs/exact-sums.md, docs/random.md, docs/debugging.md and
// docs/profiling.md.
#include <inttypes.h>
#include <math.h>

#include "check.h"

enum { n = 5 };

typedef FERRY_VIEW(double, 1) vector;

static const double samples[n] = {3, 1, 7, 7, 2};

static void sum_and_peak(ferry_space space, vector x) {
    double sum, peak;
    int64_t where;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_SUM(sum), FERRY_MAX_LOC(peak, where)) {
        sum += FERRY_AT(x, i);
        peak = fmax(peak, FERRY_AT(x, i));
    }
    EXPECT(sum == 20 && peak == 7 && where == 2);
}

typedef struct {
    double low, high;
} interval;

static void widen(interval *left, const interval *right) {
    left->low = fmin(left->low, right->low);
    left->high = fmax(left->high, right->high);
}

static void find_interval(ferry_space space, vector x) {
    interval seen;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n),
                          FERRY_REDUCER(seen, widen, {INFINITY, -INFINITY})) {
        widen(&seen, &(interval){FERRY_AT(x, i), FERRY_AT(x, i)});
    }
    EXPECT(seen.low == 1 && seen.high == 7);
}

static void counts_to_offsets(ferry_space space, vector x) {
    FERRY_VIEW(int64_t, 1) counts, offsets;
    check(FERRY_VIEW_CREATE(&counts, space, "counts", n));
    check(FERRY_VIEW_CREATE(&offsets, space, "offsets", n));
    check(FERRY_COPY(counts, x));

    int64_t total;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, n), FERRY_SUM(total), FERRY_FINAL(final)) {
        int64_t count = FERRY_AT(counts, i);
        if (final) FERRY_AT(offsets, i) = total;
        total += count;
    }

    int64_t found[n] = {0};
    FETCH(found, int64_t, offsets);
    EXPECT(total == 20 && found[0] == 0 && found[2] == 4 && found[4] == 18);
    check(FERRY_VIEW_DESTROY(&counts));
    check(FERRY_VIEW_DESTROY(&offsets));
}

static void sum_exactly(ferry_space space) {
    const double cancelling[n] = {1e100, 1, -1e100, 0.5, 0.25};
    vector x;
    CREATE_FROM(&x, space, double, cancelling);

    double energy;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_EXACT_SUM(energy)) {
        FERRY_EXACT_ADD(energy, FERRY_AT(x, i));
    }
    EXPECT(energy == 1.75);

    const int blocks = 2, start[] = {0, 2, n};
    ferry_exact_sum total = {0}, part;
    for (int b = 0; b < blocks; b++) {
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, start[b], start[b + 1]),
                              FERRY_EXACT_SUM(part)) {
            FERRY_EXACT_ADD(part, FERRY_AT(x, i));
        }
        ferry_exact_sum_join(&total, &part);
    }
    const double sum = ferry_exact_sum_round(&total);
    EXPECT(sum == 1.75);
    check(FERRY_VIEW_DESTROY(&x));
}

static void draw(ferry_space space, uint64_t seed, int step) {
    vector turn, kick;
    check(FERRY_VIEW_CREATE(&turn, space, "turn", n));
    check(FERRY_VIEW_CREATE(&kick, space, "kick", n));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        ferry_random generator = ferry_random_stream(seed, i);
        ferry_random_skip(&generator, 3 * step);
        FERRY_AT(turn, i) = ferry_random_uniform(&generator);
        FERRY_AT(kick, i) = ferry_random_normal(&generator);
    }

    double turns[n] = {0}, kicks[n] = {0};
    FETCH(turns, double, turn);
    FETCH(kicks, double, kick);
    ferry_random last = ferry_random_stream(seed, n - 1);
    for (int earlier = 0; earlier < 3 * step; earlier++) ferry_random_bits(&last);
    EXPECT(turns[n - 1] == ferry_random_uniform(&last));
    EXPECT(kicks[n - 1] == ferry_random_normal(&last));
    check(FERRY_VIEW_DESTROY(&turn));
    check(FERRY_VIEW_DESTROY(&kick));
}

static void inspect(ferry_space space, vector rho) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        const double density = FERRY_AT(rho, i);
        FERRY_ASSERT(density > 0, "cell %" PRId64 " has %g", i, density);
        if (i == 0) FERRY_PRINTF("first cell: %g\n", density);
    }
}

static void measure(ferry_space space, vector rho) {
    const ferry_counters before = ferry_counters_read();
    const ferry_timer timer = ferry_timer_start();

    ferry_profile_push("inspect");
    inspect(space, rho);
    check(ferry_profile_pop());

    const uint64_t launches = ferry_counters_read().launches - before.launches;
    printf("%g s, %" PRIu64 " launches\n", ferry_timer_seconds(timer), launches);
    EXPECT(launches == 1);
}

int main(void) {
    check(ferry_init(NULL));
    ferry_space space = ferry_default_space();
    vector x;
    CREATE_FROM(&x, space, double, samples);
    sum_and_peak(space, x);
    find_interval(space, x);
    counts_to_offsets(space, x);
    sum_exactly(space);
    draw(space, 2024, 2);
    measure(space, x);
    check(FERRY_VIEW_DESTROY(&x));
    check(ferry_finalize());
}
