// Passing a view's elements to or from a file in pieces, so that no second copy of it is held.
#ifndef FERRY_LIB_NPY_STREAM_H
#define FERRY_LIB_NPY_STREAM_H

#include "copy/plan.h"

// Reads or writes the `bytes` of `buffer`, whose elements are in the file's order.
typedef ferry_status ferry_impl_npy_piece(char *buffer, size_t bytes, void *context);

// `file_end` is FERRY_IMPL_TO to save, and FERRY_IMPL_FROM to load. Buffers hold elements of
// `file_type`. A piece may divide a large struct, but never a number.
ferry_status ferry_impl_npy_stream(const ferry_impl_any_view *view, ferry_impl_view_type type,
                                   ferry_impl_end file_end, ferry_impl_view_type file_type,
                                   bool column_major, ferry_impl_npy_piece *piece, void *context);

#endif
