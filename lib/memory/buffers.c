#include "memory/buffers.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/lifetime.h"
#include "memory/memory.h"
#include "stream/current.h"

enum { SMALLEST_BORROWED = 4096, BUFFER_KINDS = FERRY_IMPL_PINNED_STAGING_BUFFER + 1 };

static pthread_mutex_t idle_buffers_lock = PTHREAD_MUTEX_INITIALIZER;
static ferry_impl_buffer *idle_buffers[FERRY_IMPL_MAX_SPACES][BUFFER_KINDS];

static ferry_impl_memory_kind memory_of_staging(ferry_impl_buffer_kind kind) {
    return kind == FERRY_IMPL_PINNED_STAGING_BUFFER ? FERRY_IMPL_PINNED : FERRY_IMPL_RESIDENT;
}

static void release_buffer(ferry_impl_buffer *buffer) {
    const ferry_impl_memory_block *block = &buffer->block;
    ferry_impl_await_point(buffer->last_use);
    if (buffer->kind == FERRY_IMPL_SCRATCH_BUFFER)
        ferry_impl_block_release(block);
    else
        ferry_impl_release(block->space, memory_of_staging(buffer->kind), block->bytes,
                           block->memory);
    free(buffer);
}

// Those that a stream other than `stream` may still be using stay, unless it `waits`.
static bool release_idle_buffers(ferry_impl_buffer **idle, bool waits,
                                 const ferry_impl_stream *stream) {
    for (bool had_any = false;; had_any = true) {
        pthread_mutex_lock(&idle_buffers_lock);
        ferry_impl_buffer **link = idle;
        while (*link && !waits && !ferry_impl_is_passed((*link)->last_use, stream))
            link = &(*link)->next;
        ferry_impl_buffer *buffer = *link;
        if (buffer) *link = buffer->next;
        pthread_mutex_unlock(&idle_buffers_lock);
        if (!buffer) return had_any;
        release_buffer(buffer);
    }
}

static bool drain_buffers_at(int index) {
    bool had_any = false;
    for (int kind = 0; kind < BUFFER_KINDS; kind++)
        had_any |= release_idle_buffers(&idle_buffers[index][kind], true, NULL);
    return had_any;
}

bool ferry_impl_buffers_drain(ferry_space space) { return drain_buffers_at(space->index); }

void ferry_impl_drain_all_buffers(void) {
    for (int index = 0; index < FERRY_IMPL_MAX_SPACES; index++) drain_buffers_at(index);
}

static ferry_impl_buffer *take_smallest_fitting(ferry_impl_buffer **idle, size_t bytes,
                                                const ferry_impl_stream *stream) {
    pthread_mutex_lock(&idle_buffers_lock);
    ferry_impl_buffer **best = NULL;
    for (ferry_impl_buffer **link = idle; *link; link = &(*link)->next)
        if ((*link)->block.bytes >= bytes && ferry_impl_is_passed((*link)->last_use, stream) &&
            (!best || (*link)->block.bytes < (*best)->block.bytes))
            best = link;
    ferry_impl_buffer *buffer = best ? *best : NULL;
    if (buffer) *best = buffer->next;
    pthread_mutex_unlock(&idle_buffers_lock);
    return buffer;
}

static ferry_status make_buffer(ferry_space space, ferry_impl_buffer_kind kind, size_t bytes,
                                ferry_impl_buffer **made) {
    ferry_impl_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    if (bytes < SMALLEST_BORROWED) bytes = SMALLEST_BORROWED;
    *buffer = (ferry_impl_buffer){.block = {.bytes = bytes, .space = space}, .kind = kind};
    const ferry_status status =
        kind == FERRY_IMPL_SCRATCH_BUFFER
            ? ferry_impl_block_acquire(space, false, bytes, &buffer->block)
            : ferry_impl_allocate(space, memory_of_staging(kind), bytes, &buffer->block.memory);
    if (status != FERRY_OK) return free(buffer), status;
    *made = buffer;
    return FERRY_OK;
}

ferry_status ferry_impl_buffer_borrow(ferry_impl_buffer **list, ferry_space space,
                                      ferry_impl_buffer_kind kind, size_t bytes, void **memory) {
    ferry_impl_stream *stream = NULL;
    FERRY_TRY(ferry_impl_current_stream(space, &stream));
    ferry_impl_buffer **idle = &idle_buffers[space->index][kind];
    ferry_impl_buffer *buffer = take_smallest_fitting(idle, bytes, stream);
    if (!buffer) {
        // What lies idle is all too small, and the new one can serve in its place from now on.
        release_idle_buffers(idle, false, stream);
        FERRY_TRY(make_buffer(space, kind, bytes, &buffer));
        ferry_impl_at_finalize(ferry_impl_drain_all_buffers);
    }
    buffer->last_use.stream = stream;
    buffer->next = *list;
    *list = buffer;
    *memory = buffer->block.memory;
    return FERRY_OK;
}

void ferry_impl_buffers_return(ferry_impl_buffer *list) {
    if (!list) return;
    pthread_mutex_lock(&idle_buffers_lock);
    while (list) {
        ferry_impl_buffer *buffer = list;
        ferry_impl_buffer **idle = &idle_buffers[buffer->block.space->index][buffer->kind];
        list = buffer->next;
        buffer->last_use = ferry_impl_stream_now(buffer->last_use.stream);
        buffer->next = *idle;
        *idle = buffer;
    }
    pthread_mutex_unlock(&idle_buffers_lock);
}
