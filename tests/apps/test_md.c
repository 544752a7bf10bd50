#include "common/lines.h"
#include "md/md.h"
#include "programs.h"

static const program_result *melt(const char *options) {
    const program_result *run = run_program("ferry-md --json %s", options);
    assert_succeeded(run);
    assert_contains(run->out, ferry_space_name(space));
    return run;
}

static void assert_thermo(const program_result *run, double temperature, double energy,
                          double pressure) {
    assert_within(json_number(run, "temperature"), temperature, 1e-6);
    assert_within(json_number(run, "pair_energy"), energy, 1e-6);
    assert_within(json_number(run, "pressure"), pressure, 1e-6);
    assert_contains(run->out, "\"verified\": true");
}

static void both_recipes_match_their_published_logs(void **state) {
    (void)state;
    assert_thermo(melt("--cells 10 --temperature 3 --steps 50"), 1.6842865, -4.8082494, 5.5666131);
    assert_thermo(melt("--cells 10 --velocities minimd"), 0.7208599, -5.701261, 0.5236926);
}

// With two bins a side, the bins to the left and to the right are the same one.
static void the_smallest_box_counts_each_pair_once(void **state) {
    (void)state;
    const program_result *run = melt("--cells 4 --steps 25 --temperature 0");
    assert_within(json_number(run, "atoms"), 256, 0);
    assert_within(json_number(run, "pair_energy"), -6.7733681, 1e-7);
}

static void lists_grow_when_they_overflow(void **state) {
    (void)state;
    md_system md = md_create(space, 6, 1, MD_MINIMD);
    md_reserve_neighbours(&md, 77);
    md_rebuild(&md);
    assert_true(FERRY_EXTENT(md.neighbours, 1) >= 78);
    assert_within(md_measure(&md).pair_energy, -6.7733681, 1e-7);
    md_destroy(&md);
}

static void a_run_repeats_exactly(void **state) {
    (void)state;
    const char options[] = "--cells 6 --steps 45";
    double pressure = json_number(melt(options), "pressure");
    assert_within(json_number(melt(options), "pressure"), pressure, 0);
}

static void xyz_lists_the_atoms_in_lattice_order(void **state) {
    (void)state;
    const char *path = scratch_text("old");
    assert_succeeded(run_program("ferry-md --cells 4 --steps 0 --xyz '%s'", path));
    app_lines *lines = app_lines_open(path);
    assert_string_equal(app_lines_next(lines), "256");
    assert_contains(app_lines_next(lines), "Lattice=\"6.7183847655 0 0 ");
    assert_string_equal(app_lines_next(lines), "Ar 0.0000000000 0.0000000000 0.0000000000");
    assert_string_equal(app_lines_next(lines), "Ar 1.6795961914 0.0000000000 0.0000000000");
    while (app_lines_next(lines)) continue;
    assert_int_equal(app_lines_number(lines), 258);
    app_lines_close(lines);
}

static void a_failed_save_keeps_the_old_xyz(void **state) {
    (void)state;
    const char *path = scratch_text("old");
    assert_refused(
        run_program(
            "trap '' XFSZ; ulimit -f 8; ferry-md --space host --cells 4 --steps 0 --xyz '%s'",
            path),
        "File too large");
    assert_string_equal(run_program("cat '%s'*", path)->out, "old");
}

static void impossible_runs_are_explained(void **state) {
    (void)state;
    assert_refused(run_program("ferry-md --cells 3"), "from 4 to");
    assert_refused(run_program("ferry-md --xyz /no/such/file"), "cannot save '/no/such/file'");
    assert_refused(run_program("ferry-md --cells 4 --temperature 1e4"), "lower --temperature");
    assert_refused(run_program("ferry-md --cells 4 --temperature 1e4 --steps 10"),
                   "lower --temperature");
    assert_refused(run_program("ferry-md --cells 4 --temperature 1e308"), "lower --temperature");
}

SUITE_MAIN(cmocka_unit_test(both_recipes_match_their_published_logs),
           cmocka_unit_test(the_smallest_box_counts_each_pair_once),
           cmocka_unit_test(lists_grow_when_they_overflow), cmocka_unit_test(a_run_repeats_exactly),
           cmocka_unit_test(xyz_lists_the_atoms_in_lattice_order),
           cmocka_unit_test(a_failed_save_keeps_the_old_xyz),
           cmocka_unit_test(impossible_runs_are_explained))
