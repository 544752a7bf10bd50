/** @file
 *  Measuring a program: named regions, timers and counters.
 *
 *  FERRY_PROFILE, KOKKOS_TOOLS_LIBS and Nsight see every launch, copy and view without any calls
 *  from your program. These functions may be called from host code at any time, on any thread. */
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

/** A start time on a monotonic clock. */
typedef struct {
    int64_t nanoseconds; /**< Since an arbitrary start. */
} ferry_timer;

/** Starts a timer. */
FERRY_IMPL_API ferry_timer ferry_timer_start(void);

/** The seconds since @p timer was started. It does not wait for the device, so call ferry_fence()
 *  first inside FERRY_ASYNC or FERRY_BATCH, and ferry_queue_wait() for queued work. Other launches
 *  have already finished. */
FERRY_IMPL_API double ferry_timer_seconds(ferry_timer timer);

/** What the whole process has done so far. To measure a stretch of code, subtract two readings. */
typedef struct {
    uint64_t launches; /**< Non-empty launches, including Ferry's own for fills and copies. */
    uint64_t copies; /**< Copies of views and of migrated structures. */
    uint64_t bytes_copied; /**< The bytes of all those copies. */
    uint64_t bytes_to_device; /**< The bytes copied from the host to a device. */
    uint64_t bytes_to_host; /**< The bytes copied from a device to the host. */
    uint64_t views_created; /**< Non-empty views. A resize counts; a wrapped view does not. */
    uint64_t allocations; /**< Calls of Ferry's allocator, for views or for Ferry's own use. */
    uint64_t bytes_allocated; /**< Their bytes. Memory reused from a pool is not counted again. */
} ferry_counters;

/** Reads the counters. They count whether or not a profile is being taken. */
FERRY_IMPL_API ferry_counters ferry_counters_read(void);

#endif
