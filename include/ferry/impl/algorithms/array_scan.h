// FERRY_INCLUSIVE_SCAN and FERRY_EXCLUSIVE_SCAN.
//
// On a GPU a warp's stretch is a few rows. In each row a lane has a chunk of adjacent elements,
// which is one load and one store if the views are contiguous.
#ifndef FERRY_IMPL_ALGORITHMS_ARRAY_SCAN_H
#define FERRY_IMPL_ALGORITHMS_ARRAY_SCAN_H

#include <ferry/impl/algorithms/tiled_scan.h>

// A thread's batch is a whole number of chunks. Its last batch is not parked.
#define FERRY_IMPL_SCANNED_SIZE                                                \
    (sizeof(ferry_impl_in_) > sizeof(ferry_impl_out_) ? sizeof(ferry_impl_in_) \
                                                      : sizeof(ferry_impl_out_))
#define FERRY_IMPL_SCANNED_BATCH                                           \
    (FERRY_IMPL_SCANNED_SIZE < 4     ? 16                                  \
     : FERRY_IMPL_SCANNED_SIZE <= 64 ? (int)(64 / FERRY_IMPL_SCANNED_SIZE) \
                                     : 1)
#define FERRY_IMPL_SCANNED_BATCHES (FERRY_IMPL_SCANNED_SIZE <= 64 ? 3 : 1)

#if FERRY_IMPL_GPU_PASS
typedef uint32_t ferry_impl_quad __attribute__((vector_size(16), may_alias));

FERRY_IMPL_INLINE int ferry_impl_chunk_length(size_t in_size, size_t out_size) {
    if (16 % in_size != 0 || 16 % out_size != 0) return 1;
    return (int)(16 / (in_size > out_size ? in_size : out_size));
}

FERRY_IMPL_INLINE int ferry_impl_chunk_place(ferry_impl_stretch stretch, int chunk, int item) {
    return stretch.first + ferry_impl_lane() * chunk +
           item / chunk * chunk * ferry_impl_warp_width() + item % chunk;
}

// `memory` is aligned to `bytes`, which is a power of two up to 16.
FERRY_IMPL_INLINE void ferry_impl_move_chunk(void *held, void *memory, size_t bytes, bool stores) {
    ferry_impl_quad quad;
    if (bytes < sizeof quad) {
        ferry_impl_move_bytes(stores ? memory : held, stores ? held : memory, bytes, bytes);
    } else if (stores) {
        __builtin_memcpy(&quad, held, sizeof quad);
        *(ferry_impl_quad *)memory = quad;
    } else {
        quad = *(ferry_impl_quad *)memory;
        __builtin_memcpy(held, &quad, sizeof quad);
    }
}

// Loads or stores the elements that this thread holds, as far as they exist.
FERRY_IMPL_INLINE void ferry_impl_move_held(ferry_impl_stretch stretch, int chunk,
                                            ferry_impl_form form, void *elements,
                                            ferry_impl_sequence sequence, bool stores) {
    char *const held = (char *)elements, *const tile =
                                             (char *)ferry_impl_item_at(sequence, stretch.start);
    const size_t bytes = (size_t)chunk * form.size;
    if (16 % bytes == 0 && ferry_impl_is_packed(stretch, form, sequence) &&
        (uintptr_t)tile % bytes == 0) {
        char *const first = tile + (size_t)ferry_impl_chunk_place(stretch, chunk, 0) * form.size;
        FERRY_IMPL_SCAN_UNROLL
        for (int item = 0; item < stretch.held; item += chunk)
            ferry_impl_move_chunk(held + (size_t)item * form.size,
                                  first + (size_t)(item * ferry_impl_warp_width()) * form.size,
                                  bytes, stores);
        return;
    }
#if defined(FERRY_IMPL_HIDE_WORD)
    // Or every multiple of the stride would wait in a register for this rare path.
    FERRY_IMPL_HIDE_WORD(sequence.stride);
#endif
    char *memory = tile + ferry_impl_chunk_place(stretch, chunk, 0) * sequence.stride;
    const int room = stretch.length - ferry_impl_chunk_place(stretch, chunk, 0);
    const int row = chunk * ferry_impl_warp_width();
    FERRY_IMPL_SCAN_UNROLL
    for (int item = 0; item < stretch.held; item++) {
        char *const mine = held + (size_t)item * form.size;
        if (item / chunk * row + item % chunk < room)
            ferry_impl_assign(form, stores ? memory : mine, stores ? mine : memory);
        memory += ((item + 1) % chunk ? 1 : row - chunk + 1) * sequence.stride;
    }
}

