#include "view/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/space.h"

ferry_impl_extents_text ferry_impl_describe_extents(const ferry_impl_axis *axes, int rank) {
    ferry_impl_extents_text extents = {""};
    size_t length = 0;
    for (int axis = 0; axis < rank; axis++)
        length += (size_t)snprintf(extents.text + length, sizeof extents.text - length,
                                   "%s%" PRId64, axis ? " x " : "", axes[axis].extent);
    return extents;
}

bool ferry_impl_is_column_major(const ferry_impl_axis *axes, int rank) {
    int64_t previous = 0;
    int moving = 0;
    for (int axis = 0; axis < rank; axis++) {
        if (axes[axis].extent <= 1) continue;
        if (llabs(axes[axis].stride) <= previous) return false;
        previous = llabs(axes[axis].stride);
        moving++;
    }
    return moving > 1;
}

static ferry_status read_axis_item(const ferry_impl_shape_item *item, int number, const char *label,
                                   ferry_impl_axis *axis) {
    if (item->kind == FERRY_IMPL_SHAPE_EXTENT && item->value < 0)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "axis %d of view '%s' has extent %" PRId64 "; it must be 0 or more",
                          number, label, item->value);
    if (item->value < item->begin)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "axis %d of view '%s' has bounds [%" PRId64 ", %" PRId64
                          "); the end must not come before the beginning",
                          number, label, item->begin, item->value);
    axis->lower = item->begin;
    if (__builtin_sub_overflow(item->value, item->begin, &axis->extent))
        return FERRY_FAIL(FERRY_ERR_LIMIT,
                          "the extent of axis %d of view '%s' overflows 64 bits; narrow its bounds",
                          number, label);
    return FERRY_OK;
}

static ferry_status read_order_item(const ferry_impl_shape_item *item, int rank, const char *label,
                                    ferry_impl_shape *shape) {
    shape->layout.order = item->kind;
    if (item->kind != FERRY_IMPL_SHAPE_STRIDES) return FERRY_OK;
    if (item->value != rank)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "view '%s' has rank %d but FERRY_STRIDES lists %" PRId64
                          "; give one stride for each axis",
                          label, rank, item->value);
    for (int axis = 0; axis < rank; axis++) shape->axes[axis].stride = item->strides[axis];
    shape->layout.padding = 1;
    return FERRY_OK;
}

static ferry_status read_shape_items(const ferry_impl_shape_item *items, int rank,
                                     const char *label, ferry_impl_shape *shape) {
    int axes = 0;
    int orders = 0;
    bool padded = false;
    for (const ferry_impl_shape_item *item = items; item->kind != FERRY_IMPL_SHAPE_END; item++) {
        switch (item->kind) {
        case FERRY_IMPL_SHAPE_EXTENT:
        case FERRY_IMPL_SHAPE_BOUNDS:
            FERRY_TRY(read_axis_item(item, axes, label, &shape->axes[axes]));
            axes++;
            break;
        case FERRY_IMPL_SHAPE_PADDED:
            shape->layout.padding = item->value;
            padded = true;
            break;
        case FERRY_IMPL_SHAPE_PINNED:
            shape->layout.pinned = true;
            break;
        case FERRY_IMPL_SHAPE_UNINITIALIZED:
            shape->layout.uninitialized = true;
            break;
        case FERRY_IMPL_SHAPE_NOTHING:
            break;
        default:
            FERRY_TRY(read_order_item(item, rank, label, shape));
            orders++;
        }
    }
    if (orders > 1 || (padded && shape->layout.order == FERRY_IMPL_SHAPE_STRIDES))
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "view '%s' is given two layouts; choose one order, with or without "
                          "FERRY_PADDED, or FERRY_STRIDES alone",
                          label);
    if (shape->layout.padding < 1)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "view '%s' is padded to %" PRId64 " elements; give 1 or more", label,
                          shape->layout.padding);
    return FERRY_OK;
}

