// A scan runs its body twice for each index: once from the identity, to learn what the index adds,
// and once more, as `final`, from the join of all earlier indices.
#ifndef FERRY_IMPL_SCAN_H
#define FERRY_IMPL_SCAN_H

#include <ferry/impl/lookback.h>
#include <ferry/impl/reduce.h>

// Values in a block's shared memory: one for each warp, three from the look-back, and the tile.
enum {
    FERRY_IMPL_SCAN_WARPS = FERRY_IMPL_BLOCK / 32,
    FERRY_IMPL_SCAN_HEADER = FERRY_IMPL_SCAN_WARPS + 3
};

FERRY_IMPL_INLINE size_t ferry_impl_scan_shared_bytes(size_t size, int items) {
    return FERRY_IMPL_FLAG_BYTES +
           size * (FERRY_IMPL_SCAN_HEADER + (items > 1 ? (size_t)items * FERRY_IMPL_BLOCK : 0));
}

#if FERRY_IMPL_GPU_PASS
// A block takes one tile. The body sees adjacent indices in adjacent lanes, so that its accesses
// coalesce; in between, shared memory regroups the values so that each thread scans a stretch.
typedef struct {
    ferry_impl_board board;
    int items;
    int first; // This thread's first index within the tile.
    int room; // Indices from there to the end of the tile.
    int64_t offset; // Of that index, within the range.
    void *added; // Stands in for shared memory if each thread has one index.
} ferry_impl_scan;

enum {
    FERRY_IMPL_EARLIER_GROUPS = FERRY_IMPL_SCAN_WARPS,
    FERRY_IMPL_EARLIER_TILES,
    FERRY_IMPL_THROUGH_TILE
};

FERRY_IMPL_INLINE void *ferry_impl_staged(ferry_impl_reducer reducer, int n) {
    return ferry_impl_nth(reducer, ferry_impl_shared() + FERRY_IMPL_FLAG_BYTES, n);
}

FERRY_IMPL_INLINE ferry_impl_scan ferry_impl_scan_of_block(const ferry_impl_work *work, int items,
                                                           void *added) {
    const uint64_t ticket = ferry_impl_block_flags()->ticket;
    const int capacity = items * FERRY_IMPL_BLOCK;
    const int first = ferry_impl_warp() * ferry_impl_warp_width() * items + ferry_impl_lane();
    const int64_t start = (int64_t)(uint32_t)ticket * capacity;
    return (ferry_impl_scan){
        .board = {work->status, (uint32_t)ticket, (uint32_t)(ticket >> 32) + 1},
        .items = items,
        .first = first,
        .room = (work->count - start < capacity ? (int)(work->count - start) : capacity) - first,
        .offset = start + first,
        .added = added,
    };
}

// Tiles go by ticket, not by block number: a tile may then wait for all those before it, in
// whatever order the blocks start.
FERRY_IMPL_INLINE ferry_impl_scan ferry_impl_scan_start(const ferry_impl_work *work, int items,
                                                        void *added) {
    if (ferry_impl_thread() == 0) {
        uint64_t *counter = &work->counters->ticket;
        const uint64_t ticket = ferry_impl_count_in(counter, 1);
        if ((uint32_t)ticket == work->tiles - 1)
            ferry_impl_post(counter, ((ticket >> 32) + 1) << 32);
        ferry_impl_block_flags()->ticket = ticket;
    }
    ferry_impl_sync_block();
    return ferry_impl_scan_of_block(work, items, added);
}

FERRY_IMPL_INLINE int ferry_impl_scan_place(ferry_impl_scan scan, int item) {
    return scan.first + item * ferry_impl_warp_width();
}

// A thread that has all its indices takes the first pass unrolled and without a test, so that its
// loads are in flight together. The few others take it as a loop. The final pass is a loop too,
// whose loads the plug-in can move ahead of its stores.
enum { FERRY_IMPL_WHOLE_PASS, FERRY_IMPL_PARTIAL_PASS, FERRY_IMPL_FINAL_PASS };

