// The code of docs/algorithms.md, docs/pipelines.md and docs/shared-updates.md.
#include "check.h"

enum { n = 4 };

typedef FERRY_VIEW(double, 1) vector;
typedef FERRY_VIEW(int, 1) integers;

static const int unsorted[n] = {2, 0, 2, 1};
static const double samples[n] = {10, 40, 30, 20};

static void sort_scan_and_select(ferry_space space) {
    integers cells, offsets;
    vector temperatures, chosen;
    CREATE_FROM(&cells, space, int, unsorted);
    CREATE_FROM(&temperatures, space, double, samples);
    check(FERRY_VIEW_CREATE(&offsets, space, "offsets", n));
    check(FERRY_VIEW_CREATE(&chosen, space, "chosen", n));
    const double threshold = 15;

    check(FERRY_SORT_BY_KEY(cells, temperatures));
    check(FERRY_EXCLUSIVE_SCAN(offsets, cells, FERRY_SUM));

    int64_t hot = 0;
    check(FERRY_SELECT(chosen, &hot, temperatures, t, t > threshold));

    int sums[n] = {0};
    double kept[n] = {0};
    FETCH(sums, int, offsets);
    FETCH(kept, double, chosen);
    EXPECT(sums[2] == 1 && sums[3] == 3);
    EXPECT(hot == 3 && kept[0] == 40 && kept[1] == 20 && kept[2] == 30);
    check(FERRY_VIEW_DESTROY(&cells));
    check(FERRY_VIEW_DESTROY(&offsets));
    check(FERRY_VIEW_DESTROY(&temperatures));
    check(FERRY_VIEW_DESTROY(&chosen));
}

typedef struct {
    double mass;
    int id;
} particle;
FERRY_DEFINE_VIEW(particle);

static bool is_heavier(const particle *a, const particle *b) { return a->mass > b->mass; }
static void add_mass(particle *left, const particle *right) { left->mass += right->mass; }

static ferry_status weigh(FERRY_VIEW(particle, 1) running, FERRY_VIEW(particle, 1) particles) {
    const ferry_status status = FERRY_SORT_WITH(particles, is_heavier);
    if (status != FERRY_OK) return status;
    return FERRY_INCLUSIVE_SCAN(running, particles, FERRY_REDUCER, add_mass, {0, 0});
}

static void weigh_in_place(ferry_space space) {
    particle cloud[n] = {{1, 0}, {8, 1}, {2, 2}, {4, 3}};
    FERRY_VIEW(particle, 1) particles;
    CREATE_FROM(&particles, space, particle, cloud);
    check(weigh(particles, particles));
    FETCH(cloud, particle, particles);
    EXPECT(cloud[0].mass == 8 && cloud[1].mass == 12 && cloud[3].mass == 15);
    check(FERRY_VIEW_DESTROY(&particles));
}

static void run_pipeline(ferry_space space) {
    const double counting[n + 1] = {0, 1, 2, 3, 4};
    vector a, b, out;
    CREATE_FROM(&a, space, double, counting);
    CREATE_FROM(&b, space, double, samples);
    check(FERRY_VIEW_CREATE(&out, space, "out", n));

    FERRY_PARALLEL_STORE(space, out, a, FERRY_PULL_SLICE(1, n + 1), FERRY_PULL_MAP(x, 2 * x + 1),
                         FERRY_PULL_REVERSE, FERRY_PULL_ZIP(b, x, y, x - y),
                         FERRY_PULL_MAP(x, x * x));

    double squares[n] = {0};
    FETCH(squares, double, out);
    EXPECT(squares[0] == 1 && squares[1] == 33 * 33 && squares[3] == 17 * 17);
    check(FERRY_VIEW_DESTROY(&a));
    check(FERRY_VIEW_DESTROY(&b));
    check(FERRY_VIEW_DESTROY(&out));
}

static void add_forces(ferry_space space) {
    const int bonds = n, hub[n] = {3, 3, 3, 3};
    integers left, right;
    vector pull, force;
    CREATE_FROM(&left, space, int, unsorted);
    CREATE_FROM(&right, space, int, hub);
    CREATE_FROM(&pull, space, double, samples);
    check(FERRY_VIEW_CREATE(&force, space, "force", n));

    FERRY_SCATTERING(space, force) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(b, 0, bonds)) {
            FERRY_SCATTER_ADD(force, FERRY_AT(pull, b), FERRY_AT(left, b));
            FERRY_SCATTER_ADD(force, -FERRY_AT(pull, b), FERRY_AT(right, b));
        }
    }

    double sums[n] = {0};
    FETCH(sums, double, force);
    EXPECT(sums[0] == 40 && sums[1] == 20 && sums[2] == 40 && sums[3] == -100);
    check(FERRY_VIEW_DESTROY(&left));
    check(FERRY_VIEW_DESTROY(&right));
    check(FERRY_VIEW_DESTROY(&pull));
    check(FERRY_VIEW_DESTROY(&force));
}

static void count_by_cell(ferry_space space) {
    enum { most_cells = 3 };
    integers cell_of;
    CREATE_FROM(&cell_of, space, int, unsorted);

    ferry_hash_map cells;
    FERRY_VIEW(int, 1) population;
    check(ferry_hash_map_create(&cells, space, "cells", most_cells));
    check(FERRY_VIEW_CREATE(&population, space, "population", ferry_hash_map_slots(cells)));

    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        const int64_t slot = ferry_hash_map_insert(cells, FERRY_AT(cell_of, i), NULL);
        if (slot != FERRY_NO_SLOT) FERRY_ATOMIC_ADD(&FERRY_AT(population, slot), 1);
    }
    check(ferry_hash_map_check(cells));

    int counts[3 * most_cells + 2] = {0}, slots_with[n + 1] = {0};
    FETCH(counts, int, population);
    for (int slot = 0; slot < ferry_hash_map_slots(cells); slot++) slots_with[counts[slot]]++;
    EXPECT(slots_with[1] == 2 && slots_with[2] == 1);
    check(ferry_hash_map_destroy(&cells));
    check(FERRY_VIEW_DESTROY(&population));
    check(FERRY_VIEW_DESTROY(&cell_of));
}

int main(void) {
    check(ferry_init(NULL));
    ferry_space space = ferry_default_space();
    sort_scan_and_select(space);
    weigh_in_place(space);
    run_pipeline(space);
    add_forces(space);
    count_by_cell(space);
    check(ferry_finalize());
}
