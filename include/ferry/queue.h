/** @file
 *  Queues: launches and copies that run in order while the caller continues.
 *
 *  Queues let you overlap a copy with a kernel, or host work with either. On an NVIDIA GPU a queue
 *  is a CUDA stream. To launch faster without overlap, use FERRY_ASYNC. */
#ifndef FERRY_IMPL_PUBLIC_QUEUE_H
#define FERRY_IMPL_PUBLIC_QUEUE_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/space.h>

/** An in-order queue. It may hold work for any spaces, and any thread may use it. */
typedef struct ferry_impl_queue *ferry_queue;

/** A point in a queue, which is reached when all the work before it has finished. It is a plain
 *  value that need not be destroyed, and may outlive its queue. `{0}` counts as reached. */
typedef struct {
    uint64_t ferry_impl_queue, ferry_impl_position; /**< Private. */
} ferry_event;

/** A clause for any launch, and a third argument for FERRY_COPY, that submits the work to @p queue.
 *  With NULL the work runs as it would without the clause.
 *  - Captured values are copied at the call. Wrapped memory must stay valid until the work is done;
 *    destroying or resizing a view, or ending a migration, waits for all queues.
 *  - Each result of a reducer must go to a view, by FERRY_INTO.
 *  - An error is kept for ferry_queue_wait(), and the queue's later work is skipped until then.
 *  - A queue holds about 1024 pieces of work. When it is full, a call waits for the oldest.
 *  - A launch on the host or serial space waits for the queue, and then runs synchronously. */
#define FERRY_QUEUE(queue) (ferry_option, (ferry_impl_launch_.on_queue = (queue)), , (queue))

/** Makes an empty queue. */
FERRY_IMPL_API ferry_status ferry_queue_create(ferry_queue *queue);

/** Makes a queue whose work on @p space goes to your `cudaStream_t`, in order with everything else
 *  that you submit to that stream. Destroy the queue before the stream. Work that needs the host,
 *  such as a copy from memory that is not pinned or a launch on another space, finishes before its
 *  call returns.
 *  @retval FERRY_ERR_SPACE The space has no streams; only `nvidia` and `emulated` do. */
FERRY_IMPL_API ferry_status ferry_queue_wrap(ferry_queue *queue, ferry_space space, void *stream);

/** Gives the queue's `cudaStream_t` on @p space, for a call such as `cublasSetStream`. It is valid
 *  until the queue is destroyed, and from now on the queue behaves as if ferry_queue_wrap() had
 *  made it. */
FERRY_IMPL_API ferry_status ferry_queue_stream(ferry_queue queue, ferry_space space, void **stream);

/** Waits for the queue, frees it and sets `*queue` to NULL, even if it returns the work's error.
 *  The last ferry_finalize() does this to any queue that is left. */
FERRY_IMPL_API ferry_status ferry_queue_destroy(ferry_queue *queue);

/** Waits for all the queue's work. Returns its first error since the last wait. */
FERRY_IMPL_API ferry_status ferry_queue_wait(ferry_queue queue);

/** Records an event after all the queue's work so far. */
FERRY_IMPL_API ferry_event ferry_queue_event(ferry_queue queue);

/** Makes the queue's later work wait for @p event, without making the caller wait. If the work
 *  before the event has failed, so does this queue. */
FERRY_IMPL_API ferry_status ferry_queue_after(ferry_queue queue, ferry_event event);

/** Waits for @p event. Returns the error of the work before it, which its queue keeps as well. */
FERRY_IMPL_API ferry_status ferry_event_wait(ferry_event event);

/** Tells, without waiting, whether @p event has been reached. */
FERRY_IMPL_API bool ferry_event_reached(ferry_event event);

#endif