FERRY_IMPL_INLINE bool ferry_impl_scan_is_whole(ferry_impl_scan scan) {
    return scan.room > (scan.items - 1) * ferry_impl_warp_width();
}

// Where an index's term waits to be scanned, and then its prefix for the final pass.
FERRY_IMPL_INLINE void *ferry_impl_scan_item(ferry_impl_scan scan, ferry_impl_reducer reducer,
                                             int item) {
    const int place = FERRY_IMPL_SCAN_HEADER + ferry_impl_scan_place(scan, item);
    return scan.items > 1 ? ferry_impl_staged(reducer, place) : scan.added;
}

// Tells whether this thread takes the pass.
FERRY_IMPL_INLINE bool ferry_impl_scan_begin(ferry_impl_scan scan, ferry_impl_reducer reducer,
                                             int pass) {
    if (pass == FERRY_IMPL_FINAL_PASS) return true;
    if (ferry_impl_scan_is_whole(scan) || pass == FERRY_IMPL_WHOLE_PASS)
        return ferry_impl_scan_is_whole(scan) && pass == FERRY_IMPL_WHOLE_PASS;
#pragma nounroll
    for (int item = 0; item < scan.items; item++)
        ferry_impl_move(reducer, ferry_impl_scan_item(scan, reducer, item), reducer.identity);
    return scan.items > 1;
}

FERRY_IMPL_INLINE int ferry_impl_scan_trips(ferry_impl_scan scan, int pass) {
    const int in_tile = (scan.room + ferry_impl_warp_width() - 1) / ferry_impl_warp_width();
    return pass != FERRY_IMPL_WHOLE_PASS && in_tile < scan.items ? in_tile : scan.items;
}

FERRY_IMPL_INLINE void ferry_impl_scan_enter(ferry_impl_scan scan, ferry_impl_reducer reducer,
                                             int pass, int item) {
    ferry_impl_move(reducer, reducer.state,
                    pass == FERRY_IMPL_FINAL_PASS ? ferry_impl_scan_item(scan, reducer, item)
                                                  : reducer.identity);
}

FERRY_IMPL_INLINE void ferry_impl_scan_leave(ferry_impl_scan scan, ferry_impl_reducer reducer,
                                             int pass, int item) {
    if (pass != FERRY_IMPL_FINAL_PASS)
        ferry_impl_move(reducer, ferry_impl_scan_item(scan, reducer, item), reducer.state);
}

// Joins the totals of the first `warps` warps onto `value`.
FERRY_IMPL_INLINE void ferry_impl_join_warps(ferry_impl_reducer reducer, void *value, int warps) {
    for (int warp = 0; warp < FERRY_IMPL_SCAN_WARPS; warp++)
        if (warp < warps) ferry_impl_apply(reducer.join, value, ferry_impl_staged(reducer, warp));
}

// Two warps look back at once. Both leave their findings in shared memory. Uses spares 0, 2 and 3.
FERRY_IMPL_INLINE void ferry_impl_look_back(ferry_impl_board board, ferry_impl_reducer reducer) {
    void *value = ferry_impl_spare(reducer, 2);
    const int lane = ferry_impl_lane(), place = (int)(board.tile % FERRY_IMPL_SCAN_GROUP);
    if (lane >= FERRY_IMPL_SCAN_GROUP) return;
    if (ferry_impl_warp() == 0) {
        ferry_impl_move(reducer, value, reducer.identity);
        ferry_impl_join_warps(reducer, value, FERRY_IMPL_BLOCK / ferry_impl_warp_width());
        ferry_impl_scan_own_group(board, reducer, value);
        if (lane == place)
            ferry_impl_move(reducer, ferry_impl_staged(reducer, FERRY_IMPL_THROUGH_TILE), value);
        ferry_impl_group_pick(reducer, value, value, place - 1, FERRY_IMPL_SCAN_GROUP);
        if (lane == 0)
            ferry_impl_move(reducer, ferry_impl_staged(reducer, FERRY_IMPL_EARLIER_TILES), value);
    } else if (ferry_impl_warp() == 1) {
        ferry_impl_join_earlier_groups(board, reducer, value, ferry_impl_spare(reducer, 3));
        if (lane == 0)
            ferry_impl_move(reducer, ferry_impl_staged(reducer, FERRY_IMPL_EARLIER_GROUPS), value);
    }
}

