// Each mistake in the use of a macro gives one short error.
#include "cases.h"

void reducers(ferry_space space, int n, double *y) {
    pair both;
    SUM(i, both.a) {} // error: a reducer needs a plain variable, and 'both.a' is not one
}

void pointed_to(ferry_space space, int n, double *y) {
    SUM(i, *y) {} // error: '*y' is not one
}

void element(ferry_space space, int n, double *y) {
    SCAN(i, y[0]) {} // error: 'y[0]' is not one
}

void atomics(ferry_space space, int n, FERRY_VIEW(short, 1) small) {
    FOR(i) FERRY_ATOMIC_ADD(&FERRY_AT(small, i), 1); // error: ferry: '&FERRY_AT(small, i)' must point to a 32-bit or 64-bit
}

CASE(nested) {
    FOR(i) {
        FOR(j) y[j] = 1; // error: this launch would run inside another loop's body
    }
}
