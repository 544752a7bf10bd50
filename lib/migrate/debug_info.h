// The program's loaded files and their DWARF. Callers hold the migration lock.
#ifndef FERRY_LIB_MIGRATE_DEBUG_INFO_H
#define FERRY_LIB_MIGRATE_DEBUG_INFO_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "migrate/storage.h"

typedef struct {
    uintptr_t start, end;
    bool writable, executable;
} segment;

typedef ARRAY_OF(Dwarf_Die) die_list;

// Notices libraries that were loaded or unloaded. Call it before a series of queries.
ferry_status debug_info_refresh(void);

// The loaded segment that holds `address`, or NULL.
const segment *debug_info_segment(uintptr_t address);

// The type of the variable that a macro declared as a witness.
ferry_status debug_info_witness(const void *witness, Dwarf_Die *type);

// The last global or static variable that starts at or before `address` in the same file.
bool debug_info_variable(uintptr_t address, uintptr_t *start, Dwarf_Die *type);

// These append definitions of structs and unions, from the files that were already read.
ferry_status debug_info_structs_named(const char *name, die_list *structs);
ferry_status debug_info_structs_sized(size_t size, die_list *structs);

// Appends the types of the variables that are in scope at a call: to `declared` if the line of the
// call declares them, else to `nearby`, which also gets the enclosing functions' return types.
ferry_status debug_info_locals(uintptr_t call, die_list *declared, die_list *nearby);

// Gives the compilation unit that holds the code at `address`, and that address as DWARF has it.
bool debug_info_unit(uintptr_t address, Dwarf_Die *unit, Dwarf_Addr *in_unit);

static inline bool is_scope(int tag) {
    return tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_inlined_subroutine;
}

// The type that a DIE refers to; false for void.
bool die_type(Dwarf_Die *die, Dwarf_Die *type);
Dwarf_Word die_number(Dwarf_Die *die, unsigned attribute, Dwarf_Word otherwise);

#define FOR_EACH_CHILD(child, parent)                                                      \
    for (Dwarf_Die child##_storage, *child = first_child(parent, &child##_storage); child; \
         child = dwarf_siblingof(child, child) == 0 ? child : NULL)

static inline Dwarf_Die *first_child(Dwarf_Die *parent, Dwarf_Die *child) {
    return dwarf_child(parent, child) == 0 ? child : NULL;
}

#endif
