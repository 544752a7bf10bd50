// Lower and upper bounds: one binary search for each value.
#ifndef FERRY_IMPL_ALGORITHMS_SEARCH_H
#define FERRY_IMPL_ALGORITHMS_SEARCH_H

#include <ferry/impl/algorithms/compare.h>

FERRY_IMPL_INLINE int64_t ferry_impl_bound(ferry_impl_sequence sorted, const void *value,
                                           ferry_impl_relation *less, bool is_upper) {
    int64_t first = 0;
    for (int64_t count = sorted.length; count > 0;) {
        const int64_t half = count >> 1;
        const void *middle = ferry_impl_item_at(sorted, first + half);
        const bool is_before = is_upper ? !ferry_impl_relates(less, value, middle)
                                        : ferry_impl_relates(less, middle, value);
        first += is_before ? count - half : 0;
        count = half;
    }
    return sorted.lower + first;
}

#define FERRY_IMPL_SEARCH(name, is_upper, positions, sorted, values, less)                    \
    __extension__({                                                                           \
        FERRY_IMPL_REQUIRE_COUNTS(positions), FERRY_IMPL_REQUIRE_ALIKE(sorted, values);       \
        FERRY_IMPL_REQUIRE_RELATION(less, sorted);                                            \
        typedef FERRY_IMPL_ITEM(positions) ferry_impl_out_;                                   \
        ferry_impl_call ferry_impl_call_ = ferry_impl_call_begin(name);                       \
        FERRY_IMPL_WRITES(ferry_impl_to_, positions);                                         \
        FERRY_IMPL_READS(ferry_impl_sorted_, sorted);                                         \
        FERRY_IMPL_READS(ferry_impl_from_, values);                                           \
        ferry_impl_call_matches(&ferry_impl_call_, ferry_impl_to_, ferry_impl_from_);         \
        ferry_impl_call_indexes(&ferry_impl_call_, ferry_impl_to_, ferry_impl_sorted_);       \
        if (ferry_impl_call_has_work(&ferry_impl_call_, ferry_impl_to_.length))               \
            FERRY_PARALLEL_FOR(ferry_impl_call_.space, FERRY_IMPL_PART_OF(&ferry_impl_call_), \
                               FERRY_RANGE(ferry_impl_index_, 0, ferry_impl_to_.length)) {    \
                *(ferry_impl_out_ *)ferry_impl_item_at(ferry_impl_to_, ferry_impl_index_) =   \
                    (ferry_impl_out_)ferry_impl_bound(                                        \
                        ferry_impl_sorted_,                                                   \
                        ferry_impl_item_at(ferry_impl_from_, ferry_impl_index_),              \
                        FERRY_IMPL_RELATION(less), is_upper);                                 \
            }                                                                                 \
        ferry_impl_call_end(&ferry_impl_call_);                                               \
    })

#define FERRY_IMPL_SEARCH_NUMBERS(name, is_upper, positions, sorted, values) \
    (FERRY_IMPL_REQUIRE_KEYS(sorted),                                        \
     FERRY_IMPL_SEARCH(name, is_upper, positions, sorted, values,            \
                       FERRY_IMPL_NATURAL(ferry_impl_less, sorted)))

#endif
