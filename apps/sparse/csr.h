// Square sparse matrices in compressed rows, for ferry-cg, ferry-npb and ferry-bench.
#ifndef SPARSE_CSR_H
#define SPARSE_CSR_H

#include <ferry.h>

/// Must be contiguous.
typedef FERRY_VIEW(double, 1) csr_vector;

/// Row i holds the entries from start[i] up to start[i + 1], in order of column.
typedef struct {
    int64_t rows, nonzeros;
    FERRY_VIEW(int64_t, 1) start;
    FERRY_VIEW(int32_t, 1) column;
    FERRY_VIEW(double, 1) value;
} csr_matrix;

/// Contributions to a matrix, in any order.
typedef struct {
    FERRY_VIEW(uint64_t, 1) position; ///< The row in the high half, and the column in the low.
    FERRY_VIEW(double, 1) value;
} csr_terms;

csr_terms csr_terms_create(ferry_space space, int64_t count);
void csr_terms_destroy(csr_terms *terms);

static inline void csr_set_term(csr_terms terms, int64_t k, int32_t row, int32_t column,
                                double value) {
    FERRY_AT(terms.position, k) = (uint64_t)row << 32 | (uint64_t)column;
    FERRY_AT(terms.value, k) = value;
}

/// Builds a matrix from @p terms, and destroys them. Terms at one position are added in their
/// order, so the result has the same bits on every space.
csr_matrix csr_assemble(ferry_space space, int64_t rows, csr_terms *terms);

/// The 27-point Laplacian on a cube of n^3 points: 26 on the diagonal, and -1 for each neighbour.
csr_matrix csr_poisson(ferry_space space, int64_t n);

void csr_destroy(csr_matrix *a);

/// The value at a position, which is 0 if none is stored. For kernels.
static inline double csr_at(csr_matrix a, int64_t row, int64_t column) {
    for (int64_t low = FERRY_AT(a.start, row), high = FERRY_AT(a.start, row + 1); low < high;) {
        int64_t middle = (low + high) / 2;
        if (FERRY_AT(a.column, middle) == column) return FERRY_AT(a.value, middle);
        if (FERRY_AT(a.column, middle) < column)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

/// How many of a GPU's lanes should share a row.
int csr_team_size(csr_matrix a);

/// One element of A x, for every thread of @p team. These views are all contiguous, and indexing
/// their data spares a GPU three multiplications by a stride for each entry.
static inline double csr_row_product(ferry_team team, csr_matrix a, int64_t row, csr_vector x) {
    double sum;
    FERRY_TEAM_REDUCE(team, FERRY_RANGE(k, a.start.data[row], a.start.data[row + 1]),
                      FERRY_SUM(sum)) {
        sum += a.value.data[k] * x.data[a.column.data[k]];
    }
    return sum;
}

/// y = A x.
void csr_multiply(ferry_space space, csr_vector y, csr_matrix a, csr_vector x);

/// r = b - A x. Returns the norm of r.
double csr_residual(ferry_space space, csr_vector r, csr_matrix a, csr_vector x, csr_vector b);

double csr_dot(ferry_space space, csr_vector x, csr_vector y);

#endif
