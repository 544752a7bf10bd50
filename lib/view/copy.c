#include <ferry/copy.h>

#include "memory/memory.h"
#include "runtime/error.h"
#include "view/view.h"

ferry_status ferry_impl_view_copy(const void *to, ferry_impl_view_type to_type, const void *from,
                                  ferry_impl_view_type from_type) {
    const ferry_impl_any_view target = ferry_impl_view_read(to, to_type.rank);
    const ferry_impl_any_view source = ferry_impl_view_read(from, from_type.rank);
    FERRY_TRY(ferry_impl_view_check(&target));
    FERRY_TRY(ferry_impl_view_check(&source));
    const int64_t count = ferry_impl_count_elements(target.axes, to_type.rank);
    int64_t span = 1;
    bool alike = true;
    for (int axis = 0; axis < to_type.rank; axis++) {
        const ferry_impl_axis a = target.axes[axis];
        if (a.extent != source.axes[axis].extent)
            return FERRY_FAIL(FERRY_ERR_SHAPE, "the views' extents differ");
        alike &= a.extent == 1 || (a.stride > 0 && a.stride == source.axes[axis].stride);
        span += (a.extent - 1) * a.stride;
    }
    if (count == 0) return FERRY_OK;
    if (!alike || span != count) return FERRY_FAIL(FERRY_ERR_LIMIT, "the views are not contiguous");
    return ferry_impl_transfer(target.space, target.data, source.space, source.data,
                               (size_t)count * to_type.size);
}
