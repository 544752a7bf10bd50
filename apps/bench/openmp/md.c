// The Lennard-Jones melt in plain OpenMP, by ferry-md's method: atoms sorted by bin, and full
// lists.
#include <stdlib.h>
#include <string.h>

#include "bench/app_baselines.h"
#include "common/app.h"

static inline double nearest(double difference, double box) {
    return difference - box * ((difference * (1 / box) + 0x1.8p52) - 0x1.8p52);
}

void openmp_forces(void *arrays) {
    const force_arrays s = *(const force_arrays *)arrays;
#pragma omp parallel for firstprivate(s)
    for (int64_t i = 0; i < s.count; i++) {
        const double *here = s.atoms + 4 * i;
        const int32_t *list = s.neighbours + i * s.atom_stride;
        double fx = 0, fy = 0, fz = 0;
#pragma omp simd reduction(+ : fx, fy, fz)
        for (int k = 0; k < s.neighbour_count[i]; k++) {
            const double *other = s.atoms + 4 * (int64_t)list[k];
            const double x = nearest(here[0] - other[0], s.box),
                         y = nearest(here[1] - other[1], s.box),
                         z = nearest(here[2] - other[2], s.box);
            const double r2 = x * x + y * y + z * z;
            const double s2 = (r2 < 2.5 * 2.5) / r2, s6 = s2 * s2 * s2;
            const double phi = 48 * s6 * (s6 - 0.5) * s2;
            fx += phi * x, fy += phi * y, fz += phi * z;
        }
        s.forces[3 * i] = fx, s.forces[3 * i + 1] = fy, s.forces[3 * i + 2] = fz;
    }
}

typedef struct {
    int side;
    int32_t *start, *bin, *place; // For each bin, and then two for each atom.
    double *spare;
} binning;

static void permute(double *values, int width, int64_t count, binning bins) {
#pragma omp parallel firstprivate(bins)
    {
#pragma omp for
        for (int64_t i = 0; i < count; i++)
            memcpy(bins.spare + width * (int64_t)bins.place[i], values + width * i,
                   width * sizeof *values);
#pragma omp for simd
        for (int64_t k = 0; k < width * count; k++) values[k] = bins.spare[k];
    }
}

static void sort_by_bin(force_arrays s, double *velocities, binning bins) {
    const int total = bins.side * bins.side * bins.side;
    memset(bins.start, 0, (total + 1) * sizeof *bins.start);
#pragma omp parallel for firstprivate(s, bins)
    for (int64_t i = 0; i < s.count; i++) {
        int bin = 0;
        for (int axis = 2; axis >= 0; axis--) {
            double *x = &s.atoms[4 * i + axis];
            *x += (*x < 0 ? s.box : 0) - (*x >= s.box ? s.box : 0);
            const int along = (int)(*x * (bins.side / s.box));
            bin = bin * bins.side + (along < bins.side ? along : bins.side - 1);
        }
        bins.bin[i] = bin;
#pragma omp atomic capture
        bins.place[i] = bins.start[bin + 1]++;
    }
    for (int bin = 0; bin < total; bin++) bins.start[bin + 1] += bins.start[bin];
#pragma omp parallel for firstprivate(bins)
    for (int64_t i = 0; i < s.count; i++) bins.place[i] += bins.start[bins.bin[i]];
    permute(s.atoms, 4, s.count, bins);
    permute(velocities, 3, s.count, bins);
}

static int32_t list_atom(force_arrays s, binning bins, int32_t i, const int32_t around[27]) {
    const double *here = s.atoms + 4 * (int64_t)i;
    int32_t *list = s.neighbours + i * s.atom_stride, found = 0;
    for (int near = 0; near < 27; near++) {
        for (int32_t j = bins.start[around[near]], end = bins.start[around[near] + 1]; j < end;
             j++) {
            const double *other = s.atoms + 4 * (int64_t)j;
            const double x = nearest(here[0] - other[0], s.box),
                         y = nearest(here[1] - other[1], s.box),
                         z = nearest(here[2] - other[2], s.box);
            if (x * x + y * y + z * z > 2.8 * 2.8 || j == i) continue;
            if (found == s.atom_stride) app_fail("the baseline's neighbour lists overflowed");
            list[found++] = j;
        }
    }
    return found;
}

// Needs at least three bins a side.
static void list_neighbours(force_arrays s, binning bins) {
    const int n = bins.side;
#pragma omp parallel for firstprivate(s, bins)
    for (int bin = 0; bin < n * n * n; bin++) {
        int32_t around[27];
        for (int near = 0; near < 27; near++) {
            const int x = (bin % n + near % 3 - 1 + n) % n,
                      y = (bin / n % n + near / 3 % 3 - 1 + n) % n,
                      z = (bin / n / n + near / 9 - 1 + n) % n;
            around[near] = (z * n + y) * n + x;
        }
        for (int32_t i = bins.start[bin]; i < bins.start[bin + 1]; i++)
            s.neighbour_count[i] = list_atom(s, bins, i, around);
    }
}

static void integrate(force_arrays s, double *velocities, double kick, double drift) {
#pragma omp parallel for firstprivate(s, velocities, kick, drift)
    for (int64_t i = 0; i < s.count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            velocities[3 * i + axis] += kick * s.forces[3 * i + axis];
            s.atoms[4 * i + axis] += drift * velocities[3 * i + axis];
        }
    }
}

void openmp_melt(void *arrays) {
    melt_arrays *run = arrays;
    const force_arrays s = run->state;
    const double dt = 0.005;
    binning bins = {.side = (int)(s.box / 2.8)};
    bins.start = app_allocate(bins.side * bins.side * bins.side + 1, sizeof *bins.start);
    bins.bin = app_allocate(s.count, sizeof *bins.bin);
    bins.place = app_allocate(s.count, sizeof *bins.place);
    bins.spare = app_allocate(4 * s.count, sizeof *bins.spare);
    for (int step = 1; step <= run->steps; step++) {
        integrate(s, run->velocities, step == 1 ? dt / 2 : dt, dt);
        if (step % 20 == 0) {
            sort_by_bin(s, run->velocities, bins);
            list_neighbours(s, bins);
        }
        openmp_forces(&run->state);
    }
    integrate(s, run->velocities, dt / 2, 0);
    free(bins.start), free(bins.bin), free(bins.place), free(bins.spare);
}
