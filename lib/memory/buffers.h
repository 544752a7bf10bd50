// Memory that an algorithm or a copy borrows for one call. It is kept for later calls, until the
// space's pool is drained or Ferry stops, so a call that has run before allocates nothing.
#ifndef FERRY_LIB_MEMORY_BUFFERS_H
#define FERRY_LIB_MEMORY_BUFFERS_H

#include "memory/pool.h"
#include "stream/stream.h"

enum { FERRY_IMPL_STAGING_BYTES = 4 << 20 };

typedef enum {
    FERRY_IMPL_SCRATCH_BUFFER, // From the space's allocator, and counted in its usage.
    FERRY_IMPL_STAGING_BUFFER, // For a copy to pass through.
    FERRY_IMPL_PINNED_STAGING_BUFFER,
} ferry_impl_buffer_kind;

typedef struct ferry_impl_buffer {
    ferry_impl_memory_block block;
    ferry_impl_buffer_kind kind;
    ferry_impl_stream_point last_use;
    struct ferry_impl_buffer *next;
} ferry_impl_buffer;

// Puts a buffer of at least `bytes` at the head of the caller's list, and gives its memory. The
// thread's later work on the space may use it.
FERRY_IMPL_API ferry_status ferry_impl_buffer_borrow(ferry_impl_buffer **list, ferry_space space,
                                                     ferry_impl_buffer_kind kind, size_t bytes,
                                                     void **memory);

static inline ferry_status ferry_impl_staging_borrow(ferry_impl_buffer **list, ferry_space space,
                                                     bool is_pinned, void **memory) {
    return ferry_impl_buffer_borrow(
        list, space, is_pinned ? FERRY_IMPL_PINNED_STAGING_BUFFER : FERRY_IMPL_STAGING_BUFFER,
        FERRY_IMPL_STAGING_BYTES, memory);
}

// Takes back a whole list. Work that uses it may still be running.
FERRY_IMPL_API void ferry_impl_buffers_return(ferry_impl_buffer *list);

// Releases the buffers that no call is using, and says whether there were any.
bool ferry_impl_buffers_drain(ferry_space space);
void ferry_impl_drain_all_buffers(void);

#endif
