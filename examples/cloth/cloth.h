// The program that docs/porting-gradually.md ports: a sheet of masses and springs.
#ifndef CLOTH_H
#define CLOTH_H

#include <math.h>

#include <ferry/migrate.h>

#include "../check.h"

typedef struct {
    double x, y, z;
} vector;

// The springs of node i are those from first[i] up to first[i + 1].
typedef struct {
    int *first, *other_end;
    double *rest_length;
} mesh;

typedef struct {
    int side, nodes;
    double dt;
    vector *position, *velocity, *force;
    mesh *springs;
} cloth;

enum { STEPS_BETWEEN_REPORTS = 10 };

static inline vector force_on(const cloth *c, int64_t i) {
    const mesh *springs = c->springs;
    const vector here = c->position[i];
    vector sum = {0, 0, -0.1};
    for (int s = springs->first[i]; s < springs->first[i + 1]; s++) {
        const vector there = c->position[springs->other_end[s]];
        const vector d = {there.x - here.x, there.y - here.y, there.z - here.z};
        const double pull = 1 - springs->rest_length[s] / sqrt(d.x * d.x + d.y * d.y + d.z * d.z);
        sum = (vector){sum.x + pull * d.x, sum.y + pull * d.y, sum.z + pull * d.z};
    }
    return sum;
}

static inline vector add_scaled(vector v, double factor, vector w) {
    return (vector){v.x + factor * w.x, v.y + factor * w.y, v.z + factor * w.z};
}

static inline double square(vector v) { return v.x * v.x + v.y * v.y + v.z * v.z; }

cloth *cloth_create(int side);
void cloth_destroy(cloth *c);

// The serial routines.
void find_forces(cloth *c);
void accelerate(cloth *c);
void move(cloth *c);
double kinetic_energy(const cloth *c);
void tear(cloth *c); // Frees the arrays of springs, and makes new ones.

// Both take that many steps, and return the greatest kinetic energy that they saw.
double simulate_serial(cloth *c, int steps);
double simulate(cloth *c, int steps); // Each stage defines this.

#endif
