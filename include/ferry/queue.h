/** @file
 *  Queues: launches and copies that run in order while the caller goes on.
 *
 *  Queues are for overlap, such as a copy beside a kernel or host work beside either. On an NVIDIA
 *  GPU a queue is a CUDA stream. To launch faster without overlap, use FERRY_ASYNC. */
#ifndef FERRY_IMPL_PUBLIC_QUEUE_H
#define FERRY_IMPL_PUBLIC_QUEUE_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/space.h>

/** An in-order queue. It may hold work for any spaces, and any thread may use it. */
typedef struct ferry_impl_queue *ferry_queue;

/** A point in a queue: all that was given to it before. It is a plain value, needs no release, and
 *  may outlive its queue. `{0}` has always been reached. */
typedef struct {
    uint64_t ferry_impl_queue, ferry_impl_position; /**< Private. */
} ferry_event;

/** A clause for any launch, and a third argument for FERRY_COPY, that hands the work to @p queue.
 *  With NULL the work is done at once, as without the clause.
 *  - Captured values are copied at the call. Wrapped memory must stay until the work is done;
 *    destroying or resizing a view, or ending a migration, waits for all queues.
 *  - Each result of a reducer must go to a view, by FERRY_INTO.
 *  - An error is kept for ferry_queue_wait(), and the queue's later work is skipped until then.
 *  - A queue holds about 1024 pieces of work. Giving it more waits for the oldest.
 *  - A launch on the host or serial space waits for the queue, and then runs in the call. */
#define FERRY_QUEUE(queue) (ferry_option, (ferry_impl_launch_.on_queue = (queue)), , (queue))

/** Makes an empty queue. */
FERRY_IMPL_API ferry_status ferry_queue_create(ferry_queue *queue);

/** Makes a queue whose work on @p space goes to your `cudaStream_t`, in order with all else that
 * you give that stream. Destroy the queue before the stream. Work that needs the host, such as a
 * copy from memory that is not pinned or a launch on another space, finishes in the call.
 *  @retval FERRY_ERR_SPACE The space has no streams; only `nvidia` and `emulated` do. */
FERRY_IMPL_API ferry_status ferry_queue_wrap(ferry_queue *queue, ferry_space space, void *stream);

/** Gives the queue's `cudaStream_t` on @p space, for a call such as `cublasSetStream`. It lasts
 * until the queue is destroyed, and from now on the queue behaves as if ferry_queue_wrap() had made
 * it. */
FERRY_IMPL_API ferry_status ferry_queue_stream(ferry_queue queue, ferry_space space, void **stream);

/** Waits for the queue, frees it and sets `*queue` to NULL, even if it returns the work's error.
 *  The last ferry_finalize() does this to any queue that is left. */
FERRY_IMPL_API ferry_status ferry_queue_destroy(ferry_queue *queue);

/** Waits for all that the queue has been given. Returns its first error since the last wait. */
FERRY_IMPL_API ferry_status ferry_queue_wait(ferry_queue queue);

/** The point that the queue will have reached once all its work so far is done. */
FERRY_IMPL_API ferry_event ferry_queue_event(ferry_queue queue);

/** Makes the queue's later work wait for @p event, without making the caller wait. If the work
 *  before the event has failed, so does this queue. */
FERRY_IMPL_API ferry_status ferry_queue_after(ferry_queue queue, ferry_event event);

/** Waits for @p event. Returns the error of the work before it, which its queue keeps as well. */
FERRY_IMPL_API ferry_status ferry_event_wait(ferry_event event);

/** Tells, without waiting, whether @p event has been reached. */
FERRY_IMPL_API bool ferry_event_reached(ferry_event event);

#endif
