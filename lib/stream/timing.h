// The profile's times for work that is left running, which come from a pair of the device's events.
#ifndef FERRY_LIB_STREAM_TIMING_H
#define FERRY_LIB_STREAM_TIMING_H

#include "stream/stream.h"

// Call it just before work that will not be waited for, once its interval has begun.
void ferry_impl_time_on_device(ferry_impl_interval *interval, ferry_space space);

// In place of ferry_impl_interval_end(), whether or not the first was called.
void ferry_impl_end_timed_interval(ferry_impl_interval *interval);

// Gives the profile the times of the work that has finished.
void ferry_impl_collect_times(void);

#endif