// For one thread: publishes the join of everything through this tile, to whoever needs it.
FERRY_IMPL_INLINE void ferry_impl_pass_on(ferry_impl_board board, const ferry_impl_work *work,
                                          ferry_impl_reducer reducer) {
    void *running = ferry_impl_spare(reducer, 2);
    ferry_impl_move(reducer, running, ferry_impl_staged(reducer, FERRY_IMPL_EARLIER_GROUPS));
    ferry_impl_apply(reducer.join, running, ferry_impl_staged(reducer, FERRY_IMPL_THROUGH_TILE));
    if (board.tile == work->tiles - 1)
        ferry_impl_move(reducer, work->slot[0].result, running);
    else if (board.tile % FERRY_IMPL_SCAN_GROUP == FERRY_IMPL_SCAN_GROUP - 1)
        ferry_impl_publish(board, FERRY_IMPL_GROUP_RUNNING, running, reducer.size);
}

// Replaces the total of this thread's stretch by the join of all that comes before the stretch.
FERRY_IMPL_INLINE void ferry_impl_scan_threads(ferry_impl_board board, const ferry_impl_work *work,
                                               ferry_impl_reducer reducer, void *value) {
    const int width = ferry_impl_warp_width();
    ferry_impl_group_scan(reducer, value, width);
    if (ferry_impl_lane() == width - 1)
        ferry_impl_move(reducer, ferry_impl_staged(reducer, ferry_impl_warp()), value);
    ferry_impl_group_pick(reducer, value, value, ferry_impl_lane() - 1, width);
    ferry_impl_sync_block();
    ferry_impl_look_back(board, reducer);
    ferry_impl_sync_block();
    if (ferry_impl_thread() == 0) ferry_impl_pass_on(board, work, reducer);

    void *earlier = ferry_impl_spare(reducer, 2);
    ferry_impl_move(reducer, earlier, ferry_impl_staged(reducer, FERRY_IMPL_EARLIER_GROUPS));
    ferry_impl_apply(reducer.join, earlier, ferry_impl_staged(reducer, FERRY_IMPL_EARLIER_TILES));
    ferry_impl_join_warps(reducer, earlier, ferry_impl_warp());
    ferry_impl_prepend(reducer, earlier, value);
}

// Between the passes: turns what each index adds into its prefix.
FERRY_IMPL_INLINE void ferry_impl_scan_tile(ferry_impl_scan scan, const ferry_impl_work *work,
                                            ferry_impl_reducer reducer) {
    if (scan.items == 1) {
        ferry_impl_scan_threads(scan.board, work, reducer, scan.added);
        return;
    }
    void *value = ferry_impl_spare(reducer, 1), *added = ferry_impl_spare(reducer, 2);
    const uint64_t warp = ferry_impl_group_lanes(ferry_impl_warp_width());
    const int stretch = FERRY_IMPL_SCAN_HEADER + ferry_impl_thread() * scan.items;
    ferry_impl_sync_lanes(warp);
    ferry_impl_move(reducer, value, ferry_impl_staged(reducer, stretch));
    for (int item = 1; item < scan.items; item++)
        ferry_impl_apply(reducer.join, value, ferry_impl_staged(reducer, stretch + item));
    ferry_impl_scan_threads(scan.board, work, reducer, value);
    for (int item = 0; item < scan.items; item++) {
        ferry_impl_move(reducer, added, ferry_impl_staged(reducer, stretch + item));
        ferry_impl_move(reducer, ferry_impl_staged(reducer, stretch + item), value);
        ferry_impl_apply(reducer.join, value, added);
    }
    ferry_impl_sync_lanes(warp);
}

