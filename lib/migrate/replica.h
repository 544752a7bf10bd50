// A migration's copy, and the translation of addresses between it and the host. Callers hold the
// migration lock.
#ifndef FERRY_LIB_MIGRATE_REPLICA_H
#define FERRY_LIB_MIGRATE_REPLICA_H

#include "migrate/part.h"
#include "migrate/roots.h"

typedef struct {
    part *owner;
    resident *object;
} place;

typedef ARRAY_OF(part *) part_list;

typedef struct ferry_impl_migration {
    root_set set;
    void *root_copies[MAX_ROOTS];
    bool is_read_only; // It will be neither fetched nor pushed, and so needs no baseline.
    uint32_t epoch; // Of the last walk; see heap_watch().
    part_list parts; // In the order of their addresses.
    ARRAY_OF(place) by_host; // Sorted by the originals' addresses when it is first needed.
} replica;

// The copy of a host address that leads into the place's object.
static inline uintptr_t place_address(place at, uintptr_t host) {
    return (uintptr_t)at.owner->base + at.object->offset + (host - (uintptr_t)at.object->host);
}

static inline bool replica_original_persists(const replica *copy, const resident *object) {
    return region_persists((region_kind)object->kind, object->host, object->size, copy->epoch);
}

// The host address that an address in the copy stands for, or 0.
uintptr_t replica_to_host(const replica *copy, uintptr_t address);

// Finds the object whose original holds `host` or ends at it. If there is none, `object` is NULL.
ferry_status replica_find(replica *copy, uintptr_t host, place *found);

// Call this after parts or objects have come or gone.
void replica_reindex(replica *copy);

// Fails with the path to an object, or to the value or the pointer at `offset` in it, and then
// `problem`.
ferry_status replica_blame_object(const replica *copy, const resident *object, const char *problem);
ferry_status replica_blame_value(const replica *copy, const resident *object, size_t offset,
                                 const char *problem);
ferry_status replica_blame_pointer(const replica *copy, const resident *object, size_t offset,
                                   const char *problem);

// With `only`, these move one object's changes. They change neither side unless all checks pass.
ferry_status replica_fetch(replica *copy, const place *only);
ferry_status replica_push(replica *copy, const place *only);

// Gives the large arrays their paths, for the profile. It costs a walk if any has none.
void replica_name_arrays(replica *copy);

#endif
