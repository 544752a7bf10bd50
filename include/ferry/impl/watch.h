// How a checked file tells the library what its host loops are doing: which launch a thread works
// for, where each index begins and ends, and which accesses are atomic. Elsewhere it is all empty.
#ifndef FERRY_IMPL_WATCH_H
#define FERRY_IMPL_WATCH_H

#include <ferry/impl/work.h>
#include <ferry/status.h>

// The faults of one host launch.
typedef struct {
    uint64_t faults;
    ferry_status status; // Of the first, as is the message.
    char message[1536];
    struct ferry_impl_races *races; // NULL unless they are being looked for.
} ferry_impl_watch;

// Looking for races takes one thread, so this may change `*threads`.
FERRY_IMPL_API void ferry_impl_watch_begin(ferry_impl_watch *watch, bool on_device, int *threads);

// After a fault, sets `*status` and the thread's message.
FERRY_IMPL_API void ferry_impl_watch_end(ferry_impl_watch *watch, ferry_status *status);

// Makes `watch` the calling thread's, and returns the one that it had.
FERRY_IMPL_API ferry_impl_watch *ferry_impl_watch_swap(ferry_impl_watch *watch);

FERRY_IMPL_API void ferry_impl_watch_team_loop(void);
FERRY_IMPL_API struct ferry_impl_races *ferry_impl_watch_index(const ferry_impl_span *spans,
                                                               int rank, const int64_t *offsets);
FERRY_IMPL_API void ferry_impl_watch_index_end(struct ferry_impl_races *const *races);
FERRY_IMPL_API void ferry_impl_watch_atomic(const volatile void *address, size_t size);
FERRY_IMPL_API void ferry_impl_watch_fence(void);

#if FERRY_IMPL_IS_CHECKED && !FERRY_IMPL_GPU_PASS
#define FERRY_IMPL_WATCH_LAUNCH                                                             \
    FERRY_IMPL_LET(ferry_impl_watch ferry_impl_watch_)                                      \
    FERRY_IMPL_LET(ferry_impl_watch_begin(&ferry_impl_watch_, ferry_impl_launch_.on_device, \
                                          &ferry_impl_launch_.threads))                     \
    FERRY_IMPL_AFTERWARDS(ferry_impl_watch_end(&ferry_impl_watch_, &ferry_impl_launch_.status))
#define FERRY_IMPL_WATCH_THREAD                                   \
    FERRY_IMPL_SCOPE                                              \
    FERRY_IMPL_LET(ferry_impl_watch *ferry_impl_outer_watch_ =    \
                       ferry_impl_watch_swap(&ferry_impl_watch_)) \
    FERRY_IMPL_AFTERWARDS(ferry_impl_watch_swap(ferry_impl_outer_watch_))
#define FERRY_IMPL_WATCH_TEAM_LOOP FERRY_IMPL_LET(ferry_impl_watch_team_loop())
// The body of a team loop may return.
#define FERRY_IMPL_WATCH_INDEX(rank)                                              \
    FERRY_IMPL_LET(struct ferry_impl_races *const ferry_impl_races_               \
                   __attribute__((unused, cleanup(ferry_impl_watch_index_end))) = \
                       ferry_impl_watch_index(ferry_impl_spans_, rank, ferry_impl_point_.offset))
#define FERRY_IMPL_WATCH_ATOMIC(address) ferry_impl_watch_atomic(address, sizeof *(address))
#define FERRY_IMPL_WATCH_FENCE() ferry_impl_watch_fence()
#else
#define FERRY_IMPL_WATCH_LAUNCH
#define FERRY_IMPL_WATCH_THREAD
#define FERRY_IMPL_WATCH_TEAM_LOOP
#define FERRY_IMPL_WATCH_INDEX(rank)
#define FERRY_IMPL_WATCH_ATOMIC(address) (void)0
#define FERRY_IMPL_WATCH_FENCE() (void)0
#endif

#endif
