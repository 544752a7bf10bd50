// Whether Ferry is running, and what other modules do when it starts and stops.
#ifndef FERRY_LIB_LIFETIME_H
#define FERRY_LIB_LIFETIME_H

#include "base/space.h"

// Says that Ferry runs with this default space, or with NULL that it has stopped. From then on,
// ferry_impl_space_check() asks `check_device` about each device.
void ferry_impl_set_running(ferry_space space, ferry_status (*check_device)(ferry_space));

ferry_status ferry_impl_check_running(void);

// Has the last ferry_finalize() call `cleanup` once, latest registration first, while spaces still
// work. Registering the same function again does nothing.
void ferry_impl_at_finalize(void (*cleanup)(void));
void ferry_impl_run_cleanups(void);

// A part of the library that ferry_init() does not know. Either function may be NULL.
typedef struct ferry_impl_feature {
    // Called by the first ferry_init(). `has_peers` says that the job has other processes here.
    ferry_status (*start)(bool has_peers);
    // Called after the last ferry_finalize(). An error goes to the handler.
    ferry_status (*check_at_end)(void);
    struct ferry_impl_feature *next;
} ferry_impl_feature;

// Call it from a function that is marked FERRY_IMPL_AT_LOAD, which runs before users' constructors.
void ferry_impl_add_feature(ferry_impl_feature *feature);
#define FERRY_IMPL_AT_LOAD __attribute__((constructor(102)))

ferry_status ferry_impl_start_features(bool has_peers);
ferry_status ferry_impl_check_features_at_end(void);

// Whether this process was made by a fork() of one that had started Ferry. It has none of that
// one's threads, and cannot use its devices.
bool ferry_impl_is_forked(void);
ferry_status ferry_impl_check_not_forked(const char *what);

#endif
