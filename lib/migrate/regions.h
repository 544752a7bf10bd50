// Which object an address belongs to. Callers hold the migration lock.
#ifndef FERRY_LIB_MIGRATE_REGIONS_H
#define FERRY_LIB_MIGRATE_REGIONS_H

#include "migrate/types.h"

typedef enum {
    REGION_HEAP,
    REGION_REGISTERED,
    REGION_VARIABLE,
    REGION_CONSTANT, // A string literal or a constant variable.
    REGION_FREED, // From here on, there is no object.
    REGION_UNKNOWN,
} region_kind;

typedef struct {
    region_kind kind;
    uintptr_t start;
    size_t size;
    c_type *element; // What a variable is, or is an array of; else NULL.
} region;

// Variables that only one migration knows, such as roots on the stack.
typedef ARRAY_OF(region) region_list;

static inline bool region_exists(const region *found) { return found->kind < REGION_FREED; }

// The object that holds `address` or ends at it. `target`, which may be NULL, is the type that the
// pointer leads to: it recognises string literals, and decides between two objects that touch.
region region_find(const region_list *locals, uintptr_t address, c_type *target);

// Whether a word of unknown type points to an object, or to freed memory.
bool region_is_address(const region_list *locals, uintptr_t word);

bool region_is_on_stack(uintptr_t address);

// Whether the memory is still allocated, or still registered, with the same size. `epoch` is that
// of the walk which found it.
bool region_persists(region_kind kind, uintptr_t start, size_t size, uint32_t epoch);

ferry_status region_register(uintptr_t start, size_t size);
ferry_status region_unregister(uintptr_t start);

#endif
