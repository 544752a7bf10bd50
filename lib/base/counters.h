// The counters of ferry_counters_read().
#ifndef FERRY_LIB_PROFILE_COUNTERS_H
#define FERRY_LIB_PROFILE_COUNTERS_H

#include <stdatomic.h>

#include <ferry/space.h>

// A locked instruction would show in the time of a small launch. So one thread, the first to start
// Ferry, has a count that only it writes.
typedef struct {
    _Atomic(void *) owner;
    _Atomic uint64_t by_owner;
    _Alignas(64) _Atomic uint64_t by_others;
} ferry_impl_launch_counter;

extern __attribute__((visibility("hidden"))) ferry_impl_launch_counter ferry_impl_launches;

static inline void ferry_impl_count_launch(void) {
    ferry_impl_launch_counter *counter = &ferry_impl_launches;
    if (counter->owner != __builtin_thread_pointer())
        counter->by_others++;
    else
        atomic_store_explicit(&counter->by_owner, counter->by_owner + 1, memory_order_relaxed);
}

// Makes the caller that thread, unless there is one.
void ferry_impl_claim_launch_counter(void);

void ferry_impl_count_copy(ferry_space to, ferry_space from, uint64_t bytes);
void ferry_impl_count_view(void);
void ferry_impl_count_allocation(uint64_t bytes);

#endif
