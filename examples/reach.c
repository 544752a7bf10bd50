// The code of docs/reach.md: a file-scope parameter, and a pointer to a function.
#include "check.h"

static double dt;
static double advanced(double x, double v) { return x + dt * v; }

FERRY_BEGIN_DEVICE_CODE
static double doubled(double x) { return 2 * x; }
FERRY_END_DEVICE_CODE

static double sum_after_step(ferry_space space, double (*velocity)(double)) {
    double sum;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 100), FERRY_SUM(sum)) {
        sum += advanced(1, velocity(2));
    }
    return sum;
}

int main(void) {
    check(ferry_init(NULL));
    dt = 0.5;
    EXPECT(sum_after_step(ferry_default_space(), doubled) == 300);
    dt = 0.25;
    EXPECT(sum_after_step(ferry_default_space(), doubled) == 200);
    ferry_finalize();
    return 0;
}
