// An octree as any C program might build it: one allocation for each cell, and pointers between
// them. Nothing here knows about Ferry.
#ifndef NBODY_OCTREE_H
#define NBODY_OCTREE_H

#include <stdint.h>

typedef struct body {
    double position[3], velocity[3], acceleration[3];
    double mass;
    struct body *next_in_leaf;
} body;

typedef struct cell {
    double centre_of_mass[3], mass;
    double reach; // The distance from the centre of mass to the cell's farthest corner.
    body *bodies; // Of a leaf.
    struct cell *first_child; // NULL in a leaf.
    struct cell *next; // The next sibling, or else an ancestor's: a walk needs no stack.
} cell;

// Reorders the bodies so that each cell's are adjacent, and builds their tree.
cell *octree_build(body *bodies, int64_t count);

void octree_free(cell *root);

#endif
