#include <stdlib.h>

#include "support/support.h"

enum { BLOCKS = 40 };

static void starts_blocks_out_of_order(void **state) {
    (void)state;
    if (!space_is("emulated")) skip_because("it tests the emulator");
    FERRY_VIEW(int, 1) started;
    assert_ok(FERRY_VIEW_CREATE(&started, space, "started", 1));
    int displaced = 0;
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(block, 0, BLOCKS), FERRY_TEAM(team),
                         FERRY_TEAM_SIZE(256), FERRY_SUM(displaced)) {
        FERRY_TEAM_ONCE(team) {
            const int64_t distance = FERRY_ATOMIC_ADD(&FERRY_AT(started, 0), 1) - block;
            displaced += distance * distance > 25;
        }
    }
    assert_true(displaced > BLOCKS / 4);
    assert_ok(FERRY_VIEW_DESTROY(&started));
}

static void exposes_a_missing_barrier_in_a_body(void **state) {
    (void)state;
    if (!space_is("emulated")) skip_because("it tests the emulator");
    for (int waits = 0; waits <= 1; waits++) {
        int wrong = 0;
        FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 1), FERRY_TEAM(team), FERRY_TEAM_SIZE(16),
                             FERRY_SCRATCH(int64_t, line, 16), FERRY_SUM(wrong)) {
            FERRY_TEAM_FOR(team, FERRY_RANGE(k, 0, 16)) {
                FERRY_AT(line, k) = k;
            }
            if (waits) ferry_team_barrier(team);
            FERRY_TEAM_FOR(team, FERRY_RANGE(k, 0, 16)) {
                wrong += FERRY_AT(line, 15 - k) != 15 - k;
            }
        }
        assert_int_equal(wrong == 0, waits);
    }
}

static void refuses_a_seed_that_is_no_number(void **state) {
    (void)state;
    if (!space_is("emulated")) skip_because("it tests the emulator");
    setenv("FERRY_EMULATED_SEED", "random", true);
    record_launch_errors();
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1)) {
    }
    unsetenv("FERRY_EMULATED_SEED");
    assert_launch_failed(FERRY_ERR_ARGUMENT, "FERRY_EMULATED_SEED is 'random'");
}

SUITE_MAIN(cmocka_unit_test(refuses_a_seed_that_is_no_number),
           cmocka_unit_test(starts_blocks_out_of_order),
           cmocka_unit_test(exposes_a_missing_barrier_in_a_body))
