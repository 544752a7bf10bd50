// Selecting, partitioning and dropping repeats: a scan that counts the elements chosen.
#ifndef FERRY_IMPL_ALGORITHMS_SELECT_H
#define FERRY_IMPL_ALGORITHMS_SELECT_H

#include <ferry/impl/algorithms/compare.h>
#include <ferry/impl/algorithms/tiled_scan.h>

// A selection first runs without writing, if it must know its count beforehand.
typedef struct {
    int32_t launches, writes;
    int64_t others; // Where a partition puts the elements that are not chosen.
} ferry_impl_selection;

// Prepares the next launch, if there is one. `chosen` is what the last one counted.
FERRY_IMPL_API bool ferry_impl_selection_next(ferry_impl_call *call,
                                              ferry_impl_selection *selection, bool partitions,
                                              ferry_impl_sequence to, ferry_impl_sequence from,
                                              int64_t chosen);

#define FERRY_IMPL_SELECTED_BATCH                                        \
    (sizeof(ferry_impl_in_) <= 4    ? 15                                 \
     : sizeof(ferry_impl_in_) <= 60 ? (int)(60 / sizeof(ferry_impl_in_)) \
                                    : 1)
#define FERRY_IMPL_SELECTED_BATCHES (sizeof(ferry_impl_in_) <= 60 ? 3 : 2)
#define FERRY_IMPL_PARKS(size) ((size) <= 80)
#define FERRY_IMPL_PARKED_CHOICE(size) (FERRY_IMPL_PARKS(size) ? (size) : sizeof(int))

#if FERRY_IMPL_GPU_PASS
FERRY_IMPL_INLINE int ferry_impl_striped_place(ferry_impl_stretch stretch, int item) {
    return stretch.first + ferry_impl_lane() + item * ferry_impl_warp_width();
}

// Places past the end repeat the last element, so that loads need no branch and overlap.
FERRY_IMPL_INLINE int ferry_impl_nearest_place(ferry_impl_stretch stretch, int item) {
    const int place = ferry_impl_striped_place(stretch, item);
    return place < stretch.length ? place : stretch.length - 1;
}

FERRY_IMPL_INLINE void ferry_impl_load_striped(ferry_impl_stretch stretch, ferry_impl_form form,
                                               void *elements, ferry_impl_sequence from) {
    const char *tile = (char *)ferry_impl_item_at(from, stretch.start);
    if (ferry_impl_is_packed(stretch, form, from)) {
        const char *first = tile + (size_t)ferry_impl_striped_place(stretch, 0) * form.size;
        FERRY_IMPL_SCAN_UNROLL
        for (int item = 0; item < stretch.held; item++)
            ferry_impl_assign(form, (char *)elements + (size_t)item * form.size,
                              first + (size_t)(item * ferry_impl_warp_width()) * form.size);
        return;
    }
    FERRY_IMPL_SCAN_UNROLL
    for (int item = 0; item < stretch.held; item++)
        ferry_impl_assign(form, (char *)elements + (size_t)item * form.size,
                          tile + (uint32_t)ferry_impl_nearest_place(stretch, item) * from.stride);
}

// Parks the chosen from the start of the warp's stretch, and in a partition the others back from
// its end. `kept` counts the chosen so far. For an element too large to park, it parks the place.
FERRY_IMPL_INLINE void ferry_impl_park_choice(ferry_impl_stretch stretch,
                                              ferry_impl_reducer counter, ferry_impl_form form,
                                              const void *element, int place, bool is_chosen,
                                              bool partitions, int *kept) {
    const int width = ferry_impl_warp_width();
    is_chosen &= place < stretch.length;
    const uint64_t votes = ferry_impl_ballot(ferry_impl_group_lanes(width), is_chosen);
    int rank = *kept + __builtin_popcountll(votes & ((UINT64_C(1) << ferry_impl_lane()) - 1));
    *kept += __builtin_popcountll(votes);
    if (partitions && !is_chosen)
        rank += stretch.held * stretch.batches * width - 1 - (place - stretch.first);
    const ferry_impl_form parked = FERRY_IMPL_PARKS(form.size) ? form : FERRY_IMPL_FORM(int);
    if (partitions || is_chosen)
        ferry_impl_assign(parked, ferry_impl_parked(counter, parked.size, stretch.first + rank),
                          FERRY_IMPL_PARKS(form.size) ? element : &place);
}

