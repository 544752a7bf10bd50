// A launch, for the tests of the stamp.
#include <ferry.h>

int sum(void) {
    int total = 0;
    FERRY_PARALLEL_REDUCE(ferry_host_space(), FERRY_RANGE(i, 0, 10), FERRY_SUM(total)) {
        total += (int)i;
    }
    return total;
}
