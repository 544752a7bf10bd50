// The algorithms whose kernels are in the library. They are generic over the size of an element.
#ifndef FERRY_IMPL_ALGORITHMS_COMPILED_H
#define FERRY_IMPL_ALGORITHMS_COMPILED_H

#include <ferry/impl/algorithms/call.h>

FERRY_IMPL_API ferry_status ferry_impl_sort(ferry_impl_sequence keys);
FERRY_IMPL_API ferry_status ferry_impl_sort_by_key(ferry_impl_sequence keys,
                                                   ferry_impl_sequence values);
FERRY_IMPL_API ferry_status ferry_impl_bin_sort(ferry_impl_sequence order,
                                                ferry_impl_sequence starts,
                                                ferry_impl_sequence bins);

// A long double holds any 64-bit integer, and 2^64.
FERRY_IMPL_API ferry_status ferry_impl_histogram(ferry_impl_sequence counts,
                                                 ferry_impl_sequence samples, long double lower,
                                                 long double upper);

FERRY_IMPL_API ferry_status ferry_impl_gather(ferry_impl_sequence out, ferry_impl_sequence in,
                                              ferry_impl_sequence indices);
FERRY_IMPL_API ferry_status ferry_impl_scatter(ferry_impl_sequence out, ferry_impl_sequence in,
                                               ferry_impl_sequence indices);
FERRY_IMPL_API ferry_status ferry_impl_reverse(ferry_impl_sequence out, ferry_impl_sequence in);
FERRY_IMPL_API ferry_status ferry_impl_transpose(const void *out, ferry_impl_view_type out_type,
                                                 const void *in, ferry_impl_view_type in_type);

#endif
