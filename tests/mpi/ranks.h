// Suites that run on several ranks at once.
#ifndef FERRY_TESTS_RANKS_H
#define FERRY_TESTS_RANKS_H

#include <ferry/mpi.h>

#include "support/support.h"

enum { RANKS = 4 };

// In MPI_COMM_WORLD.
extern int rank;

// Starts this program again under mpirun, unless that is where it is, and then runs the tests.
int run_on_ranks(char *program, const struct CMUnitTest *tests, size_t count);

#define RANKS_MAIN(...)                                                    \
    int main(int argc, char **argv) {                                      \
        (void)argc;                                                        \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                   \
        return run_on_ranks(argv[0], tests, sizeof tests / sizeof *tests); \
    }

#endif
