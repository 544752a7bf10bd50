// Where a type's pointers lie, once the user's marks are applied. Callers hold the migration lock.
#ifndef FERRY_LIB_MIGRATE_LAYOUT_H
#define FERRY_LIB_MIGRATE_LAYOUT_H

#include <ferry/impl/migrate.h>

#include "migrate/types.h"

// An integer field, placed relative to a slot of the same object. These are never freed.
typedef struct sibling {
    ptrdiff_t distance;
    size_t size;
    uint64_t value; // Of a tag: the value under which the slot is live...
    const struct sibling *next; // ...provided that this further tag matches too.
} sibling;

typedef enum {
    SLOT_POINTER,
    SLOT_FUNCTION,
    SLOT_AMBIGUOUS, // A pointer in only some members of a union.
    SLOT_VIEW,
} slot_kind;

typedef struct {
    size_t offset;
    slot_kind kind;
    c_type *target; // NULL if the pointer's type does not say.
    const sibling *tag, *length; // NULL unless marked.
} slot;

typedef ARRAY_OF(slot) slot_list;

typedef struct layout {
    slot_list slots; // Without those of a flexible array member.
    size_t marks_applied;
} layout;

// The list is valid until the next mark is added.
ferry_status layout_slots(c_type *type, const slot_list **slots);

// Whether the type or its flexible array member has any slot.
ferry_status layout_has_slots(c_type *type, bool *has_slots);

ferry_status layout_add_mark(const ferry_impl_mark *request);

// These take the slot's address.
uint64_t sibling_read(const sibling *field, const char *slot_address);
bool tag_matches(const sibling *tag, const char *slot_address);

#endif
