// Step 4: the same loops, in a block that waits only for each reduction.
#include "relax.h"

int relax(int n, double *plate, double tolerance) {
    ferry_space space = ferry_default_space();
    FERRY_VIEW(double, 2) on_host, now, next;
    check(FERRY_VIEW_WRAP(&on_host, ferry_host_space(), plate, n, n));
    check(FERRY_VIEW_CREATE(&now, space, "now", n, n));
    check(FERRY_VIEW_CREATE(&next, space, "next", n, n));
    check(FERRY_COPY(now, on_host));

    int sweeps = 0;
    double change;
    FERRY_ASYNC(space) {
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
    }

    check(FERRY_COPY(on_host, now));
    check(FERRY_VIEW_DESTROY(&next));
    check(FERRY_VIEW_DESTROY(&now));
    return sweeps;
}
