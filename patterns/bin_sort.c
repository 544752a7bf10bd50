// FERRY_BIN_SORT: a radix sort of the items' indices by their bins. It skips the digits that all
// keys share, so few bins take few passes.
#include "indices.h"
#include "radix_sort.h"

static void number_items(ferry_impl_call *call, ferry_impl_sequence order, int64_t first) {
    FERRY_PARALLEL_FOR(call->space, FERRY_RANGE(i, 0, order.length), FERRY_IMPL_PART_OF(call)) {
        ferry_impl_store_bits(ferry_impl_item_at(order, i), (int)order.size, (uint64_t)(first + i));
    }
}

static void find_bin_starts(ferry_impl_call *call, ferry_impl_sequence starts,
                            ferry_impl_sequence sorted_bins, int64_t first) {
    FERRY_PARALLEL_FOR(call->space, FERRY_RANGE(bin, 0, starts.length), FERRY_IMPL_PART_OF(call)) {
        int64_t start = 0;
        for (int64_t count = sorted_bins.length; count > 0; count /= 2)
            if (ferry_impl_integer_at(sorted_bins, start + count / 2) < bin)
                start += count - count / 2;
        ferry_impl_store_bits(ferry_impl_item_at(starts, bin), (int)starts.size,
                              (uint64_t)(first + start));
    }
}

// The narrowest unsigned keys that tell `bins` bins apart.
static ferry_impl_sequence bin_keys_for(ferry_impl_sequence model, int64_t bins) {
    model.kind = 'u';
    model.size = model.alignment = bins <= UINT32_MAX ? 4 : 8;
    return model;
}

ferry_status ferry_impl_bin_sort(ferry_impl_sequence order, ferry_impl_sequence starts,
                                 ferry_impl_sequence bins) {
    ferry_impl_call call = ferry_impl_call_begin("FERRY_BIN_SORT");
    ferry_impl_call_writes(&call, order);
    ferry_impl_call_writes(&call, starts);
    ferry_impl_call_matches(&call, order, bins);
    ferry_impl_call_indexes(&call, order, bins);
    ferry_impl_call_indexes(&call, starts, order);
    if (starts.length == 0)
        ferry_impl_call_fail(&call, FERRY_ERR_SHAPE,
                             "'%s' is empty; give it one element more than there are bins",
                             ferry_impl_label_of(starts));
    bins = ferry_impl_call_reads(&call, bins);
    ferry_impl_check_indices(&call, bins, 0, starts.length - 1, "bins", starts);

    const ferry_impl_sequence keys =
        ferry_impl_call_spare(&call, bin_keys_for(bins, starts.length));
    ferry_impl_call_copy(&call, keys, bins);
    const ferry_impl_radix_sort sort = ferry_impl_radix_plan(&call, keys, order);
    if (call.status == FERRY_OK) number_items(&call, order, bins.lower);
    ferry_impl_radix_run(&call, sort);
    if (call.status == FERRY_OK) find_bin_starts(&call, starts, keys, order.lower);
    return ferry_impl_call_end(&call);
}
