// A kernel's dense copy is faster, for views that have a stride of 1 and do not overlap.
#ifndef FERRY_LIB_DENSE_H
#define FERRY_LIB_DENSE_H

#include "abi/launch.h"

// Whether the captured views are as the dense copy assumes.
bool ferry_impl_suits_dense_copy(const ferry_impl_metadata *metadata, ferry_impl_captures captures);

// Turns the words that the metadata lists into those that the dense copy expects.
void ferry_impl_rebase_views(const ferry_impl_metadata *metadata, ferry_impl_captures captures,
                             uint64_t *words);

// What the host's dense copy assumes about a view. plugin/passes/host_copies.cpp writes these.
typedef struct {
    int32_t element_size, rank, unit_axis, is_written;
} ferry_impl_host_view;

// The plug-in calls this before each part of a loop on the host.
FERRY_IMPL_API int ferry_impl_suits_host_copy(const unsigned char *const *views,
                                              const ferry_impl_host_view *assumed, uint32_t count,
                                              int needs_avx2);

#endif
