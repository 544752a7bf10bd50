#include <ferry.h>

void misuse(ferry_space space, int n, double sum, FERRY_VIEW(const double, 1) fixed) {
    (void)space, (void)n, (void)sum, (void)fixed;
#if CASE == 1
    // error: the bounds of the range of 'i' must be integers
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1e6)) {
    }
#elif CASE == 2
    // error: FERRY_PARALLEL_FOR needs a FERRY_RANGE(index, begin, end)
    FERRY_PARALLEL_FOR(space) {
    }
#elif CASE == 3
    // error: FERRY_PARALLEL_FOR needs a FERRY_RANGE(index, begin, end)
    FERRY_PARALLEL_FOR(space, i, 0, n) {
    }
#elif CASE == 4
    // error: FERRY_PARALLEL_FOR takes at most six ranges
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(a, 0, n), FERRY_RANGE(b, 0, n), FERRY_RANGE(c, 0, n),
                       FERRY_RANGE(d, 0, n), FERRY_RANGE(e, 0, n), FERRY_RANGE(f, 0, n),
                       FERRY_RANGE(g, 0, n)) {
    }
#elif CASE == 5
    // error: FERRY_PARALLEL_FOR takes no reducer; use FERRY_PARALLEL_REDUCE
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n), FERRY_SUM(sum)) {
    }
#elif CASE == 6
    // error: the first argument of FERRY_PARALLEL_FOR must be a ferry_space
    FERRY_PARALLEL_FOR("host", FERRY_RANGE(i, 0, n)) {
    }
#elif CASE == 7
    // error: an argument of FERRY_PARALLEL_FOR is not one of its clauses
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n), "label") {
    }
#elif CASE == 8
    // error: cannot return from OpenMP region
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        return;
    }
#elif CASE == 9
    // error: read-only
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        FERRY_AT(fixed, i) = 0;
    }
#elif CASE == 10
    // error: variable 'i'
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        i++;
    }
#elif CASE == 11
    // error: FERRY_PARALLEL_REDUCE needs a reducer, such as FERRY_SUM(sum)
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n)) {
    }
#elif CASE == 12
    // error: FERRY_PARALLEL_SCAN takes one range
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, n), FERRY_RANGE(j, 0, n), FERRY_SUM(sum),
                        FERRY_FINAL(final)) {
    }
#elif CASE == 13
    // error: FERRY_PARALLEL_SCAN takes one reducer
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, n), FERRY_FINAL(final)) {
    }
#elif CASE == 14
    // error: FERRY_PARALLEL_SCAN needs a FERRY_FINAL(name)
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, n), FERRY_SUM(sum)) {
    }
#elif CASE == 15
    // error: a loop's first argument is its space or team
    FERRY_PARALLEL_FOR(FERRY_RANGE(i, 0, n)) {
    }
#elif CASE == 16
    // error: a loop's first argument is its space or team
    FERRY_PARALLEL_FOR(FERRY_RANGE(i, 0, n), FERRY_RANGE(j, 0, n)) {
    }
#elif CASE == 17
    // error: the step of the range of 'i' must be a positive integer
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, n, 0, -1)) {
    }
#endif
}
