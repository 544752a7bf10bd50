/** @file
 *  Copying and filling views. These are host calls. They have finished when they return, except
 *  that inside FERRY_ASYNC or FERRY_BATCH a fill or a copy within the space is only queued. */
#ifndef FERRY_IMPL_PUBLIC_COPY_H
#define FERRY_IMPL_PUBLIC_COPY_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/copy.h>
#include <ferry/view.h>

/** `FERRY_COPY(destination, source)` copies element by element, and returns a ferry_status. With a
 *  FERRY_QUEUE as its third argument it returns at once, and its errors go to the queue.
 *
 *  The extents must agree. The spaces, strides and lower bounds need not, and the views may
 *  overlap. Memory between the destination's elements is left alone.
 *
 *  Arithmetic types convert, except complex to real, with the same result on every space:
 *  - to an integer, a value is truncated towards zero and then clamped; NaN gives 0;
 *  - to a floating type, it is rounded to nearest; one that is too large gives infinity;
 *  - to `bool`, any value but zero gives true.
 *  @retval FERRY_ERR_SHAPE The extents differ; nothing is written. */
#define FERRY_COPY(destination, ...) \
    FERRY_IMPL_CAT(FERRY_IMPL_COPY_, FERRY_IMPL_COUNT(__VA_ARGS__))(destination, __VA_ARGS__)

/** `FERRY_FILL(view, value)` assigns `value` to every element, and returns a ferry_status. */
#define FERRY_FILL(view, ...)                    \
    (FERRY_IMPL_REQUIRE_WRITABLE(view),          \
     ferry_impl_view_fill(FERRY_IMPL_PASS(view), \
                          FERRY_IMPL_TEMPORARY(__typeof__(*(view).data), __VA_ARGS__)))

#endif