// Scans one row on from the reducer's state, and leaves the state at the row's end.
FERRY_IMPL_INLINE void ferry_impl_scan_row(ferry_impl_reducer reducer, void *row, int chunk,
                                           bool inclusive) {
    const int width = ferry_impl_warp_width();
    void *running = ferry_impl_spare(reducer, 1), *through = ferry_impl_spare(reducer, 2),
         *added = ferry_impl_spare(reducer, 3);
    ferry_impl_move(reducer, through, row);
    FERRY_IMPL_SCAN_UNROLL
    for (int item = 1; item < chunk; item++)
        ferry_impl_apply(reducer.join, through, ferry_impl_nth(reducer, row, item));
    ferry_impl_group_scan(reducer, through, width);
    ferry_impl_group_pick(reducer, added, through, ferry_impl_lane() - 1, width);
    ferry_impl_move(reducer, running, reducer.state);
    ferry_impl_apply(reducer.join, running, added);
    FERRY_IMPL_SCAN_UNROLL
    for (int item = 0; item < chunk; item++) {
        void *element = ferry_impl_nth(reducer, row, item);
        ferry_impl_move(reducer, added, element);
        if (!inclusive) ferry_impl_move(reducer, element, running);
        ferry_impl_apply(reducer.join, running, added);
        if (inclusive) ferry_impl_move(reducer, element, running);
    }
    ferry_impl_shuffle(through, through, reducer.size, width - 1, width);
    ferry_impl_apply(reducer.join, reducer.state, through);
}

FERRY_IMPL_INLINE void ferry_impl_move_parked(ferry_impl_stretch batch, ferry_impl_reducer reducer,
                                              void *elements, int chunk, bool stores) {
    if (batch.number == batch.batches - 1) return;
    batch.first -= ferry_impl_warp() * ferry_impl_warp_width() * batch.held;
    const size_t bytes = (size_t)chunk * reducer.size;
    FERRY_IMPL_SCAN_UNROLL
    for (int item = 0; item < batch.held; item += chunk) {
        void *held = ferry_impl_nth(reducer, elements, item);
        char *parked =
            ferry_impl_parked(reducer, reducer.size, ferry_impl_chunk_place(batch, chunk, item));
        if (16 % bytes == 0)
            ferry_impl_move_chunk(held, parked, bytes, stores);
        else
            ferry_impl_move(reducer, stores ? parked : held, stores ? held : parked);
    }
}

// Scans a batch on from the reducer's state, and parks it.
FERRY_IMPL_INLINE void ferry_impl_scan_batch(ferry_impl_stretch batch, ferry_impl_reducer reducer,
                                             void *elements, int chunk, bool inclusive) {
    FERRY_IMPL_SCAN_UNROLL
    for (int item = 0; item < batch.held; item += chunk)
        ferry_impl_scan_row(reducer, ferry_impl_nth(reducer, elements, item), chunk, inclusive);
    ferry_impl_move_parked(batch, reducer, elements, chunk, true);
}

// The reducer's state is the total of the warp's stretch. `elements` is the last batch.
FERRY_IMPL_INLINE void ferry_impl_finish_scan(ferry_impl_stretch stretch,
                                              const ferry_impl_work *work,
                                              ferry_impl_reducer reducer, void *elements, int chunk,
                                              ferry_impl_sequence to) {
    ferry_impl_stretch_prefix(stretch, work, reducer);
    _Pragma("clang loop unroll(disable)") for (int number = stretch.batches - 1; number >= 0;
                                               number--) {
        const ferry_impl_stretch batch = ferry_impl_batch_of(stretch, number);
        ferry_impl_move_parked(batch, reducer, elements, chunk, false);
        FERRY_IMPL_SCAN_UNROLL
        for (int item = 0; item < stretch.held; item++) {
            ferry_impl_move(reducer, ferry_impl_spare(reducer, 0), reducer.state);
            ferry_impl_prepend(reducer, ferry_impl_spare(reducer, 0),
                               ferry_impl_nth(reducer, elements, item));
        }
        ferry_impl_move_held(batch, chunk, (ferry_impl_form){reducer.size, reducer.alignment},
                             elements, to, true);
    }
}

