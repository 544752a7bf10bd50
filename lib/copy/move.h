// The loops that carry out a plan whose two ends are in one memory and do not overlap.
#ifndef FERRY_LIB_COPY_MOVE_H
#define FERRY_LIB_COPY_MOVE_H

#include "copy/plan.h"

// Both take a plan that is normalised for its destination and widened.
void ferry_impl_move_on_host(const ferry_impl_plan *plan);
ferry_status ferry_impl_move_on_device(const ferry_impl_plan *plan);

// On a device, moves a plan that has a kernel of its own. Returns false if this one has none.
// A failure goes to `*status`.
bool ferry_impl_move_in_tiles(const ferry_impl_plan *plan, ferry_status *status);

enum { FERRY_IMPL_PATTERN_BYTES = 16 };

// Repeats `value` over `bytes` consecutive bytes. `size` must divide FERRY_IMPL_PATTERN_BYTES.
ferry_status ferry_impl_fill_bytes(ferry_space space, void *memory, int64_t bytes,
                                   const void *value, size_t size);

#endif
