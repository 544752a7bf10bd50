// What the host's pass refuses when the program also has GPU code.
#include <complex.h>

#include "cases.h"

static double inner(ferry_space space, int n) {
    double sum;
    SUM(k, sum) sum += 1; // error: this launch would run inside another loop's body
    return sum;
}
static double middle(ferry_space space, int n) { return inner(space, n); }

CASE(nested) {
    FOR(i) y[i] = middle(space, n);
    use(middle(space, n));
}

static _Thread_local double scale;
double linked[4];
#pragma omp declare target link(linked)

CASE(variables) {
    double varying[n], (*rows)[n] = (void *)y;
    const double copy = scale;
    FOR(i) {
        y[i] = varying[i]; // error: 'varying' is a variable-length array
        double own[n]; // error: 'own' is a variable-length array
        y[i] = scale; // error: 'scale' is thread-local
        y[i] = linked[i]; // error: 'linked' is under 'declare target link'
        rows[i][0] = copy;
    }
}

typedef struct { double bin[8192]; } large;
static void join(large *left, const large *right) { left->bin[0] += right->bin[0]; }
static double workspace[100000];

CASE(sizes) {
    large all;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_REDUCER(all, join, {{0}})) all.bin[0]++; // error: the reducer of 'all' has 65536 bytes
    FOR(i) {
        for (int k = 0; k < n; k++) workspace[k] = x[k]; // error: each thread needs its own 'workspace'
        y[i] = workspace[i];
    }
}

void atomics(ferry_space space, int n, double complex *z, _Atomic(pair) *both, short *small, _Atomic int *count) {
    FOR(i) {
#pragma omp atomic
        z[i] += 1; // error: no GPU has an atomic operation on the type '_Complex double' of 'z'
        *both = (pair){1, 2}; // error: 'both'
#pragma omp atomic
        small[i] += 1;
        ++*count;
    }
}
