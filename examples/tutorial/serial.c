// Where the tutorial starts: Jacobi's iteration for the temperature of a plate.
#include "relax.h"

int relax_serial(int n, double *plate, double tolerance) {
    double *next = malloc(sizeof(double) * n * n);
    EXPECT(next != NULL);

    int sweeps = 0;
    double change;
    do {
        change = 0;
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++) {
                next[i * n + j] = 0.25 * (plate[(i - 1) * n + j] + plate[(i + 1) * n + j] +
                                          plate[i * n + j - 1] + plate[i * n + j + 1]);
                change = fmax(change, fabs(next[i * n + j] - plate[i * n + j]));
            }
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++) plate[i * n + j] = next[i * n + j];
        sweeps++;
    } while (change > tolerance);

    free(next);
    return sweeps;
}
