#include <endian.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "heat/mesh.h"
#include "heat/published.h"
#include "programs.h"

// Two cells, one above the other, with u = 8 below and 2 above, and K = 0.25 * (1/2 + 1/1) / 2.
#define TWO_CELLS(lines)                                                                \
    "*tea\nx_cells=1\ny_cells=2\nxmax=3\nymax=2\ninitial_timestep=0.25\nend_step=1\n"   \
    "state 1 density=1 energy=2\n"                                                      \
    "state 2 density=2 energy=4 geometry=rectangle xmin=0 xmax=3 ymin=0 ymax=1\n" lines \
    "\n*endtea\n"

// Nothing here is exact in binary, and the rows do not divide evenly among the ranks.
#define ROUGH_DECK                                                                                 \
    "*tea\nx_cells=6\ny_cells=7\nxmax=0.7\nymax=1.1\ninitial_timestep=0.0003\nend_step=2\neps=1e-" \
    "3\n"                                                                                          \
    "state 1 density=0.7 energy=0.3\n"                                                             \
    "state 2 density=1.9 energy=11 geometry=circle xmin=0.3 ymin=0.45 radius=0.27\n*endtea\n"

enum { FILE_SIZE = 4096 };

static char folder[FILE_SIZE / 2], png_path[FILE_SIZE], vtk_path[FILE_SIZE];

static int make_folder(void **state) {
    (void)state;
    snprintf(folder, sizeof folder, "%s.d", scratch_text(""));
    snprintf(png_path, sizeof png_path, "%s/field.png", folder);
    snprintf(vtk_path, sizeof vtk_path, "%s/field.vtk", folder);
    return mkdir(folder, 0700);
}

// Fails if a run has left anything else behind.
static int remove_folder(void **state) {
    (void)state;
    unlink(png_path);
    unlink(vtk_path);
    return rmdir(folder);
}

static size_t load(const char *path, char content[FILE_SIZE]) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        fail_msg("cannot open %s", path);
        return 0;
    }
    size_t size = fread(content, 1, FILE_SIZE - 1, file);
    content[size] = '\0';
    fclose(file);
    return size;
}

static bool is_emulated(void) { return strstr(ferry_space_name(space), "emulated"); }

static const program_result *solve(const char *options, const char *deck) {
    return run_program("ferry-heat --json %s '%s'", options, scratch_text(deck));
}

static const program_result *solve_on(int ranks, const char *options, const char *deck) {
    return run_program("'%s' -n %d '%s' --json %s '%s'", source_path("tests/mpi/mpirun"), ranks,
                       build_path("bin/ferry-heat"), options, scratch_text(deck));
}

static void assert_verified(const char *options, const char *path, double temperature) {
    const program_result *run = run_program("ferry-heat --json %s '%s'", options, path);
    assert_succeeded(run);
    assert_null(strstr(run->err, "ignoring"));
    assert_contains(run->out, ferry_space_name(space));
    assert_contains(run->out, "\"verified\": true");
    assert_within(json_number(run, "temperature") / temperature, 1, 1e-9);
}

#define SMALLER "x_cells=64\ny_cells=64\nend_step=1"

// A scratch copy of a deck, with settings that replace its own.
static const char *altered(const char *path, const char *settings) {
    char deck[2 * FILE_SIZE];
    load(path, deck);
    sprintf(strstr(deck, "*endtea"), "%s\n*endtea\n", settings);
    return scratch_text(deck);
}

static void our_decks_give_the_published_temperatures(void **state) {
    (void)state;
    assert_verified("", source_path("apps/heat/decks/channel-10.in"), 157.55084183279294);
    if (is_emulated()) return;
    assert_verified("--fuse=never", altered(source_path("apps/heat/decks/channel-250.in"), SMALLER),
                    108.4697720003111);
}

static void tealeaf_s_own_decks_are_read(void **state) {
    (void)state;
    if (!shared_data_path("tealeaf") || is_emulated())
        skip_because(
            "it needs TeaLeaf's decks in ../shared/data, and a space that is not emulated");
    assert_verified("", shared_data_path("tealeaf/tea_bm_1.in"), 157.55084183279294);
    assert_verified("", altered(shared_data_path("tealeaf/tea.in"), SMALLER), 108.4697720003111);
    if (strcmp(ferry_space_name(space), "serial") != 0)
        assert_verified("", shared_data_path("tealeaf/tea_bm_2.in"), 106.27221178646569);
}

// The difference between the two cells shrinks by 1 + 2 K.
static void two_cells_follow_the_formula(void **state) {
    (void)state;
    const program_result *run = solve("--fuse=never", TWO_CELLS(""));
    assert_within(json_number(run, "temperature"), 3 * (15 + 3 / 1.375), 1e-13);
    assert_within(json_number(run, "energy"), 30, 1e-13);
    assert_null(strstr(run->out, "verified"));
    run = solve("", TWO_CELLS("coefficient_inverse_density"));
    assert_within(json_number(run, "temperature"), 3 * (15 + 3 / 1.75), 1e-13);
}

