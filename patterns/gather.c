// FERRY_GATHER and FERRY_SCATTER, which share one kernel.
#include "indices.h"

enum { WIDEST_GATHERED_WORD = 8 };

static ferry_status move_by_indices(bool gathers, ferry_impl_sequence out, ferry_impl_sequence in,
                                    ferry_impl_sequence indices) {
    ferry_impl_call call = ferry_impl_call_begin(gathers ? "FERRY_GATHER" : "FERRY_SCATTER");
    ferry_impl_call_writes(&call, out);
    ferry_impl_call_matches(&call, gathers ? out : in, indices);
    const ferry_impl_sequence from = ferry_impl_call_reads(&call, in),
                              map = ferry_impl_call_reads(&call, indices);
    const ferry_impl_sequence indexed = gathers ? in : out;
    const int64_t lower = indexed.lower;
    ferry_impl_check_indices(&call, map, lower, lower + indexed.length, "indices", indexed);
    if (!ferry_impl_call_has_work(&call, map.length)) return ferry_impl_call_end(&call);

    const int word = (int)ferry_impl_least(out.alignment, WIDEST_GATHERED_WORD);
    FERRY_PARALLEL_FOR(call.space, FERRY_RANGE(i, 0, map.length), FERRY_IMPL_PART_OF(&call)) {
        const int64_t position = ferry_impl_integer_at(map, i) - lower;
        char *target = ferry_impl_item_at(out, gathers ? i : position);
        const char *source = ferry_impl_item_at(from, gathers ? position : i);
        for (int64_t at = 0; at < out.size; at += word)
            ferry_impl_store_bits(target + at, word, ferry_impl_load_bits(source + at, word));
    }
    return ferry_impl_call_end(&call);
}

ferry_status ferry_impl_gather(ferry_impl_sequence out, ferry_impl_sequence in,
                               ferry_impl_sequence indices) {
    return move_by_indices(true, out, in, indices);
}

ferry_status ferry_impl_scatter(ferry_impl_sequence out, ferry_impl_sequence in,
                                ferry_impl_sequence indices) {
    return move_by_indices(false, out, in, indices);
}
