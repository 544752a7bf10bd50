// A scan launch for algorithms that read each element once. It shares FERRY_PARALLEL_SCAN's tickets
// and look-back, and on the host its loop.
//
// A GPU thread takes its elements in batches, and parks what it makes of them in shared memory
// until the look-back is over. Speed comes from the bytes that a multiprocessor has waiting, and
// registers would hold fewer.
#ifndef FERRY_IMPL_ALGORITHMS_TILED_SCAN_H
#define FERRY_IMPL_ALGORITHMS_TILED_SCAN_H

#include <ferry/impl/algorithms/call.h>

// Where parking starts in shared memory, for a reducer of `size` bytes.
FERRY_IMPL_INLINE size_t ferry_impl_parking_offset(size_t size) {
    return (ferry_impl_scan_shared_bytes(size, 1) + 15) / 16 * 16;
}

#if FERRY_IMPL_GPU_PASS
// The stretch of a block's tile that one warp holds.
typedef struct {
    ferry_impl_board board;
    int64_t start; // Of the tile.
    int length; // Of the tile.
    int first; // The warp's first place in the tile.
    int held, batches;
    int number; // Of a batch.
} ferry_impl_stretch;

FERRY_IMPL_INLINE ferry_impl_stretch ferry_impl_stretch_take(const ferry_impl_work *work, int held,
                                                             int batches) {
    const ferry_impl_board board = ferry_impl_scan_start(work, held * batches, NULL).board;
    const int capacity = held * batches * FERRY_IMPL_BLOCK;
    const int64_t start = (int64_t)board.tile * capacity, left = work->count - start;
    return (ferry_impl_stretch){board,
                                start,
                                left < capacity ? (int)left : capacity,
                                ferry_impl_warp() * ferry_impl_warp_width() * held * batches,
                                held,
                                batches,
                                0};
}

// The stretch, with `first` at one of its batches.
FERRY_IMPL_INLINE ferry_impl_stretch ferry_impl_batch_of(ferry_impl_stretch stretch, int batch) {
    stretch.number = batch;
    stretch.first += batch * stretch.held * ferry_impl_warp_width();
    return stretch;
}

FERRY_IMPL_INLINE char *ferry_impl_parked(ferry_impl_reducer reducer, size_t size, int place) {
    return (char *)ferry_impl_shared() + ferry_impl_parking_offset(reducer.size) +
           place * (int)size;
}

// Declares ferry_impl_batch_ for each batch of ferry_impl_stretch_.
#define FERRY_IMPL_EACH_BATCH                                                                    \
    _Pragma("clang loop unroll(disable)") for (int ferry_impl_number_ = 0;                       \
                                               ferry_impl_number_ < ferry_impl_stretch_.batches; \
                                               ferry_impl_number_++)                             \
        FERRY_IMPL_BEGIN_LAYERS FERRY_IMPL_SCOPE                                                 \
        FERRY_IMPL_LET(const ferry_impl_stretch ferry_impl_batch_ =                              \
                           ferry_impl_batch_of(ferry_impl_stretch_, ferry_impl_number_))         \
            FERRY_IMPL_END_LAYERS

// Whether the tile is whole and its elements adjacent, so that their addresses differ by constants.
FERRY_IMPL_INLINE bool ferry_impl_is_packed(ferry_impl_stretch stretch, ferry_impl_form form,
                                            ferry_impl_sequence sequence) {
    return stretch.length == stretch.held * stretch.batches * FERRY_IMPL_BLOCK &&
           sequence.stride == (int64_t)form.size;
}

// Replaces the state, which is the total of the warp's stretch, by the join of all before that.
FERRY_IMPL_INLINE void ferry_impl_stretch_prefix(ferry_impl_stretch stretch,
                                                 const ferry_impl_work *work,
                                                 ferry_impl_reducer reducer) {
    if (ferry_impl_lane() > 0) ferry_impl_move(reducer, reducer.state, reducer.identity);
    ferry_impl_scan_threads(stretch.board, work, reducer, reducer.state);
    ferry_impl_shuffle(reducer.state, reducer.state, reducer.size, 0, ferry_impl_warp_width());
}

#define FERRY_IMPL_EACH_HELD                              \
    FERRY_IMPL_SCAN_UNROLL for (int ferry_impl_item_ = 0; \
                                ferry_impl_item_ < ferry_impl_stretch_.held; ferry_impl_item_++)

#define FERRY_IMPL_TILED_LOOP(held, batches, ranges, reducers)                      \
    FERRY_IMPL_LET(ferry_impl_reveal_join(FERRY_IMPL_REDUCER_OF(ferry_impl_total))) \
    FERRY_IMPL_LET(const ferry_impl_stretch ferry_impl_stretch_ =                   \
                       ferry_impl_stretch_take(&ferry_impl_work_, held, batches))
#else
#define FERRY_IMPL_TILED_LOOP(held, batches, ranges, reducers) \
    FERRY_IMPL_SCAN_LOOP(ferry_impl_total, ranges, reducers)   \
    FERRY_IMPL_LET(const bool ferry_impl_final_ = ferry_impl_pass_)
#endif

// Scans ferry_impl_from_ for ferry_impl_to_, with a reducer of ferry_impl_total. On a GPU the body
// runs once, for ferry_impl_stretch_; on the host for each ferry_impl_index_ and ferry_impl_final_.
// A thread takes `batches` of `held` elements, and parks `parked` bytes. `captured` names any more
// variables that the two bodies use, so that both capture in one order.
#define FERRY_IMPL_TILED_SCAN(held, batches, parked, keeps_total, reducer, captured)   \
    FERRY_IMPL_TILED_SCAN_(                                                            \
        held, batches, parked, keeps_total,                                            \
        FERRY_IMPL_PICK(ferry_impl_range,                                              \
                        FERRY_RANGE(ferry_impl_index_, 0, ferry_impl_from_.length), ), \
        FERRY_IMPL_PICK(ferry_reducer, reducer, ),                                     \
        FERRY_IMPL_PICK(ferry_option, FERRY_IMPL_PART_OF(&ferry_impl_call_), ), captured)
#define FERRY_IMPL_TILED_SCAN_(held, batches, parked, keeps_total, ranges, reducers, options,   \
                               captured)                                                        \
    FERRY_IMPL_OPEN_LAUNCH(FERRY_IMPL_CHECK_REDUCERS("a scan", ranges, reducers))               \
    FERRY_IMPL_PLAN(FERRY_IMPL_PATTERN_SCAN, ferry_impl_call_.space, ranges, reducers, options, \
                    (ferry_impl_launch_.indices_per_thread = (held) * (batches),                \
                     ferry_impl_launch_.drops_results = !(keeps_total)))                        \
    FERRY_IMPL_LET(ferry_impl_launch_.shared_bytes =                                            \
                       (uint32_t)(ferry_impl_parking_offset(sizeof ferry_impl_total) +          \
                                  FERRY_IMPL_BLOCK * (parked)))                                 \
    FERRY_IMPL_FORK(FERRY_IMPL_PATTERN_SCAN)                                                    \
    FERRY_IMPL_LET((void)&ferry_impl_from_, (void)&ferry_impl_to_, captured)                    \
    FERRY_IMPL_OVER(FERRY_IMPL_REDUCER_DECLARE, reducers)                                       \
    FERRY_IMPL_TILED_LOOP(held, batches, ranges, reducers) FERRY_IMPL_END_LAYERS

#endif
