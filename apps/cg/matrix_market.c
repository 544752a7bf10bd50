#include "cg/matrix_market.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/app.h"
#include "common/numbers.h"

enum { MOST_WORDS = 6 };

typedef struct {
    app_lines *lines;
    char *words[MOST_WORDS]; // The current line.
    int word_count;
    bool is_array, is_pattern, is_symmetric;
    int64_t promised; // The number of entries that the header announces.
    int64_t capacity;
    entry_list matrix;
} reader;

// Moves to the next line that has any words, comments aside.
static bool next_words(reader *in, bool skip_comments) {
    for (char *line = NULL; (line = app_lines_next(in->lines));) {
        if (skip_comments) line[strcspn(line, "%#")] = '\0';
        in->word_count = 0;
        while (in->word_count < MOST_WORDS && (in->words[in->word_count] = app_next_word(&line)))
            in->word_count++;
        if (in->word_count > 0) return true;
    }
    return false;
}

static bool is(const char *word, const char *keyword) { return strcasecmp(word, keyword) == 0; }

static bool read_field(reader *in, const char *field) {
    if (is(field, "complex"))
        return app_lines_fail(in->lines, "the matrix is complex; CG here needs a real one");
    in->is_pattern = is(field, "pattern");
    if (in->is_pattern && in->is_array)
        return app_lines_fail(in->lines, "an array cannot be a pattern; use 'coordinate'");
    return in->is_pattern || is(field, "real") || is(field, "double") || is(field, "integer") ||
           app_lines_fail(in->lines, "unknown field '%.40s'; use real, integer or pattern", field);
}

static bool read_symmetry(reader *in, const char *symmetry) {
    if (is(symmetry, "skew-symmetric"))
        return app_lines_fail(in->lines, "a skew-symmetric matrix has a zero diagonal, so it is "
                                         "not positive definite, which CG needs");
    in->is_symmetric = is(symmetry, "symmetric") || is(symmetry, "hermitian");
    return in->is_symmetric || is(symmetry, "general") ||
           app_lines_fail(in->lines, "unknown symmetry '%.40s'; use general or symmetric",
                          symmetry);
}

static bool read_banner(reader *in) {
    static const char example[] = "%%MatrixMarket matrix coordinate real symmetric";
    char **words = in->words;
    if (!next_words(in, false)) return app_lines_fail(in->lines, "the file is empty");
    while (!is(words[0] + strspn(words[0], "%"), "MatrixMarket"))
        if (!strchr("%#", words[0][0]) || !next_words(in, false))
            return app_lines_fail(in->lines, "not a Matrix Market file: it must begin like '%s'",
                                  example);
    if (in->word_count < 5 || !is(words[1], "matrix"))
        return app_lines_fail(in->lines, "the banner must read like '%s'", example);
    in->is_array = is(words[2], "array");
    if (!in->is_array && !is(words[2], "coordinate"))
        return app_lines_fail(in->lines, "unknown format '%.40s'; use coordinate or array",
                              words[2]);
    return read_field(in, words[3]) && read_symmetry(in, words[4]);
}

static bool expect_words(reader *in, int count, const char *form) {
    if (in->word_count == count) return true;
    return app_lines_fail(in->lines, "expected '%s' with blanks between, but the line has too %s",
                          form, in->word_count < count ? "few values" : "many values");
}

static bool read_integer(reader *in, int word, const char *name, int64_t most, int64_t *value) {
    if (app_parse_integer(in->words[word], value) && *value >= 1 && *value <= most) return true;
    return app_lines_fail(in->lines, "the %s must be a whole number from 1 to %lld, not '%.40s'",
                          name, (long long)most, in->words[word]);
}

static bool read_size(reader *in) {
    if (!next_words(in, true))
        return app_lines_fail(in->lines, "the file is truncated: it ends before the size line");
    int64_t rows = 0;
    int64_t columns = 0;
    if (!(in->is_array ? expect_words(in, 2, "rows columns")
                       : expect_words(in, 3, "rows columns entries")) ||
        !read_integer(in, 0, "size in rows", INT32_MAX, &rows) ||
        !read_integer(in, 1, "size in columns", INT32_MAX, &columns))
        return false;
    if (rows != columns)
        return app_lines_fail(in->lines, "the matrix is not square (%lld x %lld), which CG needs",
                              (long long)rows, (long long)columns);
    in->matrix.rows = rows;
    in->matrix.size_line = app_lines_number(in->lines);
    if (in->is_array) {
        in->promised = in->is_symmetric ? rows * (rows + 1) / 2 : rows * rows;
        return true;
    }
    if (!read_integer(in, 2, "number of entries", INT64_MAX, &in->promised)) return false;
    return in->promised >= rows ||
           app_lines_fail(in->lines,
                          "the size is wrong, or the matrix is not positive definite: %lld entries "
                          "cannot fill the diagonal of %lld rows",
                          (long long)in->promised, (long long)rows);
}

