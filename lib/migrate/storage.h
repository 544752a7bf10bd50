// Growing arrays, and memory that lasts as long as the process.
#ifndef FERRY_LIB_MIGRATE_STORAGE_H
#define FERRY_LIB_MIGRATE_STORAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

// Zero is an empty array. Release it with free(array.items).
#define ARRAY_OF(type)          \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

// Appends an element, and yields a ferry_status. Evaluates `array` several times.
#define APPEND(array, ...)                                                                   \
    ((array)->count < (array)->capacity ||                                                   \
             grow_array((void *)&(array)->items, &(array)->capacity, sizeof *(array)->items) \
         ? ((array)->items[(array)->count++] = (__VA_ARGS__), FERRY_OK)                      \
         : out_of_memory())

#define FOR_EACH(item, array)                                \
    for (__typeof__(*(array)->items) *item = (array)->items; \
         item && item < (array)->items + (array)->count; item++)

bool grow_array(void *items_address, size_t *capacity, size_t item_size);

// Set by out_of_memory(). Questions about types answer "no" when they run out of memory, so nothing
// that was concluded while this is set can be trusted.
extern _Thread_local bool memory_ran_out;

static inline ferry_status out_of_memory(void) {
    memory_ran_out = true;
    return FERRY_FAIL(FERRY_ERR_NOMEM, "the host ran out of memory during a migration");
}

// Like realloc and free, for buffers that may grow very large. `bytes` is a buffer's present size.
void *buffer_resize(void *buffer, size_t bytes, size_t new_bytes);
void buffer_free(void *buffer, size_t bytes);

// Like buffer_resize(), for a sparse table: the new bytes are zero, and take memory once written.
void *table_grow(void *table, size_t bytes, size_t new_bytes);

// Zeroed memory that is never freed, or NULL. The caller holds the migration lock.
void *allocate_forever(size_t bytes);

// Frees such memory after all, when what it was for could not be finished. It may be NULL.
void take_back(void *memory);

// Pointers in packed structs may be misaligned.
static inline uintptr_t load_word(const void *from) {
    uintptr_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline void store_word(void *to, uintptr_t word) { memcpy(to, &word, sizeof word); }

enum { WORD = sizeof(uintptr_t) };

static inline size_t words_in(size_t bytes) { return (bytes + WORD - 1) / WORD; }

#endif
