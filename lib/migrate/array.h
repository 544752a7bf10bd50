// Large arrays without pointers. Digests show which chunks each side has changed, so the host keeps
// no second copy, and only those chunks travel.
#ifndef FERRY_LIB_MIGRATE_ARRAY_H
#define FERRY_LIB_MIGRATE_ARRAY_H

#include "migrate/part.h"

enum { LEAST_LARGE_ARRAY = 256 << 10 };

typedef enum { TO_HOST, TO_SPACE } direction;

typedef struct {
    part *piece;
    direction way;
    uint8_t *changes; // For each chunk, the sides that have changed it.
    bool source_has_changed;
    bool has_conflict;
    size_t conflict; // Its offset.
    bool conflict_is_exact; // Else it is somewhere in the chunk, at or after that offset.
} array_plan;

// Sends the whole array to a new part.
ferry_status array_send(part *piece);

// Whether kernels have changed the array. This does not read the original.
ferry_status array_has_changed(part *piece, bool *has_changed);

// Compares the two sides with the baseline, and changes nothing. The caller frees `changes`.
ferry_status array_plan_make(array_plan *plan, part *piece, direction way);

// Carries out a plan that has no conflict.
ferry_status array_plan_run(const array_plan *plan);

#endif
