// A module. The tests load it twice, with and without their own SIGN.
#include <ferry.h>

#ifndef SIGN
#define SIGN 1
#endif

int calls;

double sign(void) { return SIGN; }

double axpy(ferry_space space, double a, FERRY_VIEW(double, 1) x, FERRY_VIEW(double, 1) y) {
    double total = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, FERRY_EXTENT(x, 0)), FERRY_SUM(total)) {
        FERRY_AT(y, i) += sign() * a * FERRY_AT(x, i);
        total += FERRY_AT(y, i);
    }
    calls++;
    return total;
}
