#include "view/overlap.h"

#include <stdlib.h>

typedef struct {
    uintptr_t lowest, length;
} byte_range;

// The bytes that a view covers, when addresses a multiple of `period` apart count as one.
static byte_range cover_modulo(const ferry_impl_any_view *view, ferry_impl_view_type type,
                               int64_t period) {
    byte_range cover = {(uintptr_t)view->data, type.size};
    for (int axis = 0; axis < type.rank; axis++) {
        const int64_t step = view->axes[axis].stride * (int64_t)type.size;
        const int64_t reach = (view->axes[axis].extent - 1) * step;
        if (period && step % period == 0) continue;
        if (reach < 0) cover.lowest += (uintptr_t)reach;
        cover.length += (uintptr_t)llabs(reach);
    }
    return cover;
}

static bool meet_modulo(byte_range a, byte_range b, uintptr_t period) {
    if (!period) return a.lowest < b.lowest + b.length && b.lowest < a.lowest + a.length;
    const uintptr_t phase = (b.lowest % period + period - a.lowest % period) % period;
    return phase < a.length || phase + b.length > period;
}

bool ferry_impl_views_may_overlap(const ferry_impl_any_view *a, ferry_impl_view_type a_type,
                                  const ferry_impl_any_view *b, ferry_impl_view_type b_type) {
    if (ferry_impl_count_elements(a->axes, a_type.rank) == 0 ||
        ferry_impl_count_elements(b->axes, b_type.rank) == 0)
        return false;
    for (int axis = -1; axis < a_type.rank; axis++) {
        const int64_t period = axis < 0 ? 0 : llabs(a->axes[axis].stride) * (int64_t)a_type.size;
        if (!meet_modulo(cover_modulo(a, a_type, period), cover_modulo(b, b_type, period),
                         (uintptr_t)period))
            return false;
    }
    return true;
}
