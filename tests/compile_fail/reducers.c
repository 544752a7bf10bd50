#include <ferry.h>

void join_counts(int *left, const int *right);

void misuse(ferry_space space, int n, double sum, double *bins, int64_t where,
            FERRY_VIEW(double, 2) grid, FERRY_VIEW(float, 1) singles) {
    (void)space, (void)n, (void)sum, (void)bins, (void)where, (void)grid, (void)singles;
#if CASE == 1
    // error: a sum or product needs an integer, float, double or complex variable, and 'bins'
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_SUM(bins)) {
    }
#elif CASE == 2
    // error: a minimum or maximum needs an integer, float or double variable, and 'bins'
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_MAX(bins)) {
    }
#elif CASE == 3
    // error: a logical or bitwise reducer needs a bool or integer variable, and 'sum'
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_BIT_OR(sum)) {
    }
#elif CASE == 4
    // error: the join 'join_counts' must be a function void(T *left, const T *right)
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_REDUCER(sum, join_counts, 0)) {
    }
#elif CASE == 5
    // error: the length of 'bins' must be an integer
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_ARRAY(FERRY_SUM(bins), 1.5)) {
    }
#elif CASE == 6
    // error: a scan cannot take a FERRY_ARRAY
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, n), FERRY_ARRAY(FERRY_SUM(bins), 4),
                        FERRY_FINAL(final)) {
    }
#elif CASE == 7
    // error: the location 'n' must be an int64_t
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_MIN_LOC(sum, n)) {
    }
#elif CASE == 8
    // error: need one location variable for each range
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_RANGE(j, 0, n),
                          FERRY_MAX_LOC(sum, where)) {
    }
#elif CASE == 9
    // error: takes at most twelve reducers
    int a, b, c, d, e, f, g, h, k, l, m, o, p;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_LOGICAL_OR(a), FERRY_LOGICAL_OR(b),
                          FERRY_LOGICAL_OR(c), FERRY_LOGICAL_OR(d), FERRY_LOGICAL_OR(e),
                          FERRY_LOGICAL_OR(f), FERRY_LOGICAL_OR(g), FERRY_LOGICAL_OR(h),
                          FERRY_LOGICAL_OR(k), FERRY_LOGICAL_OR(l), FERRY_LOGICAL_OR(m),
                          FERRY_LOGICAL_OR(o), FERRY_LOGICAL_OR(p)) {
    }
#elif CASE == 10
    // error: FERRY_INTO needs a view of rank 1
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_SUM(sum), FERRY_INTO(sum, grid)) {
    }
#elif CASE == 11
    // error: the elements of 'singles' must have the type of 'sum'
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_SUM(sum), FERRY_INTO(sum, singles)) {
    }
#endif
}
