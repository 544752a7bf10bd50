// A queue is a list of jobs and a thread that runs them. One lock guards all queues: a job takes
// many microseconds, and an event may be waited for from any of them.
#include "stream/queue.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/space.h"
#include "profile/profile.h"

enum { QUEUE_MESSAGE_CAPACITY = 1024, LONGEST_QUEUE = 1024 };

typedef struct queued_job {
    struct queued_job *next;
    ferry_impl_job_function *run;
    size_t capacity;
    max_align_t data[];
} queued_job;

struct ferry_impl_queue {
    struct ferry_impl_queue *next;
    uint64_t id;
    uint64_t given, done; // Counts of jobs.
    queued_job *first, *last, *spare;
    ferry_status status;
    uint64_t good; // Jobs before the one that failed.
    char message[QUEUE_MESSAGE_CAPACITY];
    bool is_closing;
    pthread_t thread;
    cpu_set_t cores; // The thread's share of the process's; empty if they are too few to share.
    int avoided_core;
};

static pthread_mutex_t queues_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queues_changed = PTHREAD_COND_INITIALIZER;
static _Atomic(ferry_queue) live_queues;
static _Thread_local bool is_queue_thread;

// These four need the lock.
static ferry_queue queue_with_id(uint64_t id) {
    ferry_queue queue = live_queues;
    while (queue && queue->id != id) queue = queue->next;
    return queue;
}

static bool queue_is_live(ferry_queue wanted) {
    ferry_queue queue = live_queues;
    while (queue && queue != wanted) queue = queue->next;
    return queue != NULL;
}

static void keep_queue_error(ferry_queue queue, ferry_status status, uint64_t good) {
    if (status == FERRY_OK || queue->status != FERRY_OK) return;
    queue->status = status;
    queue->good = good;
    ferry_impl_copy_error(queue->message, sizeof queue->message);
}

static ferry_status await_event(ferry_event event) {
    ferry_queue queue = NULL;
    while ((queue = queue_with_id(event.ferry_impl_queue)) &&
           queue->done < event.ferry_impl_position)
        pthread_cond_wait(&queues_changed, &queues_lock);
    if (!queue || queue->status == FERRY_OK || queue->good >= event.ferry_impl_position)
        return FERRY_OK;
    return FERRY_FAIL(queue->status, "%s", queue->message);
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

// Takes the lock, unless it fails.
static ferry_status lock_live_queue(ferry_queue queue) {
    pthread_mutex_lock(&queues_lock);
    if (queue_is_live(queue)) return FERRY_OK;
    pthread_mutex_unlock(&queues_lock);
    return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the queue %s; make one with ferry_queue_create",
                      queue ? "has been destroyed" : "is NULL");
}

static void *serve_queue(void *argument) {
    ferry_queue queue = argument;
    is_queue_thread = true;
    pthread_mutex_lock(&queues_lock);
    for (;;) {
        while (!queue->first && !queue->is_closing)
            pthread_cond_wait(&queues_changed, &queues_lock);
        queued_job *job = queue->first;
        if (!job) break;
        const bool is_skipped = queue->status != FERRY_OK;
        pthread_mutex_unlock(&queues_lock);
        const ferry_status status = is_skipped ? FERRY_OK : job->run(job->data);
        pthread_mutex_lock(&queues_lock);
        keep_queue_error(queue, status, queue->done++);
        queue->first = job->next;
        job->next = queue->spare;
        queue->spare = job;
        pthread_cond_broadcast(&queues_changed);
    }
    pthread_mutex_unlock(&queues_lock);
    return NULL;
}

ferry_status ferry_impl_queue_prepare(ferry_queue queue, size_t bytes, void **data) {
    FERRY_TRY(lock_live_queue(queue));
    // A caller that outruns the queue would otherwise fill the host's memory with jobs.
    while (queue->given - queue->done >= LONGEST_QUEUE && !is_queue_thread)
        pthread_cond_wait(&queues_changed, &queues_lock);
    queued_job *job = queue->spare;
    if (job) queue->spare = job->next;
    pthread_mutex_unlock(&queues_lock);
    if (!job || job->capacity < bytes) {
        free(job);
        job = malloc(sizeof *job + bytes);
        if (!job) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left for queued work");
        job->capacity = bytes;
    }
    *data = job->data;
    return FERRY_OK;
}

void ferry_impl_queue_submit(ferry_queue queue, ferry_impl_job_function *run, void *data) {
    queued_job *job = (queued_job *)(void *)((char *)data - offsetof(queued_job, data));
    job->run = run;
    job->next = NULL;
    pthread_mutex_lock(&queues_lock);
    if (!queue->first) avoid_callers_core(queue);
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
    queue->given++;
    pthread_cond_broadcast(&queues_changed);
    pthread_mutex_unlock(&queues_lock);
}

// The failure takes its place in the order, so that earlier work still runs and earlier events
// pass.
typedef struct {
    ferry_status status;
    char message[QUEUE_MESSAGE_CAPACITY];
} queued_failure;

static ferry_status report_queued_failure(void *data) {
    const queued_failure *failure = data;
    return FERRY_FAIL(failure->status, "%s", failure->message);
}

// Without memory for a job, the failure waits for its turn here.
static bool fail_queue_in_turn(ferry_queue queue, queued_failure *failure) {
    const bool is_live = lock_live_queue(queue) == FERRY_OK;
    report_queued_failure(failure);
    if (!is_live) return false;
    while (queue->first) pthread_cond_wait(&queues_changed, &queues_lock);
    keep_queue_error(queue, failure->status, queue->done);
    queue->done = ++queue->given;
    pthread_mutex_unlock(&queues_lock);
    return true;
}

