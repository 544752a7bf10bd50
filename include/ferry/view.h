/** @file
 *  Views: arrays of rank 1 to 8 in a space.
 *
 *  A view is a small struct that is copied by value, like a pointer: copies refer to the same
 *  elements, and there is no reference count. Its one public member, `data`, is the address of its
 *  first element, in the memory of the view's space. A view set to `{0}` is empty. */
#ifndef FERRY_IMPL_PUBLIC_VIEW_H
#define FERRY_IMPL_PUBLIC_VIEW_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/checked.h>
#include <ferry/impl/view_shape.h>

/** @name Types
 *  @{ */

/** The type of a view of @p T, which may be const. @p rank is a literal from 1 to 8. It is the same
 *  type wherever it is written, so views can be parameters, results and members. */
#define FERRY_VIEW(T, rank) FERRY_IMPL_VIEW_TYPE(T, rank)

/** Defines the view types of @p T, which is a typedef or a `struct tag`. Write it once, at file
 *  scope. The arithmetic types and those of <stdint.h> need no definition. A view of a typedef of
 *  one of them has the same type as a view of the underlying type. */
#define FERRY_DEFINE_VIEW(T) FERRY_IMPL_DEFINE_VIEW_NAMED(FERRY_IMPL_BARE_NAME(T), T)

/** The same view with const elements. */
#define FERRY_CONST(view) FERRY_IMPL_AS_CONST(view)

/** @}
 *  @name Elements and shape
 *  These work in kernels too, except FERRY_VIEW_LABEL. They may evaluate @p view several times.
 *  @{ */

/** The element at the given integer indices, one for each axis, as an lvalue. Each index is
 *  evaluated once. Use it only where the view's memory is accessible: in its space's kernels, or in
 *  host code if it lives on the host. Compile with -DFERRY_CHECKED to have all this checked. */
#if FERRY_IMPL_IS_CHECKED
#define FERRY_AT(view, ...) FERRY_IMPL_CHECKED_AT(view, __VA_ARGS__)
#else
#define FERRY_AT(view, ...) ((view).data[FERRY_IMPL_AT_OFFSET(view, __VA_ARGS__)])
#endif

/** The number of indices along @p axis, which counts from 0. */
#define FERRY_EXTENT(view, axis) ((int64_t)(view).ferry_impl_axes[axis].extent)

/** The first index along @p axis: 0 unless FERRY_BOUNDS said otherwise. */
#define FERRY_BEGIN(view, axis) ((int64_t)(view).ferry_impl_axes[axis].lower)

/** One past the last index along @p axis. Evaluates @p axis twice. */
#define FERRY_END(view, axis) (FERRY_BEGIN(view, axis) + FERRY_EXTENT(view, axis))

/** The distance, in elements, between neighbours along @p axis. */
#define FERRY_STRIDE(view, axis) ((int64_t)(view).ferry_impl_axes[axis].stride)

/** The number of axes, as a constant expression. */
#define FERRY_VIEW_RANK(view) FERRY_IMPL_RANK(view)

/** The number of elements: the product of the extents. */
#define FERRY_VIEW_SIZE(view) \
    ferry_impl_count_elements((view).ferry_impl_axes, FERRY_IMPL_RANK(view))

/** The space that holds the elements. */
#define FERRY_VIEW_SPACE(view) ((ferry_space)(view).ferry_impl_space)

/** The label given to FERRY_VIEW_CREATE, valid until the view is destroyed. Never NULL. */
#define FERRY_VIEW_LABEL(view) ferry_impl_view_label((view).ferry_impl_id)

/** @}
 *  @name Lifetime
 *  These take the view's address, evaluate each argument once, and return a ferry_status.
 *  @{ */

/** Allocates a zeroed, row-major view in @p space. After @p label, which is copied, come one extent
 *  (or FERRY_BOUNDS) for each axis, then any options. Release it with FERRY_VIEW_DESTROY.
 *  @retval FERRY_ERR_ARGUMENT An extent is negative, or options contradict each other.
 *  @retval FERRY_ERR_LIMIT The size overflows.
 *  @retval FERRY_ERR_NOMEM The space is full. */
#define FERRY_VIEW_CREATE(view, space, label, ...)                          \
    ferry_impl_view_create(view, FERRY_IMPL_TYPE_OF(*(view)), space, label, \
                           FERRY_IMPL_SHAPE(view, __VA_ARGS__))

