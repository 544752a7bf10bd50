#include "npy/stream.h"

#include <stdlib.h>

#include "base/error.h"
#include "copy/route.h"

enum { NPY_PIECE_BYTES = 4 << 20 };

static ferry_impl_any_view in_file_order(const ferry_impl_any_view *view, int rank,
                                         bool column_major) {
    ferry_impl_any_view ordered = *view;
    if (column_major)
        for (int axis = 0; axis < rank; axis++) ordered.axes[axis] = view->axes[rank - 1 - axis];
    return ordered;
}

ferry_status ferry_impl_npy_stream(const ferry_impl_any_view *view, ferry_impl_view_type type,
                                   ferry_impl_end file_end, ferry_impl_view_type file_type,
                                   bool column_major, ferry_impl_npy_piece *piece, void *context) {
    if (ferry_impl_count_elements(view->axes, type.rank) == 0) return FERRY_OK;
    char *buffer = malloc(NPY_PIECE_BYTES);
    if (!buffer)
        return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no room for a buffer; free some memory");

    // The file's end stands still until each chunk is redirected to the buffer.
    const ferry_impl_any_view ordered = in_file_order(view, type.rank, column_major);
    ferry_impl_any_view still = ordered;
    for (int axis = 0; axis < type.rank; axis++) still.axes[axis].stride = 0;
    const bool loads = file_end == FERRY_IMPL_FROM;
    const ferry_impl_plan plan = loads ? ferry_impl_plan_make(&ordered, type, &still, file_type)
                                       : ferry_impl_plan_make(&still, file_type, &ordered, type);
    const ferry_impl_item item = loads ? plan.from_item : plan.to_item;
    const int64_t capacity = NPY_PIECE_BYTES / item.size;
    const int64_t chunks = ferry_impl_plan_chunk_count(&plan, capacity);

    ferry_status status = FERRY_OK;
    for (int64_t number = 0; number < chunks && status == FERRY_OK; number++) {
        ferry_impl_plan chunk = ferry_impl_plan_chunk(&plan, capacity, number);
        chunk = ferry_impl_plan_redirect(&chunk, file_end, ferry_host_space(), buffer, item);
        const size_t bytes = (size_t)(ferry_impl_plan_count(&chunk) * item.size);
        if (loads) status = piece(buffer, bytes, context);
        if (status == FERRY_OK) status = ferry_impl_plan_run(chunk);
        if (status == FERRY_OK && !loads) status = piece(buffer, bytes, context);
    }
    free(buffer);
    return status;
}
