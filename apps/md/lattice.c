// The starting state. An atom's velocity depends only on its place, so any thread can make it.
#include "md/md.h"

#include "common/app.h"

// The cell's edge at density 0.8442. LAMMPS's recipe hashes every bit of the coordinates.
#define CELL_EDGE 0x1.adfa04187959cp+0
enum { LAMMPS_SEED = 87287 };

// Advances Park and Miller's generator by some draws, and returns the last.
static double draw(int64_t *state, int draws) {
    for (int i = 0; i < draws; i++) *state = 16807 * *state % INT32_MAX;
    return (double)*state / INT32_MAX;
}

// Feeds the low bytes of `bits` to Jenkins's one-at-a-time hash, as signed characters.
static uint32_t hash_bytes(uint32_t hash, uint64_t bits, int bytes) {
    for (int i = 0; i < bytes; i++, bits >>= 8) {
        hash = 1025 * (hash + (uint32_t)(int8_t)bits);
        hash ^= hash >> 6;
    }
    return hash;
}

static uint32_t hash_double(uint32_t hash, double value) {
    union {
        double value;
        uint64_t bits;
    } number = {value};
    return hash_bytes(hash, number.bits, 8);
}

static md_vector lammps_velocity(md_vector position) {
    uint32_t hash = hash_bytes(0, LAMMPS_SEED, 4);
    hash = 9 * hash_double(hash_double(hash_double(hash, position.x), position.y), position.z);
    int64_t state = 32769 * (hash ^ hash >> 11) % (1U << 27);
    if (state == 0) state = 1;
    double x = draw(&state, 6), y = draw(&state, 1), z = draw(&state, 1);
    return (md_vector){x - 0.5, y - 0.5, z - 0.5};
}

static md_vector minimd_velocity(int64_t site) {
    int64_t state = site + 1;
    double x = draw(&state, 6), y = draw(&state, 6), z = draw(&state, 6);
    return (md_vector){x, y, z};
}

// Atoms stand on the points (i, j, k) of a half-cell grid whose sum is even. Returns their drift.
static md_vector place_atoms(const md_system *md, int64_t cells, md_recipe recipe) {
    md_atoms atoms = md->atoms;
    md_vectors velocities = md->velocities;
    double x, y, z;
    FERRY_PARALLEL_REDUCE(md->space, FERRY_RANGE(k, 0, 2 * cells), FERRY_RANGE(j, 0, 2 * cells),
                          FERRY_RANGE(cell, 0, cells), FERRY_SUM(x), FERRY_SUM(y), FERRY_SUM(z)) {
        int64_t i = 2 * cell + (j + k) % 2;
        int64_t site = (k * 2 * cells + j) * 2 * cells + i;
        md_vector position = {0.5 * i * CELL_EDGE, 0.5 * j * CELL_EDGE, 0.5 * k * CELL_EDGE};
        md_vector velocity =
            recipe == MD_LAMMPS ? lammps_velocity(position) : minimd_velocity(site);
        FERRY_AT(atoms, site / 2) = (md_atom){position, site / 2};
        FERRY_AT(velocities, site / 2) = velocity;
        x += velocity.x;
        y += velocity.y;
        z += velocity.z;
    }
    return (md_vector){x / md->count, y / md->count, z / md->count};
}

static void set_temperature(const md_system *md, md_vector drift, double temperature) {
    md_vectors velocities = md->velocities;
    double squares;
    FERRY_PARALLEL_REDUCE(md->space, FERRY_RANGE(i, 0, md->count), FERRY_SUM(squares)) {
        md_vector velocity = FERRY_AT(velocities, i);
        FERRY_AT(velocities, i) = velocity = md_add_scaled(velocity, -1, drift);
        squares += md_square(velocity);
    }
    double scale = sqrt(temperature * (3.0 * md->count - 3) / squares);
    FERRY_PARALLEL_FOR(md->space, FERRY_RANGE(i, 0, md->count)) {
        md_vector velocity = FERRY_AT(velocities, i);
        FERRY_AT(velocities, i) = md_add_scaled((md_vector){0}, scale, velocity);
    }
}

md_system md_create(ferry_space space, int cells, double temperature, md_recipe recipe) {
    int64_t count = INT64_C(4) * cells * cells * cells;
    md_system md = {.space = space, .count = count, .box = cells * CELL_EDGE};
    md.bins.per_side = (int)(md.box / MD_LIST_RADIUS);
    int64_t bins = (int64_t)md.bins.per_side * md.bins.per_side * md.bins.per_side;
    md_reserve_neighbours(&md, MD_USUAL_NEIGHBOURS);
    app_check(FERRY_VIEW_CREATE(&md.neighbour_count, space, "neighbour counts", count));
    app_check(FERRY_VIEW_CREATE(&md.atoms, space, "atoms", count));
    app_check(FERRY_VIEW_CREATE(&md.velocities, space, "velocities", count));
    app_check(FERRY_VIEW_CREATE(&md.forces, space, "forces", count));
    app_check(FERRY_VIEW_CREATE(&md.bins.start, space, "bin starts", bins + 1));
    app_check(FERRY_VIEW_CREATE(&md.bins.filled, space, "bin counts", bins + 1));
    app_check(FERRY_VIEW_CREATE(&md.bins.members, space, "bin members", count));
    app_check(FERRY_VIEW_CREATE(&md.bins.sorted_atoms, space, "sorted atoms", count));
    app_check(FERRY_VIEW_CREATE(&md.bins.sorted_velocities, space, "sorted velocities", count));

    set_temperature(&md, place_atoms(&md, cells, recipe), temperature);
    md_rebuild(&md);
    md_compute_forces(&md);
    return md;
}

void md_destroy(md_system *md) {
    app_check(FERRY_VIEW_DESTROY(&md->neighbours));
    app_check(FERRY_VIEW_DESTROY(&md->neighbour_count));
    app_check(FERRY_VIEW_DESTROY(&md->atoms));
    app_check(FERRY_VIEW_DESTROY(&md->velocities));
    app_check(FERRY_VIEW_DESTROY(&md->forces));
    app_check(FERRY_VIEW_DESTROY(&md->bins.start));
    app_check(FERRY_VIEW_DESTROY(&md->bins.filled));
    app_check(FERRY_VIEW_DESTROY(&md->bins.members));
    app_check(FERRY_VIEW_DESTROY(&md->bins.sorted_atoms));
    app_check(FERRY_VIEW_DESTROY(&md->bins.sorted_velocities));
}
