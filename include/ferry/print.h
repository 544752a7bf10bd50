/** @file
 *  Printing a view, in whatever space it lives. */
#ifndef FERRY_IMPL_PUBLIC_PRINT_H
#define FERRY_IMPL_PUBLIC_PRINT_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <stdio.h>

#include <ferry/view.h>

/** Options for FERRY_VIEW_PRINT_WITH. Zero every field that you do not set. */
typedef struct {
    /** A view of more elements than this shows three indices at each end of each axis. 0 means
     *  1000; INT64_MAX shows everything. */
    int64_t limit;
    /** Prints one element, given a copy on the host. Without it, numbers get the fewest digits that
     *  read back exactly, and other types are shown as hexadecimal bytes. */
    void (*print_element)(FILE *stream, const void *element, void *context);
    void *context; /**< Passed to print_element. */
} ferry_print_options;

/** Writes a heading and then the elements of @p view to @p stream, and returns a ferry_status.
 *  Only the elements shown are fetched from a device. */
#define FERRY_VIEW_PRINT(stream, view) FERRY_VIEW_PRINT_WITH(stream, view, NULL)

/** `FERRY_VIEW_PRINT_WITH(stream, view, &options)` takes a ferry_print_options too. */
#define FERRY_VIEW_PRINT_WITH(stream, view, ...) \
    ferry_impl_view_print(stream, FERRY_IMPL_PASS(view), __VA_ARGS__)

/** @cond */
FERRY_IMPL_API ferry_status ferry_impl_view_print(FILE *stream, const void *view,
                                                  ferry_impl_view_type type,
                                                  const ferry_print_options *options);
/** @endcond */

#endif
