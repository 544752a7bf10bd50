// cudaMalloc and its kin. Allocations are recorded, so that a wrong pointer or size is an error.
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <ferry/copy.h>

#include "base/observer.h"
#include "cuda_api/session.h"
#include "memory/memory.h"
#include "view/order.h"

typedef struct {
    char *start;
    size_t bytes;
    bool is_pinned;
} cuda_allocation;

static pthread_mutex_t cuda_allocations_lock = PTHREAD_MUTEX_INITIALIZER;
static void *cuda_allocations; // The root of a tsearch tree.

// Allocations that overlap are equal, so a key of one byte finds the one that holds it.
static int compare_cuda_allocations(const void *left, const void *right) {
    const cuda_allocation *a = left, *b = right;
    const uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
    return a_start < b_start ? -(b_start - a_start >= a->bytes) : a_start - b_start >= b->bytes;
}

// The caller holds the lock.
static cuda_allocation *find_cuda_allocation(const void *address) {
    const cuda_allocation key = {.start = (char *)address, .bytes = 1};
    cuda_allocation *const *node = tfind(&key, &cuda_allocations, compare_cuda_allocations);
    return node ? *node : NULL;
}

static ferry_impl_memory_kind cuda_memory_kind(bool is_pinned) {
    return is_pinned ? FERRY_IMPL_PINNED : FERRY_IMPL_RESIDENT;
}

static void release_cuda_allocation(void *record) {
    cuda_allocation *allocation = record;
    ferry_impl_release(ferry_default_space(), cuda_memory_kind(allocation->is_pinned),
                       allocation->bytes, allocation->start);
    free(allocation);
}

void ferry_impl_cuda_free_all_memory(void) {
    pthread_mutex_lock(&cuda_allocations_lock);
    tdestroy(cuda_allocations, release_cuda_allocation);
    cuda_allocations = NULL;
    pthread_mutex_unlock(&cuda_allocations_lock);
}

static ferry_status create_cuda_allocation(size_t bytes, bool pinned, void **memory) {
    if (bytes > PTRDIFF_MAX)
        return FERRY_FAIL(FERRY_ERR_NOMEM, "no memory holds %zu bytes; is the size negative?",
                          bytes);
    cuda_allocation *allocation = malloc(sizeof *allocation);
    if (!allocation) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    const ferry_status status =
        ferry_impl_allocate(ferry_default_space(), cuda_memory_kind(pinned), bytes, memory);
    if (status != FERRY_OK) return free(allocation), status;
    *allocation = (cuda_allocation){*memory, bytes, pinned};

    pthread_mutex_lock(&cuda_allocations_lock);
    const bool is_recorded = tsearch(allocation, &cuda_allocations, compare_cuda_allocations);
    pthread_mutex_unlock(&cuda_allocations_lock);
    if (is_recorded) return FERRY_OK; // NOLINT(clang-analyzer-unix.Malloc): the tree holds it.
    release_cuda_allocation(allocation);
    return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
}

ferry_impl_cuda_error ferry_impl_cuda_allocate(void *pointer, size_t bytes, bool pinned) {
    FERRY_CUDA_TRY(ferry_impl_cuda_start(NULL));
    if (!pointer) return FERRY_CUDA_FAIL(BAD_VALUE, "the address for the new pointer is NULL");
    void *memory = NULL;
    if (bytes > 0)
        FERRY_CUDA_TRY(
            ferry_impl_cuda_record_status(create_cuda_allocation(bytes, pinned, &memory)));
    memcpy(pointer, (const void *)&memory, sizeof memory);
    return FERRY_IMPL_CUDA_SUCCESS;
}

ferry_impl_cuda_error ferry_impl_cuda_free(void *memory, bool pinned) {
    FERRY_CUDA_TRY(ferry_impl_cuda_start(NULL));
    if (!memory) return FERRY_IMPL_CUDA_SUCCESS;
    pthread_mutex_lock(&cuda_allocations_lock);
    cuda_allocation *allocation = find_cuda_allocation(memory);
    const bool matches =
        allocation && allocation->start == memory && allocation->is_pinned == pinned;
    if (matches) tdelete(allocation, &cuda_allocations, compare_cuda_allocations);
    pthread_mutex_unlock(&cuda_allocations_lock);
    if (!matches)
        return FERRY_CUDA_FAIL(BAD_VALUE, "%p did not come from %s, or has been freed already",
                               memory, pinned ? "cudaMallocHost" : "cudaMalloc");
    release_cuda_allocation(allocation);
    return FERRY_IMPL_CUDA_SUCCESS;
}

