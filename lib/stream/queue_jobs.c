// Giving a queue its work, and the thread that runs what the caller must not wait for.
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "stream/queue_state.h"

static ferry_impl_stream *stream_for_piece(ferry_queue queue, ferry_impl_queued_work piece) {
    return piece.deferred_on ? queue->context.stream[piece.deferred_on->index] : NULL;
}

static ferry_impl_queued_work as_queue_can_take_it(ferry_queue queue,
                                                   ferry_impl_queued_work piece) {
    if (piece.deferred_on &&
        (!ferry_impl_can_defer(piece.deferred_on) ||
         (queue->is_exposed && queue->stream != stream_for_piece(queue, piece))))
        piece = (ferry_impl_queued_work){.run = piece.run};
    return piece;
}

// Whether the piece's stream alone keeps it after all that has been issued.
static bool follows_on_stream(ferry_queue queue, ferry_impl_queued_work piece) {
    return piece.deferred_on &&
           (queue->reached == queue->issued || queue->stream == stream_for_piece(queue, piece));
}

static ferry_status run_in_queue_context(ferry_queue queue, ferry_impl_queued_work piece,
                                         void *data, bool is_in_call) {
    queue->context.defers = piece.deferred_on != NULL;
    queue->context.copies_pinned = piece.copies_pinned;
    ferry_impl_queue_context *earlier = ferry_impl_swap_queue_context(&queue->context);
    ferry_status status =
        is_in_call ? ferry_impl_follow_unqueued_work(piece.deferred_on) : FERRY_OK;
    if (status == FERRY_OK) status = piece.run(data);
    ferry_impl_swap_queue_context(earlier);
    return status;
}

// The caller has the queue's turn, and the lock.
static void issue_piece(ferry_queue queue, ferry_impl_queued_work piece, void *data,
                        bool is_in_call) {
    if (!follows_on_stream(queue, piece))
        ferry_impl_queue_reach(queue, queue->issued, FERRY_IMPL_BLOCK_UNTIL_DONE);
    const bool is_skipped = queue->status != FERRY_OK;
    ferry_impl_unlock_queues();
    const ferry_status status =
        is_skipped ? FERRY_OK : run_in_queue_context(queue, piece, data, is_in_call);
    ferry_impl_lock_queues();
    ferry_impl_keep_queue_error(queue, status, ++queue->issued);
    if (!is_skipped && stream_for_piece(queue, piece)) {
        queue->stream = stream_for_piece(queue, piece);
        queue->last_on_stream = queue->issued;
    } else if (queue->reached + 1 == queue->issued) {
        queue->reached++;
    }
}

static void issue_in_call(ferry_queue queue, ferry_impl_queued_work piece, void *data) {
    ferry_impl_count_foreign_work(queue);
    queue->given++;
    queue->is_busy = true;
    issue_piece(queue, piece, data, true);
    if (queue->wants_marker) ferry_impl_mark_queue(queue);
    queue->is_busy = queue->wants_marker = false;
    ferry_impl_wake_queues();
}

ferry_status ferry_impl_queue_offer(ferry_queue queue, ferry_impl_queued_work piece, void *data,
                                    bool *is_taken) {
    FERRY_TRY(ferry_impl_lock_live_queue(queue));
    while (queue->is_exposed && queue->issued < queue->given) ferry_impl_await_queues();
    piece = as_queue_can_take_it(queue, piece);
    *is_taken =
        queue->is_exposed || (queue->issued == queue->given && follows_on_stream(queue, piece));
    if (*is_taken) issue_in_call(queue, piece, data);
    ferry_impl_unlock_queues();
    return FERRY_OK;
}

static void *serve_queue(void *argument) {
    ferry_queue queue = argument;
    ferry_impl_lock_queues();
    for (;;) {
        while (queue->is_busy || (!queue->first && !queue->is_closing)) ferry_impl_await_queues();
        ferry_impl_job *job = queue->first;
        if (!job) break;
        issue_piece(queue, as_queue_can_take_it(queue, job->piece), job->data, false);
        if (job->wants_marker) ferry_impl_mark_queue(queue);
        queue->first = job->next;
        job->next = queue->spare;
        queue->spare = job;
        ferry_impl_wake_queues();
    }
    ferry_impl_unlock_queues();
    return NULL;
}

