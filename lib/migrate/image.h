// The packed copy of everything that a migration reaches, and the record of where it came from.
#ifndef FERRY_LIB_MIGRATE_IMAGE_H
#define FERRY_LIB_MIGRATE_IMAGE_H

#include "migrate/layout.h"
#include "migrate/regions.h"

enum { IMAGE_ALIGNMENT = 256, MAX_TYPE_NUMBER = 0xFFFF };

// One object. There is one of these for each node of the user's structure, hence the packing.
typedef struct {
    uint64_t host : 48;
    uint64_t type_number : 16; // The walk's number for what the object is an array of, or 0.
    uint64_t offset : 48;
    uint64_t gap : 9; // Bytes since the previous block. Never 0, so that an end is not a start.
    uint64_t kind : 2; // A region_kind.
    uint64_t partial : 1; // The type accounts for only a part of the object.
    uint64_t plain : 1; // A pointer to arithmetic data leads to its start.
    uint64_t opaque : 1; // A pointer without a type leads into it.
    uint64_t
        hinted : 1; // It has no type yet: `type_number` is that of an object that points to it.
} block;

// What a word of the image is.
typedef enum {
    ROLE_UNSEEN,
    ROLE_DATA,
    ROLE_AMBIGUOUS, // It lies in an unmarked union, and was zero.
    ROLE_SPARE, // An uninitialised pointer, which a kernel may set.
    ROLE_POINTER,
} word_role;

// A pointer that exists only under some tag, which a kernel may change.
typedef struct {
    size_t offset;
    const sibling *tag;
} tagged_pointer;

// `bytes`, `roles` and `blocks` come from buffer_resize().
typedef struct {
    char *bytes; // Pointers in it hold offsets, until image_relocate().
    uint8_t *roles; // For each word: its role, and above that the byte at which a pointer starts.
    size_t size, bytes_capacity, roles_capacity;
    ARRAY_OF(block) blocks; // In the order of their offsets.
    ARRAY_OF(tagged_pointer) tagged;
    void *outside_heap; // A search tree that finds the blocks which have no heap_note().
} image;

enum { ROLE_BITS = 3 };

static inline word_role image_role(const image *packed, size_t offset) {
    return (word_role)(packed->roles[offset / WORD] & ((1 << ROLE_BITS) - 1));
}

static inline void image_set_role(image *packed, size_t offset, word_role role) {
    packed->roles[offset / WORD] = (uint8_t)(role | offset % WORD << ROLE_BITS);
}

// The offset of the pointer that starts in a word.
static inline size_t image_pointer_offset(const image *packed, size_t word) {
    return word * WORD + (packed->roles[word] >> ROLE_BITS);
}

static inline size_t image_block_size(const image *packed, size_t index) {
    const block *own = &packed->blocks.items[index];
    const size_t end =
        index + 1 < packed->blocks.count ? (size_t)own[1].offset - own[1].gap : packed->size;
    return end - (size_t)own->offset;
}

// The offset that corresponds to a host address in a block.
static inline size_t block_offset_of(const block *object, uintptr_t address) {
    return (size_t)object->offset + (address - (uintptr_t)object->host);
}

// Finds the object's block, or copies it to a new one. An `alignment` of 0 keeps the host's.
ferry_status image_include(image *packed, const region *object, size_t alignment, uint32_t *index);

// Ends the adding of blocks, and frees what only that needed.
void image_seal(image *packed);

// Turns each pointer's offset into an address, for a copy at `base`.
void image_relocate(image *packed, uintptr_t base);

// Between transfers an image has no `bytes`. These free them, and allocate uninitialised ones.
void image_drop_bytes(image *packed);
ferry_status image_restore_bytes(image *packed);

void image_destroy(image *packed);

#endif
