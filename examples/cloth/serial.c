// The program before it is ported.
#include "cloth.h"

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    EXPECT(memory);
    return memory;
}

// Joins each node to the eight around it, except across the column `cut`.
static void connect(mesh *springs, int side, int cut) {
    springs->first = allocate((size_t)side * side + 1, sizeof(int));
    springs->other_end = allocate((size_t)side * side * 8, sizeof(int));
    springs->rest_length = allocate((size_t)side * side * 8, sizeof(double));
    int count = 0;
    for (int i = 0; i < side * side; i++) {
        for (int way = 0; way < 9; way++) {
            const int down = way / 3 - 1, across = way % 3 - 1;
            const int row = i / side + down, column = i % side + across;
            if (way == 4 || row < 0 || row >= side || column < 0 || column >= side) continue;
            if ((column < cut) != (i % side < cut)) continue;
            springs->other_end[count] = row * side + column;
            springs->rest_length[count++] = 0.9 * hypot(down, across);
        }
        springs->first[i + 1] = count;
    }
}

static void disconnect(mesh *springs) {
    free(springs->first);
    free(springs->other_end);
    free(springs->rest_length);
}

cloth *cloth_create(int side) {
    cloth *c = allocate(1, sizeof *c);
    *c = (cloth){.side = side, .nodes = side * side, .dt = 0.05};
    c->position = allocate((size_t)c->nodes, sizeof(vector));
    c->velocity = allocate((size_t)c->nodes, sizeof(vector));
    c->force = allocate((size_t)c->nodes, sizeof(vector));
    c->springs = allocate(1, sizeof(mesh));
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            c->position[row * side + column] = (vector){column, row, sin(row + 2.0 * column)};
    connect(c->springs, side, 0);
    return c;
}

void cloth_destroy(cloth *c) {
    disconnect(c->springs);
    free(c->springs);
    free(c->position);
    free(c->velocity);
    free(c->force);
    free(c);
}

void tear(cloth *c) {
    disconnect(c->springs);
    connect(c->springs, c->side, c->side / 2);
}

void find_forces(cloth *c) {
    for (int i = 0; i < c->nodes; i++) c->force[i] = force_on(c, i);
}

void accelerate(cloth *c) {
    for (int i = 0; i < c->nodes; i++)
        c->velocity[i] = add_scaled(c->velocity[i], c->dt, c->force[i]);
}

void move(cloth *c) {
    for (int i = 0; i < c->nodes; i++)
        c->position[i] = add_scaled(c->position[i], c->dt, c->velocity[i]);
}

double kinetic_energy(const cloth *c) {
    double energy = 0;
    for (int i = 0; i < c->nodes; i++) energy += square(c->velocity[i]) / 2;
    return energy;
}

double simulate_serial(cloth *c, int steps) {
    double peak = 0;
    for (int step = 1; step <= steps; step++) {
        find_forces(c);
        accelerate(c);
        move(c);
        if (step % STEPS_BETWEEN_REPORTS == 0) peak = fmax(peak, kinetic_energy(c));
        if (step == steps / 2) tear(c);
    }
    return peak;
}
