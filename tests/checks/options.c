// Loops whose hints cannot all be met, for the options of `quiet`.
#include <ferry.h>

int main(void) {
    if (ferry_init(NULL) != FERRY_OK) return 1;
    const ferry_space space = ferry_default_space();
    double sum, exact, peak;
    int64_t where;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1000), FERRY_SUM(sum)) sum += (double)i;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1000), FERRY_MAX_LOC(peak, where),
                          FERRY_EXACT_SUM(exact)) {
        FERRY_ASSERT(i >= 0);
        if ((double)(i % 700) > peak) peak = (double)(i % 700);
        FERRY_EXACT_ADD(exact, 0.5);
    }
    return !(sum == 499500 && exact == 500 && peak == 699 && where == 699);
}
