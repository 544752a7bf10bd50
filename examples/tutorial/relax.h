// The function that docs/tutorial.md ports, before and after.
#ifndef TUTORIAL_RELAX_H
#define TUTORIAL_RELAX_H

#include <math.h>

#include "../check.h"

// Both relax the inside of an n x n plate until no cell changes by more than `tolerance`, and
// return the number of sweeps. serial.c defines the first, and each step's file the second.
int relax_serial(int n, double *plate, double tolerance);
int relax(int n, double *plate, double tolerance);

#endif
