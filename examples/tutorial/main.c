// Runs one step of the tutorial beside the serial code, and fails unless every cell is equal.
// Its one optional argument is the tolerance.
#include "relax.h"

enum { N = 24 };

int main(int argc, char **argv) {
    const double tolerance = argc > 1 ? strtod(argv[1], NULL) : 2;
    EXPECT(tolerance > 0);
    static double expected[N * N], plate[N * N];
    for (int j = 0; j < N; j++) expected[j] = plate[j] = 100 + j; // One edge is hot.
    const int expected_sweeps = relax_serial(N, expected, tolerance);

    check(ferry_init(NULL));
    const int sweeps = relax(N, plate, tolerance);
    check(ferry_finalize());

    int wrong = 0;
    for (int cell = 0; cell < N * N; cell++) wrong += plate[cell] != expected[cell];
    printf("%d sweeps, and %d in serial; %d cells differ\n", sweeps, expected_sweeps, wrong);
    return wrong != 0 || sweeps != expected_sweeps;
}
