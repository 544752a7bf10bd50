// A device launch that is given to a queue. The job is a copy of the launch and of all that it
// captured. It borrows a workspace only when its turn comes, so a long queue holds no device
// memory.
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "launch/kernel.h"
#include "launch/plan.h"
#include "stream/queue.h"

enum { DEFERRED_LABEL_CAPACITY = 256 };

typedef struct {
    ferry_impl_launch launch;
    ferry_impl_kernel kernel;
    int64_t *location[FERRY_IMPL_MAX_REDUCERS][FERRY_IMPL_MAX_RANGES];
    char label[DEFERRED_LABEL_CAPACITY];
    max_align_t arguments[]; // Three lists, and then each aggregate.
} deferred_launch;

static size_t deferred_room(size_t bytes) {
    return (size_t)ferry_impl_round_up((int64_t)bytes, sizeof(max_align_t));
}

static size_t bytes_of_arguments(const ferry_impl_kernel_args *arguments) {
    size_t bytes = 3 * deferred_room(arguments->count * sizeof(int64_t));
    for (uint32_t n = 0; n < arguments->count; n++)
        if (ferry_impl_is_aggregate(arguments, n))
            bytes += deferred_room((size_t)arguments->sizes[n]);
    return bytes;
}

static void *append_deferred(unsigned char **end, const void *bytes, size_t size) {
    void *copy = memcpy(*end, bytes, size);
    *end += deferred_room(size);
    return copy;
}

// The types and names are constants of the program; the rest lies on the caller's stack.
static void keep_arguments(ferry_impl_kernel_args *arguments, unsigned char *end) {
    arguments->bases =
        (void **)append_deferred(&end, (void *)arguments->bases, arguments->count * sizeof(void *));
    arguments->pointers = (void **)append_deferred(&end, (void *)arguments->pointers,
                                                   arguments->count * sizeof(void *));
    arguments->sizes = append_deferred(&end, arguments->sizes, arguments->count * sizeof(int64_t));
    for (uint32_t n = 0; n < arguments->count; n++)
        if (ferry_impl_is_aggregate(arguments, n))
            arguments->bases[n] = arguments->pointers[n] =
                append_deferred(&end, arguments->pointers[n], (size_t)arguments->sizes[n]);
}

static ferry_status run_deferred_launch(void *data) {
    deferred_launch *job = data;
    return ferry_impl_launch_now(&job->launch, job->kernel);
}

ferry_status ferry_impl_defer_launch(const ferry_impl_launch *launch, ferry_impl_kernel kernel) {
    void *data = NULL;
    FERRY_TRY(ferry_impl_queue_prepare(
        launch->on_queue, sizeof(deferred_launch) + bytes_of_arguments(&kernel.arguments), &data));
    deferred_launch *job = data;
    job->launch = *launch;
    job->kernel = kernel;
    keep_arguments(&job->kernel.arguments, (unsigned char *)job->arguments);
    job->launch.work = job->kernel.arguments.pointers[0]; // Every kernel captures it first.
    if (launch->label) {
        snprintf(job->label, sizeof job->label, "%s", launch->label);
        job->launch.label = job->label;
    }
    for (int slot = 0; slot < launch->reducers; slot++) {
        ferry_impl_outputs *outputs = &job->launch.reduction[slot].outputs;
        for (int axis = 0; axis < outputs->locations; axis++)
            job->location[slot][axis] = outputs->location[axis];
        outputs->location = job->location[slot];
    }
    ferry_impl_queue_submit(launch->on_queue, run_deferred_launch, job);
    return FERRY_OK;
}
