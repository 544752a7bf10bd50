// The private copies of FERRY_SCATTERING on the host. Without them, additions are atomic.
#include <string.h>

#include <ferry/impl/scatter_add.h>

#include "base/space.h"
#include "launch/plan.h"
#include "launch/workspace.h"
#include "view/view.h"

enum {
    COPY_BUDGET = 256 << 20, // Bytes for all threads' copies of one view.
    COPY_SPACING = 128,
    MERGED_AT_ONCE = 2048, // Elements.
};

// Sets the range of memory that the view covers. Returns false if it is empty.
static bool measure_cover(ferry_impl_scattering *scattering, const ferry_impl_any_view *view) {
    scattering->length = 1;
    for (int axis = 0; axis < scattering->type.rank; axis++) {
        if (view->axes[axis].extent == 0) return false;
        const int64_t reach = (view->axes[axis].extent - 1) * view->axes[axis].stride;
        if (reach < 0) scattering->lowest += reach;
        scattering->length += reach < 0 ? -reach : reach;
    }
    const int64_t size = (int64_t)scattering->type.size;
    scattering->target = view->data + scattering->lowest * size;
    scattering->stride = ferry_impl_round_up(scattering->length * size, COPY_SPACING);
    return true;
}

ferry_impl_scattering ferry_impl_scattering_begin(ferry_space space, const void *view,
                                                  ferry_impl_view_type type) {
    ferry_impl_scattering scattering = {.type = type};
    const ferry_impl_any_view any = ferry_impl_view_read(view, type.rank);
    // What is wrong with the space is for the launches to report.
    if (ferry_impl_space_check(space) != FERRY_OK || space->threads == 1) return scattering;
    if (!measure_cover(&scattering, &any) || scattering.stride > COPY_BUDGET / space->threads)
        return scattering;
    if (ferry_impl_workspace_borrow(space, &scattering.workspace) != FERRY_OK ||
        ferry_impl_workspace_reserve(scattering.workspace, FERRY_IMPL_WORKING,
                                     (size_t)(scattering.stride * space->threads),
                                     (void **)&scattering.copies) != FERRY_OK)
        return scattering;

    scattering.count = space->threads;
#pragma omp parallel for num_threads(space->threads)
    for (int64_t copy = 0; copy < scattering.count; copy++)
        memset(scattering.copies + copy * scattering.stride, 0, (size_t)scattering.stride);
    return scattering;
}

// Memory between a view's elements is 0 in every copy, and skipping zeros leaves it alone.
#define ADD_NONZERO(T, to, from, count)   \
    for (int64_t n = 0; n < (count); n++) \
        if (((const T *)(from))[n] != 0) ((T *)(to))[n] += ((const T *)(from))[n]

static void add_copy(ferry_impl_view_type type, void *to, const void *from, int64_t count) {
    if (type.kind == 'f' && type.size == sizeof(double)) {
        ADD_NONZERO(double, to, from, count);
    } else if (type.kind == 'f' && type.size == sizeof(float)) {
        ADD_NONZERO(float, to, from, count);
    } else if (type.size == sizeof(uint64_t)) {
        ADD_NONZERO(uint64_t, to, from, count);
    } else if (type.size == sizeof(uint32_t)) {
        ADD_NONZERO(uint32_t, to, from, count);
    }
}

static void merge_copies(const ferry_impl_scattering *scattering) {
#pragma omp parallel for num_threads(scattering->count) if (scattering->length > MERGED_AT_ONCE)
    for (int64_t first = 0; first < scattering->length; first += MERGED_AT_ONCE) {
        const int64_t at = first * (int64_t)scattering->type.size;
        for (int64_t copy = 0; copy < scattering->count; copy++)
            add_copy(scattering->type, (unsigned char *)scattering->target + at,
                     scattering->copies + copy * scattering->stride + at,
                     ferry_impl_least(MERGED_AT_ONCE, scattering->length - first));
    }
}

void ferry_impl_scattering_end(ferry_impl_scattering *scattering) {
    if (scattering->count > 0) merge_copies(scattering);
    if (scattering->workspace) ferry_impl_workspace_return(scattering->workspace);
}
