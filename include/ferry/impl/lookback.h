// How a tile of a GPU scan learns the join of all the tiles before it.
//
// Tiles form groups of 32. A tile joins the earlier totals of its own group by a fixed tree, and
// the totals of earlier groups strictly from left to right. The last tile of a group publishes that
// running join, so later tiles can start from it. Whichever one a tile starts from, it performs the
// same joins in the same order: the bits of a floating-point scan do not depend on timing.
//
// Each 32 bits of a published value share a word with the launch's tag. A reader that sees the tag
// in every word has the whole value, with no fence, and old values need no clearing.
#ifndef FERRY_IMPL_LOOKBACK_H
#define FERRY_IMPL_LOOKBACK_H

#include <ferry/impl/collectives.h>

FERRY_IMPL_INLINE size_t ferry_impl_status_words(size_t size) { return (size + 3) / 4; }

#if FERRY_IMPL_GPU_PASS
// A group's records: its tiles' totals, then these two.
enum { FERRY_IMPL_GROUP_TOTAL = FERRY_IMPL_SCAN_GROUP - 1, FERRY_IMPL_GROUP_RUNNING };

typedef struct {
    uint64_t *status;
    uint32_t tile, tag;
} ferry_impl_board;

FERRY_IMPL_INLINE uint64_t *ferry_impl_record(ferry_impl_board board, size_t size, int64_t group,
                                              int record) {
    return board.status +
           (group * (FERRY_IMPL_SCAN_GROUP + 1) + record) * (int64_t)ferry_impl_status_words(size);
}

FERRY_IMPL_INLINE void ferry_impl_publish(ferry_impl_board board, int record, const void *value,
                                          size_t size) {
    uint64_t *words = ferry_impl_record(board, size, board.tile / FERRY_IMPL_SCAN_GROUP, record);
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = 0;
        __builtin_memcpy(&word, (const unsigned char *)value + at, size - at < 4 ? size - at : 4);
        ferry_impl_post(&words[at / 4], (uint64_t)board.tag << 32 | word);
    }
}

// Returns false, with `value` undefined, if the record has not been published yet.
FERRY_IMPL_INLINE bool ferry_impl_try_read(ferry_impl_board board, int64_t group, int record,
                                           void *value, size_t size) {
    const uint64_t *words = ferry_impl_record(board, size, group, record);
    bool complete = true;
    for (size_t at = 0; at < size; at += 4) {
        const uint64_t tagged = ferry_impl_peek(&words[at / 4]);
        const uint32_t word = (uint32_t)tagged;
        complete &= tagged >> 32 == board.tag;
        __builtin_memcpy((unsigned char *)value + at, &word, size - at < 4 ? size - at : 4);
    }
    return complete;
}

// For 32 lanes. Replaces the tile's total in `value` by an inclusive scan over the group's tiles up
// to this one, a tile to a lane. Uses spare 0.
FERRY_IMPL_INLINE void ferry_impl_scan_own_group(ferry_impl_board board, ferry_impl_reducer reducer,
                                                 void *value) {
    const int member = ferry_impl_lane(), place = (int)(board.tile % FERRY_IMPL_SCAN_GROUP);
    const uint64_t lanes = ferry_impl_group_lanes(FERRY_IMPL_SCAN_GROUP);
    const bool closes_group = place == FERRY_IMPL_SCAN_GROUP - 1;
    if (member == place && !closes_group) ferry_impl_publish(board, place, value, reducer.size);
    if (member > place) ferry_impl_move(reducer, value, reducer.identity);
    for (bool waiting = member < place;; ferry_impl_pause()) {
        if (waiting)
            waiting = !ferry_impl_try_read(board, board.tile / FERRY_IMPL_SCAN_GROUP, member, value,
                                           reducer.size);
        if (!ferry_impl_ballot(lanes, waiting)) break;
    }
    ferry_impl_group_scan(reducer, value, FERRY_IMPL_SCAN_GROUP);
    if (member == place && closes_group)
        ferry_impl_publish(board, FERRY_IMPL_GROUP_TOTAL, value, reducer.size);
}

// For 32 lanes. Sets `carry` to the join of all earlier groups. Uses spare 0 and `seen`.
FERRY_IMPL_INLINE void ferry_impl_join_earlier_groups(ferry_impl_board board,
                                                      ferry_impl_reducer reducer, void *carry,
                                                      void *seen) {
    void *total = ferry_impl_spare(reducer, 0);
    const uint64_t lanes = ferry_impl_group_lanes(FERRY_IMPL_SCAN_GROUP);
    const int64_t group = (int64_t)(board.tile / FERRY_IMPL_SCAN_GROUP) - 1 - ferry_impl_lane();
    bool has_running = group < 0, has_total = false;
    int nearest = 0;
    ferry_impl_move(reducer, seen, reducer.identity);
    for (;; ferry_impl_pause()) {
        if (!has_running) {
            has_running =
                ferry_impl_try_read(board, group, FERRY_IMPL_GROUP_RUNNING, seen, reducer.size);
            has_total =
                ferry_impl_try_read(board, group, FERRY_IMPL_GROUP_TOTAL, total, reducer.size);
            if (!has_running) ferry_impl_move(reducer, seen, total);
        }
        const uint64_t running = ferry_impl_ballot(lanes, has_running);
        const uint64_t missing = ferry_impl_ballot(lanes, !has_running && !has_total);
        if (!running) continue;
        nearest = __builtin_ctzll(running);
        if (!(missing & ((UINT64_C(1) << nearest) - 1))) break;
    }
    ferry_impl_shuffle(carry, seen, reducer.size, nearest, FERRY_IMPL_SCAN_GROUP);
    while (nearest-- > 0) {
        ferry_impl_shuffle(total, seen, reducer.size, nearest, FERRY_IMPL_SCAN_GROUP);
        ferry_impl_apply(reducer.join, carry, total);
    }
}
#endif

#endif
