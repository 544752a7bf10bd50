// Step 1: the loops become Ferry's, on the host's cores. The data stay as they were.
#include "relax.h"

int relax(int n, double *plate, double tolerance) {
    double *next = malloc(sizeof(double) * n * n);
    EXPECT(next != NULL);

    ferry_space space = ferry_host_space();
    int sweeps = 0;
    double change;
    do {
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 1, n - 1), FERRY_RANGE(j, 1, n - 1),
                              FERRY_MAX(change)) {
            next[i * n + j] = 0.25 * (plate[(i - 1) * n + j] + plate[(i + 1) * n + j] +
                                      plate[i * n + j - 1] + plate[i * n + j + 1]);
            change = fmax(change, fabs(next[i * n + j] - plate[i * n + j]));
        }
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 1, n - 1), FERRY_RANGE(j, 1, n - 1)) {
            plate[i * n + j] = next[i * n + j];
        }
        sweeps++;
    } while (change > tolerance);

    free(next);
    return sweeps;
}
