// The code of docs/async.md: a time loop of small kernels that waits only for what it prints.
#include "check.h"

typedef FERRY_VIEW(double, 1) field;

enum { CELLS = 500, STEPS = 20 };

static void advance(ferry_space space, field u, field flux, double rate) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 1, CELLS)) {
        FERRY_AT(flux, i) = rate * (FERRY_AT(u, i - 1) - FERRY_AT(u, i));
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, CELLS)) {
        FERRY_AT(u, i) += FERRY_AT(flux, i) - FERRY_AT(flux, i + 1);
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1)) {
        FERRY_AT(u, 0) += 1;
    }
}

static double heat(ferry_space space, field u) {
    double sum;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, CELLS), FERRY_SUM(sum)) {
        sum += FERRY_AT(u, i);
    }
    return sum;
}

int main(void) {
    check(ferry_init(NULL));
    ferry_space space = ferry_default_space();
    field u, flux;
    check(FERRY_VIEW_CREATE(&u, space, "u", CELLS));
    check(FERRY_VIEW_CREATE(&flux, space, "flux", CELLS + 1));

    FERRY_ASYNC(space) {
        for (int step = 0; step < STEPS; step++) {
            FERRY_BATCH(space) { advance(space, u, flux, step % 2 ? 0.25 : 0.125); }
            if (step % 10 == 0) printf("heat %g\n", heat(space, u));
        }
    }

    FERRY_ASYNC(space) {
        ferry_timer timer = ferry_timer_start();
        advance(space, u, flux, 0.25);
        check(ferry_fence(space));
        printf("one step took %g s\n", ferry_timer_seconds(timer));
    }

    // Each step adds 1 at the left end, and diffusion loses none of it.
    const double error = heat(space, u) - (STEPS + 1);
    check(FERRY_VIEW_DESTROY(&u));
    check(FERRY_VIEW_DESTROY(&flux));
    check(ferry_finalize());
    return error < -1e-12 || error > 1e-12;
}
