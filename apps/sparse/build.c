// Builds matrices where they will be used, with scans.
#include "sparse/csr.h"

#include "common/app.h"

static csr_matrix csr_create(ferry_space space, int64_t rows, int64_t nonzeros) {
    csr_matrix a = {.rows = rows, .nonzeros = nonzeros};
    app_check(FERRY_VIEW_CREATE(&a.value, space, "matrix values", nonzeros, FERRY_UNINITIALIZED));
    app_check(FERRY_VIEW_CREATE(&a.column, space, "matrix columns", nonzeros, FERRY_UNINITIALIZED));
    app_check(FERRY_VIEW_CREATE(&a.start, space, "row starts", rows + 1, FERRY_UNINITIALIZED));
    app_check(FERRY_FILL(a.start, nonzeros));
    return a;
}

void csr_destroy(csr_matrix *a) {
    app_check(FERRY_VIEW_DESTROY(&a->start));
    app_check(FERRY_VIEW_DESTROY(&a->column));
    app_check(FERRY_VIEW_DESTROY(&a->value));
}

csr_terms csr_terms_create(ferry_space space, int64_t count) {
    csr_terms terms;
    app_check(FERRY_VIEW_CREATE(&terms.position, space, "term positions", count));
    app_check(FERRY_VIEW_CREATE(&terms.value, space, "term values", count));
    return terms;
}

void csr_terms_destroy(csr_terms *terms) {
    app_check(FERRY_VIEW_DESTROY(&terms->position));
    app_check(FERRY_VIEW_DESTROY(&terms->value));
}

static inline int64_t row_of(csr_terms terms, int64_t k) {
    return k < 0 ? -1 : (int64_t)(FERRY_AT(terms.position, k) >> 32);
}

// Sorts the terms by position. Each run of equal positions then becomes one entry.
csr_matrix csr_assemble(ferry_space space, int64_t rows, csr_terms *terms) {
    csr_terms sorted = *terms;
    int64_t count = FERRY_EXTENT(sorted.value, 0);
    app_check(FERRY_SORT_BY_KEY(sorted.position, sorted.value));

    FERRY_VIEW(int64_t, 1) run_start;
    app_check(FERRY_VIEW_CREATE(&run_start, space, "runs", count, FERRY_UNINITIALIZED));
    int64_t runs;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(k, 0, count), FERRY_SUM(runs), FERRY_FINAL(final)) {
        bool starts_run =
            k == 0 || FERRY_AT(sorted.position, k) != FERRY_AT(sorted.position, k - 1);
        if (final && starts_run) FERRY_AT(run_start, runs) = k;
        runs += starts_run;
    }

    csr_matrix a = csr_create(space, rows, runs);
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(run, 0, runs)) {
        int64_t first = FERRY_AT(run_start, run);
        int64_t end = run + 1 < runs ? FERRY_AT(run_start, run + 1) : count;
        double sum = 0;
        for (int64_t k = first; k < end; k++) sum += FERRY_AT(sorted.value, k);
        FERRY_AT(a.value, run) = sum;
        FERRY_AT(a.column, run) = (int32_t)(FERRY_AT(sorted.position, first) & UINT32_MAX);
        // The first entry of a row also starts any empty rows before it.
        for (int64_t row = row_of(sorted, first); row > row_of(sorted, first - 1); row--)
            FERRY_AT(a.start, row) = run;
    }
    app_check(FERRY_VIEW_DESTROY(&run_start));
    csr_terms_destroy(terms);
    return a;
}

// The number of points within one step of index i on an axis of n, itself included.
static inline int64_t reach(uint32_t i, uint32_t n) { return 1 + (i > 0) + (i + 1 < n); }

csr_matrix csr_poisson(ferry_space space, int64_t n) {
    int64_t per_axis = 3 * n - 2;
    csr_matrix a = csr_create(space, n * n * n, per_axis * per_axis * per_axis);
    uint32_t side = (uint32_t)n;
    int64_t entries;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(row, 0, a.rows), FERRY_SUM(entries),
                        FERRY_FINAL(final)) {
        uint32_t point = (uint32_t)row;
        if (final) FERRY_AT(a.start, row) = entries;
        entries += reach(point % side, side) * reach(point / side % side, side) *
                   reach(point / side / side, side);
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(z, 0, n), FERRY_RANGE(y, 0, n), FERRY_RANGE(x, 0, n)) {
        int64_t row = (z * n + y) * n + x;
        int64_t k = FERRY_AT(a.start, row);
        for (int64_t nz = z - (z > 0); nz <= z + 1 && nz < n; nz++)
            for (int64_t ny = y - (y > 0); ny <= y + 1 && ny < n; ny++)
                for (int64_t nx = x - (x > 0); nx <= x + 1 && nx < n; nx++, k++) {
                    int64_t column = (nz * n + ny) * n + nx;
                    FERRY_AT(a.column, k) = (int32_t)column;
                    FERRY_AT(a.value, k) = column == row ? 26 : -1;
                }
    }
    return a;
}
