// What a device's pass refuses.
#include <alloca.h>
#include <assert.h>
#include <ctype.h>
#include <errno.h>

#include "cases.h"

static int compare(const void *a, const void *b) { return a < b; }
static _Thread_local double scale;

static double helper(int n, double *y) {
    double varying[n]; // error: 'varying' is a variable-length array
    double huge[100000]; // error: each thread needs its own 'huge'
    qsort(y, n, sizeof *y, compare); // error: 'qsort' exists only on the host
    return scale; // error: 'scale' is thread-local
}

void host_only(ferry_space space, int n, double *y, FERRY_VIEW(double, 1) view) {
    FOR(i) {
        y[i] = helper(n, y);
        y[i] = rand(); // error: 'rand'
        fprintf(stderr, "%d", n); // error: print with FERRY_PRINTF
        if (n < 0) exit(1); // error: stop with FERRY_ASSERT
        y[i] = errno; // error: 'errno'
        y[i] = isdigit(n); // error: 'isdigit'
        y[i] = *(char *)alloca(n); // error: 'alloca'
        FERRY_COPY(view, view); // error: 'FERRY_COPY' exists only on the host
    }
}

FERRY_BEGIN_DEVICE_CODE
double for_another_file(ferry_space space, int n) {
    double sum = atof("1"); // error: 'atof'
    SUM(i, sum) sum += 1; // error: inside another loop's body
    return sum;
}
FERRY_END_DEVICE_CODE

static double on_the_host(int n) {
    double varying[n];
    qsort(varying, n, sizeof *varying, compare);
    return scale;
}

CASE(on_every_device) {
    use(on_the_host(n));
    FOR(i) {
        y[i] = sqrt(x[i]) + fmaxf(1, 2) + abs(n) + isnan(x[i]) + isfinite(x[i]) + signbit(x[i]);
        y[i] += strlen("folded") + __builtin_popcount(n) + HUGE_VAL + NAN + fpclassify(x[i]);
        memcpy(y, x, 8);
        update(y);
        assert(n > 0);
        FERRY_ASSERT(n > 0);
        FERRY_PRINTF("%d\n", n);
        if (0) abort();
        if (omp_is_initial_device()) fputs("host", stderr);
    }
}
