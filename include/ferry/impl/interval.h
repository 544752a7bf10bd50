// What the profile remembers between the beginning and the end of a launch, copy or region.
#ifndef FERRY_IMPL_INTERVAL_H
#define FERRY_IMPL_INTERVAL_H

#include <stdint.h>

typedef struct {
    struct ferry_impl_activity *activity; // NULL if nobody is observing; the rest is then unset.
    int64_t start;
    uint64_t tool_ticket;
    struct ferry_impl_timing *timing; // NULL unless a device's events time it.
} ferry_impl_interval;

#endif
