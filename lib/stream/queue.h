// What launches and copies need of a queue.
#ifndef FERRY_LIB_QUEUE_H
#define FERRY_LIB_QUEUE_H

#include <ferry/queue.h>

// Runs on the queue's thread. On failure it leaves a message, as any call does.
typedef ferry_status ferry_impl_job_function(void *data);

// Gives `bytes` of memory, aligned for any type, to fill and pass to ferry_impl_queue_submit().
// Finished jobs are recycled, so a warmed-up queue allocates nothing.
ferry_status ferry_impl_queue_prepare(ferry_queue queue, size_t bytes, void **data);
void ferry_impl_queue_submit(ferry_queue queue, ferry_impl_job_function *run, void *data);

// Waits for the queue's work so far. Fails if that did, and leaves the error with the queue.
ferry_status ferry_impl_queue_catch_up(ferry_queue queue);

// Keeps `status` and this thread's message for the queue's next wait. Returns false if the queue
// does not exist.
bool ferry_impl_queue_fail(ferry_queue queue, ferry_status status);

// Waits for all the work that queues have been given, before memory that it may use is freed.
FERRY_IMPL_API void ferry_impl_queues_settle(void);

#endif
