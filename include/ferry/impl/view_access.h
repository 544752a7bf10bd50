// Indexing a view, and handing one to the library.
#ifndef FERRY_IMPL_VIEW_ACCESS_H
#define FERRY_IMPL_VIEW_ACCESS_H

#include <ferry/impl/view_types.h>

// In a target region Clang 19 rejects members of anything but a variable, even `(&view)->axes`
// under sizeof. It does not look inside __typeof__.
#define FERRY_IMPL_RANK(view) \
    ((int)(sizeof(__typeof__((view).ferry_impl_axes)) / sizeof(ferry_impl_axis)))
#define FERRY_IMPL_ELEMENT_SIZE(view) sizeof(__typeof__(*(view).data))

#define FERRY_IMPL_AND_IS_INDEX(unused, remaining, x) &&FERRY_IMPL_IS_INDEX(x)

// One index's share of the offset. `context` is (view, index count).
#define FERRY_IMPL_AT_TERM(context, remaining, index)                                          \
    +FERRY_IMPL_AXIS_OFFSET(FERRY_IMPL_FIRST context, FERRY_IMPL_SECOND context - (remaining), \
                            index)
#define FERRY_IMPL_AXIS_OFFSET(view, axis, index) \
    ((int64_t)(index) * (view).ferry_impl_axes[axis].stride)

#define FERRY_IMPL_CHECK_INDICES(view, ...)                                            \
    FERRY_IMPL_REQUIRE(FERRY_IMPL_RANK(view) == FERRY_IMPL_COUNT(__VA_ARGS__),         \
                       "FERRY_AT needs one index for each axis of '" #view "'"),       \
        FERRY_IMPL_REQUIRE(1 FERRY_IMPL_EACH(FERRY_IMPL_AND_IS_INDEX, ~, __VA_ARGS__), \
                           "an index of '" #view "' is not an integer")
#define FERRY_IMPL_AT_OFFSET(view, ...)                           \
    (FERRY_IMPL_CHECK_INDICES(view, __VA_ARGS__),                 \
     (view).ferry_impl_offset FERRY_IMPL_EACH(FERRY_IMPL_AT_TERM, \
                                              (view, FERRY_IMPL_COUNT(__VA_ARGS__)), __VA_ARGS__))

// Unrolled, a loop over axes leaves a view in registers.
#ifdef __clang__
#define FERRY_IMPL_UNROLL_AXES _Pragma("unroll")
#else
#define FERRY_IMPL_UNROLL_AXES _Pragma("GCC unroll 8")
#endif

FERRY_IMPL_INLINE int64_t ferry_impl_count_elements(const ferry_impl_axis *axes, int rank) {
    uint64_t count = 1; // An empty view's other extents may overflow on the way to 0.
    for (int axis = 0; axis < rank; axis++) count *= (uint64_t)axes[axis].extent;
    return (int64_t)count;
}

// What the library is told about a view's C type.
typedef struct {
    size_t size; // Of an element.
    size_t alignment;
    int rank;
    int kind; // See FERRY_IMPL_OPAQUE.
} ferry_impl_view_type;

#define FERRY_IMPL_KIND(view) ((int)sizeof *(view).ferry_impl_element_kind)
#define FERRY_IMPL_TYPE_OF(view)                                                               \
    ((ferry_impl_view_type){FERRY_IMPL_ELEMENT_SIZE(view), FERRY_IMPL_ELEMENT_ALIGNMENT(view), \
                            FERRY_IMPL_RANK(view), FERRY_IMPL_KIND(view)})

// Two arguments: a view's bytes and its type.
#define FERRY_IMPL_PASS(view) FERRY_IMPL_ADDRESS(view), FERRY_IMPL_TYPE_OF(view)

#define FERRY_IMPL_SAME_ELEMENT(a, b) \
    FERRY_IMPL_SAME_TYPE(__typeof__(*(a).data), __typeof__(*(b).data))
#define FERRY_IMPL_REQUIRE_WRITABLE(view) \
    FERRY_IMPL_REQUIRE(!FERRY_IMPL_IS_CONST((view).data), "the elements of '" #view "' are const")

#define FERRY_IMPL_AS_INT64(unused, remaining, x) (int64_t)(x),

// Lays out a row-major view without checks or a library call, for kernels.
FERRY_IMPL_INLINE void ferry_impl_row_major(ferry_impl_axis *axes, int rank,
                                            const int64_t *extents) {
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        axes[axis] = (ferry_impl_axis){extents[axis], stride, 0};
        stride *= extents[axis];
    }
}

#endif