static double temperature_after_three_iterations(bool unfused) {
    static heat_deck deck;
    heat_standard_deck(&deck, 27, 1);
    heat_mesh mesh = heat_mesh_create(space, job_split(deck.nx, deck.ny));
    mesh.unfused = unfused;
    heat_mesh_paint(&mesh, &deck);
    heat_end_step(&mesh,
                  heat_iterate(&mesh, heat_iterate(&mesh, heat_begin_step(&mesh), 0, 1), 0, 3));
    double temperature = heat_summarise(&mesh, &deck).temperature;
    heat_mesh_destroy(&mesh);
    return temperature;
}

static void the_fused_solver_pauses_and_resumes_like_the_plain_one(void **state) {
    (void)state;
    double expected = temperature_after_three_iterations(true);
    assert_within(temperature_after_three_iterations(false), expected, 1e-11);
}

static void each_geometry_takes_its_cells(void **state) {
    (void)state;
    const program_result *run = solve(
        "", "*tea\nxmax=1\nymax=1\nend_step=0\nstate 1 density=1 energy=0\n"
            "state 2 density=1 energy=1 geometry=circle xmin=0.75 ymin=0.25 radius=0.11\n"
            "state 3 density=1 energy=10 geometry=rectangle xmin=0.1 xmax=0.3 ymin=0.55 ymax=0.61\n"
            "state 4 density=1 energy=100 geometry=point xmin=0.3 ymin=0.6\n"
            "state 5 density=1 energy=1000 geometry=point xmin=1 ymin=1\n"
            "state 6 density=1 energy=10000 geometry=point xmin=-0.01 ymin=0.5\n*endtea\n");
    assert_succeeded(run);
    assert_within(100 * json_number(run, "energy"), 1145, 1e-9);
}

static void a_uniform_field_needs_no_iterations(void **state) {
    (void)state;
    const program_result *run = solve("", "*tea\nend_step=2\nstate 1 density=2 energy=3\n*endtea");
    assert_succeeded(run);
    assert_within(json_number(run, "iterations"), 0, 0);
    assert_within(json_number(run, "temperature"), 120000, 0);
}

static void doubts_are_warnings_and_wrong_answers_are_failures(void **state) {
    (void)state;
    const program_result *run = solve("", TWO_CELLS("use_cg\nend_step=0\n*endtea\nx_cells=5"));
    assert_succeeded(run);
    assert_contains(run->err, "line 11: end_step replaces its value from line 7");
    assert_contains(run->err, "line 13: ignoring x_cells");
    assert_refused(solve("", TWO_CELLS("x_cells=1e9\ny_cells=1e9")), "'field'");
    assert_refused(
        solve("", TWO_CELLS("initial_timestep=1e50\nymax=1e-50\nxmax=1e-50\n"
                            "state 3 density=1e-50 energy=1e50 geometry=point xmin=0 ymin=0")),
        "overflows");

    run = run_program("ferry-heat --json '%s'",
                      altered(source_path("apps/heat/decks/channel-10.in"), "max_iters=1"));
    assert_refused(run, "10 of 10 steps did not converge");
    assert_contains(run->out, "\"verified\": false");
}

static void assert_vtk_array(const char *vtk, size_t size, const char *heading, double below,
                             double above) {
    const char *found = memmem(vtk, size, heading, strlen(heading));
    assert_non_null(found);
    uint64_t bits[2];
    double values[2];
    memcpy(bits, found + strlen(heading), sizeof bits);
    for (int n = 0; n < 2; n++) bits[n] = be64toh(bits[n]);
    memcpy(values, bits, sizeof values);
    assert_within(values[0], below, 1e-14);
    assert_within(values[1], above, 1e-14);
}

static void the_field_is_saved_the_right_way_up(void **state) {
    (void)state;
    assert_succeeded(run_program("ferry-heat --png '%s' --vtk '%s' '%s'", png_path, vtk_path,
                                 scratch_text(TWO_CELLS(""))));
    png_image image = {.version = PNG_IMAGE_VERSION};
    png_byte pixels[6];
    assert_true(png_image_begin_read_from_file(&image, png_path));
    assert_true(image.width == 1 && image.height == 2);
    image.format = PNG_FORMAT_RGB;
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    assert_memory_equal(pixels, "\0\0\0\xff\xff\xff", 6);

    char vtk[FILE_SIZE];
    size_t size = load(vtk_path, vtk);
    assert_contains(vtk, "DIMENSIONS 2 3 1\nORIGIN 0 0 0\nSPACING 3 1 1\nCELL_DATA 2\n");
    assert_vtk_array(vtk, size, "temperature 1 2 double\n", 5 + 3 / 1.375, 5 - 3 / 1.375);
    assert_vtk_array(vtk, size, "density 1 2 double\n", 2, 1);
    assert_vtk_array(vtk, size, "energy 1 2 double\n", (5 + 3 / 1.375) / 2, 5 - 3 / 1.375);
}

