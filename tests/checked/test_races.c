// The race check. A launch that is wrongly accused ends the program, through the default handler.
#include <stdlib.h>

#include "support/support.h"

typedef struct {
    char flag[2];
    int count;
} cell;
FERRY_DEFINE_VIEW(cell);

static int storage[4096];

static FERRY_VIEW(int, 1) zeros(void) {
    FERRY_VIEW(int, 1) view;
    assert_ok(FERRY_VIEW_WRAP(&view, space, storage, 4096));
    assert_ok(FERRY_FILL(view, 0));
    return view;
}

static void two_writers_are_named(void **state) {
    (void)state;
    const FERRY_VIEW(int, 1) bins = zeros();
    record_launch_errors();
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 5, 7), FERRY_RANGE(j, -1, 2047)) {
        FERRY_AT(bins, (i - 5) * 2047 + j + 1)++;
    }
    assert_launch_failed(FERRY_ERR_CHECK, "loop indices (5, 2046) and (6, -1) both write element "
                                          "(2047) of view 'bins'");
}

static void reads_atomics_and_repeated_writes_are_no_race(void **state) {
    (void)state;
    const FERRY_VIEW(int, 1) data = zeros();
    FERRY_AT(data, 1) = 3;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 10, 100)) {
        FERRY_AT(data, i) = FERRY_AT(data, 1);
        FERRY_AT(data, i) += 1;
        FERRY_ATOMIC_ADD(&FERRY_AT(data, 0), FERRY_AT(data, i));
        FERRY_ATOMIC_MAX(&FERRY_AT(data, 2), (int)i);
    }
    assert_int_equal(FERRY_AT(data, 0), 360);
    assert_int_equal(FERRY_AT(data, 2), 99);
}

static void a_write_under_a_lock_is_no_race(void **state) {
    (void)state;
    const FERRY_VIEW(int, 1) data = zeros();
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 50)) {
        while (FERRY_ATOMIC_EXCHANGE(&FERRY_AT(data, 0), 1)) continue;
        ferry_memory_fence();
        FERRY_AT(data, 1)++;
        ferry_memory_fence();
        FERRY_ATOMIC_STORE(&FERRY_AT(data, 0), 0);
    }
    assert_int_equal(FERRY_AT(data, 1), 50);
}

static void set_flags(FERRY_VIEW(cell, 1) cells, int64_t writers) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, writers)) {
        FERRY_AT(cells, 0).flag[i % 2]++;
    }
}

static void members_of_a_struct_are_separate(void **state) {
    (void)state;
    FERRY_VIEW(cell, 1) cells;
    assert_ok(FERRY_VIEW_CREATE(&cells, space, "cells", 1));
    set_flags(cells, 2);
    record_launch_errors();
    set_flags(cells, 3);
    assert_launch_failed(FERRY_ERR_CHECK, "indices (0) and (2)");
    assert_ok(FERRY_VIEW_DESTROY(&cells));
}

static void a_scan_may_revisit_its_index(void **state) {
    (void)state;
    const FERRY_VIEW(int, 1) data = zeros();
    int total = 0;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, 100), FERRY_SUM(total), FERRY_FINAL(final)) {
        const int term = FERRY_AT(data, i) + 2;
        if (final) FERRY_AT(data, i) = total;
        total += term;
    }
    assert_int_equal(FERRY_AT(data, 99), 198);
}

static void fused_steps(FERRY_VIEW(int, 1) data, int64_t period) {
    FERRY_FUSED(space, FERRY_TEAM(all)) {
        for (int step = 0; step < 3; step++) {
            FERRY_TEAM_FOR(all, FERRY_RANGE(i, 0, 10)) {
                FERRY_AT(data, (i + step) % period)++;
            }
            ferry_team_barrier(all);
        }
    }
}

static void each_loop_of_a_fused_launch_is_checked_alone(void **state) {
    (void)state;
    fused_steps(zeros(), 10);
    record_launch_errors();
    fused_steps(zeros(), 9);
    assert_launch_failed(FERRY_ERR_CHECK, "indices (0) and (9)");
}

static void teams_that_share_an_element_are_named(void **state) {
    (void)state;
    const FERRY_VIEW(int, 1) data = zeros();
    record_launch_errors();
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(row, 0, 2), FERRY_TEAM(team)) {
        FERRY_TEAM_FOR(team, FERRY_RANGE(k, 0, 5)) {
            FERRY_AT(data, 4 * row + k) = (int)row + 1;
        }
    }
    assert_launch_failed(FERRY_ERR_CHECK, "indices (0) and (1) both write element (4)");
}

static void without_the_race_check_all_threads_are_checked(void **state) {
    (void)state;
    assert_ok(ferry_finalize());
    setenv("FERRY_CHECK_RACES", "0", 1);
    assert_ok(ferry_init(&(ferry_config){.threads = 2}));
    const FERRY_VIEW(int, 1) data = zeros();
    record_launch_errors();
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 4)) {
        if (i < 2) FERRY_AT(data, 0)++;
#if !FERRY_IMPL_GPU_PASS // A device has this call only with OpenMP's runtime.
        if (i == 3) FERRY_AT(data, -omp_get_thread_num())++;
#endif
    }
    assert_launch_failed(FERRY_ERR_SHAPE, "index (-1) is outside");
}

SUITE_MAIN(cmocka_unit_test(two_writers_are_named),
           cmocka_unit_test(reads_atomics_and_repeated_writes_are_no_race),
           cmocka_unit_test(a_write_under_a_lock_is_no_race),
           cmocka_unit_test(members_of_a_struct_are_separate),
           cmocka_unit_test(a_scan_may_revisit_its_index),
           cmocka_unit_test(each_loop_of_a_fused_launch_is_checked_alone),
           cmocka_unit_test(teams_that_share_an_element_are_named),
           cmocka_unit_test(without_the_race_check_all_threads_are_checked))
