// From the extents and options that a user wrote to strides.
#ifndef FERRY_LIB_VIEW_SHAPE_H
#define FERRY_LIB_VIEW_SHAPE_H

#include <ferry/view.h>

typedef struct {
    ferry_impl_shape_kind order; // ROW_MAJOR, COLUMN_MAJOR, PREFERRED or STRIDES.
    int64_t padding; // The contiguous axis's room is a multiple of this.
    bool pinned;
    bool uninitialized;
} ferry_impl_layout;

typedef struct {
    ferry_impl_layout layout;
    ferry_impl_axis axes[FERRY_IMPL_MAX_RANK];
    int64_t offset;
    int64_t bytes; // From the lowest element to the end of the highest, or of its padding.
    int64_t first_byte; // Where the first element lies in them: 0 unless a stride is negative.
} ferry_impl_shape;

#define FERRY_IMPL_DEFAULT_LAYOUT ((ferry_impl_layout){FERRY_IMPL_SHAPE_ROW_MAJOR, 1, false, false})

// Options in `items` override `layout`. `label` names the view in errors.
ferry_status ferry_impl_shape_resolve(const ferry_impl_shape_item *items, ferry_impl_layout layout,
                                      ferry_impl_view_type type, ferry_space space,
                                      const char *label, ferry_impl_shape *shape);

// Whether there are several axes longer than 1, and their strides grow from first to last.
bool ferry_impl_is_column_major(const ferry_impl_axis *axes, int rank);

// Extents as "4 x 5 x 6".
typedef struct {
    char text[FERRY_IMPL_MAX_RANK * 24];
} ferry_impl_extents_text;

ferry_impl_extents_text ferry_impl_describe_extents(const ferry_impl_axis *axes, int rank);

#endif
