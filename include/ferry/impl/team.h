// What the threads of a team do together, at each of its levels.
//
// On a GPU a team is a group of lanes (one lane, at the least), a block, or the device. On the host
// it is one thread, or all the threads of a fused launch.
#ifndef FERRY_IMPL_TEAM_H
#define FERRY_IMPL_TEAM_H

#include <ferry/impl/collectives.h>

struct ferry_impl_team {
    int rank, size;
    unsigned char *meeting; // NULL unless the team spans blocks, or host threads.
    uint64_t *barrier;
    int least_size; // What the compiler can know about `size`.
};

// What users hold, as a ferry_team.
struct ferry_impl_team_handle {
    struct ferry_impl_team ferry_impl_self;
};

FERRY_IMPL_INLINE struct ferry_impl_team
ferry_impl_team_behind(struct ferry_impl_team_handle handle) {
    return handle.ferry_impl_self;
}

// What a party adds to a barrier's word. Once all have come, the top bit has flipped and the rest
// is back at 0, so the word needs no reset.
FERRY_IMPL_INLINE uint64_t ferry_impl_barrier_share(bool is_first, uint64_t parties) {
    return is_first ? (UINT64_C(1) << 63) - (parties - 1) : 1;
}

FERRY_IMPL_INLINE bool ferry_impl_barrier_has_opened(uint64_t on_arrival, uint64_t now) {
    return (on_arrival ^ now) >> 63;
}

FERRY_IMPL_INLINE struct ferry_impl_team ferry_impl_team_of(int rank, int size) {
    return (struct ferry_impl_team){rank, size, NULL, NULL, 1};
}

#if FERRY_IMPL_GPU_PASS
FERRY_IMPL_INLINE bool ferry_impl_is_group(struct ferry_impl_team team) {
    return team.size <= ferry_impl_warp_width();
}

// A shuffle with oneself is right, but the compiler cannot remove it.
FERRY_IMPL_INLINE bool ferry_impl_is_known_to_be_alone(struct ferry_impl_team team) {
    return __builtin_constant_p(team.size) && team.size == 1;
}

// The team of `size` threads that this one is in: a power of two up to a warp, or else the block.
FERRY_IMPL_INLINE struct ferry_impl_team ferry_impl_team_in_block(int size) {
    const bool is_group = size <= ferry_impl_warp_width();
    return ferry_impl_team_of(is_group ? ferry_impl_thread() & (size - 1) : ferry_impl_thread(),
                              size);
}

FERRY_IMPL_INLINE struct ferry_impl_team ferry_impl_whole_team(const ferry_impl_work *work,
                                                               ferry_impl_chunk chunk) {
    (void)chunk;
    if (ferry_impl_thread() == 0) ferry_impl_block_flags()->meetings = 0;
    const int size = (int)ferry_impl_blocks() * ferry_impl_block_size();
    __builtin_assume(size >= FERRY_IMPL_BLOCK);
    return (struct ferry_impl_team){
        (int)ferry_impl_block() * ferry_impl_block_size() + ferry_impl_thread(), size,
        ferry_impl_blocks() > 1 ? work->meeting : NULL, &work->counters->barrier, FERRY_IMPL_BLOCK};
}

// The part of `team` that this thread is in. A `size` of 0 asks for the next level down.
FERRY_IMPL_INLINE struct ferry_impl_team ferry_impl_subteam(struct ferry_impl_team team,
                                                            int64_t size) {
    const int warp = ferry_impl_warp_width();
    if (size <= 0)
        size = team.barrier ? ferry_impl_block_size() : ferry_impl_is_group(team) ? 1 : warp;
    if (size > warp) {
        if (team.barrier) return ferry_impl_team_in_block(ferry_impl_block_size());
        size = size >= team.size ? team.size : warp;
        return ferry_impl_team_in_block((int)size);
    }
    const int width = size == 1 ? 1 : 2 << (31 - __builtin_clz((unsigned)size - 1));
    return ferry_impl_team_in_block(width < team.size ? width : team.size);
}

