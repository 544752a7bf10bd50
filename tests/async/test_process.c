// What takes a process of its own: faults in kernels, exit with work pending, and fork.
#include <stdlib.h>
#include <string.h>

#include "apps/programs.h"

#define CLIENT "../test/async/client"

static bool is_device(void) { return !space_is("host") && !space_is("serial"); }

static void assert_one_error(const program_result *result, const char *launch) {
    assert_refused(result, launch);
    assert_contains(result->err, "client.c:");
    assert_null(strstr(result->err, "omptarget"));
    assert_null(strstr(result->err, "'after'"));
    assert_null(strstr(result->err, "'before'"));
}

static void a_fault_names_its_launch(void **state) {
    (void)state;
    if (!space_is("nvidia") && !space_is("emulated")) skip_because("the fault would be a crash");
    static const char *const cases[] = {"fault", "fault-async", "fault-batch", "fault-queue"};
    for (size_t n = 0; n < sizeof cases / sizeof cases[0]; n++)
        assert_one_error(run_program(CLIENT " %s", cases[n]), "FERRY_PARALLEL_FOR 'culprit'");
}

static void recursion_works_or_is_named(void **state) {
    (void)state;
    const program_result *result = run_program(CLIENT " recurse 320");
    assert_succeeded(result);
    assert_string_equal(result->out, "320\n");
    if (!space_is("nvidia")) return;
    result = run_program(CLIENT " recurse 1000000");
    assert_one_error(result, "FERRY_PARALLEL_REDUCE 'recursion'");
    assert_contains(result->err, "overflowed its stack");
}

static void queued_work_is_finished_at_exit(void **state) {
    (void)state;
    const program_result *result = run_program(CLIENT " exit");
    assert_succeeded(result);
    assert_string_equal(result->out, "mark 300\n");
}

static void a_forked_child_works_or_is_refused(void **state) {
    (void)state;
    const program_result *result = run_program(CLIENT " fork");
    if (is_device())
        assert_refused(result, "'child': a process made by fork cannot use");
    else
        assert_succeeded(result);
}

static void output_keeps_its_order_in_a_batch(void **state) {
    (void)state;
    assert_string_equal(run_program(CLIENT " print")->out, "kernel 0\nhost 0\nkernel 1\nhost 1\n");
}

static void a_profile_counts_each_launch_of_a_batch(void **state) {
    (void)state;
    setenv("FERRY_PROFILE", "1", 1);
    const program_result *result = run_program(CLIENT " batch");
    unsetenv("FERRY_PROFILE");
    assert_succeeded(result);
    const char *row = strstr(result->err, "culprit");
    assert_non_null(row);
    while (row > result->err && row[-1] != '\n') row--;
    assert_non_null(memmem(row, strcspn(row, "\n"), " 4 ", 3));
}

SUITE_MAIN(cmocka_unit_test(a_fault_names_its_launch),
           cmocka_unit_test(recursion_works_or_is_named),
           cmocka_unit_test(queued_work_is_finished_at_exit),
           cmocka_unit_test(a_forked_child_works_or_is_refused),
           cmocka_unit_test(output_keeps_its_order_in_a_batch),
           cmocka_unit_test(a_profile_counts_each_launch_of_a_batch))
