// Gives FERRY_SCATTERING its private copies on the host. Without them, additions are atomic.
#include <omp.h>
#include <string.h>

#include "base/space.h"
#include "launch/plan.h"
#include "launch/scatter_copies.h"
#include "launch/workspace.h"
#include "view/view.h"

enum {
    COPY_BUDGET = 256 << 20, // Bytes for all threads' copies of one view.
    COPY_SPACING = 128,
};

// Sets the range of memory that the view covers. Returns false if it is empty.
static bool measure_cover(ferry_impl_scatter_copies *copies, const ferry_impl_any_view *view) {
    ferry_impl_scattering *layout = &copies->layout;
    copies->length = 1;
    for (int axis = 0; axis < copies->type.rank; axis++) {
        if (view->axes[axis].extent == 0) return false;
        const int64_t reach = (view->axes[axis].extent - 1) * view->axes[axis].stride;
        if (reach < 0) layout->lowest += reach;
        copies->length += reach < 0 ? -reach : reach;
    }
    const int64_t size = (int64_t)copies->type.size;
    const int64_t pages = ferry_impl_divide_up(copies->length, FERRY_IMPL_SCATTER_PAGE);
    copies->target = (unsigned char *)view->data + layout->lowest * size;
    layout->marks = copies->length * size;
    layout->stride =
        ferry_impl_round_up(layout->marks + pages * (int64_t)sizeof(uint16_t), COPY_SPACING);
    return true;
}

ferry_impl_scattering ferry_impl_scattering_begin(ferry_space space, const void *view,
                                                  ferry_impl_view_type type) {
    const ferry_impl_scattering none = {0};
    const ferry_impl_any_view any = ferry_impl_view_read(view, type.rank);
    ferry_impl_scatter_copies made = {
        .outer = ferry_impl_open_scatterings, .type = type, .level = omp_get_level()};
    ferry_impl_scattering *layout = &made.layout;
    // What is wrong with the space is for the launches to report.
    if (ferry_impl_space_check(space) != FERRY_OK || space->threads == 1 ||
        !measure_cover(&made, &any) || layout->stride > COPY_BUDGET / space->threads ||
        ferry_impl_workspace_borrow(space, &made.workspace) != FERRY_OK)
        return none;
    const size_t bytes = (size_t)(layout->stride * space->threads);
    if (ferry_impl_workspace_reserve(made.workspace, FERRY_IMPL_WORKING, bytes + sizeof made,
                                     (void **)&layout->copies) != FERRY_OK)
        return ferry_impl_workspace_return(made.workspace), none;

    layout->count = space->threads;
#pragma omp parallel for num_threads(space->threads)
    for (int64_t copy = 0; copy < layout->count; copy++)
        memset(layout->copies + copy * layout->stride, 0, (size_t)layout->stride);
    ferry_impl_open_scatterings = memcpy(layout->copies + bytes, &made, sizeof made);
    return *layout;
}

void ferry_impl_scattering_end(ferry_impl_scattering *scattering) {
    if (scattering->count == 0) return;
    ferry_impl_scatter_copies_merge(); // For launches that other threads made.
    const ferry_impl_scatter_copies *own =
        (void *)(scattering->copies + scattering->count * scattering->stride);
    ferry_impl_open_scatterings = own->outer;
    ferry_impl_workspace_return(own->workspace);
}
