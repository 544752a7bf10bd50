#include <stdlib.h>

#include "cg/matrix_market.h"
#include "programs.h"

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"
#define SYMMETRIC BANNER "coordinate real symmetric\n"

// Reads a 3 x 3 matrix, summing its duplicates.
static void assert_reads(const char *text, const double expected[9]) {
    app_lines *lines = app_lines_open(scratch_text(text));
    entry_list matrix;
    if (!matrix_market_read(lines, &matrix)) fail_msg("%s\n%s", app_lines_error(lines), text);
    assert_int_equal(matrix.rows, 3);
    double dense[9] = {0};
    for (int64_t k = 0; k < matrix.count; k++)
        dense[3 * matrix.entries[k].row + matrix.entries[k].column] += matrix.entries[k].value;
    for (int i = 0; i < 9; i++) assert_within(dense[i], expected[i], 0);
    free(matrix.entries);
    app_lines_close(lines);
}

static void every_spelling_gives_the_same_matrix(void **state) {
    (void)state;
    const char *spellings[] = {
        SYMMETRIC "3 3 5\n1 1 4\n2 1 -1\n2 2 5\n3 2 2\n3 3 6\n",
        SYMMETRIC "3 3 5\n1 1 4\n1 2 -1\n2 2 5\n2 3 2\n3 3 6",
        SYMMETRIC "3 3 5\n1 1 4\n1 2 -1\n2 2 5\n3 2 2\n3 3 6\n",
        SYMMETRIC "3 3 7\n3 3 2.5\n1 1 4\n2 1 -3\n2 2 5\n3 2 2\n2 1 2\n3 3 3.5\n",
        GENERAL "3 3 7\n1 1 4\n2 1 -1\n1 2 -1\n2 2 5\n3 2 2\n2 3 2\n3 3 6\n",
        BANNER "coordinate integer hermitian\n3 3 5\n1 1 4\n2 1 -1\n2 2 5\n3 2 2\n3 3 6\n",
        BANNER "array real general\n3 3\n4\n-1\n0\n-1\n5\n2\n0\n2\n6\n",
        BANNER "array integer symmetric\n3 3\n4\n-1\n0\n5\n2\n6\n",
        ("\xEF\xBB\xBF\r\n%%matrixmarket MATRIX\tCoordinate REAL Symmetric \r\n% note\r\n\r\n"
         " 3\t3  5\r\n1 1 0.4D+01\r\n\r\n2\t1\t-1.\r\n% more\r\n2 2 +5 % why\r\n3.0 2e0 .2d1\r\n"
         "3 3 6E0\r\n\r\n\x1A"),
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        assert_reads(spellings[i], (double[]){4, -1, 0, -1, 5, 2, 0, 2, 6});
}

static void arrays_run_down_columns_and_patterns_hold_ones(void **state) {
    (void)state;
    assert_reads(BANNER "array real general\n3 3\n1\n2\n3\n4\n5\n6\n7\n8\n9\n",
                 (double[]){1, 4, 7, 2, 5, 8, 3, 6, 9});
    assert_reads(BANNER "coordinate pattern symmetric\n3 3 3\n1 1\n3 1\n2 2\n",
                 (double[]){1, 0, 1, 0, 1, 0, 1, 0, 0});
}

static void faults_are_reported_with_line_and_cause(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"", "the file is empty"},
        {"2 2 2\n", "line 1: not a Matrix Market file"},
        {BANNER "coordinate real\n", "line 1: the banner must read like"},
        {BANNER "sparse real general\n", "line 1: unknown format 'sparse'"},
        {BANNER "coordinate complex hermitian\n", "line 1: the matrix is complex"},
        {BANNER "coordinate real skew-symmetric\n", "not positive definite"},
        {BANNER "array pattern general\n", "line 1: an array cannot be a pattern"},
        {GENERAL "% only\n", "line 2: the file is truncated"},
        {GENERAL "2 3 4\n", "line 2: the matrix is not square (2 x 3)"},
        {GENERAL "-2 -2 4\n", "line 2: the size in rows must be"},
        {GENERAL "99999999999 99999999999 1\n", "line 2: the size in rows must be"},
        {GENERAL "2000000000 2000000000 1\n1 1 1\n", "line 2: the size is wrong"},
        {GENERAL "2 2 9000000000000000000\n1 1 1\n", "line 3: the file is truncated"},
        {BANNER "array real general\n2147483647 2147483647\n1\n", "line 3: the file is truncated"},
        {GENERAL "2 2 2\n1 1 1\n2 2", "line 4: expected 'row column value'"},
        {GENERAL "2 2 2\n1 1 1 0\n", "line 3: expected 'row column value'"},
        {GENERAL "2 2 2\n0 0 1\n", "line 3: the row must be a whole number from 1 to 2, not '0'"},
        {GENERAL "2 2 2\n1 3 1\n", "line 3: the column must be"},
        {GENERAL "2 2 2\n1 1 nan\n", "line 3: the value 'nan' is not a finite number"},
        {GENERAL "2 2 2\n1 1 1,5\n", "line 3: the value '1,5' is not"},
        {GENERAL "1 1 1\n1 1 1\n1 1 1\n", "line 4: more entries than the 1 that line 2 announces"},
        {SYMMETRIC "2 2 4\n1 1 2\n2 1 1\n1 2 1\n2 2 2\n",
         "line 5: this entry mirrors the one on line 4"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        app_lines *lines = app_lines_open(scratch_text(cases[i][0]));
        entry_list matrix;
        assert_false(matrix_market_read(lines, &matrix));
        assert_null(matrix.entries);
        assert_contains(app_lines_error(lines), cases[i][1]);
        app_lines_close(lines);
    }
}

SUITE_MAIN(cmocka_unit_test(every_spelling_gives_the_same_matrix),
           cmocka_unit_test(arrays_run_down_columns_and_patterns_hold_ones),
           cmocka_unit_test(faults_are_reported_with_line_and_cause))