// Finds the space of `bytes` at `address`. The caller's word counts only if the device does not
// know the memory.
static ferry_impl_cuda_error locate_cuda_memory(const char *role, const void *address, size_t bytes,
                                                bool on_device, ferry_space *space) {
    if (!address) return FERRY_CUDA_FAIL(BAD_VALUE, "the %s is NULL", role);
    pthread_mutex_lock(&cuda_allocations_lock);
    const cuda_allocation *allocation = find_cuda_allocation(address);
    size_t room = PTRDIFF_MAX;
    if (allocation) {
        room = allocation->bytes - (size_t)((const char *)address - allocation->start);
        on_device = !allocation->is_pinned;
    }
    pthread_mutex_unlock(&cuda_allocations_lock);
    const ferry_space device = ferry_default_space();
    if (!allocation && !on_device && ferry_impl_is_device(device))
        on_device = device->backend->owner_of(device, address) == FERRY_IMPL_OWN_MEMORY;
    if (bytes > room)
        return FERRY_CUDA_FAIL(BAD_VALUE, "%zu bytes overrun the %s, which has room for %zu", bytes,
                               role, room);
    *space = on_device ? device : ferry_host_space();
    return FERRY_IMPL_CUDA_SUCCESS;
}

ferry_impl_cuda_error ferry_impl_cuda_copy(void *to, const void *from, size_t bytes, int kind,
                                           const void *stream) {
    FERRY_CUDA_TRY(ferry_impl_cuda_start(stream));
    if (kind < 0 || kind > FERRY_IMPL_CUDA_INFERRED)
        return FERRY_CUDA_FAIL(BAD_DIRECTION, "%d is not a cudaMemcpyKind", kind);
    if (bytes == 0) return FERRY_IMPL_CUDA_SUCCESS;
    ferry_space to_space = NULL, from_space = NULL;
    FERRY_CUDA_TRY(
        locate_cuda_memory("destination", to, bytes, kind & FERRY_IMPL_CUDA_TO_DEVICE, &to_space));
    FERRY_CUDA_TRY(
        locate_cuda_memory("source", from, bytes, kind & FERRY_IMPL_CUDA_FROM_DEVICE, &from_space));
    if (to == from) return FERRY_IMPL_CUDA_SUCCESS;
    ferry_impl_follow_queues(0, from, false);
    ferry_impl_follow_queues(0, to, true);
    ferry_impl_interval interval =
        ferry_impl_profile_copy((ferry_impl_storage){"cudaMemcpy", to_space, to},
                                (ferry_impl_storage){"(pointer)", from_space, from}, bytes);
    const ferry_status status = ferry_impl_transfer(to_space, to, from_space, from, bytes);
    ferry_impl_interval_end(&interval);
    return ferry_impl_cuda_record_status(status);
}

static ferry_status fill_cuda_bytes(ferry_space space, uint8_t *start, size_t count,
                                    uint8_t value) {
    FERRY_VIEW(uint8_t, 1) bytes;
    FERRY_TRY(FERRY_VIEW_WRAP(&bytes, space, start, count));
    return FERRY_FILL(bytes, value);
}

ferry_impl_cuda_error ferry_impl_cuda_fill(void *memory, int value, size_t bytes,
                                           const void *stream) {
    FERRY_CUDA_TRY(ferry_impl_cuda_start(stream));
    if (bytes == 0) return FERRY_IMPL_CUDA_SUCCESS;
    ferry_space space = NULL;
    FERRY_CUDA_TRY(locate_cuda_memory("memory to be set", memory, bytes, true, &space));
    return ferry_impl_cuda_record_status(fill_cuda_bytes(space, memory, bytes, (uint8_t)value));
}
