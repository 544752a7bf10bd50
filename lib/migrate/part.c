#include "migrate/part.h"

#include <stdlib.h>

#include "base/observer.h"
#include "memory/memory.h"

enum { PAGE = 256 }; // The directory has the last object that starts no later than each page.

ferry_status part_create(ferry_space space, size_t count, part **piece) {
    part *made = calloc(1, sizeof *made);
    resident *objects = made ? buffer_resize(NULL, 0, count * sizeof *objects) : NULL;
    if (!objects) return free(made), out_of_memory();
    *made = (part){.space = space, .objects = objects, .count = count};
    *piece = made;
    return FERRY_OK;
}

static size_t allocation_size(const part *piece) { return piece->size + MAX_ALIGNMENT; }

static ferry_impl_storage storage_of(const part *piece) {
    return (ferry_impl_storage){"(migrated)", piece->space, piece->base};
}

static ferry_status make_directory(part *piece) {
    const size_t pages = piece->size / PAGE + 1;
    piece->directory = calloc(pages, sizeof *piece->directory);
    if (!piece->directory) return out_of_memory();
    uint32_t last = 0;
    for (size_t page = 0; page < pages; page++) {
        while (last + 1 < piece->count && piece->objects[last + 1].offset <= page * PAGE) last++;
        piece->directory[page] = last;
    }
    return FERRY_OK;
}

ferry_status part_allocate(part *piece, bool has_baseline) {
    FERRY_TRY(ferry_impl_allocate(piece->space, FERRY_IMPL_RESIDENT, allocation_size(piece),
                                  &piece->allocation));
    piece->base = (char *)piece->allocation + -(uintptr_t)piece->allocation % MAX_ALIGNMENT;
    ferry_impl_profile_acquire(storage_of(piece), allocation_size(piece));
    if (!has_baseline) return FERRY_OK;
    if (part_is_array(piece)) {
        piece->digests = buffer_resize(NULL, 0, part_chunks(piece) * sizeof *piece->digests);
        return piece->digests ? FERRY_OK : out_of_memory();
    }
    piece->baseline = buffer_resize(NULL, 0, piece->size);
    piece->roles = calloc(piece->size / WORD + 1, 1);
    return piece->baseline && piece->roles ? make_directory(piece) : out_of_memory();
}

void part_destroy(part *piece) {
    if (!piece) return;
    ferry_impl_profile_release(storage_of(piece), allocation_size(piece));
    ferry_impl_release(piece->space, FERRY_IMPL_RESIDENT, allocation_size(piece),
                       piece->allocation);
    if (piece->digests) buffer_free(piece->digests, part_chunks(piece) * sizeof *piece->digests);
    buffer_free(piece->objects, piece->count * sizeof *piece->objects);
    buffer_free(piece->baseline, piece->size);
    free(piece->path);
    free(piece->roles);
    free(piece->tagged.items);
    free(piece->directory);
    free(piece);
}

resident *part_find(const part *piece, size_t offset) {
    if (offset > piece->size) return NULL;
    size_t index = piece->directory ? piece->directory[offset / PAGE] : 0;
    while (index + 1 < piece->count && piece->objects[index + 1].offset <= offset) index++;
    resident *object = &piece->objects[index];
    return offset - object->offset <= object->size && !object->is_vacant ? object : NULL;
}

static ferry_status transfer(ferry_impl_storage to, ferry_impl_storage from, size_t bytes) {
    ferry_impl_interval interval = ferry_impl_profile_copy(to, from, bytes);
    const ferry_status status =
        ferry_impl_transfer(to.space, (void *)to.memory, from.space, from.memory, bytes);
    ferry_impl_interval_end(&interval);
    return status;
}

static ferry_impl_storage in_part(const part *piece, size_t offset) {
    ferry_impl_storage place = storage_of(piece);
    if (piece->pointer_name) place.label = piece->pointer_name;
    if (piece->path) place.label = piece->path;
    place.memory = piece->base + offset;
    return place;
}

static ferry_impl_storage on_host(const part *piece, const void *memory) {
    return (ferry_impl_storage){in_part(piece, 0).label, ferry_host_space(), memory};
}

ferry_status part_upload(const part *piece, size_t offset, const void *from, size_t bytes) {
    return transfer(in_part(piece, offset), on_host(piece, from), bytes);
}

ferry_status part_download(const part *piece, size_t offset, void *to, size_t bytes) {
    return transfer(on_host(piece, to), in_part(piece, offset), bytes);
}