// Elements past the end are zeros. They come after all that is stored, so they change nothing.
#define FERRY_IMPL_SCAN_ELEMENTS(inclusive)                                                        \
    const int ferry_impl_run_length_ =                                                             \
        ferry_impl_chunk_length(sizeof(ferry_impl_in_), sizeof(ferry_impl_out_));                  \
    ferry_impl_in_ ferry_impl_given_[FERRY_IMPL_SCANNED_BATCH];                                    \
    ferry_impl_out_ ferry_impl_held_[FERRY_IMPL_SCANNED_BATCH];                                    \
    FERRY_IMPL_EACH_BATCH {                                                                        \
        __builtin_memset(ferry_impl_given_, 0, sizeof ferry_impl_given_);                          \
        ferry_impl_move_held(ferry_impl_batch_, ferry_impl_run_length_,                            \
                             FERRY_IMPL_FORM(ferry_impl_in_), ferry_impl_given_, ferry_impl_from_, \
                             false);                                                               \
        FERRY_IMPL_EACH_HELD ferry_impl_held_[ferry_impl_item_] =                                  \
            ferry_impl_given_[ferry_impl_item_];                                                   \
        ferry_impl_scan_batch(ferry_impl_batch_, FERRY_IMPL_REDUCER_OF(ferry_impl_total),          \
                              ferry_impl_held_, ferry_impl_run_length_, inclusive);                \
    }                                                                                              \
    ferry_impl_finish_scan(ferry_impl_stretch_, &ferry_impl_work_,                                 \
                           FERRY_IMPL_REDUCER_OF(ferry_impl_total), ferry_impl_held_,              \
                           ferry_impl_run_length_, ferry_impl_to_)

#else
FERRY_IMPL_INLINE void ferry_impl_scan_element(ferry_impl_reducer reducer, void *to,
                                               const void *added, bool final, bool inclusive) {
    if (final && !inclusive) ferry_impl_move(reducer, to, reducer.state);
    ferry_impl_apply(reducer.join, reducer.state, added);
    if (final && inclusive) ferry_impl_move(reducer, to, reducer.state);
}

#define FERRY_IMPL_SCAN_ELEMENTS(inclusive)                                               \
    const ferry_impl_out_ ferry_impl_added_ =                                             \
        *(const ferry_impl_in_ *)ferry_impl_item_at(ferry_impl_from_, ferry_impl_index_); \
    ferry_impl_scan_element(FERRY_IMPL_REDUCER_OF(ferry_impl_total),                      \
                            ferry_impl_item_at(ferry_impl_to_, ferry_impl_index_),        \
                            &ferry_impl_added_, ferry_impl_final_, inclusive)
#endif

#define FERRY_IMPL_ARRAY_SCAN(name, inclusive, out, in, ...)                                    \
    __extension__({                                                                             \
        typedef FERRY_IMPL_ITEM(in) ferry_impl_in_;                                             \
        typedef FERRY_IMPL_ITEM(out) ferry_impl_out_;                                           \
        ferry_impl_call ferry_impl_call_ = ferry_impl_call_begin(name);                         \
        FERRY_IMPL_WRITES(ferry_impl_to_, out);                                                 \
        const ferry_impl_sequence ferry_impl_from_ =                                            \
            ferry_impl_call_reads_in_place(&ferry_impl_call_, FERRY_IMPL_INPUT(in));            \
        ferry_impl_call_matches(&ferry_impl_call_, ferry_impl_to_, ferry_impl_from_);           \
        ferry_impl_out_ ferry_impl_total;                                                       \
        if (ferry_impl_call_has_work(&ferry_impl_call_, ferry_impl_from_.length))               \
            FERRY_IMPL_TILED_SCAN(FERRY_IMPL_SCANNED_BATCH, FERRY_IMPL_SCANNED_BATCHES,         \
                                  sizeof(ferry_impl_out_) * FERRY_IMPL_SCANNED_BATCH *          \
                                      (FERRY_IMPL_SCANNED_BATCHES - 1),                         \
                                  false, FERRY_IMPL_REDUCER_FOR(ferry_impl_total, __VA_ARGS__), \
                                  (void)0) {                                                    \
                FERRY_IMPL_SCAN_ELEMENTS(inclusive);                                            \
            }                                                                                   \
        ferry_impl_call_end(&ferry_impl_call_);                                                 \
    })

#endif
