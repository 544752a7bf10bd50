// The GPU primitives of gpu.h, for AMD.
#ifndef FERRY_IMPL_AMD_H
#define FERRY_IMPL_AMD_H

#include <ferry/impl/compiler.h>

#if defined(__AMDGCN__)
// Clang gives a Radeon's kernels waves of 32 lanes, and all others' 64.
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define FERRY_IMPL_WAVE_LANES 32
#else
#define FERRY_IMPL_WAVE_LANES 64
#endif

// A grid has fewer than 2^32 threads, so a kernel cannot count on a team for each index.
#define FERRY_IMPL_HAS_SMALL_GRID

#pragma omp begin declare target
extern __attribute__((address_space(3), aligned(16),
                      nodebug)) unsigned char ferry_impl_shared_memory[];
#pragma omp end declare target

FERRY_IMPL_INLINE int ferry_impl_thread(void) { return (int)__builtin_amdgcn_workitem_id_x(); }
FERRY_IMPL_INLINE int ferry_impl_block_size(void) { return __builtin_amdgcn_workgroup_size_x(); }
FERRY_IMPL_INLINE uint32_t ferry_impl_block(void) { return __builtin_amdgcn_workgroup_id_x(); }
FERRY_IMPL_INLINE int ferry_impl_warp_width(void) { return FERRY_IMPL_WAVE_LANES; }

FERRY_IMPL_INLINE uint32_t ferry_impl_blocks(void) {
    return __builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x();
}

FERRY_IMPL_INLINE unsigned char *ferry_impl_shared(void) {
    return (unsigned char *)ferry_impl_shared_memory;
}

FERRY_IMPL_INLINE uint32_t ferry_impl_static_shared_bytes(void) {
    return (uint32_t)(uintptr_t)ferry_impl_shared_memory;
}

// A wavefront runs in lockstep, so its lanes need not be named.
FERRY_IMPL_INLINE uint32_t ferry_impl_shuffle_word(uint64_t lanes, uint32_t word, int source) {
    (void)lanes;
    return (uint32_t)__builtin_amdgcn_ds_bpermute(4 * source, (int)word);
}

FERRY_IMPL_INLINE uint64_t ferry_impl_ballot(uint64_t lanes, bool vote) {
#if FERRY_IMPL_WAVE_LANES == 64
    return __builtin_amdgcn_ballot_w64(vote) & lanes;
#else
    return __builtin_amdgcn_ballot_w32(vote) & lanes;
#endif
}

FERRY_IMPL_INLINE uint64_t ferry_impl_active_lanes(void) {
    return ferry_impl_ballot(~UINT64_C(0), true);
}

FERRY_IMPL_INLINE void ferry_impl_sync_lanes(uint64_t lanes) {
    (void)lanes;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

FERRY_IMPL_INLINE void ferry_impl_sync_block(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

FERRY_IMPL_INLINE void ferry_impl_fence(void) { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent"); }
FERRY_IMPL_INLINE void ferry_impl_fence_block(void) {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
}
FERRY_IMPL_INLINE void ferry_impl_pause(void) { __builtin_amdgcn_s_sleep(1); }

FERRY_IMPL_INLINE uint64_t ferry_impl_peek(const uint64_t *address) {
    return __scoped_atomic_load_n(address, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

FERRY_IMPL_INLINE uint64_t ferry_impl_acquire(const uint64_t *address) {
    return __scoped_atomic_load_n(address, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
}

FERRY_IMPL_INLINE void ferry_impl_post(uint64_t *address, uint64_t word) {
    __scoped_atomic_store_n(address, word, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

#define FERRY_IMPL_DEVICE_ATOMIC(operation, ...) \
    __scoped_atomic_##operation(__VA_ARGS__, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)

#define FERRY_IMPL_REAL_REGISTER "+v" // The constraint that keeps a double in a register.
#endif

#endif
