#include <stdlib.h>
#include <string.h>

#include "programs.h"

static const program_result *run_class_s(const char *kernel) {
    const program_result *run = run_program("ferry-npb --json %s S", kernel);
    assert_succeeded(run);
    assert_contains(run->out, ferry_space_name(space));
    assert_contains(run->out, "\"verified\": true");
    return run;
}

static void ep_gives_the_published_sums_and_counts(void **state) {
    (void)state;
    const program_result *run = run_class_s("ep");
    assert_within(json_number(run, "sx"), -3247.834652034740, 1e-6);
    assert_within(json_number(run, "sy"), -6958.407078382297, 1e-6);
    assert_contains(run->out, "[6140517, 5865300, 1100361, 68546, 1648, 17, 0, 0, 0, 0]");
    assert_within(json_number(run, "mops") * json_number(run, "seconds"), 33.554432, 1e-9);
}

static void is_passes_every_probe_and_sorts(void **state) {
    (void)state;
    assert_contains(run_class_s("is")->out, "\"probes_passed\": 50, \"out_of_order\": 0");
}

static void cg_gives_the_published_zeta(void **state) {
    (void)state;
    const char *warp = getenv("FERRY_EMULATED_WARP");
    if (warp && strcmp(warp, "64") == 0)
        skip_because("emulating 1700 launches is slow, and both warp widths do the same");
    assert_within(json_number(run_class_s("cg"), "zeta"), 8.5971775078648, 1e-11);
}

static void mg_gives_the_published_norm(void **state) {
    (void)state;
    assert_within(json_number(run_class_s("mg"), "norm"), 0.5307707005734e-4, 1e-14);
}

static void unknown_kernels_and_classes_are_refused(void **state) {
    (void)state;
    assert_refused(run_program("ferry-npb ft S"), "KERNEL must be ep, is, cg or mg");
    assert_refused(run_program("ferry-npb ep D"), "CLASS must be S, W, A, B or C");
}

SUITE_MAIN(cmocka_unit_test(ep_gives_the_published_sums_and_counts),
           cmocka_unit_test(is_passes_every_probe_and_sorts),
           cmocka_unit_test(cg_gives_the_published_zeta),
           cmocka_unit_test(mg_gives_the_published_norm),
           cmocka_unit_test(unknown_kernels_and_classes_are_refused))
