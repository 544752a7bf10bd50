#include "memory/pool.h"

#include <pthread.h>
#include <string.h>

#include "base/error.h"
#include "base/lifetime.h"
#include "base/space.h"
#include "memory/buffers.h"
#include "memory/memory.h"
#include "stream/current.h"

// Few enough blocks to search one by one.
enum { POOL_CAPACITY = 256, BLOCK_ALIGNMENT = 16 };

typedef struct {
    ferry_space space; // NULL until the pool is first used.
    ferry_allocator allocator;
    size_t limit;
    ferry_memory_usage usage;
    int count;
    ferry_impl_memory_block blocks[POOL_CAPACITY]; // Oldest first.
} memory_pool;

// Never held while an allocator runs, since a user's may call Ferry.
static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;
static memory_pool memory_pools[FERRY_IMPL_MAX_SPACES];
static bool (*_Atomic trim_on_drain)(ferry_space);

static void *allocate_by_default(ferry_space space, size_t bytes, bool pinned, void *context) {
    (void)context;
    void *memory = NULL;
    (void)ferry_impl_allocate(space, pinned ? FERRY_IMPL_PINNED : FERRY_IMPL_RESIDENT, bytes,
                              &memory);
    return memory;
}

static void release_by_default(ferry_space space, void *memory, size_t bytes, bool pinned,
                               void *context) {
    (void)context;
    ferry_impl_release(space, pinned ? FERRY_IMPL_PINNED : FERRY_IMPL_RESIDENT, bytes, memory);
}

ferry_allocator ferry_default_allocator(void) {
    return (ferry_allocator){.allocate = allocate_by_default, .release = release_by_default};
}

// A pooled block needs no such wait, because whatever uses it next comes later on the device.
static void return_to_allocator(const ferry_impl_memory_block *block) {
    ferry_impl_settle(block->space);
    block->allocator.release(block->space, block->memory, block->bytes, block->pinned,
                             block->allocator.context);
}

static ferry_impl_memory_block take_pooled_block(memory_pool *pool, int place) {
    const ferry_impl_memory_block block = pool->blocks[place];
    pool->count--;
    memmove(&pool->blocks[place], &pool->blocks[place + 1],
            (size_t)(pool->count - place) * sizeof block);
    pool->usage.pooled -= block.bytes;
    return block;
}

// Releases the oldest blocks until the rest fit in `bytes` and leave a place free. The caller holds
// the lock, which is dropped for each release.
static bool shrink_pool(memory_pool *pool, size_t bytes) {
    bool released = false;
    while (pool->usage.pooled > bytes || pool->count == POOL_CAPACITY) {
        const ferry_impl_memory_block oldest = take_pooled_block(pool, 0);
        pthread_mutex_unlock(&pools_lock);
        return_to_allocator(&oldest);
        pthread_mutex_lock(&pools_lock);
        released = true;
    }
    return released;
}

static void reset_pools(void) {
    ferry_impl_drain_all_buffers();
    pthread_mutex_lock(&pools_lock);
    for (memory_pool *pool = memory_pools; pool < memory_pools + FERRY_IMPL_MAX_SPACES; pool++) {
        if (!pool->space) continue;
        shrink_pool(pool, 0);
        pool->space = NULL;
        pool->usage.peak = pool->usage.in_use;
    }
    pthread_mutex_unlock(&pools_lock);
}

static memory_pool *lock_pool(ferry_space space) {
    memory_pool *pool = &memory_pools[space->index];
    pthread_mutex_lock(&pools_lock);
    if (!pool->space) {
        pool->space = space;
        pool->allocator = ferry_default_allocator();
        pool->limit = space->backend->default_pool_bytes;
        ferry_impl_at_finalize(reset_pools);
    }
    return pool;
}

static void unlock_pool(void) { pthread_mutex_unlock(&pools_lock); }

void ferry_impl_on_drain(bool (*trim)(ferry_space space)) { trim_on_drain = trim; }

bool ferry_impl_pool_drain(ferry_space space) {
    bool (*const trim)(ferry_space) = trim_on_drain;
    bool had_any = ferry_impl_buffers_drain(space);
    if (trim) had_any |= trim(space);
    if (space->backend->trim) had_any |= space->backend->trim(space);
    pthread_mutex_lock(&pools_lock);
    const bool released = shrink_pool(&memory_pools[space->index], 0);
    pthread_mutex_unlock(&pools_lock);
    return released || had_any;
}

