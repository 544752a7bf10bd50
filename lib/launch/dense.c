// Tests what the dense copy of a kernel assumes about its views; see plugin/passes/dense.cpp.
#include "launch/dense.h"

#include <string.h>

#include <ferry/impl/view_types.h>

typedef struct {
    uintptr_t begin, end;
    bool is_written;
} view_extent;

static const unsigned char *bytes_of_view(ferry_impl_captures captures,
                                          const ferry_impl_assumed_view *view) {
    return (const unsigned char *)captures.item[view->argument].memory + view->offset;
}

static uintptr_t member_of_view(const unsigned char *view, size_t offset) {
    uintptr_t value = 0;
    memcpy(&value, view + offset, sizeof value);
    return value;
}

// A view that was never created has no elements, and so suits any assumption.
static bool is_as_assumed(const unsigned char *view, const ferry_impl_assumed_view *assumed,
                          view_extent *range) {
    const uintptr_t data = member_of_view(view, offsetof(ferry_impl_any_view, data));
    uintptr_t last = 0;
    bool is_empty = data == 0;
    bool has_layout =
        assumed->origin >= 0 || member_of_view(view, offsetof(ferry_impl_any_view, offset)) == 0;
    for (int n = 0; n < assumed->rank; n++) {
        ferry_impl_axis axis;
        memcpy(&axis, view + FERRY_IMPL_VIEW_BYTES(n), sizeof axis);
        has_layout &=
            n == assumed->unit_axis ? axis.stride == 1 : (uint64_t)axis.stride <= UINT32_MAX;
        is_empty |= axis.extent <= 0;
        last += ((uintptr_t)axis.extent - 1) * (uintptr_t)axis.stride;
    }
    *range = is_empty ? (view_extent){0}
                      : (view_extent){data, data + (last + 1) * assumed->element_size,
                                      assumed->is_written};
    return has_layout || data == 0;
}

static bool are_apart(const view_extent *ranges, uint32_t count) {
    for (uint32_t n = 0; n < count; n++) {
        if (!ranges[n].is_written) continue;
        for (uint32_t other = 0; other < count; other++)
            if (other != n && ranges[n].begin < ranges[other].end &&
                ranges[other].begin < ranges[n].end)
                return false;
    }
    return true;
}

bool ferry_impl_suits_dense_copy(const ferry_impl_metadata *metadata,
                                 ferry_impl_captures captures) {
    view_extent ranges[FERRY_IMPL_MOST_ASSUMED_VIEWS];
    for (uint32_t n = 0; n < metadata->view_count; n++) {
        const ferry_impl_assumed_view *view = &metadata->views[n];
        if (view->argument >= captures.count || !captures.item[view->argument].memory ||
            view->offset + FERRY_IMPL_VIEW_BYTES(view->rank) >
                captures.item[view->argument].value ||
            !is_as_assumed(bytes_of_view(captures, view), view, &ranges[n]))
            return false;
    }
    return are_apart(ranges, metadata->view_count);
}

static bool has_avx2(void) {
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

int ferry_impl_suits_host_copy(const unsigned char *const *views,
                               const ferry_impl_host_view *assumed, uint32_t count,
                               int needs_avx2) {
    if (needs_avx2 && !has_avx2()) return false;
    view_extent ranges[FERRY_IMPL_MOST_ASSUMED_VIEWS];
    for (uint32_t n = 0; n < count; n++) {
        const ferry_impl_assumed_view view = {.element_size = (uint32_t)assumed[n].element_size,
                                              .rank = assumed[n].rank,
                                              .unit_axis = assumed[n].unit_axis,
                                              .is_written = assumed[n].is_written};
        if (!is_as_assumed(views[n], &view, &ranges[n])) return false;
    }
    return are_apart(ranges, count);
}

void ferry_impl_rebase_views(const ferry_impl_metadata *metadata, ferry_impl_captures captures,
                             uint64_t *words) {
    for (const ferry_impl_assumed_view *view = metadata->views;
         view < metadata->views + metadata->view_count; view++)
        if (view->origin >= 0)
            words[view->origin] +=
                view->element_size * member_of_view(bytes_of_view(captures, view),
                                                    offsetof(ferry_impl_any_view, offset));
}
