#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/lifetime.h"
#include "memory/pool.h"
#include "stream/current.h"

enum { RELAY_BYTES = 4 << 20 };

ferry_status ferry_impl_allocate(ferry_space space, ferry_impl_memory_kind kind, size_t bytes,
                                 void **memory) {
    void *block = space->backend->allocate(space, kind, bytes);
    if (!block && ferry_impl_pool_drain(space))
        block = space->backend->allocate(space, kind, bytes);
    if (!block)
        return FERRY_FAIL(FERRY_ERR_NOMEM,
                          "space '%s' has no room for %zu more bytes%s; destroy some views",
                          space->name, bytes, kind == FERRY_IMPL_PINNED ? " of pinned memory" : "");
    ferry_impl_count_allocation(bytes);
    *memory = block;
    return FERRY_OK;
}

void ferry_impl_release(ferry_space space, ferry_impl_memory_kind kind, size_t bytes,
                        void *memory) {
    if (!memory || (ferry_impl_is_device(space) && ferry_impl_is_forked())) return;
    ferry_impl_settle(space);
    space->backend->release(space, kind, bytes, memory);
}

bool ferry_impl_transfer_defers(ferry_space to_space, ferry_space from_space) {
    if (to_space == from_space) return ferry_impl_defers(to_space);
    const ferry_impl_queue_context *queue = ferry_impl_current_queue_context();
    return queue && queue->copies_pinned;
}

// Two vendors' devices know nothing of each other.
static ferry_status relay_through_host(ferry_space to_space, char *to, ferry_space from_space,
                                       const char *from, size_t bytes) {
    void *relay = malloc(bytes < RELAY_BYTES ? bytes : RELAY_BYTES);
    if (!relay) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    ferry_status status = FERRY_OK;
    for (size_t at = 0; at < bytes && status == FERRY_OK; at += RELAY_BYTES) {
        const size_t piece = bytes - at < RELAY_BYTES ? bytes - at : RELAY_BYTES;
        status = ferry_impl_transfer(ferry_host_space(), relay, from_space, from + at, piece);
        if (status == FERRY_OK)
            status = ferry_impl_transfer(to_space, to + at, ferry_host_space(), relay, piece);
    }
    free(relay);
    return status;
}

ferry_status ferry_impl_transfer(ferry_space to_space, void *to, ferry_space from_space,
                                 const void *from, size_t bytes) {
    if (bytes == 0) return FERRY_OK;
    const ferry_space device = ferry_impl_is_device(to_space) ? to_space : from_space;
    if (!ferry_impl_is_device(device)) {
        memcpy(to, from, bytes);
        return FERRY_OK;
    }
    ferry_impl_stream *stream = NULL;
    if (ferry_impl_is_device(from_space) && from_space != device) {
        if (from_space->backend != device->backend)
            return relay_through_host(to_space, to, from_space, from, bytes);
        // A copy of its own puts the source's stream in order with CUDA's default stream there.
        FERRY_TRY(ferry_impl_transfer(ferry_host_space(), &(char){0}, from_space, from, 1));
    }
    FERRY_TRY(ferry_impl_current_stream(device, &stream));
    FERRY_TRY(ferry_impl_stream_copy(stream, to_space, to, from_space, from, bytes));
    return ferry_impl_transfer_defers(to_space, from_space) ? ferry_impl_leave_running(stream)
                                                            : ferry_impl_stream_wait(stream);
}

ferry_status ferry_impl_upload(ferry_space space, void *to, const void *from, size_t bytes) {
    if (!ferry_impl_has_streams(space) || bytes == 0)
        return ferry_impl_transfer(space, to, ferry_host_space(), from, bytes);
    ferry_impl_stream *stream = NULL;
    FERRY_TRY(ferry_impl_current_stream(space, &stream));
    FERRY_TRY(ferry_impl_stream_upload(stream, to, from, bytes));
    return ferry_impl_leave_running(stream);
}

ferry_status ferry_impl_clear(ferry_space space, void *memory, size_t bytes) {
    ferry_impl_stream *stream = NULL;
    FERRY_TRY(ferry_impl_current_stream(space, &stream));
    if (!stream) return memset(memory, 0, bytes), FERRY_OK;
    FERRY_TRY(ferry_impl_stream_clear(stream, memory, bytes));
    return ferry_impl_leave_running(stream);
}
