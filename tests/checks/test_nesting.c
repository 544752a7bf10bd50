// A launch that a body reaches through a pointer, where the compiler cannot see it.
#include "support/support.h"

static int launches_run;

static void launch(void) {
    int count = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 10), FERRY_SUM(count)) count++;
    launches_run += count == 10;
}

static void (*volatile hidden_launch)(void) = launch;

static void a_launch_inside_a_body_is_an_error(void **state) {
    (void)state;
    void (*const call)(void) = hidden_launch;
    launches_run = 0;
    record_launch_errors();
    FERRY_PARALLEL_FOR(ferry_host_space(), FERRY_RANGE(i, 0, 1000)) {
        if (i == 999) call();
    }
    assert_launch_failed(FERRY_ERR_STATE, "inside another loop's body");

    int total;
    record_launch_errors();
    FERRY_PARALLEL_SCAN(ferry_host_space(), FERRY_RANGE(i, 0, 1000), FERRY_SUM(total),
                        FERRY_FINAL(is_final)) {
        if (is_final && i == 999) call();
        total++;
    }
    assert_launch_failed(FERRY_ERR_STATE, "inside another loop's body");
    assert_int_equal(total, 1000);
    assert_int_equal(launches_run, 0);
}

static void each_thread_may_launch_after_a_body(void **state) {
    (void)state;
    launches_run = 0;
    FERRY_PARALLEL_FOR(ferry_host_space(), FERRY_RANGE(i, 0, 1000)) {}
    int threads = 0;
#pragma omp parallel
#pragma omp critical
    {
        launch();
        threads++;
    }
    assert_int_equal(launches_run, threads);
}

SUITE_MAIN(cmocka_unit_test(a_launch_inside_a_body_is_an_error),
           cmocka_unit_test(each_thread_may_launch_after_a_body))