FERRY_IMPL_INLINE void ferry_impl_sync_device(struct ferry_impl_team team) {
    ferry_impl_sync_block();
    if (ferry_impl_thread() == 0) {
        ferry_impl_fence();
        const uint64_t on_arrival = ferry_impl_count_in(
            team.barrier, ferry_impl_barrier_share(ferry_impl_block() == 0, ferry_impl_blocks()));
        while (!ferry_impl_barrier_has_opened(on_arrival, ferry_impl_acquire(team.barrier)))
            ferry_impl_pause();
    }
    ferry_impl_sync_block();
}

FERRY_IMPL_INLINE void ferry_impl_team_barrier(struct ferry_impl_team team) {
    if (ferry_impl_is_known_to_be_alone(team)) return;
    if (ferry_impl_is_group(team))
        ferry_impl_sync_lanes(ferry_impl_group_lanes(team.size));
    else if (team.meeting)
        ferry_impl_sync_device(team);
    else
        ferry_impl_sync_block();
}

// Gives thread n of every block the value held by thread 0 of block n; later threads keep theirs.
// Two sets of places alternate, so that one barrier for each piece is enough.
FERRY_IMPL_INLINE void ferry_impl_gather_blocks(struct ferry_impl_team team, void *to,
                                                const void *value, size_t size) {
    const uint32_t thread = (uint32_t)ferry_impl_thread(), blocks = ferry_impl_blocks();
    ferry_impl_flags *flags = ferry_impl_block_flags();
    for (size_t at = 0; at < size; at += FERRY_IMPL_PIECE_BYTES) {
        uint64_t piece[FERRY_IMPL_PIECE_BYTES / 8];
        const size_t bytes = ferry_impl_piece(size, at);
        __builtin_memcpy(piece, (const unsigned char *)value + at, bytes);
        ferry_impl_sync_block(); // Everyone has read the count of meetings.
        if (thread == 0) {
            const size_t place = ++flags->meetings % 2 * blocks + ferry_impl_block();
            ferry_impl_move_bytes(team.meeting + place * FERRY_IMPL_PIECE_BYTES, piece, bytes, 8);
        }
        ferry_impl_sync_device(team);
        if (thread >= blocks) continue;
        const size_t place = flags->meetings % 2 * blocks + thread;
        ferry_impl_move_bytes(piece, team.meeting + place * FERRY_IMPL_PIECE_BYTES, bytes, 8);
        __builtin_memcpy((unsigned char *)to + at, piece, bytes);
    }
}

// As ferry_impl_gather_blocks, with the identity for the later threads.
FERRY_IMPL_INLINE void ferry_impl_gather_partials(struct ferry_impl_team team,
                                                  ferry_impl_reducer reducer, void *to,
                                                  const void *value) {
    ferry_impl_gather_blocks(team, to, value, reducer.size);
    if ((uint32_t)ferry_impl_thread() >= ferry_impl_blocks())
        ferry_impl_move(reducer, to, reducer.identity);
}

FERRY_IMPL_INLINE void ferry_impl_block_broadcast(void *value, size_t size, int source) {
    ferry_impl_block_exchange(value, 0, value, ferry_impl_thread() == source ? 0 : -1, size);
}

FERRY_IMPL_INLINE void ferry_impl_team_broadcast(struct ferry_impl_team team, void *value,
                                                 size_t size, int source) {
    if (ferry_impl_is_known_to_be_alone(team)) return;
    if (ferry_impl_is_group(team)) {
        ferry_impl_shuffle(value, value, size, source, team.size);
        ferry_impl_team_barrier(team);
    } else if (team.meeting) {
        ferry_impl_block_broadcast(value, size, source % ferry_impl_block_size());
        ferry_impl_gather_blocks(team, value, value, size);
        ferry_impl_block_broadcast(value, size, source / ferry_impl_block_size());
    } else {
        ferry_impl_block_broadcast(value, size, source);
    }
}

// Replaces every thread's state by the join of them all.
FERRY_IMPL_INLINE void ferry_impl_team_join(struct ferry_impl_team team,
                                            ferry_impl_reducer reducer) {
    void *value = ferry_impl_spare(reducer, 1);
    ferry_impl_move(reducer, value, reducer.state);
    if (ferry_impl_is_group(team)) {
        ferry_impl_group_reduce(reducer, value, team.size, team.size);
        ferry_impl_team_broadcast(team, value, reducer.size, 0);
    } else {
        ferry_impl_block_reduce(reducer, value);
        if (team.meeting) {
            ferry_impl_gather_partials(team, reducer, value, value);
            ferry_impl_block_reduce(reducer, value);
        }
        ferry_impl_shuffle(value, value, reducer.size, 0, ferry_impl_warp_width());
    }
    ferry_impl_move(reducer, reducer.state, value);
}

