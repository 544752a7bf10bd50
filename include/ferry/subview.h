/** @file
 *  Subviews: parts of a view that share its memory. */
#ifndef FERRY_IMPL_PUBLIC_SUBVIEW_H
#define FERRY_IMPL_PUBLIC_SUBVIEW_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/subview.h>
#include <ferry/view.h>

/** Makes `*part` a view of some of @p whole, given one selector for each of its axes, and returns a
 *  ferry_status. The part's rank is the number of axes kept; its element type may add `const`. It
 *  owns nothing, and is valid for as long as @p whole is. This works in kernels too, where a
 *  failure on a device leaves no message.
 *  @retval FERRY_ERR_SHAPE A selector reaches outside @p whole; `*part` is unchanged. */
#define FERRY_SUBVIEW(part, whole, ...)                                                     \
    (FERRY_IMPL_CHECK_SUBVIEW(part, whole, __VA_ARGS__),                                    \
     ferry_impl_subview(                                                                    \
         part, FERRY_IMPL_RANK(*(part)), FERRY_IMPL_ADDRESS(whole), FERRY_IMPL_RANK(whole), \
         FERRY_IMPL_ELEMENT_SIZE(whole),                                                    \
         FERRY_IMPL_LIST(ferry_impl_slice, FERRY_IMPL_EACH(FERRY_IMPL_SELECTOR, ~, __VA_ARGS__))))

/** Keeps the axis as it is, lower bound included. */
#define FERRY_ALL ((ferry_impl_slice){0, 0, 1, FERRY_IMPL_SELECT_ALL})

/** `FERRY_SLICE(begin, end)` or `FERRY_SLICE(begin, end, step)` keeps the indices from `begin` up
 *  to, but not including, `end`, and renumbers them from 0. A negative step counts down. */
#define FERRY_SLICE(...) \
    FERRY_IMPL_CAT(FERRY_IMPL_SLICE_, FERRY_IMPL_COUNT(__VA_ARGS__))(__VA_ARGS__)

/** Fixes the axis at @p index, and drops it. */
#define FERRY_INDEX(index) ((ferry_impl_index){FERRY_IMPL_INTEGER(index)})

#endif
