// Gravity by Barnes and Hut's method, and its check by direct summation.
#ifndef NBODY_FORCES_H
#define NBODY_FORCES_H

#include <ferry.h>

#include "octree.h"

typedef struct {
    double migration, kernel;
} force_seconds;

// Sets each body's acceleration. A cell acts as one mass if its reach is less than `theta` times
// its distance. Adds the time taken to `seconds`.
void compute_accelerations(ferry_space space, const cell *tree, body *bodies, int64_t count,
                           double theta, force_seconds *seconds);

// The relative root-mean-square error of some evenly spaced bodies' accelerations, on the host.
double acceleration_error(const body *bodies, int64_t count, int64_t samples);

#endif
