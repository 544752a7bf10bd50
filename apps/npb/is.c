// IS: ranks integer keys with a histogram and a scan.
#include "common/app.h"
#include "common/progress.h"
#include "npb/npb.h"
#include "npb/random.h"

enum { ROUNDS = 10, PROBES = 5 };

// In round t, the key at `index` must have the rank `rank + drift * (t - delay)`.
typedef struct {
    int32_t index, rank, drift, delay;
} probe;

typedef struct {
    int log2_keys, log2_values;
    probe probes[PROBES];
} problem;

static const problem classes[] = {
    {16,
     11,
     {{48427, 0, 1, 0},
      {17148, 18, 1, 0},
      {23627, 346, 1, 0},
      {62548, 64917, -1, 0},
      {4431, 65463, -1, 0}}},
    {20,
     16,
     {{357773, 1249, 1, 2},
      {934767, 11698, 1, 2},
      {875723, 1039987, -1, 0},
      {898999, 1043896, -1, 0},
      {404505, 1048018, -1, 0}}},
    {23,
     19,
     {{2112377, 104, 1, 1},
      {662041, 17523, 1, 1},
      {5336171, 123928, 1, 1},
      {3642833, 8288932, -1, 1},
      {4250760, 8388264, -1, 1}}},
    {25,
     21,
     {{41869, 33422937, -1, 0},
      {812306, 10244, 1, 0},
      {5102857, 59149, 1, 0},
      {18232239, 33135281, -1, 0},
      {26860214, 99, 1, 0}}},
    {27,
     23,
     {{44172927, 61147, 1, 0},
      {72999161, 882988, 1, 0},
      {74326391, 266290, 1, 0},
      {129606274, 133997595, -1, 0},
      {21736814, 133525895, -1, 0}}},
};

typedef FERRY_VIEW(int32_t, 1) integers;

static void draw_keys(ferry_space space, integers keys, int64_t values) {
    enum { BATCH = 16 }; // Keys for each jump in the stream.
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(batch, 0, FERRY_EXTENT(keys, 0) / BATCH)) {
        npb_stream stream = npb_stream_at(NPB_SEED, 4 * BATCH * batch);
        for (int i = 0; i < BATCH; i++) {
            double sum = 0;
            for (int draw = 0; draw < 4; draw++) sum += npb_draw(&stream);
            FERRY_AT(keys, BATCH * batch + i) = (int32_t)(0.25 * values * sum);
        }
    }
}

// Sets below[v] to the number of keys that are less than v.
static void rank_keys(ferry_space space, integers keys, integers below) {
    app_check(FERRY_FILL(below, 0));
    FERRY_PARALLEL_FOR(space, FERRY_LABEL("count keys"), FERRY_RANGE(i, 0, FERRY_EXTENT(keys, 0))) {
        FERRY_ATOMIC_ADD(&FERRY_AT(below, FERRY_AT(keys, i)), 1);
    }
    int32_t total;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(v, 0, FERRY_EXTENT(below, 0)), FERRY_SUM(total),
                        FERRY_FINAL(final)) {
        int32_t count = FERRY_AT(below, v);
        if (final) FERRY_AT(below, v) = total;
        total += count;
    }
}

// Returns the number of probes that pass.
static int run_round(ferry_space space, problem size, int round, integers keys, integers below) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(t, round, round + 1)) {
        FERRY_AT(keys, t) = (int32_t)t;
        FERRY_AT(keys, t + ROUNDS) = (int32_t)(FERRY_EXTENT(below, 0) - t);
    }
    rank_keys(space, keys, below);
    int passed;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(m, 0, PROBES), FERRY_SUM(passed)) {
        probe test = size.probes[m];
        int32_t rank = FERRY_AT(below, FERRY_AT(keys, test.index));
        passed += rank == test.rank + test.drift * (round - test.delay);
    }
    return passed;
}

// Moves the keys to their ranks, and counts the places that are then unfilled or out of order.
static int64_t count_misplaced(ferry_space space, integers keys, integers below) {
    int64_t count = FERRY_EXTENT(keys, 0);
    integers sorted;
    app_check(FERRY_VIEW_CREATE(&sorted, space, "sorted keys", count, FERRY_UNINITIALIZED));
    app_check(FERRY_FILL(sorted, -1));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, count)) {
        int32_t key = FERRY_AT(keys, i);
        int32_t place = FERRY_ATOMIC_ADD(&FERRY_AT(below, key), 1);
        FERRY_AT(sorted, place) = key;
    }
    int64_t misplaced;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, count), FERRY_SUM(misplaced)) {
        misplaced += FERRY_AT(sorted, i) < (i > 0 ? FERRY_AT(sorted, i - 1) : 0);
    }
    app_check(FERRY_VIEW_DESTROY(&sorted));
    return misplaced;
}

npb_result npb_is(ferry_space space, npb_class size) {
    int64_t count = INT64_C(1) << classes[size].log2_keys;
    int64_t values = INT64_C(1) << classes[size].log2_values;
    integers keys, below;
    app_check(FERRY_VIEW_CREATE(&keys, space, "keys", count));
    app_check(FERRY_VIEW_CREATE(&below, space, "ranks", values));
    draw_keys(space, keys, values);
    run_round(space, classes[size], 1, keys, below); // The customary warm-up.

    double start = app_seconds();
    int passed = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        app_progress("is: round %d of %d", round, ROUNDS);
        passed += run_round(space, classes[size], round, keys, below);
    }
    npb_result result = {.seconds = app_seconds() - start, .operations = (double)ROUNDS * count};
    result.checks[0] = (npb_check){"probes_passed", passed, ROUNDS * PROBES, 0};
    result.checks[1] = (npb_check){"out_of_order", count_misplaced(space, keys, below), 0, 0};
    app_check(FERRY_VIEW_DESTROY(&keys));
    app_check(FERRY_VIEW_DESTROY(&below));
    return result;
}
