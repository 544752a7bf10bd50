// Starting and stopping Ferry, and finding and describing spaces.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

static int64_t sum_below_100(ferry_space where) {
    int64_t sum = -1;
    FERRY_PARALLEL_REDUCE(where, FERRY_RANGE(i, 0, 100), FERRY_SUM(sum)) {
        sum += i;
    }
    return sum;
}

static void calls_are_counted(void **state) {
    (void)state;
    assert_ok(ferry_init(&(ferry_config){.space = "only the first call's matters"}));
    assert_ok(ferry_finalize());
    assert_ptr_equal(ferry_default_space(), space);

    assert_ok(ferry_finalize());
    ferry_space found = NULL;
    assert_null(ferry_default_space());
    assert_string_equal(ferry_default_space_reason(), "");
    assert_fails(ferry_space_find("host", &found), FERRY_ERR_STATE, "call ferry_init");
    assert_fails(ferry_finalize(), FERRY_ERR_STATE, "no matching ferry_init");
    assert_ok(ferry_init(NULL));
}

static void handles_outlive_a_hundred_restarts(void **state) {
    (void)state;
    for (int round = 0; round < 100; round++) {
        assert_ok(ferry_finalize());
        assert_ok(ferry_init(NULL));
        assert_ptr_equal(ferry_default_space(), space);
        if (round % 25 == 0) assert_int_equal(sum_below_100(space), 4950);
    }
}

static void *share_ferry(void *failures) {
    for (int round = 0; round < 10; round++) {
        ferry_space found = NULL;
        if (ferry_init(NULL) != FERRY_OK ||
            ferry_space_find(ferry_space_name(space), &found) != FERRY_OK || found != space ||
            sum_below_100(found) != 4950 || ferry_finalize() != FERRY_OK)
            ++*(int *)failures;
    }
    return NULL;
}

static void threads_start_and_stop_it_together(void **state) {
    (void)state;
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    int failures[THREADS] = {0};
    assert_ok(ferry_finalize());
    for (int t = 0; t < THREADS; t++)
        assert_int_equal(pthread_create(&threads[t], NULL, share_ferry, &failures[t]), 0);
    for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
    assert_null(ferry_default_space());
    assert_ok(ferry_init(NULL));
    for (int t = 0; t < THREADS; t++) assert_int_equal(failures[t], 0);
}

static void assert_setting_is_refused(const char *variable, const char *value, const char *text) {
    const char *current = getenv(variable);
    char *former = current ? strdup(current) : NULL;
    setenv(variable, value, 1);
    const ferry_status status = ferry_init(NULL);
    former ? setenv(variable, former, 1) : unsetenv(variable);
    free(former);
    assert_int_not_equal(status, FERRY_OK);
    assert_contains(ferry_last_error(), variable);
    assert_contains(ferry_last_error(), text);
}

static void a_failed_start_changes_nothing(void **state) {
    (void)state;
    assert_ok(ferry_finalize());
    assert_fails(ferry_init(&(ferry_config){.space = "cuda"}), FERRY_ERR_SPACE, "nvidia");
    assert_fails(ferry_init(&(ferry_config){.threads = -1}), FERRY_ERR_ARGUMENT, "threads");
    assert_fails(ferry_init(&(ferry_config){.local_rank = 2, .local_ranks = 2}), FERRY_ERR_ARGUMENT,
                 "local rank 2 of 2");
    assert_setting_is_refused("FERRY_SPACE", "gpu", "no space 'gpu'");
    assert_setting_is_refused("FERRY_SPIN", "maybe", "0 or 1");
    assert_setting_is_refused("FERRY_BIND", "2", "0 or 1");
    assert_setting_is_refused("FERRY_EMULATED_WARP", "48", "32 or 64");
    assert_setting_is_refused("OMPI_COMM_WORLD_LOCAL_RANK", "1x", "number");
    assert_null(ferry_default_space());
    assert_ok(ferry_init(NULL));
}

