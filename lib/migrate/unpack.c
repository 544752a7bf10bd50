#include "migrate/unpack.h"

#include <stdlib.h>

#include "migrate/heap.h"
#include "migrate/walk.h"

enum { PAGE = 256 };

// Finds blocks by offset in constant time.
typedef struct {
    const image *packed;
    uint32_t *first; // For each page of the image, the last block that starts no later than it.
} directory;

static ferry_status directory_create(directory *pages, const image *packed) {
    const size_t count = packed->size / PAGE + 1;
    *pages = (directory){packed, calloc(count, sizeof *pages->first)};
    if (!pages->first) return out_of_memory();
    uint32_t b = 0;
    for (size_t page = 0; page < count; page++) {
        while (b + 1 < packed->blocks.count && packed->blocks.items[b + 1].offset <= page * PAGE)
            b++;
        pages->first[page] = b;
    }
    return FERRY_OK;
}

// The host address that corresponds to an offset, or 0 if no block holds it or ends at it.
static uintptr_t host_address(const directory *pages, size_t offset) {
    const image *packed = pages->packed;
    if (offset > packed->size) return 0;
    size_t b = pages->first[offset / PAGE];
    while (b + 1 < packed->blocks.count && packed->blocks.items[b + 1].offset <= offset) b++;
    const size_t within = offset - (size_t)packed->blocks.items[b].offset;
    return within <= image_block_size(packed, b) ? (uintptr_t)packed->blocks.items[b].host + within
                                                 : 0;
}

// Several members of a union may share a word, so all are cleared before any is set.
static void reread_tags(image *packed) {
    FOR_EACH(pointer, &packed->tagged) image_set_role(packed, pointer->offset, ROLE_DATA);
    FOR_EACH(pointer, &packed->tagged)
        if (tag_matches(pointer->tag, packed->bytes + pointer->offset))
            image_set_role(packed, pointer->offset, ROLE_POINTER);
}

static ferry_status restore_pointers(const root_set *set, const directory *pages, uintptr_t base) {
    const image *packed = pages->packed;
    for (size_t word = 0; word < packed->size / WORD; word++) {
        const word_role role = image_role(packed, word * WORD);
        if (role <= ROLE_DATA) continue;
        const size_t offset = image_pointer_offset(packed, word);
        const uintptr_t value = load_word(packed->bytes + offset);
        if (value == 0) continue;
        const uintptr_t original = host_address(pages, value - base);
        if (role == ROLE_POINTER && !original)
            return walk_blame(set, host_address(pages, offset), false,
                              "was set to an address outside the migrated data; store only NULL or "
                              "addresses within it, or mark the field with FERRY_FIELD_SKIP");
        if (role == ROLE_AMBIGUOUS && original)
            return walk_blame(set, host_address(pages, offset), false,
                              "is in a union, and was set to what may be a pointer; say whether it "
                              "is one with FERRY_FIELD_WHEN, FERRY_FIELD_AS or FERRY_FIELD_SKIP");
        if (original) store_word(packed->bytes + offset, original);
    }
    return FERRY_OK;
}

static bool has_changed(const image *packed, size_t index) {
    const block *object = &packed->blocks.items[index];
    return memcmp((const void *)(uintptr_t)object->host, packed->bytes + object->offset,
                  image_block_size(packed, index)) != 0;
}

// The host address of a block that a loop over them all will soon reach.
static uintptr_t upcoming_original(const image *packed, size_t index) {
    enum { AHEAD = 16 };
    return packed->blocks.items[index + AHEAD < packed->blocks.count ? index + AHEAD : index].host;
}

static ferry_status check_originals(const root_set *set, const image *packed) {
    for (size_t b = 0; b < packed->blocks.count; b++) {
        const block *object = &packed->blocks.items[b];
        heap_prefetch(upcoming_original(packed, b));
        if (!region_persists((region_kind)object->kind, object->host, image_block_size(packed, b)))
            return walk_blame(set, object->host, true,
                              "points to memory that was freed or resized during the migration; "
                              "keep the originals until it ends");
        if (object->kind == REGION_CONSTANT && has_changed(packed, b))
            return walk_blame(set, object->host, true,
                              "points to a constant, which a kernel changed; give it memory from "
                              "malloc instead");
    }
    return FERRY_OK;
}

ferry_status unpack_image(const root_set *set, image *packed, uintptr_t base) {
    directory pages;
    reread_tags(packed);
    FERRY_TRY(directory_create(&pages, packed));
    const ferry_status status = restore_pointers(set, &pages, base);
    free(pages.first);
    FERRY_TRY(status);
    FERRY_TRY(check_originals(set, packed));
    // Objects that did not change are not written, so other threads may go on reading them.
    for (size_t b = 0; b < packed->blocks.count; b++) {
        const block *object = &packed->blocks.items[b];
        __builtin_prefetch((const void *)upcoming_original(packed, b));
        if (has_changed(packed, b))
            memcpy((void *)(uintptr_t)object->host, packed->bytes + object->offset,
                   image_block_size(packed, b));
    }
    return FERRY_OK;
}
