// What launches and copies need of a queue.
#ifndef FERRY_LIB_QUEUE_H
#define FERRY_LIB_QUEUE_H

#include <ferry/queue.h>
#include <ferry/space.h>

// One launch, copy or wait that a queue is given.
typedef struct {
    // Runs with the queue's streams as the thread's. On failure it leaves a message.
    ferry_status (*run)(void *data);
    // The device on whose stream it can be left to run; NULL if the host has a part in it.
    ferry_space deferred_on;
    bool copies_pinned;
} ferry_impl_queued_work;

// Runs the piece in this call, if that keeps the queue's order without making the caller wait. The
// queue keeps any error. Unless `*is_taken`, the caller must go on to the next two functions.
ferry_status ferry_impl_queue_offer(ferry_queue queue, ferry_impl_queued_work piece, void *data,
                                    bool *is_taken);

// Gives `bytes` of memory, aligned for any type, to fill and pass to ferry_impl_queue_submit(). The
// queue's thread then runs the piece. Finished jobs are recycled, so a warm queue allocates
// nothing.
ferry_status ferry_impl_queue_prepare(ferry_queue queue, size_t bytes, void **data);
void ferry_impl_queue_submit(ferry_queue queue, ferry_impl_queued_work piece, void *data);

// Both of the above, for data that a plain copy of its bytes keeps whole.
ferry_status ferry_impl_queue_give(ferry_queue queue, ferry_impl_queued_work piece, void *data,
                                   size_t bytes);

// Keeps `status` and this thread's message for the queue's next wait. Returns false if the queue
// does not exist.
bool ferry_impl_queue_fail(ferry_queue queue, ferry_status status);

// Waits for the queue's work so far. Fails if that did, and leaves the error with the queue.
ferry_status ferry_impl_queue_catch_up(ferry_queue queue);

// Tells, without waiting, whether all that Ferry has given the queue has finished.
bool ferry_impl_queue_is_idle(ferry_queue queue);

// As ferry_queue_event(), but it costs the device nothing. ferry_event_wait() on it may then also
// wait for some later work.
ferry_event ferry_impl_queue_position(ferry_queue queue);

// Waits for all the work that queues have been given, before memory that it may use is freed.
FERRY_IMPL_API void ferry_impl_queues_settle(void);

#endif
