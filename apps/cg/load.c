#include "cg/load.h"

#include <math.h>
#include <stdlib.h>

#include "cg/matrix_market.h"
#include "common/app.h"

// Assembly and printing leave differences of this relative size between a(i,j) and a(j,i).
#define SYMMETRY_TOLERANCE 1e-6

typedef enum { NO_FAULT, LARGE_COUPLING, WEAK_DIAGONAL, ASYMMETRY, OVERFLOWED_SUM } fault_kind;

typedef struct {
    fault_kind kind;
    int64_t row, column;
    double value, mirror;
} fault;

// Keeps the graver fault, and of two alike the earlier.
static inline void keep_worst(fault *kept, const fault *other) {
    bool earlier =
        other->row < kept->row || (other->row == kept->row && other->column < kept->column);
    if (other->kind > kept->kind || (other->kind == kept->kind && earlier)) *kept = *other;
}

static inline fault inspect(csr_matrix a, int64_t i, int64_t j) {
    fault found = {NO_FAULT, i, j, csr_at(a, i, j), csr_at(a, j, i)};
    // Every 2 x 2 minor of a positive definite matrix is positive, which bounds each entry.
    double bound = sqrt(fabs(csr_at(a, i, i))) * sqrt(fabs(csr_at(a, j, j)));
    if (!isfinite(found.value))
        found.kind = OVERFLOWED_SUM;
    else if (fabs(found.value - found.mirror) > SYMMETRY_TOLERANCE * fmax(bound, fabs(found.value)))
        found.kind = ASYMMETRY;
    else if (i == j && found.value <= 0)
        found.kind = WEAK_DIAGONAL;
    else if (i != j && fabs(found.value) >= bound)
        found.kind = LARGE_COUPLING;
    return found;
}

static fault find_fault(ferry_space space, csr_matrix a) {
    fault worst;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(row, 0, a.rows),
                          FERRY_REDUCER(worst, keep_worst, {NO_FAULT, 0, 0, 0, 0})) {
        fault found = inspect(a, row, row);
        keep_worst(&worst, &found);
        for (int64_t k = FERRY_AT(a.start, row); k < FERRY_AT(a.start, row + 1); k++) {
            found = inspect(a, row, FERRY_AT(a.column, k));
            keep_worst(&worst, &found);
        }
    }
    return worst;
}

static void report(app_lines *lines, const entry_list *file, fault found) {
    int64_t line = entry_list_line(file, found.row, found.column);
    long long i = found.row + 1, j = found.column + 1;
    if (found.kind == OVERFLOWED_SUM)
        app_lines_fail_at(lines, line, "the entries at (%lld, %lld) add up to infinity", i, j);
    if (found.kind == ASYMMETRY)
        app_lines_fail_at(
            lines, line,
            "the matrix is not symmetric, and so not positive definite, which CG needs: entry "
            "(%lld, %lld) is %.9g, but (%lld, %lld) is %.9g%s",
            i, j, found.value, j, i, found.mirror,
            found.mirror != 0
                ? ""
                : "; if the file holds one triangle, write 'symmetric' in its banner");
    if (found.kind == WEAK_DIAGONAL)
        app_lines_fail_at(lines, line ? line : file->size_line,
                          "the matrix is not positive definite, which CG needs: diagonal entry "
                          "(%lld, %lld) is %.9g%s",
                          i, j, found.value, line ? "" : " (no line gives it)");
    if (found.kind == LARGE_COUPLING)
        app_lines_fail_at(
            lines, line,
            "the matrix is not positive definite, which CG needs: entry (%lld, %lld), %.9g, is no "
            "smaller than the geometric mean of diagonal entries %lld and %lld",
            i, j, found.value, i, j);
}

static csr_matrix upload(ferry_space space, const entry_list *file) {
    csr_terms staged = csr_terms_create(ferry_host_space(), file->count);
    for (int64_t k = 0; k < file->count; k++) {
        matrix_entry entry = file->entries[k];
        csr_set_term(staged, k, entry.row, entry.column, entry.value);
    }
    csr_terms terms = csr_terms_create(space, file->count);
    app_check(FERRY_COPY(terms.position, staged.position));
    app_check(FERRY_COPY(terms.value, staged.value));
    csr_terms_destroy(&staged);
    return csr_assemble(space, file->rows, &terms);
}

csr_matrix cg_load(ferry_space space, const char *path) {
    app_lines *lines = app_lines_open(path);
    entry_list file;
    csr_matrix a = {0};
    if (matrix_market_read(lines, &file)) {
        a = upload(space, &file);
        report(lines, &file, find_fault(space, a));
        free(file.entries);
    }
    if (app_lines_error(lines)) app_fail("%s", app_lines_error(lines));
    app_lines_close(lines);
    return a;
}
