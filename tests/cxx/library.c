#include "library.h"

ferry_status simulation_create(simulation *made, ferry_space space) {
    *made = (simulation){.tag = 's', .steps = 7};
    const ferry_status status =
        FERRY_VIEW_CREATE(&made->particles, space, "particles", 3, FERRY_BOUNDS(-2, 3));
    if (status != FERRY_OK) return status;
    const FERRY_VIEW(particle, 2) particles = made->particles;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 3), FERRY_RANGE(j, -2, 3)) {
        FERRY_AT(particles, i, j).mass = (float)(i + 1);
    }
    return FERRY_OK;
}

size_t simulation_size(void) { return sizeof(simulation); }

double total_mass(ferry_space space, FERRY_VIEW(const particle, 2) particles) {
    double total;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 3), FERRY_RANGE(j, -2, 3), FERRY_SUM(total)) {
        total += FERRY_AT(particles, i, j).mass;
    }
    return total;
}
