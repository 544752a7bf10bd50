// Gives a kernel that the plug-in has rewritten the words of its captured structs as parameters.
#include <string.h>

#include "base/error.h"
#include "launch/kernel.h"

// A struct may end within its last word.
static bool read_word(const ferry_impl_kernel_args *arguments, ferry_impl_word place,
                      void **value) {
    if (place.argument >= arguments->count || !ferry_impl_is_aggregate(arguments, place.argument))
        return false;
    const int64_t offset = place.word * (int64_t)sizeof *value;
    const int64_t left = arguments->sizes[place.argument] - offset;
    if (left <= 0) return false;
    const char *bytes = (const char *)arguments->pointers[place.argument] + offset;
    if (left >= (int64_t)sizeof *value)
        memcpy((void *)value, bytes, sizeof *value);
    else
        memcpy((void *)value, bytes, (size_t)left);
    return true;
}

static ferry_status fail_on_other_captures(void) {
    return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                      "its body captures other variables on the GPU than on the host; use the same "
                      "ones, in the same order, on both sides of each #if");
}

ferry_status ferry_impl_spread_arguments(const ferry_impl_metadata *metadata,
                                         ferry_impl_kernel_args *arguments,
                                         ferry_impl_argument_lists *lists) {
    uint32_t count = arguments->count;
    if (count + 1 + metadata->word_count > FERRY_IMPL_MOST_PARAMETERS)
        return fail_on_other_captures();
    for (uint32_t n = 0; n < count; n++) {
        if (ferry_impl_is_aggregate(arguments, n) && !metadata->needs_memory[n])
            ferry_impl_set_literal(lists, n, NULL);
        else
            ferry_impl_copy_argument(lists, arguments, n);
    }
    ferry_impl_set_literal(lists, count++,
                           (void *)metadata->checksum); // NOLINT(performance-no-int-to-ptr)
    for (uint32_t w = 0; w < metadata->word_count; w++) {
        void *value = NULL;
        if (!read_word(arguments, metadata->words[w], &value)) return fail_on_other_captures();
        ferry_impl_set_literal(lists, count++, value);
    }
    ferry_impl_use_lists(arguments, lists, count);
    return FERRY_OK;
}
