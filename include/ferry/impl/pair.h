// What the macros of <ferry/pair.h> expand to.
#ifndef FERRY_IMPL_PAIR_H
#define FERRY_IMPL_PAIR_H

#include <ferry/impl/view_shape.h>

// Two arguments: a pair's bytes, and the type of its views.
#define FERRY_IMPL_PASS_PAIR(pair) FERRY_IMPL_ADDRESS(pair), FERRY_IMPL_TYPE_OF((pair).host)

// Each `side` is a ferry_side.
FERRY_IMPL_API ferry_status ferry_impl_pair_create(void *pair, ferry_impl_view_type type,
                                                   ferry_space space, const char *label,
                                                   const ferry_impl_shape_item *shape);
FERRY_IMPL_API ferry_status ferry_impl_pair_wrap(void *pair, ferry_impl_view_type type,
                                                 ferry_space space, const char *label,
                                                 const void *data,
                                                 const ferry_impl_shape_item *shape);
FERRY_IMPL_API ferry_status ferry_impl_pair_resize(void *pair, ferry_impl_view_type type,
                                                   const ferry_impl_shape_item *shape);
FERRY_IMPL_API ferry_status ferry_impl_pair_destroy(void *pair, ferry_impl_view_type type);
FERRY_IMPL_API ferry_status ferry_impl_pair_sync(const void *pair, ferry_impl_view_type type,
                                                 int side);
FERRY_IMPL_API ferry_status ferry_impl_pair_changed(uint64_t host_id, int side);
FERRY_IMPL_API ferry_status ferry_impl_pair_keep(uint64_t host_id, int side);
FERRY_IMPL_API bool ferry_impl_pair_is_stale(uint64_t host_id, int side);

#endif
