#include "migrate/storage.h"

#include <stdlib.h>
#include <sys/mman.h>

bool grow_array(void *items_address, size_t *capacity, size_t item_size) {
    void *items;
    memcpy((void *)&items, items_address, sizeof items);
    const size_t larger = *capacity ? 2 * *capacity : 8;
    items = reallocarray(items, larger, item_size);
    if (!items) return false;
    memcpy(items_address, (void *)&items, sizeof items);
    *capacity = larger;
    return true;
}

// A large buffer is a mapping of its own: it grows without being copied, leaves nothing behind in
// the heap, and can have huge pages, without which page faults take longer than the walk.
enum { HUGE_PAGE = 2 << 20 };

static size_t mapped_size(size_t bytes) { return (bytes + HUGE_PAGE - 1) & -(size_t)HUGE_PAGE; }

static void *resize_mapping(void *buffer, size_t bytes, size_t new_bytes, int advice) {
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *mapping =
        bytes < HUGE_PAGE
            ? mmap(NULL, mapped_size(new_bytes), PROT_READ | PROT_WRITE, flags, -1, 0)
            : mremap(buffer, mapped_size(bytes), mapped_size(new_bytes), MREMAP_MAYMOVE);
    if (mapping == MAP_FAILED) return NULL;
    madvise(mapping, mapped_size(new_bytes), advice);
    if (buffer && bytes < HUGE_PAGE) {
        memcpy(mapping, buffer, bytes);
        free(buffer);
    }
    return mapping;
}

void *buffer_resize(void *buffer, size_t bytes, size_t new_bytes) {
    if (new_bytes < HUGE_PAGE) return realloc(buffer, new_bytes ? new_bytes : 1);
    return resize_mapping(buffer, bytes, new_bytes, MADV_HUGEPAGE);
}

void *table_grow(void *table, size_t bytes, size_t new_bytes) {
    if (new_bytes >= HUGE_PAGE) return resize_mapping(table, bytes, new_bytes, MADV_NOHUGEPAGE);
    char *grown = realloc(table, new_bytes);
    if (grown) memset(grown + bytes, 0, new_bytes - bytes);
    return grown;
}

void buffer_free(void *buffer, size_t bytes) {
    if (bytes < HUGE_PAGE)
        free(buffer);
    else if (buffer)
        munmap(buffer, mapped_size(bytes));
}

_Thread_local bool memory_ran_out;

static ARRAY_OF(void *) kept; // So that leak checkers see the memory as reachable.

void take_back(void *memory) {
    size_t place = kept.count;
    while (place > 0 && kept.items[place - 1] != memory) place--;
    if (place > 0) kept.items[place - 1] = kept.items[--kept.count];
    free(memory);
}

void *allocate_forever(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) return NULL;
    const ferry_status status = APPEND(&kept, memory);
    if (status == FERRY_OK) return memory;
    free(memory);
    return NULL;
}
