// Mistakes that Clang reports in its own words, which docs/troubleshooting.md explains.
#include <ferry.h>

void read_only(FERRY_VIEW(const double, 1) fixed);

void misuse(ferry_space space, int n, FERRY_VIEW(double, 1) row) {
    (void)space, (void)n, (void)row;
#if CASE == 1
    // error: use of undeclared identifier 'ferry_impl_FERRY_DEFINE_VIEW_of_cell'
    typedef struct {
        double mass;
    } cell;
    FERRY_VIEW(cell, 1) cells;
#elif CASE == 2
    // error: to parameter of incompatible type
    read_only(row);
#elif CASE == 3
    // error: use of undeclared identifier 'i'
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n), FERRY_RANGE(j, 0, i)) {
    }
#elif CASE == 4
    // error: expected ';' in 'for' statement specifier
    struct {
        double sum;
    } state;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_SUM(state.sum)) {
    }
#elif CASE == 5
    // error: use of undeclared label
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        goto out;
    }
out:;
#elif CASE == 6
    // error: region cannot be nested inside
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(j, 0, n)) {
        }
    }
#elif CASE == 7
    // error: may not be nested inside a simd region
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
#pragma omp critical
        FERRY_AT(row, 0) += 1;
    }
#endif
}