static void a_failed_save_loses_nothing(void **state) {
    (void)state;
    const char *deck = scratch_text(TWO_CELLS("end_time=0"));
    const program_result *run = run_program("ferry-heat --png '%s/no/such.png' '%s'", folder, deck);
    assert_refused(run, "No such file");
    assert_string_equal(run->out, "");

    char before[FILE_SIZE], after[FILE_SIZE];
    assert_succeeded(run_program("ferry-heat --png '%s' '%s'", png_path, deck));
    size_t size = load(png_path, before);
    // libpng refuses a picture this wide.
    assert_refused(run_program("ferry-heat --space serial --png '%s' '%s'", png_path,
                               scratch_text(TWO_CELLS("end_time=0\nx_cells=1000001\ny_cells=1"))),
                   "cannot save");
    assert_int_equal(load(png_path, after), size);
    assert_memory_equal(before, after, size);
}

static void exact_runs_agree_in_every_bit(void **state) {
    (void)state;
    char options[2 * FILE_SIZE], expected[FILE_SIZE], field[FILE_SIZE];
    snprintf(options, sizeof options, "--space serial --exact --vtk '%s'", vtk_path);
    const double temperature = json_number(solve(options, ROUGH_DECK), "temperature");
    const size_t size = load(vtk_path, expected);
    const char *on_this_space = strstr(options, "--exact");
    for (int ranks = 1; ranks <= (HAS_MPI ? 4 : 1); ranks += is_emulated() ? 2 : 1) {
        unlink(vtk_path);
        const program_result *run = ranks == 1 ? solve(on_this_space, ROUGH_DECK)
                                               : solve_on(ranks, on_this_space, ROUGH_DECK);
        assert_succeeded(run);
        assert_within(json_number(run, "ranks"), ranks, 0);
        assert_within(json_number(run, "temperature"), temperature, 0);
        assert_int_equal(load(vtk_path, field), size);
        assert_memory_equal(field, expected, size);
    }
}

static void ranks_may_outnumber_rows(void **state) {
    (void)state;
    if (!HAS_MPI) skip_because("this build has no MPI");
    const program_result *run = solve_on(3, "", TWO_CELLS(""));
    assert_succeeded(run);
    assert_within(json_number(run, "temperature"), 3 * (15 + 3 / 1.375), 1e-13);
}

static void a_failure_on_one_rank_ends_the_job(void **state) {
    (void)state;
    if (!HAS_MPI || space != ferry_host_space()) skip_because("it needs MPI and the host space");
    assert_refused(solve_on(2, "", TWO_CELLS("eps=-1")), "line 10: eps is '-1'");
    char second_rank[3 * FILE_SIZE];
    snprintf(second_rank, sizeof second_rank, "'%s' : -n 1 '%s' --space abacus", scratch_text(""),
             build_path("bin/ferry-heat"));
    assert_refused(solve_on(2, second_rank, TWO_CELLS("")), "ferry-heat: rank 2: ");
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

static void no_file_is_used_twice(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--vtk ./deck.in deck.in", "the input"},
        {"--vtk deck.in - < deck.in", "the input"},
        {"--png o.out --vtk ./o.out deck.in", "another output"},
        {"--png link --vtk o.out deck.in", "another output"},
        {"--png - --vtk /dev/stdout deck.in", "another output"},
        {"--png - --json deck.in", "--json"},
        {"--png report deck.in > report", "standard output"},
    };
    const char *deck = scratch_text(TWO_CELLS("end_time=0"));
    assert_succeeded(
        run_program("cp '%s' '%s/deck.in'; ln -s o.out '%s/link'", deck, folder, folder));
    for (size_t n = 0; n < sizeof cases / sizeof *cases; n++)
        assert_refused(run_program("(cd '%s'; ferry-heat %s)", folder, cases[n][0]), cases[n][1]);
    assert_succeeded(run_program(
        "cd '%s' && cmp deck.in '%s' && test ! -e o.out && rm deck.in link report", folder, deck));
    assert_succeeded(run_program("ferry-heat --png /dev/null --vtk /dev/null '%s'", deck));
}

static void a_dash_is_standard_output(void **state) {
    (void)state;
    const program_result *run = run_program("ferry-heat --vtk - '%s'", scratch_text(TWO_CELLS("")));
    assert_succeeded(run);
    assert_memory_equal(run->out, "# vtk DataFile", 14);
    assert_contains(run->err, "1 x 2 cells");
}

SUITE_MAIN(cmocka_unit_test(our_decks_give_the_published_temperatures),
           cmocka_unit_test(tealeaf_s_own_decks_are_read),
           cmocka_unit_test(two_cells_follow_the_formula),
           cmocka_unit_test(the_fused_solver_pauses_and_resumes_like_the_plain_one),
           cmocka_unit_test(each_geometry_takes_its_cells),
           cmocka_unit_test(a_uniform_field_needs_no_iterations),
           cmocka_unit_test(doubts_are_warnings_and_wrong_answers_are_failures),
           IN_FOLDER(the_field_is_saved_the_right_way_up), IN_FOLDER(a_failed_save_loses_nothing),
           IN_FOLDER(exact_runs_agree_in_every_bit), cmocka_unit_test(ranks_may_outnumber_rows),
           cmocka_unit_test(a_failure_on_one_rank_ends_the_job), IN_FOLDER(no_file_is_used_twice),
           cmocka_unit_test(a_dash_is_standard_output))