// Writes `count` parked elements, from `first` in steps of `step`, to `to` from `position` on.
FERRY_IMPL_INLINE void ferry_impl_write_parked(ferry_impl_stretch stretch,
                                               ferry_impl_reducer counter, ferry_impl_form form,
                                               ferry_impl_sequence from, ferry_impl_sequence to,
                                               int64_t position, int first, int step, int count) {
    for (int n = ferry_impl_lane(); n < count; n += ferry_impl_warp_width()) {
        const void *element =
            ferry_impl_parked(counter, FERRY_IMPL_PARKED_CHOICE(form.size), first + n * step);
        if (!FERRY_IMPL_PARKS(form.size))
            element = ferry_impl_item_at(from, stretch.start + *(const int *)element);
        ferry_impl_assign(form, ferry_impl_item_at(to, position + n), element);
    }
}

FERRY_IMPL_INLINE void
ferry_impl_finish_selection(ferry_impl_stretch stretch, const ferry_impl_work *work,
                            ferry_impl_reducer counter, ferry_impl_form form, int kept,
                            const ferry_impl_sequence *from, const ferry_impl_sequence *to,
                            ferry_impl_selection selection, bool partitions) {
    int64_t *earlier = (int64_t *)counter.state;
    *earlier = kept;
    ferry_impl_stretch_prefix(stretch, work, counter);
    if (!selection.writes) return;
    ferry_impl_write_parked(stretch, counter, form, *from, *to, *earlier, stretch.first, 1, kept);
    if (!partitions) return;
    const int capacity = stretch.held * stretch.batches * ferry_impl_warp_width();
    const int left = stretch.length - stretch.first;
    ferry_impl_write_parked(stretch, counter, form, *from, *to,
                            selection.others + stretch.start + stretch.first - *earlier,
                            stretch.first + capacity - 1, -1,
                            (left < capacity ? left : capacity) - kept);
}

#define FERRY_IMPL_SELECT_ELEMENTS(partitions, x, ...)                                         \
    ferry_impl_in_ ferry_impl_held_[FERRY_IMPL_SELECTED_BATCH];                                \
    int ferry_impl_kept_ = 0;                                                                  \
    FERRY_IMPL_EACH_BATCH {                                                                    \
        bool ferry_impl_chosen_[FERRY_IMPL_SELECTED_BATCH];                                    \
        ferry_impl_load_striped(ferry_impl_batch_, FERRY_IMPL_FORM(ferry_impl_in_),            \
                                ferry_impl_held_, ferry_impl_from_);                           \
        FERRY_IMPL_EACH_HELD {                                                                 \
            FERRY_IMPL_UNUSED const int64_t ferry_impl_index_ =                                \
                ferry_impl_batch_.start +                                                      \
                ferry_impl_nearest_place(ferry_impl_batch_, ferry_impl_item_);                 \
            FERRY_IMPL_UNUSED const ferry_impl_in_ x = ferry_impl_held_[ferry_impl_item_];     \
            ferry_impl_chosen_[ferry_impl_item_] = (__VA_ARGS__);                              \
        }                                                                                      \
        FERRY_IMPL_EACH_HELD ferry_impl_park_choice(                                           \
            ferry_impl_stretch_, FERRY_IMPL_REDUCER_OF(ferry_impl_total),                      \
            FERRY_IMPL_FORM(ferry_impl_in_), &ferry_impl_held_[ferry_impl_item_],              \
            ferry_impl_striped_place(ferry_impl_batch_, ferry_impl_item_),                     \
            ferry_impl_chosen_[ferry_impl_item_], partitions, &ferry_impl_kept_);              \
    }                                                                                          \
    ferry_impl_finish_selection(                                                               \
        ferry_impl_stretch_, &ferry_impl_work_, FERRY_IMPL_REDUCER_OF(ferry_impl_total),       \
        FERRY_IMPL_FORM(ferry_impl_in_), ferry_impl_kept_, &ferry_impl_from_, &ferry_impl_to_, \
        ferry_impl_selection_, partitions)

#else
// Where an element goes. `nowhere` takes the others, because a branch on the choice would often be
// mispredicted.
FERRY_IMPL_INLINE void *ferry_impl_kept_place(ferry_impl_sequence to,
                                              ferry_impl_selection selection, bool partitions,
                                              int64_t index, int64_t earlier, bool is_chosen,
                                              void *nowhere) {
    void *const places[] = {partitions ? ferry_impl_item_at(to, selection.others + index - earlier)
                                       : nowhere,
                            ferry_impl_item_at(to, earlier)};
    return places[is_chosen];
}

