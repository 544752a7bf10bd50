#include "support/support.h"

enum { TERMS = 21000 };

static void adds_to_what_is_there(void **state) {
    (void)state;
    FERRY_VIEW(double, 1) weights;
    FERRY_VIEW(int32_t, 2) counts;
    assert_ok(FERRY_VIEW_CREATE(&weights, space, "weights", FERRY_BOUNDS(-1000, 2000)));
    assert_ok(FERRY_VIEW_CREATE(&counts, space, "counts", 3, 7, FERRY_COLUMN_MAJOR));
    assert_ok(FERRY_FILL(weights, 100));
    for (int round = 0; round < 2; round++) {
        FERRY_SCATTERING(space, weights, counts) {
            // The last launch runs on one host thread.
            for (int per_thread = 10; per_thread < 2 * TERMS; per_thread *= TERMS / 10) {
                FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, TERMS), FERRY_GRAIN_SIZE(per_thread)) {
                    FERRY_SCATTER_ADD(weights, 0.5 * (double)(i % 3000), i % 3000 - 1000);
                    FERRY_SCATTER_ADD(counts, (int32_t)(i % 3 - i % 7), i % 3, i % 7);
                }
            }
        }
    }
    int wrong = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 3000), FERRY_SUM(wrong)) {
        wrong += FERRY_AT(weights, i - 1000) != (double)(100 + 14 * i);
        wrong += FERRY_AT(counts, i % 3, i % 7) != 4000 * (i % 3 - i % 7);
    }
    assert_int_equal(wrong, 0);
    assert_ok(FERRY_VIEW_DESTROY(&weights));
    assert_ok(FERRY_VIEW_DESTROY(&counts));
}

// Leaves its block by `return`.
static int add_indices(ferry_space planned_for, FERRY_VIEW(int64_t, 1) sums) {
    FERRY_SCATTERING(planned_for, sums) {
        FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(k, 0, 30), FERRY_TEAM(team)) {
            FERRY_TEAM_FOR(team, FERRY_RANGE(i, 0, FERRY_EXTENT(sums, 0))) {
                FERRY_SCATTER_ADD(sums, i + 1, i);
            }
        }
        return 1;
    }
    return 0;
}

static void check_every_third_backwards(ferry_space planned_for) {
    FERRY_VIEW(int64_t, 1) all, some;
    assert_ok(FERRY_VIEW_CREATE(&all, space, "all", 30));
    assert_ok(FERRY_VIEW_WRAP(&some, space, all.data + 27, 10, FERRY_STRIDES(-3)));
    assert_int_equal(add_indices(planned_for, some), 1);
    int wrong = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 30), FERRY_SUM(wrong)) {
        wrong += FERRY_AT(all, i) != (i % 3 ? 0 : 30 * (10 - i / 3));
    }
    assert_int_equal(wrong, 0);
    assert_ok(FERRY_VIEW_DESTROY(&all));
}

static void follows_strides(void **state) {
    (void)state;
    check_every_third_backwards(space);
}

static void is_atomic_without_copies(void **state) {
    (void)state;
    ferry_space serial = NULL;
    assert_ok(ferry_space_find("serial", &serial));
    check_every_third_backwards(serial);
}

static void takes_an_empty_view(void **state) {
    (void)state;
    assert_int_equal(add_indices(space, (FERRY_VIEW(int64_t, 1)){0}), 1);
}

static void whatever_follows_a_launch_sees_its_sums(void **state) {
    (void)state;
    enum { LENGTH = 5000 };
    static int64_t seen[LENGTH];
    FERRY_VIEW(int64_t, 1) x, mine;
    assert_ok(FERRY_VIEW_CREATE(&x, space, "x", LENGTH));
    assert_ok(FERRY_VIEW_WRAP(&mine, ferry_host_space(), seen, LENGTH));
    int64_t total = 0;
    FERRY_SCATTERING(space, x) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 3 * LENGTH)) {
            FERRY_SCATTER_ADD(x, 1, i % LENGTH);
        }
        assert_ok(FERRY_COPY(mine, x));
        assert_true(seen[0] == 3 && seen[LENGTH - 1] == 3);
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, LENGTH), FERRY_SUM(total)) {
            total += FERRY_AT(x, i);
        }
        assert_ok(FERRY_FILL(x, 10));
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, LENGTH)) {
            FERRY_SCATTER_ADD(x, 1, 4097);
        }
    }
    assert_int_equal(total, 3 * LENGTH);
    assert_ok(FERRY_COPY(mine, x));
    for (int i = 0; i < LENGTH; i++) assert_int_equal(seen[i], i == 4097 ? 10 + LENGTH : 10);
    assert_ok(FERRY_VIEW_DESTROY(&x));
}

SUITE_MAIN(cmocka_unit_test(adds_to_what_is_there), cmocka_unit_test(follows_strides),
           cmocka_unit_test(is_atomic_without_copies), cmocka_unit_test(takes_an_empty_view),
           cmocka_unit_test(whatever_follows_a_launch_sees_its_sums))
