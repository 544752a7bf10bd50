/** @file
 *  Measuring a program: named regions, timers and counters.
 *
 *  FERRY_PROFILE, KOKKOS_TOOLS_LIBS and Nsight see every launch, copy and view without these. All
 *  of them may be called from host code at any time, on any thread. */
#ifndef FERRY_IMPL_PUBLIC_PROFILE_H
#define FERRY_IMPL_PUBLIC_PROFILE_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/status.h>

/** Opens a region of this thread, for profiles and tools. Regions nest. @p name is copied. */
FERRY_IMPL_API void ferry_profile_push(const char *name);

/** Closes this thread's innermost region.
 *  @retval FERRY_ERR_STATE It has none open. */
FERRY_IMPL_API ferry_status ferry_profile_pop(void);

/** A moment on a clock that never goes back. */
typedef struct {
    int64_t nanoseconds; /**< Since an arbitrary start. */
} ferry_timer;

/** Starts a timer. */
FERRY_IMPL_API ferry_timer ferry_timer_start(void);

/** The seconds since @p timer was started. That includes the whole of each launch in between, on
 *  any space, unless it was given to a queue that has not been waited for. */
FERRY_IMPL_API double ferry_timer_seconds(ferry_timer timer);

/** What the whole process has done so far. To measure a stretch of code, subtract two readings. */
typedef struct {
    uint64_t launches; /**< With any work to do, including Ferry's own for fills and copies. */
    uint64_t copies; /**< Of views, and of migrated structures. */
    uint64_t bytes_copied; /**< By all of those. */
    uint64_t bytes_to_device; /**< By those from the host to a device. */
    uint64_t bytes_to_host; /**< By those from a device to the host. */
    uint64_t views_created; /**< With any elements. A resize counts, and a wrapped view does not. */
    uint64_t allocations; /**< By Ferry's allocator, for views or for Ferry's own use. */
    uint64_t bytes_allocated; /**< By those. Memory reused from a pool is not counted again. */
} ferry_counters;

/** Reads the counters. They count whether or not a profile is being taken. */
FERRY_IMPL_API ferry_counters ferry_counters_read(void);

#endif
