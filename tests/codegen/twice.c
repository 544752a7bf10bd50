// Compiled once for each value of PART, with kernels that have the same file, function and line.
#include "support/support.h"

static int add_up(void) {
    int sum;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 100), FERRY_SUM(sum)) {
        sum += PART;
    }
    return sum;
}

#if PART == 1
int add_up_ones(void) { return add_up(); }
#else
int add_up_twos(void) { return add_up(); }
#endif
