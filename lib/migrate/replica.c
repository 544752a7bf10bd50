#include "migrate/replica.h"

#include <stdlib.h>

#include "migrate/array.h"
#include "migrate/walk.h"

uintptr_t replica_to_host(const replica *copy, uintptr_t address) {
    size_t low = 0, high = copy->parts.count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        *((uintptr_t)copy->parts.items[middle]->base <= address ? &low : &high) = middle;
    }
    const part *piece = copy->parts.items[low];
    const size_t offset = address - (uintptr_t)piece->base;
    const resident *object = part_find(piece, offset);
    return object ? (uintptr_t)object->host + (offset - object->offset) : 0;
}

static int by_original(const void *left, const void *right) {
    const uintptr_t a = ((const place *)left)->object->host,
                    b = ((const place *)right)->object->host;
    return (a > b) - (a < b);
}

static ferry_status list_places(replica *copy) {
    FOR_EACH(piece, &copy->parts)
        for (resident *object = (*piece)->objects; object < (*piece)->objects + (*piece)->count;
             object++)
            if (!object->is_vacant) FERRY_TRY(APPEND(&copy->by_host, (place){*piece, object}));
    if (copy->by_host.count)
        qsort(copy->by_host.items, copy->by_host.count, sizeof(place), by_original);
    return FERRY_OK;
}

ferry_status replica_find(replica *copy, uintptr_t host, place *found) {
    *found = (place){0};
    const ferry_status status = copy->by_host.count ? FERRY_OK : list_places(copy);
    if (status != FERRY_OK) copy->by_host.count = 0;
    if (copy->by_host.count == 0) return status;
    size_t low = 0, high = copy->by_host.count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        *(copy->by_host.items[middle].object->host <= host ? &low : &high) = middle;
    }
    const place last = copy->by_host.items[low];
    if (host - (uintptr_t)last.object->host <= last.object->size) *found = last;
    return FERRY_OK;
}

static int by_address(const void *left, const void *right) {
    const uintptr_t a = (uintptr_t)(*(part *const *)left)->base;
    const uintptr_t b = (uintptr_t)(*(part *const *)right)->base;
    return (a > b) - (a < b);
}

void replica_reindex(replica *copy) {
    if (copy->parts.count)
        qsort((void *)copy->parts.items, copy->parts.count, sizeof(part *), by_address);
    copy->by_host.count = 0;
}

ferry_status replica_blame_object(const replica *copy, const resident *object,
                                  const char *problem) {
    return walk_blame(&copy->set,
                      &(culprit){.problem = problem, .start = object->host, .size = object->size});
}

ferry_status replica_blame_value(const replica *copy, const resident *object, size_t offset,
                                 const char *problem) {
    return walk_blame(&copy->set, &(culprit){problem, (uintptr_t)object->host + offset,
                                             object->host, object->size, object->type});
}

ferry_status replica_blame_pointer(const replica *copy, const resident *object, size_t offset,
                                   const char *problem) {
    return walk_blame(&copy->set,
                      &(culprit){.problem = problem, .address = (uintptr_t)object->host + offset});
}

static void name_array(void *copy, const region *object, const trail *steps, size_t step) {
    place found;
    if (object->size < LEAST_LARGE_ARRAY || replica_find(copy, object->start, &found) != FERRY_OK ||
        !found.owner || !part_is_array(found.owner) || found.owner->path)
        return;
    size_t length = 0;
    FILE *out = open_memstream(&found.owner->path, &length);
    if (!out) return;
    trail_print(out, steps, step);
    fclose(out);
}

void replica_name_arrays(replica *copy) {
    bool lacks_name = false;
    FOR_EACH(piece, &copy->parts) lacks_name |= part_is_array(*piece) && !(*piece)->path;
    if (lacks_name) (void)walk_paths(&copy->set, &(path_visitor){name_array, copy});
}
