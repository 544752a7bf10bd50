#include <stdio.h>
#include <string.h>

#include "programs.h"

#define GENERAL "%%MatrixMarket matrix coordinate real general\n"
#define SYMMETRIC "%%MatrixMarket matrix coordinate real symmetric\n"

static const program_result *solve(const char *path) {
    return run_program("ferry-cg --json '%s'", path);
}

static void assert_solved(const program_result *run, int rows, int nonzeros, double frobenius) {
    assert_succeeded(run);
    assert_contains(run->out, ferry_space_name(space));
    assert_contains(run->out, "\"converged\": true");
    assert_within(json_number(run, "rows"), rows, 0);
    assert_within(json_number(run, "nonzeros"), nonzeros, 0);
    assert_within(json_number(run, "frobenius") / frobenius, 1, 1e-9);
    assert_within(json_number(run, "relative_residual"), 0, 1e-8);
}

static void a_file_is_mirrored_summed_and_solved(void **state) {
    (void)state;
    const program_result *run = solve(
        scratch_text(SYMMETRIC "3 3 7\n3 3 2.5\n1 1 4\n2 1 -3\n2 2 5\n3 2 2\n2 1 2\n3 3 3.5\n"));
    assert_solved(run, 3, 7, sqrt(87));
    assert_within(json_number(run, "iterations"), 3, 0);
}

static void extreme_scales_neither_overflow_nor_underflow(void **state) {
    (void)state;
    assert_solved(solve(scratch_text(GENERAL "2 2 2\n1 1 3e200\n2 2 4e200\n")), 2, 2, 5e200);
    assert_solved(solve(scratch_text(GENERAL "2 2 2\n1 1 3e-200\n2 2 4e-200\n")), 2, 2, 5e-200);
}

static void asymmetry_from_rounding_is_accepted(void **state) {
    (void)state;
    assert_solved(
        solve(scratch_text(GENERAL "2 2 4\n1 1 2\n1 2 1\n2 1 1.000000000000003\n2 2 2\n")), 2, 4,
        sqrt(10));
}

static void poisson_is_solved_with_the_same_bits_each_time(void **state) {
    (void)state;
    const program_result *run = run_program("ferry-cg --json --poisson 9");
    assert_solved(run, 729, 15625, sqrt(729 * 26 * 26 + (15625 - 729)));
    double residual = json_number(run, "relative_residual");
    assert_within(json_number(run_program("ferry-cg --json --poisson 9"), "relative_residual"),
                  residual, 0);
}

static void fused_and_separate_launches_agree(void **state) {
    (void)state;
    const program_result *run = run_program("ferry-cg --json --poisson 9 --fuse always");
    assert_succeeded(run);
    double iterations = json_number(run, "iterations");
    double residual = json_number(run, "relative_residual");
    run = run_program("ferry-cg --json --poisson 9 --fuse never");
    assert_succeeded(run);
    assert_within(json_number(run, "iterations"), iterations, 0);
    assert_within(json_number(run, "relative_residual"), residual, 1e-13);
}

static void unsolvable_matrices_are_explained(void **state) {
    (void)state;
    const char *cases[][2] = {
        {GENERAL "2 2 3\n1 1 2\n2 1 1\n2 2 2\n", "line 4: the matrix is not symmetric"},
        {SYMMETRIC "2 2 2\n1 1 2\n2 2 -1\n", "line 4: the matrix is not positive definite"},
        {SYMMETRIC "3 3 3\n1 1 2\n3 1 1\n3 3 2\n", "(2, 2) is 0 (no line gives it)"},
        {SYMMETRIC "2 2 3\n1 1 1\n2 2 1\n2 1 2\n", "line 5: the matrix is not positive definite"},
        {GENERAL "1 1 2\n1 1 1e308\n1 1 1e308\n",
         "line 3: the entries at (1, 1) add up to infinity"},
        {"%%MatrixMarket matrix array real general\n1 1\n0\n", "diagonal entry (1, 1) is 0"},
        {SYMMETRIC "3 3 6\n1 1 2\n2 2 2\n3 3 2\n2 1 -1\n3 1 -1\n3 2 -1\n",
         "every row sums to zero"},
        {SYMMETRIC "3 3 6\n1 1 3\n2 2 3\n3 3 3\n2 1 -2\n3 1 -2\n3 2 -2\n",
         "iteration 1 found a direction"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(solve(scratch_text(cases[i][0])), cases[i][1]);
    assert_refused(run_program("ferry-cg"), "either a Matrix Market FILE or --poisson N");
}

static void giving_up_is_a_failure(void **state) {
    (void)state;
    const program_result *run = run_program("ferry-cg --json --poisson 6 --max-iterations 2");
    assert_refused(run, "no convergence in 2 iterations");
    assert_contains(run->out, "\"converged\": false");
    assert_refused(run_program("ferry-cg --poisson 8 --fuse always --tolerance 1e-20"),
                   "rounding errors");
}

static void real_matrices_are_solved_or_explained(void **state) {
    (void)state;
    if (!shared_data_path("matrices")) skip_because("the matrices are not in ../shared/data");
    // These take too long on emulated threads.
    if (!strstr(ferry_space_name(space), "emulated")) {
        assert_solved(solve(shared_data_path("matrices/494_bus.mtx")), 494, 1666, 57513.15962);
        assert_solved(solve(shared_data_path("matrices/1138_bus.mtx")), 1138, 4054, 125946.1594);
        assert_solved(solve(shared_data_path("matrices/ani4.mtx")), 3081, 20971, 67.6495329);
    }
    const char *cases[][2] = {
        {"matrices/west0479.mtx", "not symmetric"},
        {"matrices/full.mtx", "not symmetric"},
        {"matrices/lp_afiro.mtx", "not square"},
        {"matrices/young1c.mtx", "complex"},
        {"matrices/jagmesh7.mtx", "not positive definite"},
        {"matrices/skew_int32.mtx", "skew-symmetric"},
        {"matrices/skew_fp64.mtx", "skew-symmetric"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const program_result *run = solve(shared_data_path(cases[i][0]));
        assert_refused(run, cases[i][1]);
        assert_contains(run->err, ": line ");
    }
}

SUITE_MAIN(cmocka_unit_test(a_file_is_mirrored_summed_and_solved),
           cmocka_unit_test(extreme_scales_neither_overflow_nor_underflow),
           cmocka_unit_test(asymmetry_from_rounding_is_accepted),
           cmocka_unit_test(poisson_is_solved_with_the_same_bits_each_time),
           cmocka_unit_test(fused_and_separate_launches_agree),
           cmocka_unit_test(unsolvable_matrices_are_explained),
           cmocka_unit_test(giving_up_is_a_failure),
           cmocka_unit_test(real_matrices_are_solved_or_explained))