static void the_application_overrules_the_environment(void **state) {
    (void)state;
    ferry_space_info info;
    assert_ok(ferry_finalize());
    assert_ok(ferry_init(&(ferry_config){.space = "serial", .threads = 3}));
    assert_string_equal(ferry_space_name(ferry_default_space()), "serial");
    assert_contains(ferry_default_space_reason(), "application");
    assert_ok(ferry_space_query(ferry_host_space(), &info));
    assert_int_equal(info.threads, 3);
    assert_int_equal(sum_below_100(ferry_host_space()), 4950);
    assert_ok(ferry_finalize());
    assert_ok(ferry_init(NULL));
}

static void bad_names_are_refused(void **state) {
    (void)state;
    const char *const names[] = {"",          "hosts",     "host:0",    "auto:0",      "nvidia:",
                                 "nvidia:-1", "nvidia:1x", "nvidia: 0", "emulatedness"};
    ferry_space found = space;
    for (size_t n = 0; n < sizeof names / sizeof names[0]; n++)
        assert_fails(ferry_space_find(names[n], &found), FERRY_ERR_SPACE, "there is no space");
    assert_fails(ferry_space_find("nvidia:99", &found), FERRY_ERR_SPACE, "'nvidia:99'");
    assert_fails(ferry_space_find("emulated:4294967296", &found), FERRY_ERR_SPACE, "cannot use");
    assert_fails(ferry_space_find(NULL, &found), FERRY_ERR_ARGUMENT, "name");
    assert_ptr_equal(found, space);
}

static void every_listed_space_runs_under_its_name(void **state) {
    (void)state;
    ferry_space spaces[64];
    int count = 0;
    assert_ok(ferry_space_list(spaces, 64, &count));
    assert_true(count >= 2);
    for (int s = 0; s < count; s++) {
        ferry_space found = NULL;
        assert_ok(ferry_space_find(ferry_space_name(spaces[s]), &found));
        assert_ptr_equal(found, spaces[s]);
        assert_int_equal(sum_below_100(found), 4950);
    }
}

static void emulated_devices_are_not_gpus(void **state) {
    (void)state;
    ferry_space chosen = NULL;
    ferry_space_info info;
    assert_ok(ferry_space_find("auto", &chosen));
    assert_null(strstr(ferry_space_name(chosen), "emulated"));
    if (strcmp(ferry_space_name(space), "emulated") != 0) return;
    const char *width = getenv("FERRY_EMULATED_WARP");
    assert_ok(ferry_space_query(space, &info));
    assert_false(info.is_gpu);
    assert_int_equal(info.multiprocessors, 3);
    assert_int_equal(info.warp_width, width && strcmp(width, "64") == 0 ? 64 : 32);
}

static void a_space_describes_itself(void **state) {
    (void)state;
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    assert_true(info.architecture[0] && info.cpus[0]);
    assert_true(info.multiprocessors >= 1 && info.threads >= 1);
    assert_true(info.free_memory > 0 && info.total_memory > 0);
    assert_int_equal(strlen(info.pci), info.is_gpu ? strlen("0000:18:00.0") : 0);
    assert_int_equal(info.ordinal >= 0, info.is_gpu);
    assert_fails(ferry_space_query(NULL, &info), FERRY_ERR_ARGUMENT, "space");
}

SUITE_MAIN(cmocka_unit_test(calls_are_counted),
           cmocka_unit_test(handles_outlive_a_hundred_restarts),
           cmocka_unit_test(threads_start_and_stop_it_together),
           cmocka_unit_test(a_failed_start_changes_nothing),
           cmocka_unit_test(the_application_overrules_the_environment),
           cmocka_unit_test(bad_names_are_refused),
           cmocka_unit_test(every_listed_space_runs_under_its_name),
           cmocka_unit_test(emulated_devices_are_not_gpus),
           cmocka_unit_test(a_space_describes_itself))
