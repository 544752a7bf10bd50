// Finds everything that some roots reach, and packs it. Callers hold the migration lock.
#ifndef FERRY_LIB_MIGRATE_WALK_H
#define FERRY_LIB_MIGRATE_WALK_H

#include "migrate/roots.h"

// Fills an empty image, and gives each root's offset in it; 0 stands for NULL.
ferry_status walk_pack(root_set *set, image *packed, size_t offsets[MAX_ROOTS]);

// Fails with `problem`, after the path to the pointer that is stored at `address`, or else to the
// first pointer into the object that starts there.
ferry_status walk_blame(const root_set *set, uintptr_t address, bool is_object,
                        const char *problem);

#endif
