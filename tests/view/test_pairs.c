#include "support/support.h"

static int device_element(FERRY_PAIR(int, 1) pair, int64_t index) {
    int value = -1;
    FERRY_VIEW(int, 1) one, result;
    assert_ok(FERRY_SUBVIEW(&one, pair.device, FERRY_SLICE(index, index + 1)));
    assert_ok(FERRY_VIEW_WRAP(&result, ferry_host_space(), &value, 1));
    assert_ok(FERRY_COPY(result, one));
    return value;
}

static void a_sync_copies_only_after_a_change(void **state) {
    (void)state;
    FERRY_PAIR(int, 1) pair;
    assert_ok(FERRY_PAIR_CREATE(&pair, space, "pair", 4));
    const bool shared = FERRY_VIEW_SPACE(pair.host) == space;
    assert_int_equal(pair.host.data == pair.device.data, shared);

    FERRY_AT(pair.host, 2) = 5;
    assert_ok(FERRY_PAIR_SYNC(pair, FERRY_DEVICE_SIDE));
    assert_int_equal(device_element(pair, 2), shared ? 5 : 0);

    const FERRY_PAIR(int, 1) copy = pair;
    assert_ok(FERRY_PAIR_CHANGED(copy, FERRY_HOST_SIDE));
    assert_ok(FERRY_PAIR_SYNC(pair, FERRY_HOST_SIDE));
    assert_true(FERRY_PAIR_IS_STALE(pair, FERRY_DEVICE_SIDE));
    assert_false(FERRY_PAIR_IS_STALE(pair, FERRY_HOST_SIDE));
    assert_ok(FERRY_PAIR_SYNC(pair, FERRY_DEVICE_SIDE));
    assert_false(FERRY_PAIR_IS_STALE(copy, FERRY_DEVICE_SIDE));
    assert_int_equal(device_element(pair, 2), 5);

    assert_ok(FERRY_FILL(pair.device, 9));
    assert_ok(FERRY_PAIR_CHANGED(pair, FERRY_DEVICE_SIDE));
    assert_ok(FERRY_PAIR_SYNC(pair, FERRY_HOST_SIDE));
    assert_int_equal(FERRY_AT(pair.host, 2), 9);

    assert_ok(FERRY_PAIR_DESTROY(&pair));
    assert_fails(FERRY_PAIR_SYNC(pair, FERRY_HOST_SIDE), FERRY_ERR_ARGUMENT, "empty");
    assert_fails(FERRY_PAIR_SYNC(copy, FERRY_HOST_SIDE), FERRY_ERR_ARGUMENT, "destroyed");
}

static void changing_both_sides_is_an_error_until_one_is_kept(void **state) {
    (void)state;
    FERRY_PAIR(int, 1) pair;
    assert_ok(FERRY_PAIR_CREATE(&pair, space, "torn", 4, FERRY_PINNED));
    assert_ptr_equal(FERRY_VIEW_SPACE(pair.device), space);
    assert_ok(FERRY_FILL(pair.device, 1));
    assert_ok(FERRY_PAIR_CHANGED(pair, FERRY_DEVICE_SIDE));
    assert_ok(FERRY_FILL(pair.host, 2));
    assert_fails(FERRY_PAIR_CHANGED(pair, FERRY_HOST_SIDE), FERRY_ERR_STATE,
                 "both sides of pair 'torn'");
    assert_fails(FERRY_PAIR_SYNC(pair, FERRY_HOST_SIDE), FERRY_ERR_STATE, "FERRY_PAIR_KEEP");
    assert_int_equal(FERRY_AT(pair.host, 0), 2);
    assert_fails(FERRY_PAIR_KEEP(pair, 2), FERRY_ERR_ARGUMENT, "no side 2");
    assert_ok(FERRY_PAIR_KEEP(pair, FERRY_HOST_SIDE));
    assert_ok(FERRY_PAIR_SYNC(pair, FERRY_DEVICE_SIDE));
    assert_int_equal(device_element(pair, 3), 2);
    assert_ok(FERRY_PAIR_DESTROY(&pair));
}

static void resizing_keeps_a_pending_change(void **state) {
    (void)state;
    FERRY_PAIR(int, 1) pair;
    assert_ok(FERRY_PAIR_CREATE(&pair, space, "growing", 2));
    assert_ok(FERRY_FILL(pair.device, 7));
    assert_ok(FERRY_PAIR_CHANGED(pair, FERRY_DEVICE_SIDE));
    assert_ok(FERRY_PAIR_RESIZE(&pair, 3, FERRY_PINNED));
    assert_ptr_equal(FERRY_VIEW_SPACE(pair.device), space);
    assert_ok(FERRY_PAIR_SYNC(pair, FERRY_HOST_SIDE));
    const int right[] = {7, 7, 0};
    assert_memory_equal(pair.host.data, right, 3 * sizeof(int));
    assert_ok(FERRY_PAIR_DESTROY(&pair));
}

static void both_sides_share_a_layout(void **state) {
    (void)state;
    FERRY_PAIR(double, 2) pair;
    assert_ok(FERRY_PAIR_CREATE(&pair, space, "table", 3, 5, FERRY_PREFERRED_LAYOUT));
    assert_int_equal(FERRY_STRIDE(pair.host, 0), FERRY_STRIDE(pair.device, 0));
    assert_ok(FERRY_PAIR_RESIZE(&pair, 4, 5, FERRY_PREFERRED_LAYOUT));
    assert_int_equal(FERRY_STRIDE(pair.host, 0), FERRY_STRIDE(pair.device, 0));
    assert_ok(FERRY_PAIR_DESTROY(&pair));
}

static void a_pair_can_wrap_the_callers_array(void **state) {
    (void)state;
    double grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    FERRY_PAIR(double, 2) u;
    assert_fails(FERRY_PAIR_WRAP(&u, space, (double *)NULL, 2, 3), FERRY_ERR_ARGUMENT, "NULL");
    assert_ok(FERRY_PAIR_WRAP(&u, space, grid[0], 2, 3));
    assert_ptr_equal(u.host.data, grid);
    assert_true(FERRY_PAIR_IS_STALE(u, FERRY_DEVICE_SIDE));
    assert_ok(FERRY_PAIR_SYNC(u, FERRY_DEVICE_SIDE));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(j, 0, 3)) {
        FERRY_AT(u.device, 1, j) += FERRY_AT(u.device, 0, j);
    }
    assert_ok(FERRY_PAIR_CHANGED(u, FERRY_DEVICE_SIDE));
    assert_fails(FERRY_PAIR_RESIZE(&u, 4, 3), FERRY_ERR_ARGUMENT, "pair 'grid[0]' wraps");
    assert_ok(FERRY_PAIR_DESTROY(&u));
    const double right[] = {1, 2, 3, 5, 7, 9};
    assert_memory_equal(grid, right, sizeof grid);
}

SUITE_MAIN(cmocka_unit_test(a_sync_copies_only_after_a_change),
           cmocka_unit_test(changing_both_sides_is_an_error_until_one_is_kept),
           cmocka_unit_test(resizing_keeps_a_pending_change),
           cmocka_unit_test(both_sides_share_a_layout),
           cmocka_unit_test(a_pair_can_wrap_the_callers_array))
