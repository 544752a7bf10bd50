#include <ferry.h>

void exact(ferry_space space, double sum, float single, double *bins) {
    (void)single, (void)bins;
#if CASE == 1
    // error: an exact sum needs a double or a ferry_exact_sum, and 'single' is not one
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 9), FERRY_EXACT_SUM(single)) {
    }
#elif CASE == 2
    // error: FERRY_EXACT_ADD belongs in a loop with FERRY_EXACT_SUM(sum)
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 9), FERRY_SUM(sum)) {
        FERRY_EXACT_ADD(sum, 1);
    }
#elif CASE == 3
    // error: ferry_impl_needs_FERRY_EXACT_ADD
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 9), FERRY_EXACT_SUM(sum)) {
        sum += 1;
    }
#elif CASE == 4
    // error: a scan cannot take a FERRY_EXACT_SUM
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, 9), FERRY_EXACT_SUM(sum), FERRY_FINAL(final)) {
    }
#elif CASE == 5
    // error: FERRY_ARRAY cannot take a FERRY_EXACT_SUM
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 9), FERRY_ARRAY(FERRY_EXACT_SUM(bins), 2)) {
    }
#else
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 9), FERRY_EXACT_SUM(sum)) {
        FERRY_EXACT_ADD(sum, 1);
    }
#endif
}