// Replaces each thread's value by the join of those before it. Uses spares 0 and 3.
FERRY_IMPL_INLINE void ferry_impl_team_prefix(struct ferry_impl_team team,
                                              ferry_impl_reducer reducer, void *value,
                                              void *total) {
    if (ferry_impl_is_group(team)) {
        ferry_impl_group_scan(reducer, value, team.size);
        ferry_impl_group_pick(reducer, total, value, team.size - 1, team.size);
        ferry_impl_group_pick(reducer, value, value, team.rank - 1, team.size);
        return;
    }
    ferry_impl_block_scan(reducer, value, total);
    if (!team.meeting) return;
    void *earlier_blocks = ferry_impl_spare(reducer, 3);
    ferry_impl_gather_partials(team, reducer, earlier_blocks, total);
    ferry_impl_block_scan(reducer, earlier_blocks, total);
    ferry_impl_block_broadcast(earlier_blocks, reducer.size, (int)ferry_impl_block());
    ferry_impl_prepend(reducer, earlier_blocks, value);
}

#else
FERRY_IMPL_API void ferry_impl_sync_threads(struct ferry_impl_team team);

FERRY_IMPL_INLINE struct ferry_impl_team ferry_impl_whole_team(const ferry_impl_work *work,
                                                               ferry_impl_chunk chunk) {
    if (chunk.parts == 1) return ferry_impl_team_of(0, 1);
    return (struct ferry_impl_team){chunk.part, chunk.parts, work->meeting,
                                    &((ferry_impl_meeting *)(void *)work->meeting)->barrier, 1};
}

FERRY_IMPL_INLINE struct ferry_impl_team ferry_impl_subteam(struct ferry_impl_team team,
                                                            int64_t size) {
    (void)team, (void)size;
    return ferry_impl_team_of(0, 1);
}

FERRY_IMPL_INLINE void ferry_impl_team_barrier(struct ferry_impl_team team) {
    if (team.meeting) ferry_impl_sync_threads(team);
}

// Returns every thread's value. They may be read until the team's next barrier.
FERRY_IMPL_INLINE const void *const *ferry_impl_show(struct ferry_impl_team team,
                                                     const void *value) {
    ferry_impl_meeting *meeting = (ferry_impl_meeting *)(void *)team.meeting;
    meeting->value[team.rank] = value;
    ferry_impl_sync_threads(team);
    return meeting->value;
}

FERRY_IMPL_INLINE void ferry_impl_team_broadcast(struct ferry_impl_team team, void *value,
                                                 size_t size, int source) {
    if (!team.meeting) return;
    const void *const *values = ferry_impl_show(team, value);
    if (team.rank != source) __builtin_memcpy(value, values[source], size);
    ferry_impl_sync_threads(team);
}

FERRY_IMPL_INLINE void ferry_impl_team_prefix(struct ferry_impl_team team,
                                              ferry_impl_reducer reducer, void *value,
                                              void *total) {
    void *earlier = ferry_impl_spare(reducer, 0);
    const void *const *values = ferry_impl_show(team, value);
    ferry_impl_move(reducer, total, reducer.identity);
    for (int rank = 0; rank < team.size; rank++) {
        if (rank == team.rank) ferry_impl_move(reducer, earlier, total);
        ferry_impl_apply(reducer.join, total, values[rank]);
    }
    ferry_impl_sync_threads(team);
    ferry_impl_move(reducer, value, earlier);
}

// Other threads see only a spare: a state whose address escaped could not live in a register.
FERRY_IMPL_INLINE void ferry_impl_team_join(struct ferry_impl_team team,
                                            ferry_impl_reducer reducer) {
    if (!team.meeting) return;
    void *value = ferry_impl_spare(reducer, 1), *total = ferry_impl_spare(reducer, 2);
    ferry_impl_move(reducer, value, reducer.state);
    ferry_impl_team_prefix(team, reducer, value, total);
    ferry_impl_move(reducer, reducer.state, total);
}
#endif

#endif
