#include "cuda_api/session.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include <ferry/async.h>

enum { CUDA_TEXT_CAPACITY = 768 };

static pthread_mutex_t cuda_session_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool cuda_has_started, cuda_launch_is_ignored;
static char cuda_ignored_text[CUDA_TEXT_CAPACITY];

static _Thread_local struct {
    ferry_impl_cuda_error pending; // Until cudaGetLastError.
    ferry_impl_cuda_error described; // The one that `text` explains.
    char text[CUDA_TEXT_CAPACITY];
} cuda_failure;

#define NAME_CASE(ours, theirs, number, meaning) \
    case number:                                 \
        return "cuda" #theirs;
#define MEANING_CASE(ours, theirs, number, meaning) \
    case number:                                    \
        return meaning;

const char *ferry_impl_cuda_error_name(ferry_impl_cuda_error error) {
    switch (error) { FERRY_IMPL_CUDA_ERRORS(NAME_CASE) }
    return "unrecognized error code";
}

static const char *cuda_error_meaning(ferry_impl_cuda_error error) {
    switch (error) { FERRY_IMPL_CUDA_ERRORS(MEANING_CASE) }
    return "unrecognized error code";
}

const char *ferry_impl_cuda_error_text(ferry_impl_cuda_error error) {
    const bool is_described = error != FERRY_IMPL_CUDA_SUCCESS && error == cuda_failure.described;
    return is_described ? cuda_failure.text : cuda_error_meaning(error);
}

ferry_impl_cuda_error ferry_impl_cuda_record(ferry_impl_cuda_error error) {
    const size_t used = (size_t)snprintf(cuda_failure.text, sizeof cuda_failure.text,
                                         "%s: ", cuda_error_meaning(error));
    ferry_impl_copy_error(cuda_failure.text + used, sizeof cuda_failure.text - used);
    return cuda_failure.pending = cuda_failure.described = error;
}

ferry_impl_cuda_error ferry_impl_cuda_record_status(ferry_status status) {
    switch (status) {
    case FERRY_OK:
        return FERRY_IMPL_CUDA_SUCCESS;
    case FERRY_ERR_NOMEM:
        return ferry_impl_cuda_record(FERRY_IMPL_CUDA_NO_MEMORY);
    case FERRY_ERR_SPACE:
        return ferry_impl_cuda_record(FERRY_IMPL_CUDA_NO_IMAGE);
    case FERRY_ERR_STATE:
        return ferry_impl_cuda_record(FERRY_IMPL_CUDA_NO_DEVICE);
    case FERRY_ERR_LIMIT:
        return ferry_impl_cuda_record(FERRY_IMPL_CUDA_NO_RESOURCES);
    case FERRY_ERR_DEVICE:
        return ferry_impl_cuda_record(FERRY_IMPL_CUDA_FAILURE);
    default:
        return ferry_impl_cuda_record(FERRY_IMPL_CUDA_BAD_VALUE);
    }
}

ferry_impl_cuda_error ferry_impl_cuda_last_error(bool clear) {
    const ferry_impl_cuda_error error = cuda_failure.pending;
    if (error != FERRY_IMPL_CUDA_SUCCESS) cuda_launch_is_ignored = false;
    if (clear) cuda_failure.pending = FERRY_IMPL_CUDA_SUCCESS;
    return error;
}

__attribute__((destructor)) static void warn_of_ignored_launch(void) {
    if (cuda_launch_is_ignored)
        ferry_impl_warn("a launch failed, and cudaGetLastError was never asked: %s",
                        cuda_ignored_text);
}

void ferry_impl_cuda_warn_if_ignored(void) {
    pthread_mutex_lock(&cuda_session_lock);
    if (!atomic_exchange(&cuda_launch_is_ignored, true))
        snprintf(cuda_ignored_text, sizeof cuda_ignored_text, "%s", cuda_failure.text);
    pthread_mutex_unlock(&cuda_session_lock);
}

// These calls hold a count of their own, so that another user's ferry_finalize frees nothing.
ferry_impl_cuda_error ferry_impl_cuda_start(const void *stream) {
    if (stream)
        return FERRY_CUDA_FAIL(BAD_HANDLE, "Ferry has only the null stream; pass 0 as the stream");
    if (cuda_has_started) return FERRY_IMPL_CUDA_SUCCESS;
    pthread_mutex_lock(&cuda_session_lock);
    const ferry_status status = cuda_has_started ? FERRY_OK : ferry_init(NULL);
    cuda_has_started = status == FERRY_OK;
    pthread_mutex_unlock(&cuda_session_lock);
    if (status == FERRY_OK || status == FERRY_ERR_NOMEM)
        return ferry_impl_cuda_record_status(status);
    return ferry_impl_cuda_record(FERRY_IMPL_CUDA_NO_DEVICE);
}

ferry_impl_cuda_error ferry_impl_cuda_reset(void) {
    pthread_mutex_lock(&cuda_session_lock);
    ferry_status status = FERRY_OK;
    if (atomic_exchange(&cuda_has_started, false)) {
        ferry_impl_cuda_free_all_memory();
        ferry_impl_cuda_destroy_all_events();
        status = ferry_finalize();
    }
    pthread_mutex_unlock(&cuda_session_lock);
    return ferry_impl_cuda_record_status(status);
}

ferry_impl_cuda_error ferry_impl_cuda_select(int device) {
    if (device != 0)
        return FERRY_CUDA_FAIL(BAD_DEVICE,
                               "there is no device %d: device 0 is Ferry's default space; choose "
                               "that with FERRY_SPACE, as in nvidia:1",
                               device);
    return ferry_impl_cuda_start(NULL);
}

ferry_impl_cuda_error ferry_impl_cuda_tell(int *answer, int value) {
    if (!answer) return FERRY_CUDA_FAIL(BAD_VALUE, "the address for the answer is NULL");
    *answer = 0;
    FERRY_CUDA_TRY(ferry_impl_cuda_start(NULL));
    *answer = value;
    return FERRY_IMPL_CUDA_SUCCESS;
}

ferry_impl_cuda_error ferry_impl_cuda_synchronize(const void *stream) {
    FERRY_CUDA_TRY(ferry_impl_cuda_start(stream));
    return ferry_impl_cuda_record_status(ferry_fence(ferry_default_space()));
}
