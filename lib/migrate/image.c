#include "migrate/image.h"

#include <search.h>
#include <stdlib.h>

#include "migrate/heap.h"

typedef struct {
    uintptr_t start;
    uint32_t note;
} outside_note;

static int compare_notes(const void *left, const void *right) {
    const uintptr_t a = ((const outside_note *)left)->start,
                    b = ((const outside_note *)right)->start;
    return (a > b) - (a < b);
}

// Where the index of an object's block is noted, or NULL if memory runs out. It may be stale.
static uint32_t *note_for(image *packed, const region *object) {
    if (object->kind == REGION_HEAP) return heap_note(object->start);
    const outside_note key = {object->start, 0};
    outside_note **found = (outside_note **)tfind(&key, &packed->outside_heap, compare_notes);
    if (found) return &(*found)->note;
    outside_note *added = malloc(sizeof *added);
    if (!added) return NULL;
    *added = key;
    if (tsearch(added, &packed->outside_heap, compare_notes)) return &added->note;
    free(added);
    return NULL;
}

static size_t words_in(size_t bytes) { return (bytes + WORD - 1) / WORD; }

// Returns a buffer of at least `needed` items, or NULL; the old one is then still valid.
static inline void *reserve(void *buffer, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity) return buffer;
    const size_t larger = needed > 2 * *capacity ? needed + 256 : 2 * *capacity;
    buffer = buffer_resize(buffer, *capacity * item_size, larger * item_size);
    if (buffer) *capacity = larger;
    return buffer;
}

static ferry_status make_room(image *packed, size_t size) {
    char *bytes = reserve(packed->bytes, &packed->bytes_capacity, size, 1);
    if (bytes) packed->bytes = bytes;
    uint8_t *roles = reserve(packed->roles, &packed->roles_capacity, words_in(size) + 1, 1);
    if (roles) packed->roles = roles;
    block *blocks = reserve(packed->blocks.items, &packed->blocks.capacity,
                            packed->blocks.count + 1, sizeof *blocks);
    if (blocks) packed->blocks.items = blocks;
    return bytes && roles && blocks ? FERRY_OK : out_of_memory();
}

// What an object of unknown type may rely on: its address's alignment, as far as its size fills it.
static size_t host_alignment(const region *object) {
    size_t alignment = WORD;
    while (alignment < IMAGE_ALIGNMENT && object->start % (2 * alignment) == 0 &&
           2 * alignment <= object->size)
        alignment *= 2;
    return alignment;
}

static ferry_status append_block(image *packed, const region *object, size_t alignment) {
    if (packed->blocks.count == UINT32_MAX - 1)
        return FERRY_FAIL(FERRY_ERR_LIMIT, "a migration holds at most 2^32 - 2 objects; split it");
    if (alignment == 0 || alignment > IMAGE_ALIGNMENT) alignment = host_alignment(object);
    if (alignment < WORD) alignment = WORD;
    const size_t offset = ((packed->size + alignment) & -alignment) + object->start % WORD;
    const size_t end = offset + object->size, old_words = words_in(packed->size);
    FERRY_TRY(make_room(packed, end));
    packed->blocks.items[packed->blocks.count++] = (block){.host = object->start,
                                                           .offset = offset,
                                                           .gap = offset - packed->size,
                                                           .kind = object->kind};
    memset(packed->bytes + packed->size, 0, offset - packed->size);
    memcpy(packed->bytes + offset, (const void *)object->start, object->size);
    memset(packed->roles + old_words, ROLE_UNSEEN, words_in(end) - old_words);
    packed->size = end;
    return FERRY_OK;
}

ferry_status image_include(image *packed, const region *object, size_t alignment, uint32_t *index) {
    uint32_t *note = note_for(packed, object);
    if (!note) return out_of_memory();
    if (*note >= packed->blocks.count || packed->blocks.items[*note].host != object->start) {
        FERRY_TRY(append_block(packed, object, alignment));
        *note = (uint32_t)packed->blocks.count - 1;
    }
    *index = *note;
    return FERRY_OK;
}

void image_seal(image *packed) {
    tdestroy(packed->outside_heap, free);
    packed->outside_heap = NULL;
}

void image_relocate(image *packed, uintptr_t base) {
    for (size_t word = 0; word < packed->size / WORD; word++) {
        if (image_role(packed, word * WORD) != ROLE_POINTER) continue;
        char *pointer = packed->bytes + image_pointer_offset(packed, word);
        if (load_word(pointer)) store_word(pointer, base + load_word(pointer));
    }
}

void image_drop_bytes(image *packed) {
    buffer_free(packed->bytes, packed->bytes_capacity);
    packed->bytes = NULL;
    packed->bytes_capacity = 0;
}

ferry_status image_restore_bytes(image *packed) {
    packed->bytes = reserve(NULL, &packed->bytes_capacity, packed->size, 1);
    return packed->bytes ? FERRY_OK : out_of_memory();
}

void image_destroy(image *packed) {
    image_seal(packed);
    image_drop_bytes(packed);
    buffer_free(packed->roles, packed->roles_capacity);
    buffer_free(packed->blocks.items, packed->blocks.capacity * sizeof(block));
    free(packed->tagged.items);
    *packed = (image){0};
}
