// The captured structs that a kernel reads from memory: the tables that a body indexes, or all of
// them where the plug-in has not made parameters of their words.
#ifndef FERRY_LIB_LAUNCH_ARGUMENTS_H
#define FERRY_LIB_LAUNCH_ARGUMENTS_H

#include "launch/workspace.h"

typedef struct {
    const void *memory;
    size_t bytes;
    uint64_t *parameter; // Gets the address of the device's copy.
} ferry_impl_argument;

// Copies the structs to the device, aligned to 16 bytes, unless it still has the same bytes.
ferry_status ferry_impl_place_arguments(ferry_impl_workspace *workspace,
                                        const ferry_impl_argument *arguments, uint32_t count);

// After this, placing up to 4 KiB needs no more memory.
ferry_status ferry_impl_reserve_argument_cache(ferry_impl_workspace *workspace);

// Frees the copies of more than that, and says whether there were any.
bool ferry_impl_forget_large_arguments(ferry_impl_workspace *workspace);

#endif
