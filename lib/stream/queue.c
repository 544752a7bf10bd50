// Making, waiting for and destroying queues.
#include <stdlib.h>

#include "base/error.h"
#include "base/lifetime.h"
#include "stream/queue_state.h"
#include "stream/timing.h"

struct ferry_impl_queues ferry_impl_queues = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                              NULL};

ferry_queue ferry_impl_queue_with_id(uint64_t id) {
    ferry_queue queue = ferry_impl_queues.live;
    while (queue && queue->id != id) queue = queue->next;
    return queue;
}

ferry_status ferry_impl_lock_live_queue(ferry_queue wanted) {
    ferry_impl_lock_queues();
    for (ferry_queue queue = ferry_impl_queues.live; queue; queue = queue->next)
        if (queue == wanted) return FERRY_OK;
    ferry_impl_unlock_queues();
    if (wanted) FERRY_TRY(ferry_impl_check_not_forked("its parent's queues"));
    return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the queue %s; make one with ferry_queue_create",
                      wanted ? "has been destroyed" : "is NULL");
}

void ferry_impl_keep_queue_error(ferry_queue queue, ferry_status status, uint64_t position) {
    if (status == FERRY_OK || (queue->status != FERRY_OK && queue->good < position)) return;
    queue->status = status;
    queue->good = position - 1;
    ferry_impl_copy_error(queue->message, sizeof queue->message);
}

ferry_status ferry_impl_queue_error_by(ferry_queue queue, uint64_t position) {
    if (queue->status == FERRY_OK || queue->good >= position) return FERRY_OK;
    return FERRY_FAIL(queue->status, "%s", queue->message);
}

void ferry_impl_count_foreign_work(ferry_queue queue) {
    if (!queue->is_exposed) return;
    queue->given++;
    queue->last_on_stream = ++queue->issued;
}

static ferry_status finish_queue(ferry_queue queue) {
    ferry_impl_count_foreign_work(queue);
    const uint64_t position = queue->given;
    ferry_impl_queue_reach(queue, position, FERRY_IMPL_BLOCK_UNTIL_DONE);
    return ferry_impl_queue_error_by(queue, position);
}

static ferry_status wait_for_queue(ferry_queue queue, bool takes_error) {
    FERRY_TRY(ferry_impl_lock_live_queue(queue));
    const ferry_status status = finish_queue(queue);
    if (status != FERRY_OK && takes_error) queue->status = FERRY_OK;
    ferry_impl_unlock_queues();
    ferry_impl_collect_times();
    return status;
}

ferry_status ferry_impl_queue_catch_up(ferry_queue queue) {
    ferry_impl_await_unqueued_work();
    return wait_for_queue(queue, false);
}

ferry_status ferry_queue_wait(ferry_queue queue) {
    ferry_impl_interval interval = ferry_impl_profile_wait("ferry_queue_wait");
    const ferry_status status = wait_for_queue(queue, true);
    ferry_impl_interval_end(&interval);
    return status;
}

static void warn_of_lost_error(void) {
    ferry_impl_warn("queued work failed, and nothing waited for it: %s", ferry_last_error());
}

// The list may change during each wait. At exit, a stream of the user's may be gone already.
static void finish_all_queues(bool is_exiting) {
    if (!ferry_impl_queues.live || ferry_impl_current_queue_context()) return;
    ferry_impl_lock_queues();
    for (uint64_t below = UINT64_MAX;;) {
        ferry_queue queue = ferry_impl_queues.live;
        while (queue && queue->id >= below) queue = queue->next;
        if (!queue) break;
        below = queue->id;
        if (!is_exiting) ferry_impl_count_foreign_work(queue);
        ferry_impl_queue_reach(queue, queue->given, FERRY_IMPL_BLOCK_UNTIL_DONE);
        if (is_exiting && ferry_impl_queue_error_by(queue, queue->given)) warn_of_lost_error();
    }
    ferry_impl_unlock_queues();
}

void ferry_impl_queues_settle(void) { finish_all_queues(false); }
static void finish_queues_at_exit(void) { finish_all_queues(true); }

static void unlist_queue(ferry_queue queue) {
    ferry_queue before = ferry_impl_queues.live;
    if (before == queue) {
        ferry_impl_queues.live = queue->next;
        return;
    }
    while (before->next != queue) before = before->next;
    before->next = queue->next;
}

