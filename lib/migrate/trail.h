// How the walk reached each pointer, for messages such as "mesh->cells[3].owner".
#ifndef FERRY_LIB_MIGRATE_TRAIL_H
#define FERRY_LIB_MIGRATE_TRAIL_H

#include <stdio.h>

#include "migrate/types.h"

typedef struct {
    size_t previous; // The step whose pointer leads to this one's object.
    const char *root; // For a first step, its name; the other fields are then unused.
    c_type *type; // Of the object that holds the pointer.
    size_t offset; // Of the pointer in that object.
    ptrdiff_t index; // Of the object, counted from where the previous pointer leads.
    bool in_array;
} trail_step;

typedef ARRAY_OF(trail_step) trail;

// Prints the path that ends with the step `last`.
void trail_print(FILE *out, const trail *steps, size_t last);

typedef struct {
    size_t step; // The last of the path.
    const char *problem;
} refusal;

typedef ARRAY_OF(refusal) refusal_list;

// Lists a refusal, unless the same field of the same type has that problem already.
ferry_status refusals_add(refusal_list *refusals, const trail *steps, size_t step,
                          const char *problem);

// Fails with "'PATH' PROBLEM" for each of them. Paths with one problem share its text.
ferry_status refusals_report(const refusal_list *refusals, const trail *steps);

#endif