#define FERRY_IMPL_SELECT_ELEMENTS(partitions, x, ...)                                            \
    const ferry_impl_in_ x =                                                                      \
        *(const ferry_impl_in_ *)ferry_impl_item_at(ferry_impl_from_, ferry_impl_index_);         \
    const bool ferry_impl_chosen_ = (__VA_ARGS__);                                                \
    ferry_impl_in_ ferry_impl_nowhere_;                                                           \
    if (ferry_impl_final_ && ferry_impl_selection_.writes)                                        \
        *(ferry_impl_in_ *)ferry_impl_kept_place(ferry_impl_to_, ferry_impl_selection_,           \
                                                 partitions, ferry_impl_index_, ferry_impl_total, \
                                                 ferry_impl_chosen_, &ferry_impl_nowhere_) = x;   \
    ferry_impl_total += ferry_impl_chosen_
#endif

#define FERRY_IMPL_BEGIN_SELECTION(name, out, count, in)                                 \
    FERRY_IMPL_REQUIRE_ALIKE(out, in);                                                   \
    typedef FERRY_IMPL_ITEM(in) ferry_impl_in_;                                          \
    ferry_impl_call ferry_impl_call_ = ferry_impl_call_begin(name);                      \
    int64_t *const ferry_impl_count_ = ferry_impl_call_counts(&ferry_impl_call_, count); \
    FERRY_IMPL_WRITES(ferry_impl_to_, out);                                              \
    FERRY_IMPL_READS(ferry_impl_from_, in)

// The condition may also use ferry_impl_index_.
#define FERRY_IMPL_END_SELECTION(partitions, x, ...)                                             \
    int64_t ferry_impl_total = 0;                                                                \
    for (ferry_impl_selection ferry_impl_selection_ = {0, 0, 0};                                 \
         ferry_impl_selection_next(&ferry_impl_call_, &ferry_impl_selection_, partitions,        \
                                   ferry_impl_to_, ferry_impl_from_, ferry_impl_total);)         \
        FERRY_IMPL_TILED_SCAN(FERRY_IMPL_SELECTED_BATCH, FERRY_IMPL_SELECTED_BATCHES,            \
                              FERRY_IMPL_PARKED_CHOICE(sizeof(ferry_impl_in_)) *                 \
                                  FERRY_IMPL_SELECTED_BATCH * FERRY_IMPL_SELECTED_BATCHES,       \
                              true, FERRY_SUM(ferry_impl_total), (void)&ferry_impl_selection_) { \
            FERRY_IMPL_SELECT_ELEMENTS(partitions, x, __VA_ARGS__);                              \
        }                                                                                        \
    ferry_impl_call_end_with(&ferry_impl_call_, ferry_impl_count_, ferry_impl_total)

#define FERRY_IMPL_SELECT_IF(name, partitions, out, count, in, x, ...) \
    __extension__({                                                    \
        FERRY_IMPL_BEGIN_SELECTION(name, out, count, in);              \
        FERRY_IMPL_END_SELECTION(partitions, x, __VA_ARGS__);          \
    })

#define FERRY_IMPL_SELECT_FLAGGED(name, partitions, out, count, in, flags)               \
    __extension__({                                                                      \
        FERRY_IMPL_REQUIRE_KEYS(flags);                                                  \
        typedef FERRY_IMPL_ITEM(flags) ferry_impl_flag_;                                 \
        FERRY_IMPL_BEGIN_SELECTION(name, out, count, in);                                \
        FERRY_IMPL_READS(ferry_impl_flags_, flags);                                      \
        ferry_impl_call_matches(&ferry_impl_call_, ferry_impl_from_, ferry_impl_flags_); \
        FERRY_IMPL_END_SELECTION(partitions, ferry_impl_element_,                        \
                                 *(const ferry_impl_flag_ *)ferry_impl_item_at(          \
                                     ferry_impl_flags_, ferry_impl_index_) != 0);        \
    })

#define FERRY_IMPL_UNIQUE(name, out, count, in, equal)                                   \
    __extension__({                                                                      \
        FERRY_IMPL_REQUIRE_RELATION(equal, in);                                          \
        FERRY_IMPL_BEGIN_SELECTION(name, out, count, in);                                \
        FERRY_IMPL_END_SELECTION(                                                        \
            false, ferry_impl_element_,                                                  \
            !(equal)((const __typeof__(ferry_impl_element_) *)ferry_impl_item_at(        \
                         ferry_impl_from_, ferry_impl_index_ - (ferry_impl_index_ > 0)), \
                     &ferry_impl_element_) |                                             \
                (ferry_impl_index_ == 0));                                               \
    })

#endif
