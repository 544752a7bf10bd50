// Putting faults, and a device's messages, into words.
#ifndef FERRY_LIB_CHECKED_FAULT_H
#define FERRY_LIB_CHECKED_FAULT_H

#include <stdio.h>

#include <ferry/impl/checked.h>

// Sets the thread's message, and returns the fault's status. `device` is NULL for host code.
ferry_status ferry_impl_describe_access(const ferry_impl_fault *fault, ferry_space device);
ferry_status ferry_impl_describe_assertion(const char *file, int line, const char *text,
                                           const char *message);

// Adds to the thread's message how many faults followed the first, if any did.
void ferry_impl_mention_later_faults(uint64_t faults);

typedef struct {
    char text[512];
} ferry_impl_phrase;

// "(3, 4)"
ferry_impl_phrase ferry_impl_describe_indices(const int64_t *index, int rank);

// "view 'label'", and then the spelling in the source if that differs.
ferry_impl_phrase ferry_impl_describe_view(uint64_t id, const char *text);

// Formats what ferry_impl_pack_message made, as far as `size` bytes of it reach.
void ferry_impl_print_message(FILE *file, const char *packed, size_t size);

#endif
