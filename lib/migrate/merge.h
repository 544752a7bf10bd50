// Three-way merges of an object's bytes. Two sides may change different scalars of it, but not
// different bytes of one scalar: the result would be a value that neither wrote.
#ifndef FERRY_LIB_MIGRATE_MERGE_H
#define FERRY_LIB_MIGRATE_MERGE_H

#include "migrate/part.h"

#define MERGE_CONFLICT                                                                         \
    "was changed both by the host and by a kernel; fetch before the host changes it, or push " \
    "before a kernel does"

// Three versions of `size` bytes, from `offset` in an object.
typedef struct {
    const resident *object;
    size_t offset, size;
    const char *baseline, *source;
    char *target;
} merge;

// Finds a scalar that the source and the target have changed to different values, and gives its
// offset in the object.
bool merge_find_conflict(const merge *versions, size_t *offset);

// Makes the source's changes in the target, and writes nothing else.
void merge_apply(const merge *versions);

// Whether the object holds a scalar that is shorter than a word.
bool merge_has_short_scalars(const resident *object);

#endif
