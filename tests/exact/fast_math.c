#include "fast_math.h"

double scaled_sum_under_fast_math(FERRY_VIEW(double, 1) terms, double factor) {
    double sum = 0;
    FERRY_PARALLEL_REDUCE(FERRY_VIEW_SPACE(terms), FERRY_RANGE(i, 0, FERRY_EXTENT(terms, 0)),
                          FERRY_GRAIN_SIZE(16), FERRY_EXACT_SUM(sum)) {
        FERRY_EXACT_ADD(sum, FERRY_AT(terms, i) * factor);
    }
    return sum;
}
