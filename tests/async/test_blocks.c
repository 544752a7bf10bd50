// FERRY_ASYNC, FERRY_BATCH and ferry_fence.
#include "async/numbers.h"

static void nothing_that_stays_on_the_device_waits(void **state) {
    (void)state;
    if (!has_streams()) skip_because("the space has no streams");
    numbers gate = make_gate(), a = make(space, LENGTH), b = make(space, LENGTH),
            one = make(space, 1);
    int64_t sum = 0;
    // The first round allocates, which may wait.
    open_gate(gate);
    for (int round = 0; round < 2; round++) {
        FERRY_ASYNC(space) {
            pass_gate(NULL, gate);
            assert_ok(FERRY_FILL(a, 2));
            step(NULL, a, a, LENGTH, 1);
            assert_ok(FERRY_COPY(b, a));
            assert_ok(FERRY_INCLUSIVE_SCAN(b, b, FERRY_SUM));
            assert_ok(FERRY_SORT(b));
            FERRY_BATCH(space) {
                FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, LENGTH), FERRY_SUM(sum),
                                      FERRY_INTO(sum, one)) {
                    sum += FERRY_AT(b, i);
                }
            }
            open_gate(gate);
        }
        assert_int_equal(FERRY_AT(gate, 1), 1);
        FERRY_AT(gate, 0) = FERRY_AT(gate, 1) = 0;
        assert_int_equal(sum_of(one), 7 * LENGTH * (LENGTH + 1) / 2);
    }
    destroy(&gate), destroy(&a), destroy(&b), destroy(&one);
}

static void the_emulator_runs_work_as_late_as_it_may(void **state) {
    (void)state;
    if (!space_is("emulated")) skip_because("a GPU starts at once");
    numbers gate = make_gate();
    open_gate(gate);
    FERRY_ASYNC(space) {
        pass_gate(NULL, gate);
        assert_int_equal(FERRY_AT(gate, 1), 0);
        assert_ok(ferry_fence(space));
        assert_int_equal(FERRY_AT(gate, 1), 1);
    }
    destroy(&gate);
}

static void what_the_host_can_see_waits(void **state) {
    (void)state;
    numbers data = make(space, LENGTH), host = make(ferry_host_space(), LENGTH),
            pinned = make_gate();
    FERRY_BATCH(space) {
        step(NULL, data, data, LENGTH, 5);
        assert_int_equal(sum_of(data), 5 * LENGTH);
        step(NULL, data, data, LENGTH, 1);
        assert_ok(FERRY_COPY(host, data));
        assert_int_equal(FERRY_AT(host, 7), 16);
        FERRY_AT(host, 0) = 40;
        assert_ok(FERRY_COPY(data, host));
        FERRY_AT(host, 0) = 0;
        step(NULL, pinned, data, 1, 3);
        assert_int_equal(FERRY_AT(pinned, 0), 123);
    }
    destroy(&data), destroy(&host), destroy(&pinned);
}

static void a_users_target_region_comes_after_the_blocks_work(void **state) {
    (void)state;
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    if (info.openmp_device < 0) skip_because("the space is not a device");
    // A skip from inside the block would never leave it.
    if (!FERRY_IMPL_HAS_DEVICE_RUNTIME) skip_because("Clang lacks OpenMP's device runtime");
    numbers data = make(space, LENGTH);
    const int64_t *first = data.data;
    int64_t seen = 0;
    FERRY_BATCH(space) {
        step(NULL, data, data, LENGTH, 9);
        OWN_TARGET_REGION(device(info.openmp_device) is_device_ptr(first) map(from : seen))
        seen = *first;
    }
    assert_int_equal(seen, 9);
    destroy(&data);
}

static int leave_early(numbers gate) {
    FERRY_ASYNC(space) {
        FERRY_BATCH(space) {
            pass_gate(NULL, gate);
            return 1;
        }
    }
    return 0;
}

static void a_block_ends_by_any_route(void **state) {
    (void)state;
    numbers gate = make_gate();
    open_gate(gate);
    assert_int_equal(leave_early(gate), 1);
    assert_int_equal(FERRY_AT(gate, 1), 1);
    FERRY_AT(gate, 1) = 0;
    pass_gate(NULL, gate);
    assert_int_equal(FERRY_AT(gate, 1), 1);
    destroy(&gate);
}

// From the third step on the launches are a graph, whose every kind of argument then changes.
static void a_batch_sees_each_change(void **state) {
    (void)state;
    numbers a = make(space, LENGTH), b = make(space, LENGTH);
    int64_t model[2][LENGTH] = {{0}}, *own = model[0], *other = model[1];
    FERRY_ASYNC(space) {
        for (int round = 0; round < 12; round++) {
            const int64_t count = round < 8 ? LENGTH : LENGTH - 20 * round;
            const int64_t table[3] = {1, round / 5, 3};
            const int launches = round == 6 ? 5 : 3;
            FERRY_BATCH(space) {
                for (int n = 0; n < launches; n++) step(NULL, a, n ? a : b, count, round / 2);
                FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, LENGTH)) {
                    FERRY_AT(a, i) += table[i % 3];
                }
            }
            for (int i = 0; i < LENGTH; i++) {
                for (int n = 0; n < launches && i < count; n++)
                    own[i] = stepped(n ? own[i] : other[i], round / 2);
                own[i] += table[i % 3];
            }
            if (round < 3) continue;
            const numbers view = a;
            int64_t *array = own;
            a = b, b = view, own = other, other = array;
        }
    }
    numbers host = make(ferry_host_space(), LENGTH);
    assert_ok(FERRY_COPY(host, b));
    assert_memory_equal(host.data, other, sizeof model[0]);
    destroy(&a), destroy(&b), destroy(&host);
}

static void a_view_can_be_destroyed_with_its_work_pending(void **state) {
    (void)state;
    numbers total = make(space, LENGTH);
    int64_t expected = 0;
    FERRY_ASYNC(space) {
        for (int round = 0; round < 5; round++) {
            numbers part = make(space, LENGTH);
            step(NULL, part, total, LENGTH, round);
            step(NULL, total, part, LENGTH, 1);
            destroy(&part);
            expected = stepped(stepped(expected, round), 1);
        }
    }
    assert_int_equal(sum_of(total), expected * LENGTH);
    destroy(&total);
}

static void a_block_on_no_space_is_an_error(void **state) {
    (void)state;
    record_launch_errors();
    FERRY_BATCH((ferry_space)NULL) {}
    assert_launch_failed(FERRY_ERR_ARGUMENT, "FERRY_BATCH: the space is NULL");
    assert_fails(ferry_fence(NULL), FERRY_ERR_ARGUMENT, "the space is NULL");
}

SUITE_MAIN(cmocka_unit_test(nothing_that_stays_on_the_device_waits),
           cmocka_unit_test(the_emulator_runs_work_as_late_as_it_may),
           cmocka_unit_test(what_the_host_can_see_waits),
           cmocka_unit_test(a_users_target_region_comes_after_the_blocks_work),
           cmocka_unit_test(a_block_ends_by_any_route), cmocka_unit_test(a_batch_sees_each_change),
           cmocka_unit_test(a_view_can_be_destroyed_with_its_work_pending),
           cmocka_unit_test(a_block_on_no_space_is_an_error))
