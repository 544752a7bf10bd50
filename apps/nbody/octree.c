#include "octree.h"

#include <math.h>
#include <stdlib.h>

#include "common/app.h"

enum { LEAF_BODIES = 8, MAX_DEPTH = 48 }; // Bodies that coincide can never be separated.

typedef struct {
    double centre[3], half_width;
} cube;

// Moves the bodies that lie below `plane` to the front, and returns their number.
static int64_t partition(body *bodies, int64_t count, int axis, double plane) {
    int64_t below = 0;
    for (int64_t b = 0; b < count; b++) {
        if (bodies[b].position[axis] >= plane) continue;
        const body displaced = bodies[below];
        bodies[below++] = bodies[b];
        bodies[b] = displaced;
    }
    return below;
}

// Octant o, whose bits say which halves of the three axes it has, gets starts[o] to starts[o + 1].
static void sort_into_octants(body *bodies, int64_t count, const cube *box, int64_t starts[9]) {
    starts[0] = 0, starts[8] = count;
    for (int axis = 2; axis >= 0; axis--)
        for (int half = 1 << axis, o = 0; o < 8; o += 2 * half)
            starts[o + half] =
                starts[o] + partition(bodies + starts[o], starts[o + 2 * half] - starts[o], axis,
                                      box->centre[axis]);
}

static cube octant_of(const cube *box, int octant) {
    cube part = {.half_width = box->half_width / 2};
    for (int axis = 0; axis < 3; axis++)
        part.centre[axis] = box->centre[axis] + (octant >> axis & 1 ? 1 : -1) * part.half_width;
    return part;
}

static void weigh(cell *node, const body *bodies, int64_t count, const cube *box) {
    for (int64_t b = 0; b < count; b++) {
        node->mass += bodies[b].mass;
        for (int axis = 0; axis < 3; axis++)
            node->centre_of_mass[axis] += bodies[b].mass * bodies[b].position[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        node->centre_of_mass[axis] /= node->mass;
        const double side = fabs(node->centre_of_mass[axis] - box->centre[axis]) + box->half_width;
        node->reach = hypot(node->reach, side);
    }
}

static cell *build_cell(body *bodies, int64_t count, const cube *box, cell *next, int depth) {
    cell *node = app_allocate(1, sizeof *node);
    node->next = next;
    weigh(node, bodies, count, box);
    if (count <= LEAF_BODIES || depth == MAX_DEPTH) {
        node->bodies = bodies;
        for (int64_t b = 0; b < count; b++)
            bodies[b].next_in_leaf = b + 1 < count ? &bodies[b + 1] : NULL;
        return node;
    }
    int64_t starts[9];
    sort_into_octants(bodies, count, box, starts);
    for (int o = 7; o >= 0; o--) {
        if (starts[o] == starts[o + 1]) continue;
        const cube part = octant_of(box, o);
        next = build_cell(bodies + starts[o], starts[o + 1] - starts[o], &part, next, depth + 1);
    }
    node->first_child = next;
    return node;
}

cell *octree_build(body *bodies, int64_t count) {
    cube box = {{0, 0, 0}, 0};
    for (int64_t b = 0; b < count; b++)
        for (int axis = 0; axis < 3; axis++)
            box.half_width = fmax(box.half_width, fabs(bodies[b].position[axis]));
    return build_cell(bodies, count, &box, NULL, 0);
}

void octree_free(cell *root) {
    for (cell *following; root; root = following) {
        following = root->first_child ? root->first_child : root->next;
        free(root);
    }
}
