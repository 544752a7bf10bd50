// Stage 1: the costliest loop runs on the GPU.
#include "cloth.h"

double simulate(cloth *c, int steps) {
    ferry_space space = ferry_default_space();
    ferry_migration copy;
    check(FERRY_MIGRATION_CREATE(&copy, space, c));
    cloth *there = FERRY_MIGRATED(copy, c);
    double peak = 0;
    for (int step = 1; step <= steps; step++) {
        check(FERRY_MIGRATION_PUSH(copy, c->position));
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, c->nodes), FERRY_LABEL("forces")) {
            there->force[i] = force_on(there, i);
        }
        check(FERRY_MIGRATION_FETCH(copy, c->force));
        accelerate(c);
        move(c);
        if (step % STEPS_BETWEEN_REPORTS == 0) peak = fmax(peak, kinetic_energy(c));
        if (step == steps / 2) {
            tear(c);
            check(ferry_migration_push(copy));
        }
    }
    check(ferry_migration_fetch(copy));
    check(ferry_migration_destroy(&copy));
    return peak;
}
