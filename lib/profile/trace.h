// A timeline in the Trace Event format, which Perfetto and chrome://tracing open.
#ifndef FERRY_LIB_PROFILE_TRACE_H
#define FERRY_LIB_PROFILE_TRACE_H

#include "profile/activities.h"

// Checks that the file can be written, so that a long run is not wasted. "%p" in `path` stands for
// the process id; with `has_peers`, a path without one is given one.
ferry_status ferry_impl_trace_open(const char *path, bool has_peers);

// Times are in nanoseconds. These do nothing unless a trace is open.
void ferry_impl_trace_interval(const ferry_impl_activity *activity, int64_t start,
                               int64_t duration);
void ferry_impl_trace_memory(ferry_space space, int64_t time, int64_t bytes);

// Writes the file, if a trace is open, and says where.
void ferry_impl_trace_close(void);

#endif
