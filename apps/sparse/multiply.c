#include "sparse/csr.h"

#include <math.h>

// A lane with several entries keeps several loads in flight, and shares in fewer shuffles.
enum { ENTRIES_PER_LANE = 3, WIDEST_TEAM = 32 };

int csr_team_size(csr_matrix a) {
    int size = 1;
    while (size < WIDEST_TEAM && 2 * size * ENTRIES_PER_LANE * a.rows <= a.nonzeros) size *= 2;
    return size;
}

#define MULTIPLY_WITH(size)                                                              \
    FERRY_PARALLEL_TEAMS(space, FERRY_LABEL("csr product"), FERRY_RANGE(row, 0, a.rows), \
                         FERRY_TEAM(lanes), FERRY_TEAM_SIZE(size)) {                     \
        double sum = csr_row_product(lanes, a, row, x);                                  \
        FERRY_TEAM_ONCE(lanes) {                                                         \
            y.data[row] = sum;                                                           \
        }                                                                                \
    }

// A team whose size is a constant divides its loop and joins its sums in half the instructions.
void csr_multiply(ferry_space space, csr_vector y, csr_matrix a, csr_vector x) {
    const int size = csr_team_size(a);
    if (size <= 2) {
        MULTIPLY_WITH(2)
    } else if (size <= 8) {
        MULTIPLY_WITH(8)
    } else {
        MULTIPLY_WITH(WIDEST_TEAM)
    }
}

double csr_residual(ferry_space space, csr_vector r, csr_matrix a, csr_vector x, csr_vector b) {
    csr_multiply(space, r, a, x);
    double squares;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, a.rows), FERRY_SUM(squares)) {
        FERRY_AT(r, i) = FERRY_AT(b, i) - FERRY_AT(r, i);
        squares += FERRY_AT(r, i) * FERRY_AT(r, i);
    }
    return sqrt(squares);
}

double csr_dot(ferry_space space, csr_vector x, csr_vector y) {
    double sum;
    FERRY_PARALLEL_REDUCE(space, FERRY_LABEL("dot"), FERRY_RANGE(i, 0, FERRY_EXTENT(x, 0)),
                          FERRY_SUM(sum)) {
        sum += FERRY_AT(x, i) * FERRY_AT(y, i);
    }
    return sum;
}
