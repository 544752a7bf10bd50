// C types, as the compiler laid them out. They last as long as the process, and the same struct is
// one object however many source files define it. Callers hold the migration lock.
#ifndef FERRY_LIB_MIGRATE_TYPES_H
#define FERRY_LIB_MIGRATE_TYPES_H

#include <stdio.h>

#include "migrate/debug_info.h"

typedef enum {
    TYPE_DATA, // Arithmetic types and handles.
    TYPE_POINTER,
    TYPE_FUNCTION_POINTER,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_VIEW,
} type_kind;

typedef struct c_type c_type;
typedef ARRAY_OF(c_type *) type_list;

typedef struct {
    const char *name; // NULL if anonymous.
    size_t offset;
    c_type *type;
} member;

struct c_type {
    type_kind kind;
    const char *name; // Of an arithmetic type, or a struct's tag; else "".
    size_t size, alignment;
    c_type *element; // Of an array; for a pointer, see type_target().
    ARRAY_OF(member) members; // Without bit-fields.
    bool has_bit_fields;
    c_type *tail; // The element of a flexible array member, which starts at `tail_offset`.
    size_t tail_offset;

    Dwarf_Die die;
    bool target_is_known;
    struct layout *layout; // Cached by layout.c.
    uint64_t walk_serial; // `walk_number` is valid during the walk with this serial.
    unsigned walk_number;
};

// Looks through typedefs and qualifiers. Sets NULL for void, functions and undefined structs.
ferry_status type_of(Dwarf_Die *die, c_type **type);

// The type that a pointer leads to, without array dimensions; NULL if it does not say.
ferry_status type_target(c_type *pointer, c_type **target);

// The type that a witness (see FERRY_IMPL_WITNESS) points to, with its array dimensions.
ferry_status type_of_witness(const void *witness, c_type **type);

static inline c_type *type_without_arrays(c_type *type) {
    while (type && type->kind == TYPE_ARRAY) type = type->element;
    return type;
}

static inline bool type_is_aggregate(const c_type *type) {
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION || type->kind == TYPE_VIEW;
}

static inline bool type_is_char(const c_type *type) {
    return type->kind == TYPE_DATA && strcmp(type->name, "char") == 0;
}

// Whether an object of this size could be one `type`, with its flexible array member.
static inline bool type_fills(const c_type *type, size_t size) {
    return type->tail ? size >= type->tail_offset : size == type->size;
}

// Whether two types are the same. NULL for `wanted` stands for any pointer.
bool type_matches(c_type *type, c_type *wanted);

// Whether an array of `outer`, or one with its flexible member, has an `inner` at `offset`.
bool type_holds(c_type *outer, size_t offset, c_type *inner);

// Whether that place is in an array of bytes, in which a program may build anything.
bool type_has_storage(const c_type *outer, size_t offset);

// Writes the designator of the pointer at `offset` in one `type`, such as ".cells[3].owner".
void type_print_field(FILE *out, c_type *type, size_t offset);

#endif
