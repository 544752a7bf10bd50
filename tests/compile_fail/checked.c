#define FERRY_CHECKED
#include <ferry.h>

#pragma GCC diagnostic error "-Wformat"

void misuse(FERRY_VIEW(const double, 1) fixed, double real) {
    (void)fixed, (void)real;
#if CASE == 1
    // error: read-only
    FERRY_AT(fixed, 0) = 1;
#elif CASE == 2
    // error: an index of 'fixed' is not an integer
    real = FERRY_AT(fixed, real);
#elif CASE == 3
    // error: 'double'
    FERRY_PRINTF("%d\n", real);
#elif CASE == 4
    // error: 'double'
    FERRY_ASSERT(real > 0, "it is %s", real);
#endif
}
