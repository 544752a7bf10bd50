// What a program can read about itself.
#include <pthread.h>
#include <time.h>

#include "support/support.h"

static void *launch_ten_times(void *unused) {
    for (int step = 0; step < 10; step++) {
        int count = 0;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 3), FERRY_SUM(count)) {
            count++;
        }
    }
    return unused;
}

static void launches_are_counted_on_every_thread(void **state) {
    (void)state;
    const ferry_counters before = ferry_counters_read();
    pthread_t threads[3];
    for (int n = 0; n < 3; n++) pthread_create(&threads[n], NULL, launch_ten_times, NULL);
    launch_ten_times(NULL);
    for (int n = 0; n < 3; n++) pthread_join(threads[n], NULL);
    assert_int_equal(ferry_counters_read().launches - before.launches, 40);
}

static void a_warm_launch_allocates_nothing(void **state) {
    (void)state;
    launch_ten_times(NULL);
    const ferry_counters before = ferry_counters_read();
    launch_ten_times(NULL);
    assert_int_equal(ferry_counters_read().allocations, before.allocations);
}

static void copies_and_views_are_counted(void **state) {
    (void)state;
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    const uint64_t on_device = info.openmp_device >= 0;
    const ferry_counters before = ferry_counters_read();
    FERRY_VIEW(double, 1) field, mirror;
    assert_ok(FERRY_VIEW_CREATE(&field, space, "field", 100));
    assert_ok(FERRY_VIEW_CREATE(&mirror, ferry_host_space(), "mirror", 100));
    assert_ok(FERRY_COPY(field, mirror));
    assert_ok(FERRY_COPY(mirror, field));
    assert_ok(FERRY_COPY(mirror, field));
    const ferry_counters after = ferry_counters_read();
    assert_int_equal(after.copies - before.copies, 3);
    assert_int_equal(after.bytes_copied - before.bytes_copied, 2400);
    assert_int_equal(after.bytes_to_device - before.bytes_to_device, 800 * on_device);
    assert_int_equal(after.bytes_to_host - before.bytes_to_host, 1600 * on_device);
    assert_int_equal(after.views_created - before.views_created, 2);
    assert_true(after.allocations - before.allocations >= 2);
    assert_true(after.bytes_allocated - before.bytes_allocated >= 1600);
    assert_ok(FERRY_VIEW_DESTROY(&field));
    assert_ok(FERRY_VIEW_DESTROY(&mirror));
}

static void a_timer_covers_a_sleep(void **state) {
    (void)state;
    const ferry_timer timer = ferry_timer_start();
    assert_int_equal(nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL), 0);
    assert_true(ferry_timer_seconds(timer) >= 0.002);
}

static void regions_nest_to_any_depth_and_must_balance(void **state) {
    (void)state;
    for (int level = 0; level < 1000; level++) ferry_profile_push("deep");
    for (int level = 0; level < 1000; level++) assert_ok(ferry_profile_pop());
    assert_fails(ferry_profile_pop(), FERRY_ERR_STATE, "no open region");
}

SUITE_MAIN(cmocka_unit_test(launches_are_counted_on_every_thread),
           cmocka_unit_test(a_warm_launch_allocates_nothing),
           cmocka_unit_test(copies_and_views_are_counted), cmocka_unit_test(a_timer_covers_a_sleep),
           cmocka_unit_test(regions_nest_to_any_depth_and_must_balance))
