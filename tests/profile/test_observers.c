// FERRY_PROFILE, Kokkos tools and NVTX, each watching client.c.
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "apps/programs.h"

static const program_result *observe(const char *variable, const char *value, const char *scene) {
    setenv(variable, value, 1);
    const program_result *result =
        run_program("'%s' %s", build_path("test/profile/profile_client"), scene);
    unsetenv(variable);
    return result;
}

static const char *tool(void) { return build_path("test/profile/profile_tool"); }

static bool on_device(void) {
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    return info.openmp_device >= 0;
}

static int occurrences(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

// The calls column of the row that ends with `name`.
static long calls_of(const char *report, const char *name) {
    assert_contains(report, name);
    const char *row = strstr(report, name);
    while (row[-1] != '%') row--;
    return strtol(row, NULL, 10);
}

static void tables_list_kernels_copies_regions_and_memory(void **state) {
    (void)state;
    const program_result *result = observe("FERRY_PROFILE", "1", "events");
    assert_succeeded(result);
    assert_int_equal(calls_of(result->err, " step\n"), 3);
    assert_int_equal(calls_of(result->err, " norm\n"), 1);
    assert_int_equal(calls_of(result->err, "client.c:"), 1);
    assert_int_equal(calls_of(result->err, " solve\n"), 1);
    assert_int_equal(calls_of(result->err, " field <- mirror\n"), 2);
    assert_contains(result->err, "2   16.0 KiB");
    assert_contains(result->err, space == ferry_host_space() ? "peak memory on host: 16.0 KiB"
                                                             : "peak memory on host: 8.0 KiB");
    assert_null(strstr(result->err, "advice"));
    assert_null(strstr(observe("FERRY_PROFILE", "0", "events")->err, "profile"));
}

static void repeated_copies_to_a_device_are_pointed_out(void **state) {
    (void)state;
    const char *report = observe("FERRY_PROFILE", "1", "copies")->err;
    assert_int_equal(occurrences(report, "'field <- mirror' (60 times) is copied again"),
                     on_device());
}

static void the_error_handlers_exit_still_prints_the_profile(void **state) {
    (void)state;
    const program_result *result = observe("FERRY_PROFILE", "1", "failure");
    assert_refused(result, "FERRY_GRAIN_SIZE is -1");
    assert_int_equal(calls_of(result->err, " step\n"), 1);
    assert_int_equal(calls_of(result->err, " unfinished\n"), 1);
}

static void a_label_stays_on_its_row(void **state) {
    (void)state;
    assert_contains(observe("FERRY_PROFILE", "1", "labels")->err, "a\"b\\c\\x0ad\\x1b ");
}

// Runs in a folder of its own, and returns the one file that the run leaves there.
static const char *trace_of(const char *setting, const char *scene, const char *file_pattern) {
    static char text[8192];
    char folder[] = "/tmp/ferry-trace-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    assert_contains(observe("FERRY_PROFILE", setting, scene)->err, "wrote the trace");
    glob_t found;
    assert_int_equal(glob(file_pattern, 0, NULL, &found), 0);
    FILE *file = fopen(found.gl_pathv[0], "r");
    if (!file) abort();
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    assert_int_equal(system("python3 -m json.tool *.json >/dev/null"), 0);
    unlink(found.gl_pathv[0]);
    globfree(&found);
    assert_int_equal(chdir("/") | rmdir(folder), 0);
    return text;
}

static void a_trace_has_every_event(void **state) {
    (void)state;
    const char *trace = trace_of("run-%p.json", "events", "run-[1-9]*.json");
    assert_int_equal(occurrences(trace, "\"ph\":\"X\",\"cat\":\"for\",\"name\":\"step\""), 3);
    assert_int_equal(occurrences(trace, "\"cat\":\"copy\",\"name\":\"field <- mirror\""), 2);
    assert_int_equal(occurrences(trace, "\"cat\":\"region\",\"name\":\"solve\""), 1);
    assert_int_equal(occurrences(trace, "\"ph\":\"C\""), 4);
}

static void a_trace_escapes_any_label(void **state) {
    (void)state;
    assert_contains(trace_of("t.json", "labels", "t.json"),
                    "\"a\\\"b\\\\c\\u000ad\\u001b \xc3\xa9 \\ufffd \\ufffd\\ufffd\\ufffd %s "
                    "\\ufffd\\ufffd\"");
}

static void a_trace_survives_an_error_and_a_change_of_directory(void **state) {
    (void)state;
    assert_contains(trace_of("t.json", "failure", "t.json"), "\"unfinished\"");
}

static void bad_settings_fail_at_the_start(void **state) {
    (void)state;
    assert_refused(observe("FERRY_PROFILE", "trace.txt", ""), "a file name ending in .json");
    assert_refused(observe("FERRY_PROFILE", "/no/such/folder/t.json", ""),
                   "cannot write '/no/such/folder/t.json'");
    assert_refused(observe("KOKKOS_TOOLS_LIBS", "/no/such/tool.so", ""),
                   "KOKKOS_TOOLS_LIBS: /no/such/tool.so");
}

static void a_kokkos_tool_sees_every_event(void **state) {
    (void)state;
    char text[8192];
    snprintf(text, sizeof text, "%s;/only/the/first/is/opened.so", tool());
    const program_result *result = observe("KOKKOS_TOOLS_LIBS", text, "events");
    assert_succeeded(result);
    const char *memory = on_device() ? "OpenMPTargetSpace" : "Host";
    const int type = on_device() ? 4 : space == ferry_host_space();
    snprintf(text, sizeof text, "init 0 20240906 0\nallocate field %s 8192\n", memory);
    assert_contains(result->out, text);
    snprintf(text, sizeof text, "region solve\nparallel_for step %d\nend parallel_for\n", type);
    assert_contains(result->out, text);
    snprintf(text, sizeof text, "parallel_reduce norm %d\nend parallel_reduce\nparallel_scan ",
             type);
    assert_contains(result->out, text);
    snprintf(text, sizeof text,
             "copy field %s mirror Host 8192\nend copy\nend region\ndeallocate field %s 8192\n"
             "deallocate mirror Host 8192\nfinalize\n",
             memory, memory);
    assert_contains(result->out, text);
}

static void a_kokkos_tool_never_sees_what_would_abort_it(void **state) {
    (void)state;
    assert_contains(observe("KOKKOS_TOOLS_LIBS", tool(), "labels")->out,
                    "region (unlabelled)\nend region\nfinalize\n");
    assert_contains(observe("KOKKOS_TOOLS_LIBS", tool(), "failure")->out, "end region\nfinalize\n");
    const program_result *result = observe("KOKKOS_TOOLS_LIBS", tool(), "threads");
    assert_succeeded(result);
    assert_int_equal(occurrences(result->out, "parallel_for concurrent"), 100);
}

static void queued_work_and_waits_are_seen(void **state) {
    (void)state;
    const char *calls = observe("KOKKOS_TOOLS_LIBS", tool(), "queue")->out;
    assert_int_equal(occurrences(calls, "parallel_for queued"), 1);
    assert_int_equal(occurrences(calls, "fence ferry_queue_wait"), 1);
}

static void every_kokkos_symbol_is_optional(void **state) {
    (void)state;
    assert_succeeded(observe("KOKKOS_TOOLS_LIBS", "libm.so.6", "events"));
}

static void nvtx_gets_nested_ranges(void **state) {
    (void)state;
    const char *calls = observe("NVTX_INJECTION64_PATH", tool(), "events")->out;
    assert_contains(calls, "push solve\npush step\npop\n");
    assert_contains(calls, "push field <- mirror\npop\npop\n");
}

SUITE_MAIN(cmocka_unit_test(tables_list_kernels_copies_regions_and_memory),
           cmocka_unit_test(repeated_copies_to_a_device_are_pointed_out),
           cmocka_unit_test(the_error_handlers_exit_still_prints_the_profile),
           cmocka_unit_test(a_label_stays_on_its_row), cmocka_unit_test(a_trace_has_every_event),
           cmocka_unit_test(a_trace_escapes_any_label),
           cmocka_unit_test(a_trace_survives_an_error_and_a_change_of_directory),
           cmocka_unit_test(bad_settings_fail_at_the_start),
           cmocka_unit_test(a_kokkos_tool_sees_every_event),
           cmocka_unit_test(a_kokkos_tool_never_sees_what_would_abort_it),
           cmocka_unit_test(queued_work_and_waits_are_seen),
           cmocka_unit_test(every_kokkos_symbol_is_optional),
           cmocka_unit_test(nvtx_gets_nested_ranges))
