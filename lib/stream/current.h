// Where the calling thread's work goes, and whether it may be left running: outside any block it
// has finished when its call returns.
#ifndef FERRY_LIB_STREAM_CURRENT_H
#define FERRY_LIB_STREAM_CURRENT_H

#include "stream/stream.h"

// A queue's streams, while a thread does a piece of that queue's work.
typedef struct {
    ferry_impl_stream *stream[FERRY_IMPL_MAX_SPACES]; // Opened when first used.
    ferry_impl_stream_point followed; // The work outside queues that it is known to come after.
    bool defers; // The piece need not wait for its device.
    bool copies_pinned; // Nor need its copy to or from the host.
} ferry_impl_queue_context;

// NULL brings back the shared streams. Returns the context that the thread had.
ferry_impl_queue_context *ferry_impl_swap_queue_context(ferry_impl_queue_context *context);
ferry_impl_queue_context *ferry_impl_current_queue_context(void);

// `*stream` is NULL for the host's spaces.
ferry_status ferry_impl_current_stream(ferry_space space, ferry_impl_stream **stream);

// Whether work that only touches the device's memory may be left running, or even held back.
bool ferry_impl_can_defer(ferry_space space); // Inside a block, or on a queue.
bool ferry_impl_defers(ferry_space space);
bool ferry_impl_holds(ferry_space space);

// Call it after giving the current stream work that will not be waited for. It cannot fail.
ferry_status ferry_impl_leave_running(ferry_impl_stream *stream);

// Leaves a FERRY_ASYNC block on `space` without waiting.
void ferry_impl_async_leave_running(ferry_space space);

// Waits for the thread's work on one space, and leaves any error for a later wait.
void ferry_impl_settle(ferry_space space);

// Waits for all threads' work outside queues, on every device.
ferry_status ferry_impl_fence_all(void);

// Queued work comes after all that has been left running outside queues, as it would without the
// blocks. The second is for a queue's context, and has the device wait where that is `space`.
void ferry_impl_await_unqueued_work(void);
ferry_status ferry_impl_follow_unqueued_work(ferry_space space);

// Has `finish` called when the process exits, unless it is a forked child. Shared streams finish
// without it.
void ferry_impl_finish_at_exit(void (*finish)(void));

#endif
