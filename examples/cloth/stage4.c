// Stage 4: the report is a reduction, and no launch waits for the one before.
#include "cloth.h"

double simulate(cloth *c, int steps) {
    ferry_space space = ferry_default_space();
    ferry_migration copy;
    check(FERRY_MIGRATION_CREATE(&copy, space, c));
    cloth *there = FERRY_MIGRATED(copy, c);
    double peak = 0;
    FERRY_ASYNC(space) {
        for (int step = 1; step <= steps; step++) {
            FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, c->nodes), FERRY_LABEL("forces")) {
                there->force[i] = force_on(there, i);
            }
            FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, c->nodes), FERRY_LABEL("accelerate")) {
                there->velocity[i] = add_scaled(there->velocity[i], there->dt, there->force[i]);
            }
            FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, c->nodes), FERRY_LABEL("move")) {
                there->position[i] = add_scaled(there->position[i], there->dt, there->velocity[i]);
            }
            if (step % STEPS_BETWEEN_REPORTS == 0) {
                double energy;
                FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, c->nodes), FERRY_SUM(energy)) {
                    energy += square(there->velocity[i]) / 2;
                }
                peak = fmax(peak, energy);
            }
            if (step == steps / 2) {
                tear(c);
                check(ferry_migration_push(copy));
            }
        }
    }
    check(ferry_migration_fetch(copy));
    check(ferry_migration_destroy(&copy));
    return peak;
}
