// The collapse of a star cluster. The host builds an octree each step; FERRY_MIGRATE takes it to
// the space, where a kernel walks it.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/app.h"
#include "common/json.h"
#include "forces.h"

enum { CHECKED_BODIES = 256 };

typedef struct {
    int64_t bodies, steps;
    double theta, dt;
} settings;

typedef struct {
    double building;
    force_seconds forces;
    double error, tolerance; // The error is that of the worst step.
} outcome;

// Plummer's profile of density, of total mass 1, without its sparse outskirts, and at rest.
static body *create_cluster(int64_t count) {
    unsigned short seed[3] = {1, 2, 3};
    body *bodies = app_allocate(count, sizeof *bodies);
    for (int64_t b = 0; b < count; b++) {
        const double enclosed_mass = 0.99 * (1 - erand48(seed));
        const double radius = 1 / sqrt(pow(enclosed_mass, -2.0 / 3) - 1);
        const double height = 2 * erand48(seed) - 1, angle = 2 * M_PI * erand48(seed);
        const double ring = radius * sqrt(1 - height * height);
        bodies[b] = (body){.position = {ring * cos(angle), ring * sin(angle), radius * height},
                           .mass = 1.0 / count};
    }
    return bodies;
}

static void advance(body *bodies, int64_t count, double dt) {
    for (body *moved = bodies; moved < bodies + count; moved++)
        for (int axis = 0; axis < 3; axis++) {
            moved->velocity[axis] += dt * moved->acceleration[axis];
            moved->position[axis] += dt * moved->velocity[axis];
        }
}

static outcome simulate(ferry_space space, const settings *run) {
    // Treating a cell as one mass errs by the square of the angle that it subtends.
    outcome result = {.tolerance = 0.05 * run->theta * run->theta + 1e-10};
    body *bodies = create_cluster(run->bodies);
    for (int64_t step = 0; step < run->steps; step++) {
        const double start = app_seconds();
        cell *tree = octree_build(bodies, run->bodies);
        result.building += app_seconds() - start;
        compute_accelerations(space, tree, bodies, run->bodies, run->theta, &result.forces);
        octree_free(tree);
        const double error = acceleration_error(bodies, run->bodies, CHECKED_BODIES);
        if (error > result.error || isnan(error)) result.error = error;
        advance(bodies, run->bodies, run->dt);
    }
    free(bodies);
    return result;
}

static void print_json(ferry_space space, const settings *run, const outcome *result, bool passed) {
    app_json json = app_json_begin(stdout);
    app_json_string(&json, "space", ferry_space_name(space));
    app_json_integer(&json, "bodies", run->bodies);
    app_json_integer(&json, "steps", run->steps);
    app_json_real(&json, "theta", run->theta);
    app_json_real(&json, "build_seconds", result->building);
    app_json_real(&json, "migration_seconds", result->forces.migration);
    app_json_real(&json, "kernel_seconds", result->forces.kernel);
    app_json_real(&json, "error", result->error);
    app_json_real(&json, "tolerance", result->tolerance);
    app_json_bool(&json, "verified", passed);
    app_json_end(&json);
}

static void print_text(ferry_space space, const settings *run, const outcome *result, bool passed) {
    const double per_step = 1e3 / run->steps;
    printf("Barnes-Hut on %s: %" PRId64 " bodies, %" PRId64 " steps, theta %g\n",
           ferry_space_name(space), run->bodies, run->steps, run->theta);
    printf("  building the tree  %10.2f ms a step\n", result->building * per_step);
    printf("  there and back     %10.2f ms a step\n", result->forces.migration * per_step);
    printf("  computing forces   %10.2f ms a step\n", result->forces.kernel * per_step);
    printf("Error against direct summation: %.2e, at most %.2e allowed: %s\n", result->error,
           result->tolerance, passed ? "verified" : "WRONG");
}

int main(int argc, char **argv) {
    settings run = {.bodies = 50000, .steps = 4, .theta = 0.5, .dt = 0.01};
    const app_option options[] = {
        {"-n, --bodies N", "bodies", .integer = &run.bodies, .min = 1, .max = 1e9},
        {"--steps N", "time steps", .integer = &run.steps, .min = 1, .max = 1e9},
        {"--theta X", "opening angle; 0 sums directly", .real = &run.theta, .min = 0, .max = 1},
        {"--dt X", "length of a step", .real = &run.dt, .min = 0, .max = 1},
        {0}};
    app_context app = app_parse(
        &(app_command){"ferry-nbody", "Barnes-Hut gravity on a migrated octree.", options}, argc,
        argv);
    app_start(&app);
    const outcome result = simulate(app.space, &run);
    const bool passed = result.error <= result.tolerance;
    (app.json ? print_json : print_text)(app.space, &run, &result, passed);
    return app_finish(passed);
}
