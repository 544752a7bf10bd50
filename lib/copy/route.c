#include "copy/route.h"

#include "base/error.h"
#include "base/space.h"
#include "copy/convert.h"
#include "copy/move.h"
#include "copy/overlap.h"
#include "memory/buffers.h"
#include "memory/memory.h"
#include "stream/current.h"

static bool share_memory(ferry_space a, ferry_space b) { return a->device == b->device; }

static bool is_plain_transfer(const ferry_impl_plan *plan) {
    return !ferry_impl_plan_converts(plan) && ferry_impl_plan_is_packed(plan, FERRY_IMPL_TO) &&
           ferry_impl_plan_is_packed(plan, FERRY_IMPL_FROM);
}

static ferry_status transfer_plan(const ferry_impl_plan *plan) {
    return ferry_impl_transfer(plan->to_space, plan->to, plan->from_space, plan->from,
                               (size_t)(ferry_impl_plan_count(plan) * plan->to_item.size));
}

static ferry_status move_locally(ferry_impl_plan plan) {
    ferry_impl_plan_normalize(&plan, FERRY_IMPL_TO);
    ferry_impl_plan_widen(&plan);
    if (ferry_impl_is_device(plan.to_space)) // Only a kernel can be part of a batch's graph.
        return is_plain_transfer(&plan) && !ferry_impl_holds(plan.to_space)
                   ? transfer_plan(&plan)
                   : ferry_impl_move_on_device(&plan);
    ferry_impl_move_on_host(&plan);
    return FERRY_OK;
}

static bool involves_long_double(const ferry_impl_plan *plan) {
    return ferry_impl_is_long_double(plan->to_item) || ferry_impl_is_long_double(plan->from_item);
}

// The narrower type travels, and of two equal ones the host's, since a device converts faster.
// Only the host can convert long double.
static bool converts_before_sending(const ferry_impl_plan *plan) {
    if (!ferry_impl_plan_converts(plan)) return false;
    if (involves_long_double(plan)) return !ferry_impl_is_device(plan->from_space);
    if (plan->to_item.size != plan->from_item.size)
        return plan->to_item.size < plan->from_item.size;
    return ferry_impl_is_device(plan->from_space);
}

// Between two memories, a chunk is packed, sent and unpacked. An end that is already packed, and
// of the type that travels, needs no buffer.
typedef struct {
    ferry_impl_item item;
    void *outgoing, *incoming; // NULL when not needed.
} copy_crossing;

static ferry_status send_chunk(const ferry_impl_plan *chunk, const copy_crossing *crossing) {
    ferry_impl_plan wire = *chunk;
    if (crossing->outgoing) {
        FERRY_TRY(move_locally(ferry_impl_plan_redirect(chunk, FERRY_IMPL_TO, chunk->from_space,
                                                        crossing->outgoing, crossing->item)));
        wire.from = crossing->outgoing;
    }
    if (crossing->incoming) wire.to = crossing->incoming;
    wire.to_item = crossing->item;
    FERRY_TRY(transfer_plan(&wire));
    if (!crossing->incoming) return FERRY_OK;
    return move_locally(ferry_impl_plan_redirect(chunk, FERRY_IMPL_FROM, chunk->to_space,
                                                 crossing->incoming, crossing->item));
}

// The host borrows the pinned buffer of the device at the other end.
static ferry_status crossing_buffer(ferry_impl_buffer **buffers, ferry_space space,
                                    ferry_space other, void **buffer) {
    const bool is_host = !ferry_impl_is_device(space);
    return ferry_impl_staging_borrow(buffers, is_host ? other : space, is_host, buffer);
}

static ferry_status send_chunks(const ferry_impl_plan *plan, ferry_impl_buffer **buffers) {
    const bool converts_first = converts_before_sending(plan);
    const bool converts_last = ferry_impl_plan_converts(plan) && !converts_first;
    copy_crossing crossing = {.item = converts_first ? plan->to_item : plan->from_item};
    const int64_t capacity = FERRY_IMPL_STAGING_BYTES / crossing.item.size;
    const ferry_impl_plan largest = ferry_impl_plan_chunk(plan, capacity, 0);
    if (converts_first || !ferry_impl_plan_is_packed(&largest, FERRY_IMPL_FROM))
        FERRY_TRY(crossing_buffer(buffers, plan->from_space, plan->to_space, &crossing.outgoing));
    if (converts_last || !ferry_impl_plan_is_packed(&largest, FERRY_IMPL_TO))
        FERRY_TRY(crossing_buffer(buffers, plan->to_space, plan->from_space, &crossing.incoming));
    const int64_t chunks = ferry_impl_plan_chunk_count(plan, capacity);
    for (int64_t number = 0; number < chunks; number++) {
        const ferry_impl_plan chunk = ferry_impl_plan_chunk(plan, capacity, number);
        FERRY_TRY(send_chunk(&chunk, &crossing));
    }
    return FERRY_OK;
}

// Items travel in the host's order, which leaves any shuffling to the device.
static void order_for_crossing(ferry_impl_plan *plan) {
    ferry_impl_plan_normalize(plan, ferry_impl_is_device(plan->from_space) ? FERRY_IMPL_TO
                                                                           : FERRY_IMPL_FROM);
}

static ferry_space device_of_crossing(const ferry_impl_plan *plan) {
    return ferry_impl_is_device(plan->to_space) ? plan->to_space : plan->from_space;
}