// Reading the ticket again hides from the compiler that both passes have the same indices. It would
// otherwise keep every address of the first pass in a register, and halve the blocks in flight.
FERRY_IMPL_INLINE void ferry_impl_scan_end(ferry_impl_scan *scan, const ferry_impl_work *work,
                                           ferry_impl_reducer reducer, int pass) {
    if (pass != FERRY_IMPL_PARTIAL_PASS) return;
    ferry_impl_scan_tile(*scan, work, reducer);
    *scan = ferry_impl_scan_of_block(work, scan->items, scan->added);
}

// The marks let the plug-in give the final pass what the whole one has loaded.
FERRY_IMPL_INLINE ferry_impl_point ferry_impl_scan_point(ferry_impl_scan scan, int pass, int item) {
    const int64_t offset = scan.offset + (int64_t)item * ferry_impl_warp_width();
    if (pass == FERRY_IMPL_PARTIAL_PASS)
        return (ferry_impl_point){{__builtin_annotation(offset, "ferry_impl_is_rare")}};
    (void)__builtin_annotation(scan.items, "ferry_impl_scan_items");
    return (ferry_impl_point){{__builtin_annotation(offset, "ferry_impl_scan_index")}};
}

// The emulator gains nothing from unrolling, which takes time to compile.
#if defined(FERRY_IMPL_EMULATED_PASS)
#define FERRY_IMPL_SCAN_UNROLL _Pragma("clang loop unroll(disable)")
#else
#define FERRY_IMPL_SCAN_UNROLL _Pragma("clang loop unroll(enable)")
#endif

