// Views as the library sees them: untyped, with the type beside them.
#ifndef FERRY_LIB_VIEW_H
#define FERRY_LIB_VIEW_H

#include <string.h>

#include "view/shape.h"

static inline ferry_impl_any_view ferry_impl_view_read(const void *view, int rank) {
    ferry_impl_any_view any = {0};
    memcpy(&any, view, FERRY_IMPL_VIEW_BYTES(rank));
    return any;
}

static inline void ferry_impl_view_write(void *view, int rank, const ferry_impl_any_view *any) {
    memcpy(view, any, FERRY_IMPL_VIEW_BYTES(rank));
}

// Fails unless Ferry is running and the view's memory, if Ferry made it, is still there.
ferry_status ferry_impl_view_check(const ferry_impl_any_view *view);

// Makes a view of a resolved shape. Every view's memory comes from here.
ferry_status ferry_impl_view_allocate(ferry_impl_any_view *view, ferry_impl_view_type type,
                                      ferry_space space, const char *label,
                                      const ferry_impl_shape *shape);

#endif
