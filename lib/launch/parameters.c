// A kernel's parameters: one for the back end, one for each capture, and then those that the
// plug-in has added, which are a checksum and the words that it reads from captured structs.
#include <string.h>

#include "base/error.h"
#include "launch/arguments.h"
#include "launch/dense.h"
#include "launch/device.h"

// A struct may end within its last word.
static bool read_word(ferry_impl_captures captures, ferry_impl_word place, uint64_t *value) {
    if (place.argument >= captures.count) return false;
    const ferry_impl_capture capture = captures.item[place.argument];
    const size_t offset = place.word * sizeof *value;
    if (!capture.memory || offset >= capture.value) return false;
    const char *bytes = (const char *)capture.memory + offset;
    if (__builtin_expect(capture.value - offset >= sizeof *value, true)) {
        memcpy(value, bytes, sizeof *value);
    } else {
        *value = 0;
        memcpy(value, bytes, capture.value - offset);
    }
    return true;
}

static ferry_status fail_on_other_captures(void) {
    return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                      "its body captures other variables on the GPU than on the host; use the same "
                      "ones on both sides of each #if");
}

static ferry_status append_words(const ferry_impl_kernel *kernel, ferry_impl_captures captures,
                                 ferry_impl_kernel_call *call) {
    const ferry_impl_metadata *metadata = kernel->metadata;
    if (call->count + metadata->word_count > FERRY_IMPL_MOST_PARAMETERS)
        return fail_on_other_captures();
    call->parameters[call->count++] = metadata->checksum + kernel->is_dense;
    uint64_t *words = &call->parameters[call->count];
    const uint32_t count = metadata->word_count;
    for (uint32_t w = 0; w < count; w++)
        if (!read_word(captures, metadata->words[w], &words[w])) return fail_on_other_captures();
    call->count += count;
    if (kernel->is_dense) ferry_impl_rebase_views(metadata, captures, words);
    return FERRY_OK;
}

ferry_status ferry_impl_make_parameters(const ferry_impl_device_launch *job,
                                        ferry_impl_kernel_call *call) {
    const ferry_impl_metadata *metadata = job->kernel->metadata;
    ferry_impl_argument in_memory[FERRY_IMPL_MOST_PARAMETERS];
    uint32_t count = 0;
    call->parameters[0] = 0;
    call->count = 1;
    for (uint32_t n = 0; n < job->captures.count; n++) {
        const ferry_impl_capture capture = job->captures.item[n];
        uint64_t *parameter = &call->parameters[call->count++];
        *parameter = capture.memory ? 0 : capture.value;
        if (capture.memory && (!metadata || metadata->needs_memory[n]))
            in_memory[count++] = (ferry_impl_argument){capture.memory, capture.value, parameter};
    }
    if (metadata) FERRY_TRY(append_words(job->kernel, job->captures, call));
    if (count == 0) return FERRY_OK;
    ferry_impl_launch *launch = job->launch;
    if (!launch->workspace)
        FERRY_TRY(ferry_impl_workspace_borrow(launch->space, &launch->workspace));
    return ferry_impl_place_arguments(launch->workspace, in_memory, count);
}