// Sets the strides of a row-major or column-major shape. The functions from here on return false
// on overflow.
static bool lay_out_in_order(ferry_impl_shape *shape, int rank, int64_t *span) {
    const int64_t padding = shape->layout.padding;
    int64_t stride = 1;
    for (int step = 0; step < rank; step++) {
        ferry_impl_axis *axis =
            &shape
                 ->axes[shape->layout.order == FERRY_IMPL_SHAPE_ROW_MAJOR ? rank - 1 - step : step];
        // An empty axis counts as 1, as libraries expect of a leading dimension.
        int64_t room = axis->extent ? axis->extent : 1;
        if (step == 0 && __builtin_add_overflow(room, (padding - room % padding) % padding, &room))
            return false;
        axis->stride = stride;
        if (__builtin_mul_overflow(stride, room, &stride)) return false;
    }
    *span = stride;
    return true;
}

static bool measure_strides(const ferry_impl_shape *shape, int rank, int64_t *span,
                            int64_t *first) {
    int64_t count = 1;
    *span = 1;
    for (int number = 0; number < rank; number++) {
        const ferry_impl_axis axis = shape->axes[number];
        if (axis.extent == 0) continue;
        int64_t reach = 0;
        if (__builtin_mul_overflow(count, axis.extent, &count) ||
            __builtin_mul_overflow(axis.extent - 1, axis.stride, &reach) ||
            (reach < 0 ? __builtin_sub_overflow(*span, reach, span)
                       : __builtin_add_overflow(*span, reach, span)))
            return false;
        if (reach < 0) *first -= reach;
    }
    return true;
}

// FERRY_AT adds index * stride to the offset, axis by axis, and no partial sum may overflow.
static bool fold_lower_bounds(ferry_impl_shape *shape, int rank) {
    int64_t magnitude = shape->bytes;
    for (int axis = 0; axis < rank; axis++) {
        int64_t term = 0;
        if (__builtin_mul_overflow(shape->axes[axis].lower, shape->axes[axis].stride, &term) ||
            (term < 0 ? __builtin_sub_overflow(magnitude, term, &magnitude)
                      : __builtin_add_overflow(magnitude, term, &magnitude)))
            return false;
        shape->offset -= term;
    }
    return true;
}

static bool place_elements(ferry_impl_shape *shape, ferry_impl_view_type type) {
    int64_t span = 0;
    int64_t first = 0;
    const bool fits = shape->layout.order == FERRY_IMPL_SHAPE_STRIDES
                          ? measure_strides(shape, type.rank, &span, &first)
                          : lay_out_in_order(shape, type.rank, &span);
    if (!fits || __builtin_mul_overflow(span, type.size, &shape->bytes)) return false;
    shape->first_byte = first * (int64_t)type.size;
    if (ferry_impl_count_elements(shape->axes, type.rank) == 0)
        shape->bytes = shape->first_byte = 0;
    return fold_lower_bounds(shape, type.rank);
}

ferry_status ferry_impl_shape_resolve(const ferry_impl_shape_item *items, ferry_impl_layout layout,
                                      ferry_impl_view_type type, ferry_space space,
                                      const char *label, ferry_impl_shape *shape) {
    *shape = (ferry_impl_shape){.layout = layout};
    FERRY_TRY(read_shape_items(items, type.rank, label, shape));
    if (shape->layout.order == FERRY_IMPL_SHAPE_PREFERRED)
        shape->layout.order = ferry_impl_is_device(space) ? FERRY_IMPL_SHAPE_COLUMN_MAJOR
                                                          : FERRY_IMPL_SHAPE_ROW_MAJOR;
    if (!place_elements(shape, type))
        return FERRY_FAIL(FERRY_ERR_LIMIT,
                          "view '%s' of %s elements of %zu bytes overflows 64-bit addresses; check "
                          "its extents, bounds and strides",
                          label, ferry_impl_describe_extents(shape->axes, type.rank).text,
                          type.size);
    return FERRY_OK;
}
