/** @file
 *  Where views get their memory. Each space has a pool, which is backed by an allocator that you
 *  may replace. The last ferry_finalize() empties the pools and restores all the defaults. */
#ifndef FERRY_IMPL_PUBLIC_MEMORY_H
#define FERRY_IMPL_PUBLIC_MEMORY_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/space.h>

/** Supplies a space's memory for views. Any thread may call these functions. With `pinned` they
 *  allocate and release host memory that is page-locked for the space. Zero every field that you do
 *  not set. */
typedef struct {
    /** Returns @p bytes (never 0), aligned to at least 16, or NULL if there is no room. */
    void *(*allocate)(ferry_space space, size_t bytes, bool pinned, void *context);
    /** Frees @p memory. The other arguments are those with which it was allocated. */
    void (*release)(ferry_space space, void *memory, size_t bytes, bool pinned, void *context);
    void *context; /**< Passed to both. */
} ferry_allocator;

/** Ferry's own allocator, for hooks that only track or limit allocations. */
FERRY_IMPL_API ferry_allocator ferry_default_allocator(void);

/** Makes new views in @p space use @p allocator, which is copied; NULL restores the default. The
 *  call empties the pool. An existing view is still freed by the allocator that made it. */
FERRY_IMPL_API ferry_status ferry_space_set_allocator(ferry_space space,
                                                      const ferry_allocator *allocator);

/** Lets @p space keep up to @p bytes of destroyed views' memory for new ones; SIZE_MAX sets no
 *  limit. The default is 4 MiB on a GPU and 0 elsewhere. Any excess is released at once, and the
 *  whole pool whenever the space runs out of memory. */
FERRY_IMPL_API ferry_status ferry_pool_set_limit(ferry_space space, size_t bytes);

/** Releases what the pool of @p space holds, and the scratch that algorithms and launches have
 *  kept, for instance before another library allocates. */
FERRY_IMPL_API ferry_status ferry_pool_trim(ferry_space space);

/** A space's memory for views, in bytes. Pinned memory counts for the space it is locked for. */
typedef struct {
    size_t in_use; /**< Held now by views, and as algorithms' scratch. */
    size_t peak; /**< The most that views have held. */
    size_t pooled; /**< Kept in the pool for reuse. */
} ferry_memory_usage;

/** Reads the usage of @p space. */
FERRY_IMPL_API ferry_status ferry_space_memory_usage(ferry_space space, ferry_memory_usage *usage);

#endif