bool ferry_impl_queue_fail(ferry_queue queue, ferry_status status) {
    queued_failure failure = {.status = status};
    ferry_impl_copy_error(failure.message, sizeof failure.message);
    void *data = NULL;
    if (ferry_impl_queue_prepare(queue, sizeof failure, &data) != FERRY_OK)
        return fail_queue_in_turn(queue, &failure);
    *(queued_failure *)data = failure;
    ferry_impl_queue_submit(queue, report_queued_failure, data);
    return true;
}

static ferry_status wait_for_queue(ferry_queue queue, bool takes_error) {
    FERRY_TRY(lock_live_queue(queue));
    const uint64_t id = queue->id;
    const ferry_status status = await_event((ferry_event){id, queue->given});
    if (status != FERRY_OK && takes_error) queue_with_id(id)->status = FERRY_OK;
    pthread_mutex_unlock(&queues_lock);
    return status;
}

ferry_status ferry_impl_queue_catch_up(ferry_queue queue) { return wait_for_queue(queue, false); }

ferry_status ferry_queue_wait(ferry_queue queue) {
    ferry_impl_interval interval = ferry_impl_profile_wait("ferry_queue_wait");
    const ferry_status status = wait_for_queue(queue, true);
    ferry_impl_interval_end(&interval);
    return status;
}

// Queues are listed newest first, and the list may change during each wait.
void ferry_impl_queues_settle(void) {
    if (!live_queues || is_queue_thread) return;
    pthread_mutex_lock(&queues_lock);
    for (uint64_t below = UINT64_MAX;;) {
        ferry_queue queue = live_queues;
        while (queue && queue->id >= below) queue = queue->next;
        if (!queue) break;
        below = queue->id;
        for (const uint64_t given = queue->given;
             (queue = queue_with_id(below)) && queue->done < given;)
            pthread_cond_wait(&queues_changed, &queues_lock);
    }
    pthread_mutex_unlock(&queues_lock);
}

ferry_event ferry_queue_event(ferry_queue queue) {
    pthread_mutex_lock(&queues_lock);
    const ferry_event event =
        queue_is_live(queue) ? (ferry_event){queue->id, queue->given} : (ferry_event){0, 0};
    pthread_mutex_unlock(&queues_lock);
    return event;
}

ferry_status ferry_event_wait(ferry_event event) {
    pthread_mutex_lock(&queues_lock);
    const ferry_status status = await_event(event);
    pthread_mutex_unlock(&queues_lock);
    return status;
}

bool ferry_event_reached(ferry_event event) {
    pthread_mutex_lock(&queues_lock);
    const ferry_queue queue = queue_with_id(event.ferry_impl_queue);
    const bool is_reached = !queue || queue->done >= event.ferry_impl_position;
    pthread_mutex_unlock(&queues_lock);
    return is_reached;
}

static ferry_status run_event_wait(void *event) { return ferry_event_wait(*(ferry_event *)event); }

ferry_status ferry_queue_after(ferry_queue queue, ferry_event event) {
    void *data = NULL;
    FERRY_TRY(ferry_impl_queue_prepare(queue, sizeof event, &data));
    *(ferry_event *)data = event;
    ferry_impl_queue_submit(queue, run_event_wait, data);
    return FERRY_OK;
}

ferry_status ferry_queue_destroy(ferry_queue *handle) {
    if (!handle)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "ferry_queue_destroy needs the address of a queue");
    ferry_queue queue = *handle;
    if (!queue) return FERRY_OK;
    FERRY_TRY(lock_live_queue(queue));
    const ferry_status status = await_event((ferry_event){queue->id, queue->given});
    ferry_queue before = live_queues;
    if (before == queue) {
        live_queues = queue->next;
    } else {
        while (before->next != queue) before = before->next;
        before->next = queue->next;
    }
    queue->is_closing = true;
    pthread_cond_broadcast(&queues_changed);
    pthread_mutex_unlock(&queues_lock);

    pthread_join(queue->thread, NULL);
    while (queue->spare) {
        queued_job *job = queue->spare;
        queue->spare = job->next;
        free(job);
    }
    free(queue);
    *handle = NULL;
    return status;
}

static void destroy_remaining_queues(void) {
    for (ferry_queue queue; (queue = live_queues);)
        if (ferry_queue_destroy(&queue) != FERRY_OK)
            ferry_impl_warn("queued work failed, and nothing waited for it: %s",
                            ferry_last_error());
}

ferry_status ferry_queue_create(ferry_queue *handle) {
    static uint64_t queues_made;
    if (!handle)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "ferry_queue_create needs the address of a queue");
    FERRY_TRY(ferry_impl_space_check(ferry_host_space()));
    ferry_queue queue = calloc(1, sizeof *queue);
    if (!queue || pthread_create(&queue->thread, NULL, serve_queue, queue) != 0) {
        free(queue);
        return FERRY_FAIL(FERRY_ERR_NOMEM,
                          "the host cannot start another thread for a queue; destroy some");
    }
    ferry_impl_at_finalize(destroy_remaining_queues);
    pthread_mutex_lock(&queues_lock);
    queue->id = ++queues_made;
    choose_queue_cores(queue);
    queue->next = live_queues;
    live_queues = queue;
    pthread_mutex_unlock(&queues_lock);
    *handle = queue;
    return FERRY_OK;
}
