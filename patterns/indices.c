#include "indices.h"

#include <inttypes.h>

void ferry_impl_check_indices(ferry_impl_call *call, ferry_impl_sequence indices, int64_t begin,
                              int64_t end, const char *things, ferry_impl_sequence owner) {
    if (!ferry_impl_call_has_work(call, indices.length)) return;
    int64_t first_bad = INT64_MAX;
    FERRY_PARALLEL_REDUCE(call->space, FERRY_RANGE(i, 0, indices.length), FERRY_MIN(first_bad),
                          FERRY_IMPL_PART_OF(call)) {
        const int64_t index = ferry_impl_integer_at(indices, i);
        if ((index < begin || index >= end) && i < first_bad) first_bad = i;
    }
    uint64_t bits = 0;
    if (first_bad == INT64_MAX ||
        !ferry_impl_call_download(call, &bits, ferry_impl_item_at(indices, first_bad),
                                  (size_t)indices.size))
        return;
    const int64_t index =
        ferry_impl_integer_at(ferry_impl_sequence_like(indices, (char *)&bits), 0);
    ferry_impl_call_fail(call, FERRY_ERR_SHAPE,
                         "element %" PRId64 " of '%s' is %s%" PRIu64
                         ", but the %s of '%s' are [%" PRId64 ", %" PRId64 ")",
                         indices.lower + first_bad, ferry_impl_label_of(indices),
                         index < 0 ? "-" : "", index < 0 ? 0 - (uint64_t)index : bits, things,
                         ferry_impl_label_of(owner), begin, end);
}
