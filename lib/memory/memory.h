// Untyped memory in a space. Views, workspaces and migration all stand on these functions.
#ifndef FERRY_LIB_MEMORY_H
#define FERRY_LIB_MEMORY_H

#include "backend/backend.h"

// Allocates uninitialised memory, aligned to at least 16 bytes. `bytes` must not be 0.
FERRY_IMPL_API ferry_status ferry_impl_allocate(ferry_space space, ferry_impl_memory_kind kind,
                                                size_t bytes, void **memory);

// Takes the arguments that allocated `memory`, which may be NULL. It first waits for the work
// outside queues that may use it.
FERRY_IMPL_API void ferry_impl_release(ferry_space space, ferry_impl_memory_kind kind, size_t bytes,
                                       void *memory);

// Copies bytes that do not overlap, in order with the thread's other work. They have arrived when
// it returns, unless the second function says that the copy is left to run.
FERRY_IMPL_API ferry_status ferry_impl_transfer(ferry_space to_space, void *to,
                                                ferry_space from_space, const void *from,
                                                size_t bytes);
bool ferry_impl_transfer_defers(ferry_space to_space, ferry_space from_space);

// These two are ordered before the thread's later work on the space, and do not wait. The host's
// bytes have been read when the first returns.
ferry_status ferry_impl_upload(ferry_space space, void *to, const void *from, size_t bytes);
ferry_status ferry_impl_clear(ferry_space space, void *memory, size_t bytes);

#endif
