// The memory of views: from the space's pool if it has a block that fits, else from its allocator.
#ifndef FERRY_LIB_MEMORY_POOL_H
#define FERRY_LIB_MEMORY_POOL_H

#include <ferry/memory.h>

typedef struct {
    void *memory;
    size_t bytes; // As allocated, which may be more than was asked for.
    bool pinned;
    ferry_space space;
    ferry_allocator allocator;
} ferry_impl_memory_block;

// `bytes` must not be 0.
ferry_status ferry_impl_block_acquire(ferry_space space, bool pinned, size_t bytes,
                                      ferry_impl_memory_block *block);

// Does nothing if the block's memory is NULL.
void ferry_impl_block_release(const ferry_impl_memory_block *block);

// Releases the space's pooled blocks and idle scratch, and says whether there were any.
bool ferry_impl_pool_drain(ferry_space space);

// Has that call `trim` as well, for the memory that a later layer keeps.
void ferry_impl_on_drain(bool (*trim)(ferry_space space));

#endif