/** `FERRY_VIEW_CREATE_LIKE(&view, space, label, model, options...)` creates a view with the bounds
 *  of the view `model`, for instance its mirror on the host. Without a layout option, it is
 *  column-major if `model` is, and otherwise row-major. No elements are copied. */
#define FERRY_VIEW_CREATE_LIKE(view, space, label, ...)  \
    ferry_impl_view_create_like(                         \
        view, FERRY_IMPL_TYPE_OF(*(view)), space, label, \
        FERRY_IMPL_LIKE(view, __VA_ARGS__, FERRY_IMPL_OPTION(NOTHING, 0, 0)))

/** Gives a created view new extents or bounds. Elements whose indices remain keep their values, and
 *  the others are zero. The label, space, layout, padding and pinning stay the same, unless you
 *  pass new options. The memory moves, so earlier copies and subviews become invalid. */
#define FERRY_VIEW_RESIZE(view, ...) \
    ferry_impl_view_resize(view, FERRY_IMPL_TYPE_OF(*(view)), FERRY_IMPL_SHAPE(view, __VA_ARGS__))

/** Makes a view of the caller's memory, which must belong to @p space and outlive the view.
 *  @p pointer is the address of the first element. Extents and layout options follow, as in
 *  FERRY_VIEW_CREATE. The view need not be destroyed. */
#define FERRY_VIEW_WRAP(view, space, pointer, ...)                 \
    ferry_impl_view_wrap(view, FERRY_IMPL_TYPE_OF(*(view)), space, \
                         FERRY_IMPL_ELEMENTS(*(view), pointer),    \
                         FERRY_IMPL_SHAPE(view, __VA_ARGS__))

/** Frees a created view's memory and empties the view. An empty or wrapped view is only emptied.
 *  @retval FERRY_ERR_ARGUMENT It is a subview, or was already destroyed through a copy.
 *  @retval FERRY_ERR_STATE Ferry is not running. The memory is kept, and the message is printed. */
#define FERRY_VIEW_DESTROY(view) ferry_impl_view_destroy(view, FERRY_IMPL_TYPE_OF(*(view)))

/** @}
 *  @name Shapes
 *  @{ */

/** In place of an extent: the indices from @p begin up to, but not including, @p end. */
#define FERRY_BOUNDS(begin, end) \
    ((ferry_impl_bounds){FERRY_IMPL_INTEGER(begin), FERRY_IMPL_INTEGER(end)})

/** The type of the options below, for choosing one at run time. `{0}` is no option. */
typedef struct ferry_impl_view_option ferry_view_option;

/** The last index is contiguous, as in C. This is the default. */
#define FERRY_ROW_MAJOR FERRY_IMPL_OPTION(ROW_MAJOR, 0, 0)

/** The first index is contiguous, as in Fortran. */
#define FERRY_COLUMN_MAJOR FERRY_IMPL_OPTION(COLUMN_MAJOR, 0, 0)

/** The layout that suits a parallel loop over the first index alone: column-major on a device,
 *  row-major on the host. */
#define FERRY_PREFERRED_LAYOUT FERRY_IMPL_OPTION(PREFERRED, 0, 0)

/** In place of a layout: each axis's stride in elements, which may be negative or zero. */
#define FERRY_STRIDES(...)                                    \
    FERRY_IMPL_OPTION(STRIDES, FERRY_IMPL_COUNT(__VA_ARGS__), \
                      FERRY_IMPL_EACH(FERRY_IMPL_INTEGER_ITEM, ~, __VA_ARGS__))

/** Pads the contiguous axis to a multiple of @p elements. */
#define FERRY_PADDED(elements) FERRY_IMPL_OPTION(PADDED, FERRY_IMPL_INTEGER(elements), 0)

/** Page-locked host memory, which copies faster and which a GPU's kernels can also use. The view
 *  belongs to the host. Its memory is pinned for the GPU that is given as the space, or else for
 *  the GPU in use. */
#define FERRY_PINNED FERRY_IMPL_OPTION(PINNED, 0, 0)

/** Skips the zeroing. */
#define FERRY_UNINITIALIZED FERRY_IMPL_OPTION(UNINITIALIZED, 0, 0)

/** @} */

#endif
