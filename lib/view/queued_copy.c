// FERRY_COPY on a queue.
#include <ferry/copy.h>

#include "base/error.h"
#include "stream/queue.h"
#include "view/view.h"

typedef struct {
    ferry_impl_any_view to, from; // Only as many axes as the rank are set.
    ferry_impl_view_type to_type, from_type;
} queued_copy;

static ferry_status run_queued_copy(void *data) {
    const queued_copy *copy = data;
    return ferry_impl_view_copy(&copy->to, copy->to_type, &copy->from, copy->from_type);
}

ferry_status ferry_impl_queue_copy(ferry_queue queue, const void *to, ferry_impl_view_type to_type,
                                   const void *from, ferry_impl_view_type from_type) {
    if (!queue) return ferry_impl_view_copy(to, to_type, from, from_type);
    void *data = NULL;
    FERRY_TRY(ferry_impl_queue_prepare(queue, sizeof(queued_copy), &data));
    *(queued_copy *)data =
        (queued_copy){ferry_impl_view_read(to, to_type.rank),
                      ferry_impl_view_read(from, from_type.rank), to_type, from_type};
    ferry_impl_queue_submit(queue, run_queued_copy, data);
    return FERRY_OK;
}
