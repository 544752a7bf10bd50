// Step 4: all the sweeps become one launch.
#include "relax.h"

int relax(int n, double *plate, double tolerance) {
    ferry_space space = ferry_default_space();
    FERRY_VIEW(double, 2) on_host, now, next;
    check(FERRY_VIEW_WRAP(&on_host, ferry_host_space(), plate, n, n));
    check(FERRY_VIEW_CREATE(&now, space, "now", n, n));
    check(FERRY_VIEW_CREATE(&next, space, "next", n, n));
    check(FERRY_COPY(now, on_host));

    FERRY_VIEW(int, 1) count;
    check(FERRY_VIEW_CREATE(&count, space, "count", 1));
    FERRY_FUSED(space, FERRY_TEAM(all), FERRY_TEAM_SIZE(n * n)) {
        double change;
        do {
            FERRY_TEAM_REDUCE(all, FERRY_RANGE(i, 1, n - 1), FERRY_RANGE(j, 1, n - 1),
                              FERRY_MAX(change)) {
                FERRY_AT(next, i, j) = 0.25 * (FERRY_AT(now, i - 1, j) + FERRY_AT(now, i + 1, j) +
                                               FERRY_AT(now, i, j - 1) + FERRY_AT(now, i, j + 1));
                change = fmax(change, fabs(FERRY_AT(next, i, j) - FERRY_AT(now, i, j)));
            }
            FERRY_TEAM_FOR(all, FERRY_RANGE(i, 1, n - 1), FERRY_RANGE(j, 1, n - 1)) {
                FERRY_AT(now, i, j) = FERRY_AT(next, i, j);
            }
            FERRY_TEAM_ONCE(all) {
                FERRY_AT(count, 0)++;
            }
            ferry_team_barrier(all);
        } while (change > tolerance);
    }

    int sweeps = 0;
    FETCH(&sweeps, int, count);
    check(FERRY_VIEW_DESTROY(&count));
    check(FERRY_COPY(on_host, now));
    check(FERRY_VIEW_DESTROY(&next));
    check(FERRY_VIEW_DESTROY(&now));
    return sweeps;
}
