// The start, size and call site of every live heap block, kept by wrapping malloc.
#ifndef FERRY_LIB_MIGRATE_HEAP_H
#define FERRY_LIB_MIGRATE_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { HEAP_UNKNOWN, HEAP_LIVE, HEAP_FREED } heap_state;

typedef struct {
    uintptr_t start;
    size_t size;
} heap_block;

// Finds the block that holds `address` or ends at it. `block` is set only for a live one.
heap_state heap_find(uintptr_t address, heap_block *block);

// An address within the call that allocated a live block.
uintptr_t heap_call_site(uintptr_t start);

// A word that belongs to a live block, for the holder of the migration lock. It is never cleared.
uint32_t *heap_block_index(uintptr_t start);

// These tell a live block from a later one at the same address, for the holder of the lock: whether
// heap_watch() was called for this very block, in that epoch or an earlier one.
uint32_t heap_next_epoch(void);
void heap_watch(uintptr_t start);
bool heap_is_watched_since(uintptr_t start, uint32_t epoch);

// Starts to load what heap_find() and heap_block_index() will read for the start of a block.
void heap_prefetch(uintptr_t address);

// False if another allocator takes precedence over the wrappers.
bool heap_is_tracked(void);

// Between these, the thread's allocations go unrecorded. Otherwise Ferry's own could reuse what the
// user freed, and make a dangling pointer look valid.
void heap_pause(void);
void heap_resume(void);

#endif