ferry_status ferry_queue_destroy(ferry_queue *handle) {
    if (!handle)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "ferry_queue_destroy needs the address of a queue");
    ferry_queue queue = *handle;
    if (!queue) return FERRY_OK;
    FERRY_TRY(ferry_impl_lock_live_queue(queue));
    const ferry_status status = finish_queue(queue);
    unlist_queue(queue);
    ferry_impl_queue_reach(queue, queue->given, FERRY_IMPL_BLOCK_UNTIL_DONE);
    queue->is_closing = true;
    ferry_impl_wake_queues();
    while (queue->waiters > 0) ferry_impl_await_queues();
    ferry_impl_unlock_queues();

    ferry_impl_dismiss_queue_thread(queue);
    ferry_impl_collect_times();
    for (int index = 0; index < FERRY_IMPL_MAX_SPACES; index++)
        if (queue->context.stream[index]) ferry_impl_stream_close(queue->context.stream[index]);
    free(queue);
    *handle = NULL;
    return status;
}

static void destroy_remaining_queues(void) {
    for (ferry_queue queue; (queue = ferry_impl_queues.live);)
        if (ferry_queue_destroy(&queue) != FERRY_OK) warn_of_lost_error();
}

static void forget_parents_queues(void) {
    ferry_impl_queues =
        (struct ferry_impl_queues){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL};
}

static void prepare_queues_for_forks(void) { pthread_atfork(NULL, NULL, forget_parents_queues); }

ferry_status ferry_queue_create(ferry_queue *handle) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static uint64_t queues_made;
    if (!handle)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "ferry_queue_create needs the address of a queue");
    FERRY_TRY(ferry_impl_check_running());
    ferry_queue queue = calloc(1, sizeof *queue);
    if (!queue) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left for a queue");
    pthread_once(&once, prepare_queues_for_forks);
    ferry_impl_at_finalize(destroy_remaining_queues);
    ferry_impl_finish_at_exit(finish_queues_at_exit);
    ferry_impl_lock_queues();
    queue->id = ++queues_made;
    queue->next = ferry_impl_queues.live;
    ferry_impl_queues.live = queue;
    ferry_impl_unlock_queues();
    *handle = queue;
    return FERRY_OK;
}

static ferry_status check_space_has_streams(ferry_space space) {
    FERRY_TRY(ferry_impl_space_check(space));
    if (ferry_impl_has_streams(space)) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "space '%s' has no streams; use ferry_queue_create and ferry_queue_wait",
                      space->name);
}

// From here on no piece becomes a job, so the stream has all the queue's work when a call returns.
static ferry_status expose_queue(ferry_queue queue, ferry_space space, ferry_impl_stream_kind kind,
                                 void **native) {
    ferry_impl_stream **stream = &queue->context.stream[space->index];
    if (queue->is_exposed && queue->stream != *stream)
        return FERRY_FAIL(FERRY_ERR_STATE,
                          "the queue is already a stream of '%s'; make another for '%s'",
                          ferry_impl_device_stream_of(queue->stream)->space->name, space->name);
    while (!queue->is_exposed && (queue->issued < queue->given ||
                                  (queue->reached < queue->given && queue->stream != *stream)))
        ferry_impl_queue_reach(queue, queue->given, FERRY_IMPL_BLOCK_UNTIL_DONE);
    if (!*stream) FERRY_TRY(ferry_impl_stream_open(space, kind, *native, stream));
    queue->stream = *stream;
    queue->is_exposed = true;
    *native = ferry_impl_stream_expose(*stream);
    return FERRY_OK;
}

ferry_status ferry_queue_wrap(ferry_queue *handle, ferry_space space, void *stream) {
    if (!handle)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "ferry_queue_wrap needs the address of a queue");
    ferry_queue queue = NULL;
    FERRY_TRY(check_space_has_streams(space));
    FERRY_TRY(ferry_queue_create(&queue));
    ferry_impl_lock_queues();
    const ferry_status status = expose_queue(queue, space, FERRY_IMPL_WRAPPED_STREAM, &stream);
    ferry_impl_unlock_queues();
    if (status == FERRY_OK)
        *handle = queue;
    else
        (void)ferry_queue_destroy(&queue);
    return status;
}

ferry_status ferry_queue_stream(ferry_queue queue, ferry_space space, void **stream) {
    if (!stream)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the stream's address is NULL; pass &stream");
    void *native = NULL;
    FERRY_TRY(check_space_has_streams(space));
    FERRY_TRY(ferry_impl_lock_live_queue(queue));
    const ferry_status status = expose_queue(queue, space, FERRY_IMPL_QUEUE_STREAM, &native);
    ferry_impl_unlock_queues();
    if (status == FERRY_OK) *stream = native;
    return status;
}