#define FERRY_IMPL_SCAN_ITEMS_OF(x) FERRY_IMPL_SCAN_ITEMS(sizeof ferry_impl_identity_of_##x)
#define FERRY_IMPL_SCAN_LOOP(x, ranges, reducers)                                                  \
    FERRY_IMPL_LET(__typeof__(ferry_impl_identity_of_##x) ferry_impl_added_[1])                    \
    FERRY_IMPL_LET(ferry_impl_scan ferry_impl_scan_ = ferry_impl_scan_start(                       \
                       &ferry_impl_work_, FERRY_IMPL_SCAN_ITEMS_OF(x), ferry_impl_added_))         \
    FERRY_IMPL_SCAN_UNROLL for (int ferry_impl_stage_ = 0;                                         \
                                ferry_impl_stage_ <= FERRY_IMPL_FINAL_PASS; ferry_impl_scan_end(   \
                                    &ferry_impl_scan_, &ferry_impl_work_,                          \
                                    FERRY_IMPL_REDUCER_OF(x), ferry_impl_stage_++))                \
        FERRY_IMPL_SCOPE_IF(ferry_impl_scan_begin(ferry_impl_scan_, FERRY_IMPL_REDUCER_OF(x),      \
                                                  ferry_impl_stage_)) FERRY_IMPL_SCAN_UNROLL       \
            FERRY_IMPL_INDEPENDENT for (int ferry_impl_item_ = 0;                                  \
                                        ferry_impl_item_ <                                         \
                                        ferry_impl_scan_trips(ferry_impl_scan_,                    \
                                                              ferry_impl_stage_);                  \
                                        ferry_impl_scan_leave(                                     \
                                            ferry_impl_scan_, FERRY_IMPL_REDUCER_OF(x),            \
                                            ferry_impl_stage_,                                     \
                                            ferry_impl_item_++)) FERRY_IMPL_SCOPE                  \
            FERRY_IMPL_LET(const int ferry_impl_pass_ =                                            \
                               ferry_impl_stage_ == FERRY_IMPL_FINAL_PASS)                         \
                FERRY_IMPL_LET(ferry_impl_scan_enter(ferry_impl_scan_, FERRY_IMPL_REDUCER_OF(x),   \
                                                     ferry_impl_stage_, ferry_impl_item_))         \
                    FERRY_IMPL_AT_POINT(ferry_impl_scan_point(ferry_impl_scan_, ferry_impl_stage_, \
                                                              ferry_impl_item_),                   \
                                        ranges, reducers, FERRY_IMPL_REDUCER_RESUME)

#else
// Tells whether this chunk runs `pass`, and if so sets the state for the start of its part.
FERRY_IMPL_INLINE bool ferry_impl_scan_enter(const ferry_impl_slot *slot,
                                             ferry_impl_reducer reducer, ferry_impl_chunk chunk,
                                             int pass) {
    if (pass != chunk.pass) return false;
    if (pass == 0) return chunk.part < chunk.parts - 1; // Nothing follows the last part.
    for (int part = 0; part < chunk.part; part++)
        ferry_impl_apply(reducer.join, reducer.state, ferry_impl_partial(slot, part));
    return true;
}

FERRY_IMPL_INLINE void ferry_impl_scan_leave(const ferry_impl_slot *slot,
                                             ferry_impl_reducer reducer, ferry_impl_chunk chunk) {
    if (chunk.pass == 0)
        ferry_impl_deposit(slot, reducer, chunk);
    else if (chunk.part == chunk.parts - 1)
        ferry_impl_move(reducer, slot->result, reducer.state);
}

// A chunk runs one pass. Unrolling the loop over both makes `final` a constant in each copy.
#define FERRY_IMPL_SCAN_LOOP(x, ranges, reducers)                                                  \
    FERRY_IMPL_LET(ferry_impl_reveal_join(FERRY_IMPL_REDUCER_OF(x)))                               \
    FERRY_IMPL_AFTERWARDS(                                                                         \
        ferry_impl_scan_leave(ferry_impl_work_.slot, FERRY_IMPL_REDUCER_OF(x), ferry_impl_chunk_)) \
    FERRY_IMPL_UNROLL for (int ferry_impl_pass_ = 0; ferry_impl_pass_ < 2; ferry_impl_pass_++)     \
        FERRY_IMPL_SCOPE_IF(ferry_impl_scan_enter(ferry_impl_work_.slot, FERRY_IMPL_REDUCER_OF(x), \
                                                  ferry_impl_chunk_, ferry_impl_pass_))            \
            FERRY_IMPL_WALK(, ranges, reducers, FERRY_IMPL_REDUCER_RESUME)
#endif

#define FERRY_IMPL_FINAL_DECLARE(n, name, ...) \
    FERRY_IMPL_LET(FERRY_IMPL_UNUSED const bool name = ferry_impl_pass_)

// The variable of a list's first reducer.
#define FERRY_IMPL_FIRST_VARIABLE(reducers) \
    FERRY_IMPL_FIRST_VARIABLE_(FERRY_IMPL_UNPACK reducers, (~, ferry_impl_none, ~))
#define FERRY_IMPL_FIRST_VARIABLE_(...) FERRY_IMPL_VARIABLE_OF(FERRY_IMPL_SECOND(__VA_ARGS__))
#define FERRY_IMPL_VARIABLE_OF(fields) FERRY_IMPL_SECOND fields

#define FERRY_IMPL_CHECK_SCAN(name, ranges, reducers, finals)                                      \
    FERRY_IMPL_CHECK_RANGES(name, ranges),                                                         \
        FERRY_IMPL_REQUIRE(FERRY_IMPL_LENGTH(ranges) == 1, name " takes one range"),               \
        FERRY_IMPL_REQUIRE(                                                                        \
            FERRY_IMPL_LENGTH(reducers) == 1,                                                      \
            name " takes one reducer, such as FERRY_SUM(total); scan several values as a struct"), \
        FERRY_IMPL_REQUIRE(FERRY_IMPL_LENGTH(finals) == 1, name " needs a FERRY_FINAL(name)"),     \
        FERRY_IMPL_CHECK_REDUCERS(name, ranges, reducers)

#endif
