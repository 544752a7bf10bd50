// FERRY_ASYNC, FERRY_BATCH and ferry_fence.
#include "stream/current.h"

#include <pthread.h>
#include <stdlib.h>

#include <ferry/async.h>

#include "base/error.h"
#include "base/lifetime.h"
#include "stream/timing.h"

static _Thread_local struct {
    ferry_impl_queue_context *queue;
    struct {
        uint32_t blocks, batches; // How many the thread is inside; a batch counts as both.
    } depth[FERRY_IMPL_MAX_SPACES];
} this_thread;

static _Atomic uint64_t deferred_until[FERRY_IMPL_MAX_SPACES], spaces_that_defer;
static void (*_Atomic finish_queues)(void);

ferry_impl_queue_context *ferry_impl_swap_queue_context(ferry_impl_queue_context *context) {
    ferry_impl_queue_context *earlier = this_thread.queue;
    this_thread.queue = context;
    return earlier;
}

ferry_impl_queue_context *ferry_impl_current_queue_context(void) { return this_thread.queue; }

ferry_status ferry_impl_current_stream(ferry_space space, ferry_impl_stream **stream) {
    *stream = NULL;
    if (!ferry_impl_is_device(space)) return FERRY_OK;
    if (!this_thread.queue) return ferry_impl_shared_stream(space, stream);
    ferry_impl_stream **own = &this_thread.queue->stream[space->index];
    if (!*own) FERRY_TRY(ferry_impl_stream_open(space, FERRY_IMPL_QUEUE_STREAM, NULL, own));
    *stream = *own;
    return FERRY_OK;
}

bool ferry_impl_can_defer(ferry_space space) {
    const ferry_impl_observer *observer = ferry_impl_the_observer;
    return ferry_impl_has_streams(space) && !(observer && observer->wants_waits);
}

bool ferry_impl_defers(ferry_space space) {
    if (!ferry_impl_can_defer(space)) return false;
    return this_thread.queue ? this_thread.queue->defers
                             : this_thread.depth[space->index].blocks > 0;
}

bool ferry_impl_holds(ferry_space space) {
    return !this_thread.queue && this_thread.depth[space->index].batches > 0;
}

ferry_status ferry_impl_leave_running(ferry_impl_stream *stream) {
    const ferry_space space = ferry_impl_device_stream_of(stream)->space;
    if (this_thread.queue) return FERRY_OK;
    const uint64_t position = ferry_impl_stream_now(stream).position;
    for (uint64_t known = deferred_until[space->index]; known < position;)
        if (atomic_compare_exchange_weak(&deferred_until[space->index], &known, position)) break;
    return FERRY_OK;
}

static ferry_impl_stream_point deferred_work(int index) {
    return (ferry_impl_stream_point){ferry_impl_shared_stream_at(index), deferred_until[index]};
}

static ferry_status follow_shared_stream(ferry_space space, ferry_impl_stream_point point) {
    ferry_impl_stream_point *followed = &this_thread.queue->followed;
    if (followed->stream == point.stream && followed->position >= point.position) return FERRY_OK;
    ferry_impl_stream *own = NULL;
    void *event = NULL;
    FERRY_TRY(ferry_impl_current_stream(space, &own));
    FERRY_TRY(ferry_impl_stream_record(point.stream, false, &event));
    const ferry_status status = ferry_impl_stream_follow(own, event);
    space->backend->destroy_event(space, event);
    if (status == FERRY_OK) *followed = point;
    return status;
}

ferry_status ferry_impl_follow_unqueued_work(ferry_space space) {
    for (uint64_t rest = spaces_that_defer; rest; rest &= rest - 1) {
        const int index = __builtin_ctzll(rest);
        const ferry_impl_stream_point point = deferred_work(index);
        if (!space || space->index != index)
            ferry_impl_await_point(point);
        else if (!ferry_impl_is_passed(point, NULL))
            FERRY_TRY(follow_shared_stream(space, point));
    }
    return FERRY_OK;
}

