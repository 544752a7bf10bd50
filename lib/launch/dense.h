// A kernel's dense copy is faster, for views that have a stride of 1 and do not overlap.
#ifndef FERRY_LIB_DENSE_H
#define FERRY_LIB_DENSE_H

#include "abi/launch.h"

// Whether the captured views are as the dense copy assumes.
bool ferry_impl_suits_dense_copy(const ferry_impl_metadata *metadata, ferry_impl_captures captures);

// Turns the words that the metadata lists into those that the dense copy expects.
void ferry_impl_rebase_views(const ferry_impl_metadata *metadata, ferry_impl_captures captures,
                             uint64_t *words);

#endif
