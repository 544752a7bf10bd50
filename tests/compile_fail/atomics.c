#include <ferry.h>

void misuse(short *small, double *real) {
    (void)small, (void)real;
#if CASE == 1
    // error: 'small' must point to a 32-bit or 64-bit integer, a float or a double
    FERRY_ATOMIC_ADD(small, 1);
#elif CASE == 2
    // error: 'real' must point to a 32-bit or 64-bit integer
    FERRY_ATOMIC_OR(real, 1);
#elif CASE == 3
    // error: point
    FERRY_ATOMIC_ADD(*real, 1);
#endif
}
