// Creating, wrapping and destroying views.
#include "view/view.h"

#include <ferry/subview.h>
#include <inttypes.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/observer.h"
#include "base/space.h"
#include "copy/move.h"
#include "stream/queue.h"
#include "view/order.h"
#include "view/registry.h"

enum { ALLOCATOR_ALIGNMENT = 16 };

static _Atomic ferry_space latest_view_device;

static ferry_impl_any_view view_of_shape(const ferry_impl_shape *shape, ferry_space space) {
    ferry_impl_any_view view = {.offset = shape->offset, .space = space};
    memcpy(view.axes, shape->axes, sizeof view.axes);
    return view;
}

// The space that memory is locked for: the device given, the default one, or the last to get a
// view.
static ferry_space pinning_space(ferry_space space) {
    if (ferry_impl_is_device(space)) return space;
    if (ferry_impl_is_device(ferry_default_space())) return ferry_default_space();
    const ferry_space latest = latest_view_device;
    return latest ? latest : space;
}

// Gives `view` its memory, which the caller releases on failure.
static ferry_status obtain_elements(ferry_impl_any_view *view, ferry_impl_view_type type,
                                    ferry_space space, const ferry_impl_shape *shape,
                                    ferry_impl_memory_block *block) {
    const bool pinned = shape->layout.pinned;
    block->space = pinned ? pinning_space(space) : space;
    if (shape->bytes == 0) return FERRY_OK;
    const size_t slack = type.alignment > ALLOCATOR_ALIGNMENT ? type.alignment : 0;
    FERRY_TRY(ferry_impl_block_acquire(block->space, pinned, (size_t)shape->bytes + slack, block));
    char *lowest = block->memory;
    if (slack) lowest += (0 - (uintptr_t)lowest) % slack;
    view->data = lowest + shape->first_byte;
    if (shape->layout.uninitialized) return FERRY_OK;
    // In parallel, so that each host page is first touched by the thread that will use it.
    return ferry_impl_fill_bytes(view->space, lowest, shape->bytes, &(char){0}, 1);
}

ferry_status ferry_impl_view_allocate(ferry_impl_any_view *view, ferry_impl_view_type type,
                                      ferry_space space, const char *label,
                                      const ferry_impl_shape *shape) {
    const bool pinned = shape->layout.pinned;
    ferry_impl_allocation allocation = {.layout = shape->layout};
    ferry_impl_any_view made =
        view_of_shape(shape, pinned && ferry_impl_is_device(space) ? ferry_host_space() : space);
    ferry_status status = obtain_elements(&made, type, space, shape, &allocation.block);
    if (status == FERRY_OK) status = ferry_impl_registry_add(&allocation, label, &made.id);
    if (status != FERRY_OK) {
        ferry_impl_block_release(&allocation.block);
        return FERRY_FAIL(status, "cannot create view '%s' of %s elements: %s", label,
                          ferry_impl_describe_extents(shape->axes, type.rank).text,
                          ferry_last_error());
    }
    if (allocation.block.memory) ferry_impl_count_view();
    ferry_impl_profile_acquire((ferry_impl_storage){label, made.space, allocation.block.memory},
                               allocation.block.bytes);
    if (ferry_impl_is_device(space)) latest_view_device = space;
    if (pinned) made.id |= FERRY_IMPL_ID_PINNED;
    *view = made;
    return FERRY_OK;
}

ferry_status ferry_impl_require_address(const void *view) {
    if (view) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the view's address is NULL; pass &view");
}

ferry_status ferry_impl_view_create_as(void *view, ferry_impl_view_type type, ferry_space space,
                                       const char *label, const ferry_impl_shape_item *shape,
                                       ferry_impl_layout layout) {
    if (!label) label = FERRY_IMPL_NO_LABEL;
    FERRY_TRY(ferry_impl_require_address(view));
    FERRY_TRY(ferry_impl_space_check(space));
    ferry_impl_shape resolved;
    FERRY_TRY(ferry_impl_shape_resolve(shape, layout, type, space, label, &resolved));
    ferry_impl_any_view made;
    FERRY_TRY(ferry_impl_view_allocate(&made, type, space, label, &resolved));
    ferry_impl_view_write(view, type.rank, &made);
    return FERRY_OK;
}

ferry_status ferry_impl_view_create(void *view, ferry_impl_view_type type, ferry_space space,
                                    const char *label, const ferry_impl_shape_item *shape) {
    return ferry_impl_view_create_as(view, type, space, label, shape, FERRY_IMPL_DEFAULT_LAYOUT);
}

