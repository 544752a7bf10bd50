// Reductions and scans among the threads of one GPU block. Every thread of the group or block
// calls. Values are joined in thread order, by a fixed tree.
#ifndef FERRY_IMPL_COLLECTIVES_H
#define FERRY_IMPL_COLLECTIVES_H

#include <ferry/impl/reducer.h>

#if FERRY_IMPL_GPU_PASS
// The start of a block's shared memory.
typedef struct {
    uint64_t ticket;
    uint32_t is_last;
    uint32_t meetings; // Device-wide exchanges that this block has taken part in.
} ferry_impl_flags;

FERRY_IMPL_INLINE ferry_impl_flags *ferry_impl_block_flags(void) {
    return (ferry_impl_flags *)(void *)ferry_impl_shared();
}

FERRY_IMPL_INLINE size_t ferry_impl_piece(size_t size, size_t at) {
    return size - at < FERRY_IMPL_PIECE_BYTES ? size - at : FERRY_IMPL_PIECE_BYTES;
}

// Moves values between threads, through 32 places in shared memory. A thread puts `from` in place
// `put` and takes `to` from place `take`; a negative place skips that half.
FERRY_IMPL_INLINE void ferry_impl_block_exchange(void *to, int take, const void *from, int put,
                                                 size_t size) {
    unsigned char *places = ferry_impl_shared() + FERRY_IMPL_FLAG_BYTES;
    for (size_t at = 0; at < size; at += FERRY_IMPL_PIECE_BYTES) {
        uint64_t piece[FERRY_IMPL_PIECE_BYTES / 8];
        const size_t bytes = ferry_impl_piece(size, at);
        __builtin_memcpy(piece, (const unsigned char *)from + at, bytes);
        ferry_impl_sync_block(); // Earlier readers have finished.
        if (put >= 0)
            ferry_impl_move_bytes(places + (ptrdiff_t)put * FERRY_IMPL_PIECE_BYTES, piece, bytes,
                                  8);
        ferry_impl_sync_block();
        if (take < 0) continue;
        ferry_impl_move_bytes(piece, places + (ptrdiff_t)take * FERRY_IMPL_PIECE_BYTES, bytes, 8);
        __builtin_memcpy((unsigned char *)to + at, piece, bytes);
    }
}

// Leaves the join of the first `count` members' values in the group's first member. Members from
// `count` up to the next power of two must hold the identity. Uses spare 0.
FERRY_IMPL_INLINE void ferry_impl_group_reduce(ferry_impl_reducer reducer, void *value, int count,
                                               int width) {
    void *other = ferry_impl_spare(reducer, 0);
    for (int distance = 1; distance < count; distance *= 2) {
        ferry_impl_shuffle(other, value, reducer.size, ferry_impl_lane() ^ distance, width);
        ferry_impl_apply(reducer.join, value, other);
    }
}

// Replaces each member's value by the join of all values up to its own. Uses spare 0.
FERRY_IMPL_INLINE void ferry_impl_group_scan(ferry_impl_reducer reducer, void *value, int width) {
    void *earlier = ferry_impl_spare(reducer, 0);
    const int member = ferry_impl_lane() & (width - 1);
    for (int distance = 1; distance < width; distance *= 2) {
        ferry_impl_shuffle(earlier, value, reducer.size, member - distance, width);
        if (member >= distance) ferry_impl_prepend(reducer, earlier, value);
    }
}

// Sets `to` to member `source`'s value, or to the identity if `source` is negative.
FERRY_IMPL_INLINE void ferry_impl_group_pick(ferry_impl_reducer reducer, void *to,
                                             const void *value, int source, int width) {
    ferry_impl_shuffle(to, value, reducer.size, source, width);
    if (source < 0) ferry_impl_move(reducer, to, reducer.identity);
}

// Gives lane n of every warp the value held by lane `holder` of warp n, or else the identity.
FERRY_IMPL_INLINE void ferry_impl_gather_warps(ferry_impl_reducer reducer, void *to,
                                               const void *value, int holder) {
    const int lane = ferry_impl_lane();
    const bool takes = lane < ferry_impl_warps();
    ferry_impl_block_exchange(to, takes ? lane : -1, value, lane == holder ? ferry_impl_warp() : -1,
                              reducer.size);
    if (!takes) ferry_impl_move(reducer, to, reducer.identity);
}

// Leaves the join of the block's values in the first lane of every warp. Uses spare 0.
FERRY_IMPL_INLINE void ferry_impl_block_reduce(ferry_impl_reducer reducer, void *value) {
    const int width = ferry_impl_warp_width();
    ferry_impl_group_reduce(reducer, value, width, width);
    ferry_impl_gather_warps(reducer, value, value, 0);
    ferry_impl_group_reduce(reducer, value, ferry_impl_warps(), width);
}

// Replaces each thread's value by the join of those before it, and gives all threads the `total`.
// Uses spare 0.
FERRY_IMPL_INLINE void ferry_impl_block_scan(ferry_impl_reducer reducer, void *value, void *total) {
    const int width = ferry_impl_warp_width();
    void *earlier_warps = ferry_impl_spare(reducer, 0);
    ferry_impl_group_scan(reducer, value, width);
    ferry_impl_gather_warps(reducer, total, value, width - 1);
    ferry_impl_group_scan(reducer, total, width);
    ferry_impl_group_pick(reducer, value, value, ferry_impl_lane() - 1, width);
    ferry_impl_group_pick(reducer, earlier_warps, total, ferry_impl_warp() - 1, width);
    ferry_impl_prepend(reducer, earlier_warps, value);
    ferry_impl_group_pick(reducer, total, total, ferry_impl_warps() - 1, width);
}
#endif

#endif
