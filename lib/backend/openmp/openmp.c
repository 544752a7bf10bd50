#include "backend/openmp/openmp.h"

#include <pthread.h>

#include "abi/offload.h"
#include "base/error.h"

void *ferry_impl_openmp_allocate(ferry_space space, ferry_impl_memory_kind kind, size_t bytes) {
    const ferry_impl_offload_api *offload = ferry_impl_offload();
    return (kind == FERRY_IMPL_PINNED ? offload->allocate_pinned
                                      : offload->allocate)(bytes, space->device);
}

void ferry_impl_openmp_release(ferry_space space, ferry_impl_memory_kind kind, size_t bytes,
                               void *memory) {
    (void)bytes;
    const ferry_impl_offload_api *offload = ferry_impl_offload();
    (kind == FERRY_IMPL_PINNED ? offload->release_pinned : offload->release)(memory, space->device);
}

static int openmp_number(ferry_space space) {
    return ferry_impl_is_device(space) ? space->device : ferry_impl_offload()->host_device();
}

ferry_status ferry_impl_openmp_copy(const ferry_impl_device_stream *stream, ferry_space to_space,
                                    void *to, ferry_space from_space, const void *from,
                                    size_t bytes) {
    (void)stream;
    if (ferry_impl_offload()->copy(to, from, bytes, 0, 0, openmp_number(to_space),
                                   openmp_number(from_space)) == 0)
        return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_DEVICE,
                      "copying %zu bytes from '%s' to '%s' failed; check that each pointer "
                      "belongs to the space named for it",
                      bytes, from_space->name, to_space->name);
}

ferry_status ferry_impl_openmp_upload(const ferry_impl_device_stream *stream, void *to,
                                      const void *from, size_t bytes) {
    return ferry_impl_openmp_copy(stream, stream->space, to, ferry_host_space(), from, bytes);
}

ferry_status ferry_impl_openmp_clear(const ferry_impl_device_stream *stream, void *memory,
                                     size_t bytes) {
    static char zeros[256 << 10];
    for (size_t at = 0; at < bytes; at += sizeof zeros)
        FERRY_TRY(ferry_impl_openmp_upload(stream, (char *)memory + at, zeros,
                                           bytes - at < sizeof zeros ? bytes - at : sizeof zeros));
    return FERRY_OK;
}

static ferry_status launch_through_openmp(ferry_space space, const ferry_impl_kernel_call *call) {
    if (ferry_impl_offload_launch(space->device, call->kernel->entry->address, call->grid,
                                  call->parameters + 1, call->count - 1))
        return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_DEVICE,
                      "libomptarget declined to run it on '%s'; run ferry-info to see why",
                      space->name);
}

ferry_status ferry_impl_openmp_launch(const ferry_impl_device_stream *stream,
                                      ferry_impl_kernel_call *call) {
    if (!call->is_cooperative) return launch_through_openmp(stream->space, call);

    // Two grids whose blocks wait for each other could each hold half of a device for ever.
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;
    static bool is_taken[FERRY_IMPL_MAX_SPACES];
    const int index = stream->space->index;
    pthread_mutex_lock(&lock);
    while (is_taken[index]) pthread_cond_wait(&freed, &lock);
    is_taken[index] = true;
    pthread_mutex_unlock(&lock);
    const ferry_status status = launch_through_openmp(stream->space, call);
    pthread_mutex_lock(&lock);
    is_taken[index] = false;
    pthread_cond_broadcast(&freed);
    pthread_mutex_unlock(&lock);
    return status;
}
