// CUDA's events. Recording one waits for all earlier work, so it holds the host's time.
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include <ferry/profile.h>

#include "cuda_api/session.h"

struct ferry_impl_cuda_event {
    bool is_recorded;
    ferry_timer time;
};

static pthread_mutex_t cuda_events_lock = PTHREAD_MUTEX_INITIALIZER;
static void *cuda_events; // The root of a tsearch tree.

static int compare_cuda_events(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

ferry_impl_cuda_error ferry_impl_cuda_event_check(const ferry_impl_cuda_event *event) {
    pthread_mutex_lock(&cuda_events_lock);
    const bool exists = tfind(event, &cuda_events, compare_cuda_events);
    pthread_mutex_unlock(&cuda_events_lock);
    if (exists) return FERRY_IMPL_CUDA_SUCCESS;
    return FERRY_CUDA_FAIL(BAD_HANDLE,
                           "the event did not come from cudaEventCreate, or has been destroyed");
}

ferry_impl_cuda_error ferry_impl_cuda_event_create(ferry_impl_cuda_event **event) {
    FERRY_CUDA_TRY(ferry_impl_cuda_start(NULL));
    if (!event) return FERRY_CUDA_FAIL(BAD_VALUE, "the address for the new event is NULL");
    ferry_impl_cuda_event *created = calloc(1, sizeof *created);
    pthread_mutex_lock(&cuda_events_lock);
    const bool is_listed = created && tsearch(created, &cuda_events, compare_cuda_events);
    pthread_mutex_unlock(&cuda_events_lock);
    if (!is_listed) return free(created), FERRY_CUDA_FAIL(NO_MEMORY, "the host is out of memory");
    *event = created;
    return FERRY_IMPL_CUDA_SUCCESS;
}

ferry_impl_cuda_error ferry_impl_cuda_event_destroy(ferry_impl_cuda_event *event) {
    FERRY_CUDA_TRY(ferry_impl_cuda_event_check(event));
    pthread_mutex_lock(&cuda_events_lock);
    tdelete(event, &cuda_events, compare_cuda_events);
    pthread_mutex_unlock(&cuda_events_lock);
    free(event);
    return FERRY_IMPL_CUDA_SUCCESS;
}

void ferry_impl_cuda_destroy_all_events(void) {
    pthread_mutex_lock(&cuda_events_lock);
    tdestroy(cuda_events, free);
    cuda_events = NULL;
    pthread_mutex_unlock(&cuda_events_lock);
}

ferry_impl_cuda_error ferry_impl_cuda_event_record(ferry_impl_cuda_event *event,
                                                   const void *stream) {
    FERRY_CUDA_TRY(ferry_impl_cuda_synchronize(stream));
    FERRY_CUDA_TRY(ferry_impl_cuda_event_check(event));
    *event = (ferry_impl_cuda_event){.is_recorded = true, .time = ferry_timer_start()};
    return FERRY_IMPL_CUDA_SUCCESS;
}

ferry_impl_cuda_error ferry_impl_cuda_event_elapsed(float *milliseconds,
                                                    const ferry_impl_cuda_event *start,
                                                    const ferry_impl_cuda_event *stop) {
    if (!milliseconds) return FERRY_CUDA_FAIL(BAD_VALUE, "the address for the time is NULL");
    FERRY_CUDA_TRY(ferry_impl_cuda_event_check(start));
    FERRY_CUDA_TRY(ferry_impl_cuda_event_check(stop));
    if (!start->is_recorded || !stop->is_recorded)
        return FERRY_CUDA_FAIL(BAD_HANDLE, "call cudaEventRecord on both events first");
    *milliseconds = (float)((double)(stop->time.nanoseconds - start->time.nanoseconds) * 1e-6);
    return FERRY_IMPL_CUDA_SUCCESS;
}
