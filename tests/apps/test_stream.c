#include <string.h>

#include "programs.h"

static void the_default_run_prints_babelstreams_table(void **state) {
    (void)state;
    const program_result *run = run_program("ferry-stream -s 12500 -n 3");
    assert_succeeded(run);
    assert_contains(run->out, "Array size: 0.1 MB\nTotal size: 0.3 MB\n");
    assert_contains(run->out, ferry_space_name(space));
    assert_contains(run->out,
                    "Function    MB/s        Min (sec)   Max         Average     \nCopy ");
    assert_contains(run->out, "\nDot ");
    assert_null(strstr(run->out, "Nstream"));
}

static void csv_follows_the_selection_precision_and_unit(void **state) {
    (void)state;
    const program_result *run = run_program(
        "ferry-stream -s 1001 -n 4 --csv --float --only All --order Isolated --gibibytes");
    assert_succeeded(run);
    const char start[] = "function,num_times,n_elements,sizeof,max_GiB_per_sec,min_runtime,max_"
                         "runtime,avg_runtime\nCopy,4,1001,4,";
    assert_memory_equal(run->out, start, strlen(start));
    assert_contains(run->out, "\nNstream,4,1001,4,");
}

static void bandwidth_is_bytes_over_the_least_time(void **state) {
    (void)state;
    const program_result *run = run_program("ferry-stream -s 1000 -n 5 --json -o Triad");
    assert_succeeded(run);
    assert_contains(run->out, "\"verified\": true");
    assert_within(json_number(run, "bandwidth") * json_number(run, "min_runtime"), 0.024, 1e-12);
}

static void lists_and_mistakes(void **state) {
    (void)state;
    assert_string_equal(run_program("ferry-stream --print-names")->out,
                        "Copy\nMul\nAdd\nTriad\nDot\nNstream\n");
    assert_contains(run_program("ferry-stream --list")->out, ": host\n");
    assert_contains(run_program("ferry-stream --help")->out, "repetitions (default 100)");
    assert_refused(run_program("ferry-stream -n 1"), "at least 2");
    assert_refused(run_program("ferry-stream --device 99"), "no device 99");
    assert_refused(run_program("ferry-stream --space gpu"), "gpu");
    assert_refused(run_program("ferry-stream -s 10 -n 2 >/dev/full"), "cannot write the output");
}

SUITE_MAIN(cmocka_unit_test(the_default_run_prints_babelstreams_table),
           cmocka_unit_test(csv_follows_the_selection_precision_and_unit),
           cmocka_unit_test(bandwidth_is_bytes_over_the_least_time),
           cmocka_unit_test(lists_and_mistakes))
