#include "forces.h"

#include <math.h>

#include <ferry/migrate.h>

#include "common/app.h"

#define SOFTENING 0.01 // It also makes a body's pull on itself zero.

static double squared_distance(const double a[3], const double b[3]) {
    const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

static void add_pull(double sum[3], const double here[3], const double there[3], double mass) {
    const double squared = squared_distance(here, there) + SOFTENING * SOFTENING;
    const double strength = mass / (squared * sqrt(squared));
    for (int axis = 0; axis < 3; axis++) sum[axis] += strength * (there[axis] - here[axis]);
}

static void accelerate(body *self, const cell *node, double theta) {
    const double here[3] = {self->position[0], self->position[1], self->position[2]};
    double sum[3] = {0, 0, 0};
    while (node) {
        if (node->reach * node->reach <
            theta * theta * squared_distance(here, node->centre_of_mass)) {
            add_pull(sum, here, node->centre_of_mass, node->mass);
            node = node->next;
            continue;
        }
        for (const body *other = node->bodies; other; other = other->next_in_leaf)
            add_pull(sum, here, other->position, other->mass);
        node = node->first_child ? node->first_child : node->next;
    }
    for (int axis = 0; axis < 3; axis++) self->acceleration[axis] = sum[axis];
}

void compute_accelerations(ferry_space space, const cell *tree, body *bodies, int64_t count,
                           double theta, force_seconds *seconds) {
    const double start = app_seconds();
    double kernel = 0;
    FERRY_MIGRATE(space, tree, bodies) {
        const double arrived = app_seconds();
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(b, 0, count)) {
            accelerate(&bodies[b], tree, theta);
        }
        kernel = app_seconds() - arrived;
    }
    seconds->kernel += kernel;
    seconds->migration += app_seconds() - start - kernel;
}

double acceleration_error(const body *bodies, int64_t count, int64_t samples) {
    double error = 0, size = 0;
    if (samples > count) samples = count;
#pragma omp parallel for reduction(+ : error, size)
    for (int64_t s = 0; s < samples; s++) {
        const body *self = &bodies[s * count / samples];
        double exact[3] = {0, 0, 0};
        for (int64_t b = 0; b < count; b++)
            add_pull(exact, self->position, bodies[b].position, bodies[b].mass);
        error += squared_distance(exact, self->acceleration);
        size += squared_distance(exact, (const double[3]){0, 0, 0});
    }
    return sqrt(size > 0 ? error / size : error);
}