// The smallest block that wastes at most a quarter, and of those the latest; or -1.
static int best_pooled_block(const memory_pool *pool, bool pinned, size_t bytes) {
    int best = -1;
    for (int place = 0; place < pool->count; place++) {
        const ferry_impl_memory_block *block = &pool->blocks[place];
        if (block->pinned == pinned && block->bytes >= bytes && block->bytes - bytes <= bytes / 4 &&
            (best < 0 || block->bytes <= pool->blocks[best].bytes))
            best = place;
    }
    return best;
}

static ferry_status allocate_block(ferry_impl_memory_block *block) {
    const ferry_allocator allocator = block->allocator;
    // Only one more try: other threads may refill the pool for ever.
    for (int tries = 0; tries < 2 && !block->memory; tries++)
        if (tries == 0 || ferry_impl_pool_drain(block->space))
            block->memory =
                allocator.allocate(block->space, block->bytes, block->pinned, allocator.context);
    if (!block->memory)
        return FERRY_FAIL(
            FERRY_ERR_NOMEM,
            "%s '%s' has no room for %zu more bytes%s; destroy other views, or use "
            "smaller ones",
            allocator.allocate == allocate_by_default ? "space" : "your allocator for",
            block->space->name, block->bytes, block->pinned ? " of pinned memory" : "");
    if ((uintptr_t)block->memory % BLOCK_ALIGNMENT == 0) return FERRY_OK;
    return_to_allocator(block);
    return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                      "your allocator for '%s' returned %p; align its memory to %d bytes",
                      block->space->name, block->memory, BLOCK_ALIGNMENT);
}

ferry_status ferry_impl_block_acquire(ferry_space space, bool pinned, size_t bytes,
                                      ferry_impl_memory_block *block) {
    memory_pool *pool = lock_pool(space);
    ferry_impl_memory_block found = {NULL, bytes, pinned, space, pool->allocator};
    const int place = best_pooled_block(pool, pinned, bytes);
    if (place >= 0) {
        found = take_pooled_block(pool, place);
    } else {
        unlock_pool();
        FERRY_TRY(allocate_block(&found));
        lock_pool(space);
    }
    pool->usage.in_use += found.bytes;
    if (pool->usage.in_use > pool->usage.peak) pool->usage.peak = pool->usage.in_use;
    unlock_pool();
    *block = found;
    return FERRY_OK;
}

static bool is_same_allocator(ferry_allocator a, ferry_allocator b) {
    return a.allocate == b.allocate && a.release == b.release && a.context == b.context;
}

void ferry_impl_block_release(const ferry_impl_memory_block *block) {
    if (!block->memory) return;
    memory_pool *pool = lock_pool(block->space);
    pool->usage.in_use -= block->bytes;
    if (block->bytes <= pool->limit) shrink_pool(pool, pool->limit - block->bytes);
    const bool keep =
        block->bytes <= pool->limit && is_same_allocator(block->allocator, pool->allocator);
    if (keep) {
        pool->blocks[pool->count++] = *block;
        pool->usage.pooled += block->bytes;
    }
    unlock_pool();
    if (!keep) return_to_allocator(block);
}

ferry_status ferry_space_set_allocator(ferry_space space, const ferry_allocator *allocator) {
    FERRY_TRY(ferry_impl_space_check(space));
    if (allocator && (!allocator->allocate || !allocator->release))
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "the allocator for '%s' lacks a function; set both allocate and release",
                          space->name);
    ferry_impl_buffers_drain(space);
    memory_pool *pool = lock_pool(space);
    pool->allocator = allocator ? *allocator : ferry_default_allocator();
    shrink_pool(pool, 0);
    unlock_pool();
    return FERRY_OK;
}

ferry_status ferry_pool_set_limit(ferry_space space, size_t bytes) {
    FERRY_TRY(ferry_impl_space_check(space));
    memory_pool *pool = lock_pool(space);
    pool->limit = bytes;
    shrink_pool(pool, bytes);
    unlock_pool();
    return FERRY_OK;
}

ferry_status ferry_pool_trim(ferry_space space) {
    FERRY_TRY(ferry_impl_space_check(space));
    ferry_impl_pool_drain(space);
    return FERRY_OK;
}

ferry_status ferry_space_memory_usage(ferry_space space, ferry_memory_usage *usage) {
    FERRY_TRY(ferry_impl_space_check(space));
    if (!usage) return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the usage's address is NULL; pass &usage");
    *usage = lock_pool(space)->usage;
    unlock_pool();
    return FERRY_OK;
}
