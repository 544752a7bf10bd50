// The example in the README.
#include <ferry.h>

int main(void) {
    if (ferry_init(NULL) != FERRY_OK) return puts(ferry_last_error()), 1;
    ferry_space space = ferry_default_space();
    FERRY_VIEW(double, 1) x;
    if (FERRY_VIEW_CREATE(&x, space, "x", 1000) != FERRY_OK) return puts(ferry_last_error()), 1;

    double sum;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1000)) {
        FERRY_AT(x, i) = 2 * i + 1;
    }
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1000), FERRY_SUM(sum)) {
        sum += FERRY_AT(x, i);
    }
    printf("%.0f on %s\n", sum, ferry_space_name(space));

    FERRY_VIEW_DESTROY(&x);
    ferry_finalize();
    return sum != 1000000;
}
