// Step 2: the arrays become views, still on the host.
#include "relax.h"

int relax(int n, double *plate, double tolerance) {
    ferry_space space = ferry_host_space();
    FERRY_VIEW(double, 2) now, next;
    check(FERRY_VIEW_WRAP(&now, space, plate, n, n));
    check(FERRY_VIEW_CREATE(&next, space, "next", n, n));

    int sweeps = 0;
    double change;
    do {
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 1, n - 1), FERRY_RANGE(j, 1, n - 1),
                              FERRY_MAX(change)) {
            FERRY_AT(next, i, j) = 0.25 * (FERRY_AT(now, i - 1, j) + FERRY_AT(now, i + 1, j) +
                                           FERRY_AT(now, i, j - 1) + FERRY_AT(now, i, j + 1));
            change = fmax(change, fabs(FERRY_AT(next, i, j) - FERRY_AT(now, i, j)));
        }
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 1, n - 1), FERRY_RANGE(j, 1, n - 1)) {
            FERRY_AT(now, i, j) = FERRY_AT(next, i, j);
        }
        sweeps++;
    } while (change > tolerance);

    check(FERRY_VIEW_DESTROY(&next));
    return sweeps;
}
