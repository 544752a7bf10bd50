// A launch, as an event.
#ifndef FERRY_LIB_PROFILE_LAUNCHES_H
#define FERRY_LIB_PROFILE_LAUNCHES_H

#include <ferry/impl/launch.h>

#include "base/counters.h"
#include "profile/profile.h"

void ferry_impl_observe_launch(ferry_impl_launch *launch);

static inline void ferry_impl_profile_launch(ferry_impl_launch *launch) {
    ferry_impl_count_launch();
    launch->interval.activity = NULL;
    if (__builtin_expect(ferry_impl_is_observed, false)) ferry_impl_observe_launch(launch);
}

static inline void ferry_impl_profile_launch_end(ferry_impl_launch *launch) {
    if (__builtin_expect(launch->interval.activity != NULL, false))
        ferry_impl_interval_end(&launch->interval);
}

#endif