// A queue's thread spins while its work runs. Linux tends to wake a thread on its waker's core, and
// leaves two busy threads there for milliseconds. So neighbouring queues get different cores, and
// each keeps off the one that gives it work.
static void choose_queue_cores(ferry_queue queue) {
    enum { SHARES = 4 };
    cpu_set_t allowed;
    queue->avoided_core = -1;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2 * SHARES)
        return;
    for (int core = 0, position = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &allowed) && position++ % SHARES == (int)(queue->id % SHARES))
            CPU_SET(core, &queue->cores);
}

static void avoid_callers_core(ferry_queue queue) {
    const int core = sched_getcpu();
    if (core < 0 || core == queue->avoided_core || CPU_COUNT(&queue->cores) == 0) return;
    cpu_set_t cores = queue->cores;
    CPU_CLR(core, &cores);
    pthread_setaffinity_np(queue->thread, sizeof cores, &cores);
    queue->avoided_core = core;
}

static ferry_status start_queue_thread(ferry_queue queue) {
    if (queue->has_thread) return FERRY_OK;
    if (pthread_create(&queue->thread, NULL, serve_queue, queue) != 0)
        return FERRY_FAIL(FERRY_ERR_NOMEM,
                          "the host cannot start another thread for a queue; destroy some");
    queue->has_thread = true;
    choose_queue_cores(queue);
    return FERRY_OK;
}

void ferry_impl_dismiss_queue_thread(ferry_queue queue) {
    if (queue->has_thread) pthread_join(queue->thread, NULL);
    while (queue->spare) {
        ferry_impl_job *job = queue->spare;
        queue->spare = job->next;
        free(job);
    }
}

ferry_status ferry_impl_queue_prepare(ferry_queue queue, size_t bytes, void **data) {
    ferry_impl_await_unqueued_work();
    FERRY_TRY(ferry_impl_lock_live_queue(queue));
    // A caller that outruns the queue would otherwise fill the host's memory with jobs.
    while (queue->given - queue->issued >= FERRY_IMPL_LONGEST_QUEUE &&
           !ferry_impl_current_queue_context())
        ferry_impl_await_queues();
    const ferry_status status = start_queue_thread(queue);
    ferry_impl_job *job = queue->spare;
    if (job) queue->spare = job->next;
    ferry_impl_unlock_queues();
    FERRY_TRY(status);
    if (!job || job->capacity < bytes) {
        free(job);
        job = malloc(sizeof *job + bytes);
        if (!job) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left for queued work");
        job->capacity = bytes;
    }
    *data = job->data;
    return FERRY_OK;
}

void ferry_impl_queue_submit(ferry_queue queue, ferry_impl_queued_work piece, void *data) {
    ferry_impl_job *job = (void *)((char *)data - offsetof(ferry_impl_job, data));
    job->piece = piece;
    job->wants_marker = false;
    job->next = NULL;
    ferry_impl_lock_queues();
    if (!queue->first) avoid_callers_core(queue);
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
    queue->given++;
    ferry_impl_wake_queues();
    ferry_impl_unlock_queues();
}

ferry_status ferry_impl_queue_give(ferry_queue queue, ferry_impl_queued_work piece, void *data,
                                   size_t bytes) {
    bool is_taken = false;
    void *kept = NULL;
    FERRY_TRY(ferry_impl_queue_offer(queue, piece, data, &is_taken));
    if (is_taken) return FERRY_OK;
    FERRY_TRY(ferry_impl_queue_prepare(queue, bytes, &kept));
    ferry_impl_queue_submit(queue, piece, memcpy(kept, data, bytes));
    return FERRY_OK;
}

// The failure takes its place in the order, so that earlier work still runs and earlier events
// pass.
typedef struct {
    ferry_status status;
    char message[FERRY_IMPL_QUEUE_MESSAGE_CAPACITY];
} queued_failure;

static ferry_status report_queued_failure(void *data) {
    const queued_failure *failure = data;
    return FERRY_FAIL(failure->status, "%s", failure->message);
}

bool ferry_impl_queue_fail(ferry_queue queue, ferry_status status) {
    const ferry_impl_queued_work piece = {.run = report_queued_failure};
    queued_failure failure = {.status = status};
    ferry_impl_copy_error(failure.message, sizeof failure.message);
    if (ferry_impl_queue_give(queue, piece, &failure, sizeof failure) == FERRY_OK) return true;

    // Without memory for a job, the failure waits for its turn here.
    if (ferry_impl_lock_live_queue(queue) != FERRY_OK)
        return report_queued_failure(&failure), false;
    while (queue->issued < queue->given) ferry_impl_await_queues();
    issue_in_call(queue, piece, &failure);
    ferry_impl_unlock_queues();
    return true;
}
