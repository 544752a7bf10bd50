// FERRY_COPY and FERRY_FILL: checking their views, and making plans of them.
#include <ferry/copy.h>

#include "base/error.h"
#include "base/observer.h"
#include "base/space.h"
#include "copy/move.h"
#include "copy/route.h"
#include "memory/buffers.h"
#include "memory/memory.h"
#include "stream/timing.h"
#include "view/order.h"
#include "view/view.h"

static ferry_status check_copy_shapes(const ferry_impl_any_view *to,
                                      const ferry_impl_any_view *from, int rank) {
    for (int axis = 0; axis < rank; axis++)
        if (to->axes[axis].extent != from->axes[axis].extent)
            return FERRY_FAIL(
                FERRY_ERR_SHAPE,
                "cannot copy '%s' of %s elements into '%s' of %s; resize one, or "
                "take a subview",
                ferry_impl_view_label(from->id), ferry_impl_describe_extents(from->axes, rank).text,
                ferry_impl_view_label(to->id), ferry_impl_describe_extents(to->axes, rank).text);
    if (ferry_impl_count_elements(to->axes, rank) == 0) return FERRY_OK;
    for (int axis = 0; axis < rank; axis++)
        if (to->axes[axis].extent > 1 && to->axes[axis].stride == 0 && from->axes[axis].stride != 0)
            return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                              "axis %d of '%s' has stride 0, so different values would be copied "
                              "to one element; pick one with FERRY_INDEX",
                              axis, ferry_impl_view_label(to->id));
    return FERRY_OK;
}

ferry_status ferry_impl_view_copy(const void *to, ferry_impl_view_type to_type, const void *from,
                                  ferry_impl_view_type from_type) {
    const ferry_impl_any_view target = ferry_impl_view_read(to, to_type.rank);
    const ferry_impl_any_view source = ferry_impl_view_read(from, from_type.rank);
    FERRY_TRY(ferry_impl_view_check(&target));
    FERRY_TRY(ferry_impl_view_check(&source));
    FERRY_TRY(ferry_impl_check_source(source.id));
    FERRY_TRY(check_copy_shapes(&target, &source, to_type.rank));
    if (ferry_impl_count_elements(target.axes, to_type.rank) == 0) return FERRY_OK;
    ferry_impl_follow_queues(target.id, target.data, true);
    ferry_impl_interval interval = ferry_impl_profile_copy(
        (ferry_impl_storage){ferry_impl_view_label(target.id), target.space, target.data},
        (ferry_impl_storage){ferry_impl_view_label(source.id), source.space, source.data},
        (uint64_t)ferry_impl_count_elements(target.axes, to_type.rank) * to_type.size);
    if (ferry_impl_transfer_defers(target.space, source.space))
        ferry_impl_time_on_device(&interval,
                                  ferry_impl_is_device(target.space) ? target.space : source.space);
    const ferry_status status =
        ferry_impl_plan_run(ferry_impl_plan_make(&target, to_type, &source, from_type));
    ferry_impl_end_timed_interval(&interval);
    if (status == FERRY_OK) return FERRY_OK;
    return FERRY_FAIL(status, "cannot copy '%s' into '%s': %s", ferry_impl_view_label(source.id),
                      ferry_impl_view_label(target.id), ferry_last_error());
}

// Sends the value once, and lets the device repeat it.
static ferry_status fill_from_staging(ferry_impl_plan plan, size_t size) {
    const ferry_space space = plan.to_space;
    void *buffer = NULL;
    ferry_impl_buffer *buffers = NULL;
    ferry_status status = ferry_impl_staging_borrow(&buffers, space, false, &buffer);
    if (status == FERRY_OK) status = ferry_impl_upload(space, buffer, plan.from, size);
    if (status == FERRY_OK) {
        plan.from = buffer;
        plan.from_space = space;
        ferry_impl_plan_widen(&plan);
        status = ferry_impl_move_on_device(&plan);
    }
    ferry_impl_buffers_return(buffers);
    return status;
}

ferry_status ferry_impl_view_fill(const void *view, ferry_impl_view_type type, const void *value) {
    const ferry_impl_any_view target = ferry_impl_view_read(view, type.rank);
    FERRY_TRY(ferry_impl_view_check(&target));
    if (ferry_impl_count_elements(target.axes, type.rank) == 0) return FERRY_OK;
    ferry_impl_follow_queues(target.id, target.data, true);

    // A fill is a copy from a view whose strides are all 0.
    const ferry_impl_any_view source = {.data = (char *)value, .space = ferry_host_space()};
    ferry_impl_plan plan = ferry_impl_plan_make(&target, type, &source, type);
    ferry_impl_plan_normalize(&plan, FERRY_IMPL_TO);
    if (FERRY_IMPL_PATTERN_BYTES % type.size == 0 &&
        ferry_impl_plan_is_packed(&plan, FERRY_IMPL_TO))
        return ferry_impl_fill_bytes(target.space, plan.to, ferry_impl_plan_count(&plan), value,
                                     type.size);
    if (ferry_impl_is_device(target.space) && type.size <= FERRY_IMPL_STAGING_BYTES)
        return fill_from_staging(plan, type.size);
    return ferry_impl_plan_run(plan);
}
