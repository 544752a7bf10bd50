// Buffers that copies pass through. Each space has its own, made on first use and kept until the
// last ferry_finalize(), so that a warmed-up copy allocates nothing.
#ifndef FERRY_LIB_COPY_STAGING_H
#define FERRY_LIB_COPY_STAGING_H

#include "memory/memory.h"

enum { FERRY_IMPL_STAGING_BYTES = 4 << 20 };

// Reserves the buffers of two spaces, which may be the same, for the calling thread.
FERRY_IMPL_API void ferry_impl_staging_lock(ferry_space first, ferry_space second);
FERRY_IMPL_API void ferry_impl_staging_unlock(ferry_space first, ferry_space second);

// The caller must hold the space's lock.
FERRY_IMPL_API ferry_status ferry_impl_staging_buffer(ferry_space space,
                                                      ferry_impl_memory_kind kind, void **buffer);

#endif