ferry_status ferry_impl_view_create_like(void *view, ferry_impl_view_type type, ferry_space space,
                                         const char *label, const ferry_impl_axis *model,
                                         const ferry_impl_shape_item *options) {
    ferry_impl_shape_item items[FERRY_IMPL_MAX_RANK + FERRY_IMPL_MAX_OPTIONS + 2] = {{0}};
    int count = 0;
    for (; count < type.rank; count++)
        items[count] = ferry_impl_bounds_item(
            (ferry_impl_bounds){model[count].lower, model[count].lower + model[count].extent});
    for (; options->kind != FERRY_IMPL_SHAPE_END; options++) items[count++] = *options;
    ferry_impl_layout layout = FERRY_IMPL_DEFAULT_LAYOUT;
    if (ferry_impl_is_column_major(model, type.rank)) layout.order = FERRY_IMPL_SHAPE_COLUMN_MAJOR;
    return ferry_impl_view_create_as(view, type, space, label, items, layout);
}

ferry_status ferry_impl_view_wrap(void *view, ferry_impl_view_type type, ferry_space space,
                                  const void *data, const ferry_impl_shape_item *shape) {
    FERRY_TRY(ferry_impl_require_address(view));
    FERRY_TRY(ferry_impl_space_check(space));
    ferry_impl_shape resolved;
    FERRY_TRY(ferry_impl_shape_resolve(shape, FERRY_IMPL_DEFAULT_LAYOUT, type, space,
                                       ferry_impl_view_label(FERRY_IMPL_ID_WRAPPED), &resolved));
    if (resolved.layout.pinned)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "FERRY_VIEW_WRAP cannot pin the caller's memory; "
                                              "give FERRY_PINNED to FERRY_VIEW_CREATE");
    if (!data && resolved.bytes > 0)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "cannot wrap NULL as %s elements; check that the allocation succeeded",
                          ferry_impl_describe_extents(resolved.axes, type.rank).text);
    if ((uintptr_t)data % type.alignment != 0)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "cannot wrap %p: its elements must be aligned to %zu bytes", data,
                          type.alignment);
    ferry_impl_any_view made = view_of_shape(&resolved, space);
    made.data = (char *)data;
    made.id = FERRY_IMPL_ID_WRAPPED;
    ferry_impl_view_write(view, type.rank, &made);
    return FERRY_OK;
}

ferry_status ferry_impl_view_check(const ferry_impl_any_view *view) {
    if (ferry_impl_is_registered(view->id)) FERRY_TRY(ferry_impl_registry_find(view->id, NULL));
    FERRY_TRY(ferry_impl_space_check(view->space ? view->space : ferry_host_space()));
    ferry_impl_follow_queues(view->id, view->data, false);
    return FERRY_OK;
}

ferry_status ferry_impl_check_source(uint64_t id) {
    if (ferry_impl_registry_judge(id) != FERRY_IMPL_STALE) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_STATE,
                      "cannot read the stale side of pair '%s'; call FERRY_PAIR_SYNC first",
                      ferry_impl_view_label(id));
}

// The device may be gone by now, so the memory stays. Cleanup code seldom reads a status: print it.
static ferry_status refuse_late_destroy(uint64_t id) {
    ferry_impl_set_error("view '%s' is destroyed after the last ferry_finalize, so its memory is "
                         "kept; destroy it first",
                         ferry_impl_view_label(id));
    ferry_impl_warn("%s", ferry_last_error());
    return FERRY_ERR_STATE;
}

ferry_status ferry_impl_view_destroy(void *view, ferry_impl_view_type type) {
    FERRY_TRY(ferry_impl_require_address(view));
    const ferry_impl_any_view old = ferry_impl_view_read(view, type.rank);
    if (old.id & FERRY_IMPL_ID_PART)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "a subview of '%s' owns no memory; destroy the view it was taken from",
                          ferry_impl_view_label(old.id));
    if (ferry_impl_is_registered(old.id)) {
        ferry_impl_allocation allocation;
        FERRY_TRY(ferry_impl_registry_find(old.id, &allocation));
        if (!ferry_default_space()) return refuse_late_destroy(old.id);
        ferry_impl_queues_settle();
        ferry_impl_profile_release(
            (ferry_impl_storage){ferry_impl_view_label(old.id), old.space, allocation.block.memory},
            allocation.block.bytes);
        FERRY_TRY(ferry_impl_registry_remove(old.id, &allocation));
        ferry_impl_block_release(&allocation.block);
    }
    memset(view, 0, FERRY_IMPL_VIEW_BYTES(type.rank));
    return FERRY_OK;
}

void ferry_impl_bad_selector(uint64_t id, int axis, int64_t lower, int64_t extent, bool is_index,
                             int64_t begin, int64_t end, int64_t step) {
    const char *label = ferry_impl_view_label(id);
    if (step == 0)
        ferry_impl_set_error("a slice of axis %d of view '%s' has step 0; use 1 for every index",
                             axis, label);
    else if (is_index)
        ferry_impl_set_error("index %" PRId64 " is outside axis %d of view '%s'; choose one in "
                             "[%" PRId64 ", %" PRId64 ")",
                             begin, axis, label, lower, lower + extent);
    else
        ferry_impl_set_error("the slice from %" PRId64 " to %" PRId64 " reaches outside axis %d of "
                             "view '%s'; keep it within [%" PRId64 ", %" PRId64 ")",
                             begin, end, axis, label, lower, lower + extent);
}
