#include <ferry/mpi.h>

ferry_status reduce(double sum, ferry_exact_sum exact) {
    (void)sum, (void)exact;
#if CASE == 1
    // error: a sum across ranks is exact only if 'sum' is a ferry_exact_sum
    return FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_EXACT_SUM(sum));
#elif CASE == 2
    // error: takes a communicator, and then only reducers
    return FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, sum);
#else
    return FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_SUM(sum), FERRY_EXACT_SUM(exact));
#endif
}
