// Forces, time steps and measurements.
#include "md/md.h"

// Two neighbours fill one of the host's vector registers. A GPU just does the work twice.
typedef double two_reals __attribute__((vector_size(2 * sizeof(double))));
typedef int64_t two_masks __attribute__((vector_size(2 * sizeof(int64_t))));

// Adds the forces across the first `count` of two separations, where they are within the cutoff.
static inline void add_forces(md_vector *force, const md_vector d[2], int count) {
    two_reals x = {d[0].x, d[1].x}, y = {d[0].y, d[1].y}, z = {d[0].z, d[1].z};
    two_reals r2 = x * x + y * y + z * z;
    two_masks acts = (r2 < MD_CUTOFF * MD_CUTOFF) & (two_masks){-(count > 0), -(count > 1)};
    two_reals s2 = (two_reals)(acts & (two_masks)(1 / r2));
    two_reals s6 = s2 * s2 * s2, phi = 48 * s6 * (s6 - 0.5) * s2;
    force->x += phi[0] * x[0] + phi[1] * x[1];
    force->y += phi[0] * y[0] + phi[1] * y[1];
    force->z += phi[0] * z[0] + phi[1] * z[1];
}

// Neighbours are fetched in groups, so that each thread has several loads in flight.
enum { GROUP = 4 };

void md_compute_forces(const md_system *md) {
    md_atoms atoms = md->atoms;
    md_vectors forces = md->forces;
    FERRY_VIEW(int32_t, 1) neighbour_count = md->neighbour_count;
    FERRY_VIEW(int32_t, 2) neighbours = md->neighbours;
    double box = md->box;
    FERRY_PARALLEL_FOR(md->space, FERRY_LABEL("forces"), FERRY_RANGE(i, 0, md->count),
                       FERRY_INDICES_PER_THREAD(1)) {
        md_vector here = md_position(atoms, i), force = {0};
        int length = FERRY_AT(neighbour_count, i);
        // Indices are read one group ahead. Past the end of the list, its first entry stands in.
        int32_t ahead[GROUP];
        for (int k = 0; k < GROUP; k++) ahead[k] = FERRY_AT(neighbours, i, k < length ? k : 0);
        for (int slot = 0; slot < length; slot += GROUP) {
            md_vector separations[GROUP];
            for (int k = 0, next = slot + GROUP; k < GROUP; k++, next++) {
                separations[k] = md_separation(here, md_position(atoms, ahead[k]), box);
                ahead[k] = FERRY_AT(neighbours, i, next < length ? next : 0);
            }
            for (int k = 0; k < GROUP; k += 2)
                add_forces(&force, &separations[k], length - slot - k);
        }
        FERRY_AT(forces, i) = force;
    }
}

// Changes the velocities over one time, and then the positions over another.
static void kick_and_drift(const md_system *md, double kick, double drift) {
    md_atoms atoms = md->atoms;
    md_vectors velocities = md->velocities, forces = md->forces;
    FERRY_PARALLEL_FOR(md->space, FERRY_LABEL("integrate"), FERRY_RANGE(i, 0, md->count)) {
        md_vector velocity = FERRY_AT(velocities, i), force = FERRY_AT(forces, i);
        velocity = md_add_scaled(velocity, kick, force);
        FERRY_AT(velocities, i) = velocity;
        FERRY_AT(atoms, i).position = md_add_scaled(md_position(atoms, i), drift, velocity);
    }
}

// The half kick that ends one step and the one that begins the next are given together.
void md_advance(md_system *md, int64_t steps) {
    for (int64_t done = 0; done < steps; done++) {
        kick_and_drift(md, done == 0 ? MD_TIME_STEP / 2 : MD_TIME_STEP, MD_TIME_STEP);
        if (++md->step % MD_REBUILD_INTERVAL == 0) md_rebuild(md);
        md_compute_forces(md);
    }
    kick_and_drift(md, MD_TIME_STEP / 2, 0);
}

md_thermo md_measure(const md_system *md) {
    md_system state = *md;
    double squares, energy, virial;
    FERRY_PARALLEL_REDUCE(md->space, FERRY_LABEL("measure"), FERRY_RANGE(i, 0, md->count),
                          FERRY_SUM(squares), FERRY_SUM(energy), FERRY_SUM(virial)) {
        md_vector here = md_position(state.atoms, i), velocity = FERRY_AT(state.velocities, i);
        squares += md_square(velocity);
        for (int32_t k = 0; k < FERRY_AT(state.neighbour_count, i); k++) {
            md_vector there = md_position(state.atoms, FERRY_AT(state.neighbours, i, k));
            double r2 = md_square(md_separation(here, there, state.box));
            if (r2 >= MD_CUTOFF * MD_CUTOFF) continue;
            double s6 = 1 / (r2 * r2 * r2);
            energy += 2 * s6 * (s6 - 1); // Each atom takes half of the pair's share.
            virial += 24 * s6 * (s6 - 0.5);
        }
    }
    double count = (double)md->count;
    return (md_thermo){
        .temperature = squares / (3 * count - 3),
        .pair_energy = energy / count,
        .total_energy = (energy + squares / 2) / count,
        .pressure = (squares + virial) / (3 * md->box * md->box * md->box),
    };
}
