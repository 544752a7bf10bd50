#undef _OPENMP
#include <ferry.h>

void misuse(ferry_space space, int n) {
    (void)space, (void)n;
#if CASE == 1
    // error: a file with launches needs -fopenmp
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
    }
#endif
}
