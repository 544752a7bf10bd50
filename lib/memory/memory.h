// Untyped memory in a space. Views, workspaces and migration all stand on these three functions.
#ifndef FERRY_LIB_MEMORY_H
#define FERRY_LIB_MEMORY_H

#include <ferry/space.h>

typedef enum {
    FERRY_IMPL_RESIDENT, // The space's own memory.
    FERRY_IMPL_PINNED, // Host memory that the space's kernels can also read and write.
} ferry_impl_memory_kind;

// Allocates uninitialised memory, aligned to at least 16 bytes. `bytes` must not be 0.
FERRY_IMPL_API ferry_status ferry_impl_allocate(ferry_space space, ferry_impl_memory_kind kind,
                                                size_t bytes, void **memory);

// Takes the arguments that allocated `memory`, which may be NULL.
FERRY_IMPL_API void ferry_impl_release(ferry_space space, ferry_impl_memory_kind kind, size_t bytes,
                                       void *memory);

// Whether Ferry holds nearly as much of a device's memory as it has once been refused.
bool ferry_impl_is_nearly_full(ferry_space space);

// Copies bytes that do not overlap, and waits for them to arrive.
FERRY_IMPL_API ferry_status ferry_impl_transfer(ferry_space to_space, void *to,
                                                ferry_space from_space, const void *from,
                                                size_t bytes);

#endif
