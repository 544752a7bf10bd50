// Ranges with a step, against the serial loop.
#include "support/support.h"

static int64_t weight(int64_t i, int64_t j) { return (i + 1000) * (3 * j + 1001); }

static void a_reduction_visits_what_the_serial_loop_does(void **state) {
    (void)state;
    random_state random = {5};
    for (int round = 0; round < 30; round++) {
        const int64_t begin = random_between(&random, -40, 40),
                      end = random_between(&random, -40, 300);
        struct {
            int step;
        } chosen = {(int)random_between(&random, 1, 9)}, *on_host = &chosen;
        int64_t expected = 0, last_i = FERRY_NO_LOCATION, last_j = FERRY_NO_LOCATION;
        for (int64_t i = begin; i < end; i += chosen.step)
            for (int64_t j = -3; j < end; j += 2) expected += weight(last_i = i, last_j = j);
        int64_t sum, peak, where_i, where_j;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, begin, end, on_host->step),
                              FERRY_RANGE(j, -3, end, 2), FERRY_SUM(sum),
                              FERRY_MAX_LOC(peak, where_i, where_j)) {
            sum += weight(i, j);
            if (weight(i, j) > peak) peak = weight(i, j);
        }
        assert_true(sum == expected && where_i == last_i && where_j == last_j);
    }
}

static void loops_scans_and_teams_take_steps(void **state) {
    (void)state;
    enum { LENGTH = 1001 };
    int64_t values[LENGTH], total, step = 4;
    FERRY_VIEW(int64_t, 1) x, host;
    assert_ok(FERRY_VIEW_CREATE(&x, space, "x", LENGTH));
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), values, LENGTH));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 1, LENGTH, step++)) {
        FERRY_AT(x, i) = -i;
    }
    assert_int_equal(step, 5);
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, LENGTH, 4), FERRY_SUM(total), FERRY_FINAL(final)) {
        if (final) FERRY_AT(x, i) = total;
        total++;
    }
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(first, 2, LENGTH - 1, 100), FERRY_TEAM(team)) {
        int64_t sum, least, where;
        FERRY_TEAM_REDUCE(team, FERRY_RANGE(k, 1, 12, step), FERRY_SUM(sum),
                          FERRY_MIN_LOC(least, where)) {
            sum += k;
            if (-k < least) least = -k;
        }
        FERRY_TEAM_FOR(team, FERRY_RANGE(k, first, first + 98, 4)) {
            FERRY_AT(x, k) = 100 * sum + where;
        }
    }
    assert_ok(FERRY_COPY(host, x));
    assert_int_equal(total, 251);
    for (int i = 0; i < LENGTH; i++)
        assert_int_equal(values[i], i % 4 == 0 ? i / 4 : i % 4 == 1 ? -i : i % 4 == 2 ? 1811 : 0);
    assert_ok(FERRY_VIEW_DESTROY(&x));
}

static void a_step_may_pass_the_end_of_int64(void **state) {
    (void)state;
    int64_t last, count;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 1, INT64_MAX, INT64_C(1) << 62), FERRY_MAX(last),
                          FERRY_SUM(count)) {
        if (i > last) last = i;
        count++;
    }
    assert_true(count == 2 && last == (INT64_C(1) << 62) + 1);
}

static void a_step_must_be_positive(void **state) {
    (void)state;
    for (int step = -1; step <= 0; step++) {
        record_launch_errors();
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 9, 0, step)) {
        }
        assert_launch_failed(FERRY_ERR_ARGUMENT, "; it must be positive");
    }
}

SUITE_MAIN(cmocka_unit_test(a_reduction_visits_what_the_serial_loop_does),
           cmocka_unit_test(loops_scans_and_teams_take_steps),
           cmocka_unit_test(a_step_may_pass_the_end_of_int64),
           cmocka_unit_test(a_step_must_be_positive))
