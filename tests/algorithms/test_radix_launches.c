// A pass of the radix sort takes several launches once a view has 2^29 elements. Here it is made
// to at a length that a test can afford.
#include "../../patterns/radix_sort.h"
#include "support/support.h"

static void passes_of_several_launches_sort(void **state) {
    (void)state;
    enum { LENGTH = 34000, FACTOR = 7919, SPREAD = 100003 };
    FERRY_VIEW(uint32_t, 1) keys, values, host_keys, host_values;
    assert_ok(FERRY_VIEW_CREATE(&keys, space, "keys", LENGTH));
    assert_ok(FERRY_VIEW_CREATE(&values, space, "values", LENGTH));
    assert_ok(FERRY_VIEW_CREATE(&host_keys, ferry_host_space(), "host keys", LENGTH));
    assert_ok(FERRY_VIEW_CREATE(&host_values, ferry_host_space(), "host values", LENGTH));
    for (uint32_t i = 0; i < LENGTH; i++) {
        host_keys.data[i] = i * FACTOR % LENGTH * SPREAD;
        host_values.data[i] = i;
    }
    assert_ok(FERRY_COPY(keys, host_keys));
    assert_ok(FERRY_COPY(values, host_values));

    ferry_impl_call call = ferry_impl_call_begin("the test");
    ferry_impl_radix_sort sort = ferry_impl_radix_plan(
        &call, ferry_impl_call_writes(&call, FERRY_IMPL_OUTPUT(keys)), FERRY_IMPL_OUTPUT(values));
    sort.tiles_per_launch = 2;
    ferry_impl_radix_run(&call, sort);
    assert_ok(ferry_impl_call_end(&call));

    assert_ok(FERRY_COPY(host_keys, keys));
    assert_ok(FERRY_COPY(host_values, values));
    for (uint32_t i = 0; i < LENGTH; i++) {
        assert_int_equal(host_keys.data[i], i * SPREAD);
        assert_int_equal(host_values.data[i] * FACTOR % LENGTH, i);
    }
    assert_ok(FERRY_VIEW_DESTROY(&keys));
    assert_ok(FERRY_VIEW_DESTROY(&values));
    assert_ok(FERRY_VIEW_DESTROY(&host_keys));
    assert_ok(FERRY_VIEW_DESTROY(&host_values));
}

SUITE_MAIN(cmocka_unit_test(passes_of_several_launches_sort))
