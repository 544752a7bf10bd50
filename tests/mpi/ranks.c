#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int rank;

static int start_ferry(void **state) {
    (void)state;
    assert_ok(ferry_mpi_init(MPI_COMM_WORLD, NULL));
    space = ferry_default_space();
    return 0;
}

int run_on_ranks(char *program, const struct CMUnitTest *tests, size_t count) {
    if (!getenv("OMPI_COMM_WORLD_SIZE")) {
        char ranks[16];
        snprintf(ranks, sizeof ranks, "%d", RANKS);
        execl(source_path("tests/mpi/mpirun"), "mpirun", "-n", ranks, program, (char *)NULL);
        perror("tests/mpi/mpirun");
        return EXIT_FAILURE;
    }
    // A rank that went on to the next test after a failure would leave the others waiting.
    setenv("CMOCKA_TEST_ABORT", "1", true);
    assert_fails(ferry_mpi_init(MPI_COMM_WORLD, NULL), FERRY_ERR_STATE, "MPI_Init");
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 0) assert_non_null(freopen("/dev/null", "w", stdout));
    const int failures = _cmocka_run_group_tests(program, tests, count, start_ferry, suite_stop);
    MPI_Finalize();
    return failures != 0;
}
