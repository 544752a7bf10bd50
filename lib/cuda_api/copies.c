// cudaMemcpy and cudaMemset, in one and two dimensions.
#include <ferry/copy.h>

#include "base/observer.h"
#include "cuda_api/allocations.h"
#include "cuda_api/streams.h"
#include "memory/memory.h"
#include "view/order.h"

typedef FERRY_VIEW(uint8_t, 2) cuda_row_view;

typedef struct {
    ferry_impl_cuda_rows rows;
    ferry_impl_cuda_memory to, from;
    uint8_t value; // Of a fill.
} cuda_transfer;

// Finds where rows of this pitch lie. The caller's word that they are on the device counts only if
// nobody knows the memory.
static ferry_impl_cuda_error locate_cuda_rows(const char *role, const void *address, size_t pitch,
                                              ferry_impl_cuda_rows rows, bool on_device,
                                              ferry_space device, ferry_impl_cuda_memory *memory) {
    if (!address) return FERRY_CUDA_FAIL(BAD_VALUE, "the %s is NULL", role);
    if (pitch < rows.bytes)
        return FERRY_CUDA_FAIL(BAD_PITCH, "the %s has a pitch of %zu bytes, and rows of %zu", role,
                               pitch, rows.bytes);
    size_t bytes = 0;
    if (__builtin_mul_overflow(pitch, rows.count - 1, &bytes) ||
        __builtin_add_overflow(bytes, rows.bytes, &bytes))
        bytes = SIZE_MAX;
    *memory = ferry_impl_cuda_find_memory(address);
    if (bytes > memory->room)
        return FERRY_CUDA_FAIL(BAD_VALUE, "%zu bytes overrun the %s, which has room for %zu", bytes,
                               role, memory->room);
    if (memory->space) return FERRY_IMPL_CUDA_SUCCESS;
    if (!on_device && ferry_impl_is_device(device))
        on_device = device->backend->owner_of(device, address) == FERRY_IMPL_OWN_MEMORY;
    memory->space = on_device ? device : ferry_host_space();
    return FERRY_IMPL_CUDA_SUCCESS;
}

static ferry_status wrap_cuda_rows(cuda_row_view *view, ferry_space space, const void *start,
                                   size_t pitch, ferry_impl_cuda_rows rows) {
    return FERRY_VIEW_WRAP(view, space, (uint8_t *)start, rows.count, rows.bytes,
                           FERRY_STRIDES(pitch, 1));
}

static ferry_status copy_cuda_rows(void *data) {
    const cuda_transfer *copy = data;
    const ferry_impl_cuda_rows rows = copy->rows;
    cuda_row_view to, from;
    FERRY_TRY(wrap_cuda_rows(&to, copy->to.space, rows.to, rows.to_pitch, rows));
    FERRY_TRY(wrap_cuda_rows(&from, copy->from.space, rows.from, rows.from_pitch, rows));
    return FERRY_COPY(to, from);
}

static ferry_status copy_cuda_bytes(void *data) {
    const cuda_transfer *copy = data;
    const ferry_impl_cuda_rows rows = copy->rows;
    ferry_impl_follow_queues(0, rows.from, false);
    ferry_impl_follow_queues(0, rows.to, true);
    ferry_impl_interval interval = ferry_impl_profile_copy(
        (ferry_impl_storage){"cudaMemcpy", copy->to.space, rows.to},
        (ferry_impl_storage){"(pointer)", copy->from.space, rows.from}, rows.bytes);
    const ferry_status status =
        ferry_impl_transfer(copy->to.space, rows.to, copy->from.space, rows.from, rows.bytes);
    ferry_impl_interval_end(&interval);
    return status;
}

// A stream is left to do a copy within its device, and one row to or from pinned memory.
static ferry_impl_queued_work piece_of_cuda_copy(const cuda_transfer *copy, ferry_space device) {
    const bool is_to = copy->to.space == device, is_from = copy->from.space == device;
    const bool is_row = copy->rows.count == 1;
    const bool copies_pinned =
        is_row && ((is_to && copy->from.is_pinned) || (is_from && copy->to.is_pinned));
    return (ferry_impl_queued_work){is_row ? copy_cuda_bytes : copy_cuda_rows,
                                    (is_to && is_from) || copies_pinned ? device : NULL,
                                    copies_pinned};
}

ferry_impl_cuda_error ferry_impl_cuda_copy(ferry_impl_cuda_rows rows, int kind,
                                           ferry_impl_cuda_stream *stream) {
    ferry_impl_cuda_route route;
    FERRY_CUDA_TRY(ferry_impl_cuda_route_of(stream, &route));
    if (kind < 0 || kind > FERRY_IMPL_CUDA_INFERRED)
        return FERRY_CUDA_FAIL(BAD_DIRECTION, "%d is not a cudaMemcpyKind", kind);
    if (rows.bytes == 0 || rows.count == 0) return FERRY_IMPL_CUDA_SUCCESS;
    cuda_transfer copy = {.rows = rows};
    FERRY_CUDA_TRY(locate_cuda_rows("destination", rows.to, rows.to_pitch, rows,
                                    kind & FERRY_IMPL_CUDA_TO_DEVICE, route.space, &copy.to));
    FERRY_CUDA_TRY(locate_cuda_rows("source", rows.from, rows.from_pitch, rows,
                                    kind & FERRY_IMPL_CUDA_FROM_DEVICE, route.space, &copy.from));
    if (rows.to == rows.from && rows.to_pitch == rows.from_pitch) return FERRY_IMPL_CUDA_SUCCESS;
    return ferry_impl_cuda_enqueue(route, piece_of_cuda_copy(&copy, route.space), &copy);
}

static ferry_status fill_cuda_rows(void *data) {
    const cuda_transfer *fill = data;
    cuda_row_view rows;
    FERRY_TRY(
        wrap_cuda_rows(&rows, fill->to.space, fill->rows.to, fill->rows.to_pitch, fill->rows));
    return FERRY_FILL(rows, fill->value);
}

ferry_impl_cuda_error ferry_impl_cuda_fill(ferry_impl_cuda_rows rows, int value,
                                           ferry_impl_cuda_stream *stream) {
    ferry_impl_cuda_route route;
    FERRY_CUDA_TRY(ferry_impl_cuda_route_of(stream, &route));
    if (rows.bytes == 0 || rows.count == 0) return FERRY_IMPL_CUDA_SUCCESS;
    cuda_transfer fill = {.rows = rows, .value = (uint8_t)value};
    FERRY_CUDA_TRY(locate_cuda_rows("memory to be set", rows.to, rows.to_pitch, rows, true,
                                    route.space, &fill.to));
    const ferry_impl_queued_work piece = {
        fill_cuda_rows, .deferred_on = fill.to.space == route.space ? route.space : NULL};
    return ferry_impl_cuda_enqueue(route, piece, &fill);
}
