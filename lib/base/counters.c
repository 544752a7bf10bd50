// Counters and timers, which work whether or not anybody observes.
#include "base/counters.h"

#include <time.h>

#include <ferry/profile.h>

#include "base/space.h"

ferry_impl_launch_counter ferry_impl_launches;

static struct {
    _Atomic uint64_t copies, bytes_copied, bytes_to_device, bytes_to_host;
    _Atomic uint64_t views_created, allocations, bytes_allocated;
} process_counts;

void ferry_impl_claim_launch_counter(void) {
    void *nobody = NULL;
    atomic_compare_exchange_strong(&ferry_impl_launches.owner, &nobody, __builtin_thread_pointer());
}

void ferry_impl_count_copy(ferry_space to, ferry_space from, uint64_t bytes) {
    process_counts.copies++;
    process_counts.bytes_copied += bytes;
    if (ferry_impl_is_device(to) == ferry_impl_is_device(from)) return;
    if (ferry_impl_is_device(to))
        process_counts.bytes_to_device += bytes;
    else
        process_counts.bytes_to_host += bytes;
}

void ferry_impl_count_view(void) { process_counts.views_created++; }

void ferry_impl_count_allocation(uint64_t bytes) {
    process_counts.allocations++;
    process_counts.bytes_allocated += bytes;
}

ferry_counters ferry_counters_read(void) {
    return (ferry_counters){
        .launches = ferry_impl_launches.by_owner + ferry_impl_launches.by_others,
        .copies = process_counts.copies,
        .bytes_copied = process_counts.bytes_copied,
        .bytes_to_device = process_counts.bytes_to_device,
        .bytes_to_host = process_counts.bytes_to_host,
        .views_created = process_counts.views_created,
        .allocations = process_counts.allocations,
        .bytes_allocated = process_counts.bytes_allocated,
    };
}

ferry_timer ferry_timer_start(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (ferry_timer){(int64_t)now.tv_sec * 1000000000 + now.tv_nsec};
}

double ferry_timer_seconds(ferry_timer timer) {
    return 1e-9 * (double)(ferry_timer_start().nanoseconds - timer.nanoseconds);
}