void ferry_impl_await_unqueued_work(void) { (void)ferry_impl_follow_unqueued_work(NULL); }

void ferry_impl_settle(ferry_space space) {
    if (!ferry_impl_is_device(space)) return;
    if (this_thread.queue && this_thread.queue->stream[space->index])
        ferry_impl_stream_settle(this_thread.queue->stream[space->index]);
    ferry_impl_await_point(deferred_work(space->index));
}

static ferry_status wait_for_shared_stream(int index) {
    ferry_impl_stream *stream = ferry_impl_shared_stream_at(index);
    const ferry_status status = stream ? ferry_impl_stream_wait(stream) : FERRY_OK;
    ferry_impl_collect_times();
    return status;
}

ferry_status ferry_impl_fence_all(void) {
    if (ferry_impl_is_forked()) return FERRY_OK;
    for (uint64_t rest = spaces_that_defer; rest; rest &= rest - 1)
        FERRY_TRY(wait_for_shared_stream(__builtin_ctzll(rest)));
    return FERRY_OK;
}

static ferry_status fence_as(const char *name, ferry_space space) {
    if (!ferry_impl_has_streams(space)) return FERRY_OK;
    ferry_impl_interval interval = ferry_impl_profile_wait(name);
    const ferry_status status = wait_for_shared_stream(space->index);
    ferry_impl_interval_end(&interval);
    return status;
}

ferry_status ferry_fence(ferry_space space) {
    FERRY_TRY(ferry_impl_space_check(space));
    return fence_as("ferry_fence", space);
}

static void finish_all_work(void) {
    if (ferry_impl_is_forked()) return;
    if (finish_queues) finish_queues();
    ferry_impl_await_unqueued_work();
    ferry_impl_collect_times();
}

// It is registered after the drivers' own handlers, and so runs before them.
static void register_exit_handler(void) { (void)atexit(finish_all_work); }

void ferry_impl_finish_at_exit(void (*finish)(void)) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (finish) finish_queues = finish;
    pthread_once(&once, register_exit_handler);
}

ferry_impl_async_block ferry_impl_async_enter(ferry_space space, bool is_batch, const char *file,
                                              int line) {
    const ferry_status status = ferry_impl_space_check(space);
    if (status != FERRY_OK) {
        ferry_impl_set_error("%s:%d: %s: %s", file, line, is_batch ? "FERRY_BATCH" : "FERRY_ASYNC",
                             ferry_last_error());
        ferry_impl_raise(status);
    }
    if (status != FERRY_OK || !ferry_impl_has_streams(space))
        return (ferry_impl_async_block){.running = true};
    if (!(spaces_that_defer >> space->index & 1)) {
        ferry_impl_finish_at_exit(NULL);
        spaces_that_defer |= UINT64_C(1) << space->index;
    }
    this_thread.depth[space->index].blocks++;
    this_thread.depth[space->index].batches += is_batch;
    return (ferry_impl_async_block){space, is_batch, true};
}

void ferry_impl_async_leave_running(ferry_space space) { this_thread.depth[space->index].blocks--; }

void ferry_impl_async_leave(const ferry_impl_async_block *block) {
    const ferry_space space = block->space;
    if (!space) return;
    const bool is_outermost = --this_thread.depth[space->index].blocks == 0;
    const bool ends_batch = block->is_batch && --this_thread.depth[space->index].batches == 0;
    ferry_impl_stream *stream = ferry_impl_shared_stream_at(space->index);
    if (!stream || ferry_impl_is_forked()) return;
    const ferry_status status =
        is_outermost
            ? fence_as(block->is_batch ? "end of FERRY_BATCH" : "end of FERRY_ASYNC", space)
        : ends_batch ? ferry_impl_stream_flush(stream)
                     : FERRY_OK;
    if (status != FERRY_OK) ferry_impl_raise(status);
}
