// The primitives of a GPU pass. No header above this one tests the vendor or assumes a warp width.
//
// A vendor's header defines these, each with the prefix ferry_impl_:
//   thread, block_size, block, blocks, warp_width   where this thread is; grids have one dimension
//   shared                the block's shared memory, sized by the launch
//   static_shared_bytes   the kernel's own shared variables; unless it has FERRY_IMPL_GRID_REGISTER
//   active_lanes          the lanes that make this call together
//   shuffle_word, ballot  exchanges among the lanes in a mask, all of which must call
//   sync_lanes, sync_block  barriers that also order memory
//   fence                 orders this thread's accesses as other blocks see them
//   fence_block           the same for the threads of its own block; real GPUs only
//   peek, post            a load and a store that other blocks may race with
//   acquire               a peek that also orders the later accesses, for less than a fence
//   pause                 called in every loop that waits for another block
// and FERRY_IMPL_DEVICE_ATOMIC(operation, address, operands...), a relaxed __atomic_fetch built-in.
// nvidia.h also has each of the optional ones, for instructions that only some vendors have.
#ifndef FERRY_IMPL_GPU_H
#define FERRY_IMPL_GPU_H

#include <ferry/impl/compiler.h>

#if defined(__NVPTX__)
#include <ferry/impl/nvidia.h>
#elif defined(__AMDGCN__)
#include <ferry/impl/amd.h>
#elif defined(FERRY_IMPL_EMULATED_PASS)
#include <ferry/impl/emulated.h>
#endif

#if FERRY_IMPL_GPU_PASS
FERRY_IMPL_INLINE int ferry_impl_lane(void) {
    return ferry_impl_thread() & (ferry_impl_warp_width() - 1);
}

FERRY_IMPL_INLINE int ferry_impl_warp(void) {
    return (int)((unsigned)ferry_impl_thread() / (unsigned)ferry_impl_warp_width());
}

FERRY_IMPL_INLINE int ferry_impl_warps(void) {
    return (int)((unsigned)ferry_impl_block_size() / (unsigned)ferry_impl_warp_width());
}

// A group is `width` adjacent lanes, where `width` is a power of two up to the warp's.
FERRY_IMPL_INLINE int ferry_impl_group_start(int width) { return ferry_impl_lane() & -width; }

FERRY_IMPL_INLINE uint64_t ferry_impl_group_lanes(int width) {
    return ~UINT64_C(0) >> (64 - width) << ferry_impl_group_start(width);
}

// Sets `to` to the `from` of the group's member `source`. The two may be the same object.
FERRY_IMPL_INLINE void ferry_impl_shuffle(void *to, const void *from, size_t size, int source,
                                          int width) {
    const uint64_t lanes = ferry_impl_group_lanes(width);
    const int lane = ferry_impl_group_start(width) + (source & (width - 1));
    for (size_t at = 0; at < size; at += 4) {
        const size_t bytes = size - at < 4 ? size - at : 4;
        uint32_t word = 0;
        __builtin_memcpy(&word, (const unsigned char *)from + at, bytes);
        word = ferry_impl_shuffle_word(lanes, word, lane);
        __builtin_memcpy((unsigned char *)to + at, &word, bytes);
    }
}

#if !defined(FERRY_IMPL_HAS_MATCH_BYTE)
// The lanes that pass the same `byte`. The whole warp must call.
FERRY_IMPL_INLINE uint64_t ferry_impl_match_byte(uint32_t byte) {
    const uint64_t warp = ferry_impl_group_lanes(ferry_impl_warp_width());
    uint64_t peers = warp;
    for (uint32_t bit = 1; bit < 256; bit *= 2) {
        const uint64_t set = ferry_impl_ballot(warp, byte & bit);
        peers &= byte & bit ? set : ~set;
    }
    return peers;
}
#endif

FERRY_IMPL_INLINE uint64_t ferry_impl_count_in(uint64_t *counter, uint64_t amount) {
    return FERRY_IMPL_DEVICE_ATOMIC(fetch_add, counter, amount);
}
#endif

#endif
