// How the rest of the library tells counters, profiles and tools what it does.
#ifndef FERRY_LIB_PROFILE_H
#define FERRY_LIB_PROFILE_H

#include <stdatomic.h>

#include <ferry/impl/interval.h>
#include <ferry/space.h>

typedef enum {
    FERRY_IMPL_EVENT_FOR,
    FERRY_IMPL_EVENT_REDUCE,
    FERRY_IMPL_EVENT_SCAN,
    FERRY_IMPL_EVENT_COPY,
    FERRY_IMPL_EVENT_WAIT,
    FERRY_IMPL_EVENT_REGION,
    FERRY_IMPL_EVENT_ALLOCATION,
} ferry_impl_event_kind;

// Labelled memory: a view, or one end of a copy.
typedef struct {
    const char *label;
    ferry_space space;
    const void *memory;
} ferry_impl_storage;

typedef struct {
    ferry_impl_event_kind kind;
    ferry_impl_storage subject; // A copy's destination. A region has no space.
    ferry_impl_storage source; // Of a copy.
    uint64_t bytes;
} ferry_impl_event;

// Reads FERRY_PROFILE and looks for tools, at the first ferry_init. With `has_peers`, other
// processes of the job are given the same settings.
ferry_status ferry_impl_profile_start(bool has_peers);

extern __attribute__((visibility("hidden"))) atomic_bool ferry_impl_is_observed;

// An interval ends on the thread that began it.
void ferry_impl_interval_begin(ferry_impl_interval *interval, const ferry_impl_event *event);
FERRY_IMPL_API void ferry_impl_interval_end(ferry_impl_interval *interval);

FERRY_IMPL_API ferry_impl_interval ferry_impl_profile_copy(ferry_impl_storage to,
                                                           ferry_impl_storage from, uint64_t bytes);

ferry_impl_interval ferry_impl_profile_wait(const char *name);

// Memory that holds a user's data. Both do nothing for NULL.
FERRY_IMPL_API void ferry_impl_profile_acquire(ferry_impl_storage storage, uint64_t bytes);
FERRY_IMPL_API void ferry_impl_profile_release(ferry_impl_storage storage, uint64_t bytes);

#endif