// A GPU's copy engine moves long rows as fast as one block of memory, so they need no packing.
static bool suits_copy_of_rows(const ferry_impl_plan *plan) {
    enum { SHORTEST_ROW = 4096 };
    if (plan->rank != 2 || ferry_impl_plan_converts(plan) ||
        !device_of_crossing(plan)->backend->copy_rows ||
        ferry_impl_is_device(plan->to_space) == ferry_impl_is_device(plan->from_space))
        return false;
    const ferry_impl_plan_axis rows = plan->axes[0], row = plan->axes[1];
    const int64_t size = plan->to_item.size, bytes = row.extent * size;
    return row.to == size && row.from == size && bytes >= SHORTEST_ROW &&
           ferry_impl_least(rows.to, rows.from) >= bytes &&
           ferry_impl_greatest(rows.to, rows.from) <= INT32_MAX;
}

static ferry_status transfer_rows(const ferry_impl_plan *plan) {
    const ferry_impl_rows rows = {.is_upload = ferry_impl_is_device(plan->to_space),
                                  .to = plan->to,
                                  .from = plan->from,
                                  .to_pitch = (size_t)plan->axes[0].to,
                                  .from_pitch = (size_t)plan->axes[0].from,
                                  .bytes = (size_t)(plan->axes[1].extent * plan->to_item.size),
                                  .count = (size_t)plan->axes[0].extent};
    ferry_impl_stream *stream = NULL;
    FERRY_TRY(ferry_impl_current_stream(device_of_crossing(plan), &stream));
    FERRY_TRY(ferry_impl_stream_copy_rows(stream, &rows));
    return ferry_impl_stream_wait(stream);
}

static ferry_status copy_across(ferry_impl_plan plan) {
    order_for_crossing(&plan);
    if (is_plain_transfer(&plan)) return transfer_plan(&plan);
    if (suits_copy_of_rows(&plan)) return transfer_rows(&plan);
    ferry_impl_buffer *buffers = NULL;
    const ferry_status status = send_chunks(&plan, &buffers);
    ferry_impl_buffers_return(buffers);
    return status;
}

static ferry_status copy_disjoint(ferry_impl_plan plan) {
    return share_memory(plan.to_space, plan.from_space) ? move_locally(plan) : copy_across(plan);
}

static ferry_status copy_through(const ferry_impl_plan *plan, ferry_space space, void *buffer) {
    FERRY_TRY(
        copy_disjoint(ferry_impl_plan_redirect(plan, FERRY_IMPL_TO, space, buffer, plan->to_item)));
    return copy_disjoint(
        ferry_impl_plan_redirect(plan, FERRY_IMPL_FROM, space, buffer, plan->to_item));
}

static ferry_status copy_through_temporary(const ferry_impl_plan *plan, ferry_space space) {
    const size_t bytes = (size_t)(ferry_impl_plan_count(plan) * plan->to_item.size);
    void *buffer = NULL;
    FERRY_TRY(ferry_impl_allocate(space, FERRY_IMPL_RESIDENT, bytes, &buffer));
    const ferry_status status = copy_through(plan, space, buffer);
    ferry_impl_release(space, FERRY_IMPL_RESIDENT, bytes, buffer);
    return status;
}

// For a plan that is a shift, or that fits in one chunk.
static ferry_status copy_through_staging(const ferry_impl_plan *plan, int64_t capacity) {
    const ferry_space space = plan->to_space;
    const int64_t chunks = ferry_impl_plan_chunk_count(plan, capacity);
    const bool backwards = (uintptr_t)plan->to > (uintptr_t)plan->from;
    void *buffer = NULL;
    ferry_impl_buffer *buffers = NULL;
    ferry_status status = ferry_impl_staging_borrow(&buffers, space, false, &buffer);
    for (int64_t step = 0; step < chunks && status == FERRY_OK; step++) {
        const ferry_impl_plan chunk =
            ferry_impl_plan_chunk(plan, capacity, backwards ? chunks - 1 - step : step);
        status = copy_through(&chunk, space, buffer);
    }
    ferry_impl_buffers_return(buffers);
    return status;
}

ferry_status ferry_impl_plan_run(ferry_impl_plan plan) {
    ferry_impl_plan_normalize(&plan, FERRY_IMPL_TO);
    if (ferry_impl_is_device(plan.to_space) && ferry_impl_is_device(plan.from_space) &&
        involves_long_double(&plan))
        return copy_through_temporary(&plan, ferry_host_space());
    if (!share_memory(plan.to_space, plan.from_space)) return copy_across(plan);

    const ferry_impl_overlap overlap = ferry_impl_plan_overlap(&plan);
    if (overlap == FERRY_IMPL_DISJOINT) return move_locally(plan);
    if (overlap == FERRY_IMPL_IDENTICAL) return FERRY_OK;
    const int64_t capacity = FERRY_IMPL_STAGING_BYTES / plan.to_item.size;
    if (overlap == FERRY_IMPL_SHIFTED || ferry_impl_plan_count(&plan) <= capacity)
        return copy_through_staging(&plan, capacity);
    return copy_through_temporary(&plan, plan.to_space);
}

ferry_space ferry_impl_plan_device(ferry_impl_plan plan, bool is_pinned) {
    const ferry_space device = device_of_crossing(&plan);
    if (!ferry_impl_is_device(device)) return NULL;
    if (plan.to_space == plan.from_space) return involves_long_double(&plan) ? NULL : device;
    order_for_crossing(&plan);
    return is_pinned && is_plain_transfer(&plan) ? device : NULL;
}