static bool append(reader *in, matrix_entry entry) {
    entry_list *matrix = &in->matrix;
    if (matrix->count == in->capacity) {
        in->capacity += in->capacity / 2 + 1024;
        matrix_entry *grown = realloc(matrix->entries, (size_t)in->capacity * sizeof *grown);
        if (!grown) return app_lines_fail(in->lines, "the matrix does not fit the host's memory");
        matrix->entries = grown;
    }
    matrix->entries[matrix->count++] = entry;
    return true;
}

static bool read_value(reader *in, int word, double *value) {
    return app_parse_real(in->words[word], value) ||
           app_lines_fail(in->lines, "the value '%.40s' is not a finite number such as -1.5e3",
                          in->words[word]);
}

static bool read_coordinate_entry(reader *in, matrix_entry *entry) {
    int64_t row = 0;
    int64_t column = 0;
    if (!(in->is_pattern ? expect_words(in, 2, "row column")
                         : expect_words(in, 3, "row column value")) ||
        !read_integer(in, 0, "row", in->matrix.rows, &row) ||
        !read_integer(in, 1, "column", in->matrix.rows, &column))
        return false;
    entry->row = (int32_t)(row - 1);
    entry->column = (int32_t)(column - 1);
    entry->value = 1;
    return (in->is_pattern || read_value(in, 2, &entry->value)) && append(in, *entry);
}

// An array runs down its columns, from the diagonal if it is symmetric. Zeros are left out.
static bool read_array_entry(reader *in, matrix_entry *entry) {
    if (!expect_words(in, 1, "value") || !read_value(in, 0, &entry->value)) return false;
    if (entry->value != 0 && !append(in, *entry)) return false;
    if (++entry->row == in->matrix.rows) {
        entry->column++;
        entry->row = in->is_symmetric ? entry->column : 0;
    }
    return true;
}

static bool read_entries(reader *in) {
    long long promised = in->promised;
    long long size_line = in->matrix.size_line;
    matrix_entry entry = {0};
    for (long long done = 0; done < promised; done++) {
        if (!next_words(in, true))
            return app_lines_fail(in->lines,
                                  "the file is truncated, or its size is wrong: it ends after %lld "
                                  "of the %lld entries that line %lld announces",
                                  done, promised, size_line);
        entry.line = app_lines_number(in->lines);
        if (!(in->is_array ? read_array_entry : read_coordinate_entry)(in, &entry)) return false;
    }
    if (next_words(in, true))
        return app_lines_fail(in->lines, "more entries than the %lld that line %lld announces",
                              promised, size_line);
    return !app_lines_error(in->lines);
}

static matrix_entry mirror_image(matrix_entry entry) {
    return (matrix_entry){entry.column, entry.row, entry.value, entry.line};
}

static int compare_positions(const void *left, const void *right) {
    const matrix_entry *a = left;
    const matrix_entry *b = right;
    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

// A symmetric file may store each pair in either triangle. If it stores both, mirroring would
// double them, and nobody can tell whether that was meant.
static bool check_one_triangle(reader *in) {
    const entry_list *matrix = &in->matrix;
    size_t count = 0;
    for (int64_t k = 0; k < matrix->count; k++)
        count += matrix->entries[k].row < matrix->entries[k].column;
    if (count == 0) return true;
    matrix_entry *upper = app_allocate(count, sizeof *upper);
    for (int64_t k = 0, next = 0; k < matrix->count; k++)
        if (matrix->entries[k].row < matrix->entries[k].column)
            upper[next++] = mirror_image(matrix->entries[k]);
    qsort(upper, count, sizeof *upper, compare_positions);
    const matrix_entry *twin = NULL;
    for (int64_t k = 0; k < matrix->count && !twin; k++) {
        const matrix_entry *entry = &matrix->entries[k];
        twin = bsearch(entry, upper, count, sizeof *upper, compare_positions);
        if (twin)
            app_lines_fail_at(in->lines, twin->line,
                              "this entry mirrors the one on line %lld; store one triangle only, "
                              "or change 'symmetric' to 'general' in the banner",
                              (long long)entry->line);
    }
    free(upper);
    return !app_lines_error(in->lines);
}

static bool mirror(reader *in) {
    for (int64_t k = 0, stored = in->matrix.count; k < stored; k++) {
        matrix_entry entry = in->matrix.entries[k];
        if (entry.row != entry.column && !append(in, mirror_image(entry))) return false;
    }
    return true;
}

bool matrix_market_read(app_lines *lines, entry_list *matrix) {
    reader in = {.lines = lines};
    bool read = read_banner(&in) && read_size(&in) && read_entries(&in) &&
                (!in.is_symmetric || (check_one_triangle(&in) && mirror(&in)));
    if (!read) free(in.matrix.entries);
    *matrix = read ? in.matrix : (entry_list){0};
    return read;
}

int64_t entry_list_line(const entry_list *matrix, int64_t row, int64_t column) {
    for (int64_t k = 0; k < matrix->count; k++)
        if (matrix->entries[k].row == row && matrix->entries[k].column == column)
            return matrix->entries[k].line;
    return 0;
}
