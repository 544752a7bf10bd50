#include "memory/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "abi/offload.h"
#include "backend/emulated/memory.h"
#include "base/counters.h"
#include "base/error.h"
#include "base/space.h"
#include "memory/pool.h"

enum { HOST_ALIGNMENT = 128, NEARLY_FULL_MARGIN = 4 << 20 };

// For each device: the bytes that Ferry holds, and the least total that it was refused, or 0.
static struct {
    _Atomic size_t held, refused;
} device_totals[FERRY_IMPL_MAX_SPACES];

static void note_device_request(ferry_space space, size_t bytes, bool is_granted) {
    _Atomic size_t *refused = &device_totals[space->index].refused;
    size_t total = 0;
    if (__builtin_add_overflow(device_totals[space->index].held, bytes, &total)) return;
    if (is_granted) device_totals[space->index].held += bytes;
    if (is_granted && total >= *refused + NEARLY_FULL_MARGIN) *refused = 0;
    if (!is_granted && (*refused == 0 || total < *refused)) *refused = total;
}

bool ferry_impl_is_nearly_full(ferry_space space) {
    const size_t refused = device_totals[space->index].refused;
    return refused > 0 && device_totals[space->index].held + NEARLY_FULL_MARGIN > refused;
}

static void *try_to_allocate(ferry_space space, ferry_impl_memory_kind kind, size_t bytes) {
    if (!ferry_impl_is_device(space)) {
        void *block = NULL;
        return posix_memalign(&block, HOST_ALIGNMENT, bytes) == 0 ? block : NULL;
    }
    if (kind == FERRY_IMPL_PINNED)
        return ferry_impl_offload()->allocate_pinned(bytes, space->device);
#ifdef FERRY_IMPL_HAVE_EMULATED
    if (space->kind == FERRY_IMPL_EMULATED)
        return ferry_impl_emulated_allocate(bytes, space->device);
#endif
    void *block = ferry_impl_offload()->allocate(bytes, space->device);
    note_device_request(space, bytes, block != NULL);
    return block;
}

ferry_status ferry_impl_allocate(ferry_space space, ferry_impl_memory_kind kind, size_t bytes,
                                 void **memory) {
    void *block = try_to_allocate(space, kind, bytes);
    if (!block && ferry_impl_pool_drain(space)) block = try_to_allocate(space, kind, bytes);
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
    if (!memory) return;
    if (!ferry_impl_is_device(space)) {
        free(memory);
    } else if (kind == FERRY_IMPL_PINNED) {
        ferry_impl_offload()->release_pinned(memory, space->device);
#ifdef FERRY_IMPL_HAVE_EMULATED
    } else if (space->kind == FERRY_IMPL_EMULATED) {
        ferry_impl_emulated_release(memory, bytes);
#endif
    } else {
        ferry_impl_offload()->release(memory, space->device);
        device_totals[space->index].held -= bytes;
    }
}

static int device_number(ferry_space space) {
    return ferry_impl_is_device(space) ? space->device : ferry_impl_offload()->host_device();
}

ferry_status ferry_impl_transfer(ferry_space to_space, void *to, ferry_space from_space,
                                 const void *from, size_t bytes) {
    if (bytes == 0) return FERRY_OK;
    if (!ferry_impl_is_device(to_space) && !ferry_impl_is_device(from_space)) {
        memcpy(to, from, bytes);
        return FERRY_OK;
    }
    if (ferry_impl_offload()->copy(to, from, bytes, 0, 0, device_number(to_space),
                                   device_number(from_space)) != 0)
        return FERRY_FAIL(FERRY_ERR_DEVICE,
                          "copying %zu bytes from '%s' to '%s' failed; check that each pointer "
                          "belongs to the space named for it",
                          bytes, from_space->name, to_space->name);
    return FERRY_OK;
}
