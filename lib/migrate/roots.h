// A migration's roots, and the objects that are known only through them. Callers hold the
// migration lock.
#ifndef FERRY_LIB_MIGRATE_ROOTS_H
#define FERRY_LIB_MIGRATE_ROOTS_H

#include "migrate/image.h"
#include "migrate/stack.h"

enum { MAX_ROOTS = 24 };

typedef struct {
    ferry_space space;
    int count;
    ferry_impl_root roots[MAX_ROOTS];
    c_type *targets[MAX_ROOTS];
    activation frames[MAX_ROOTS]; // Of the roots that lead into the stack.
    region_list locals;
} root_set;

// Fills in `targets`, `frames` and `locals`. The caller frees `locals.items`.
ferry_status roots_resolve(root_set *set);

// Fails if a root led to a local variable whose function has since returned.
ferry_status roots_check_frames(const root_set *set);

// Variables may touch, and then the end of one array cannot be told from the start of the next.
// If the image holds such a pair, makes it one local object, so that it also touches in a new
// image.
ferry_status roots_join_neighbours(root_set *set, const image *packed, bool *joined);

#endif
