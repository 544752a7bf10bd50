// What CUDA's runtime calls share: the implicit start of Ferry, and each thread's last error.
#ifndef FERRY_LIB_CUDA_SESSION_H
#define FERRY_LIB_CUDA_SESSION_H

#include <ferry/impl/cuda_runtime.h>
#include <ferry/space.h>

#include "base/error.h"

// Starts Ferry if these calls have not yet.
ferry_impl_cuda_error ferry_impl_cuda_start(void);

// Also gives the calling thread's device, which then counts as in use until it is reset.
ferry_impl_cuda_error ferry_impl_cuda_use_device(ferry_space *space);

// Makes `error` the thread's last, with ferry_last_error() as its text, and returns it.
ferry_impl_cuda_error ferry_impl_cuda_record(ferry_impl_cuda_error error);

// The same for one of Ferry's own statuses, which may be FERRY_OK.
ferry_impl_cuda_error ferry_impl_cuda_record_status(ferry_status status);

// Has the thread's last error printed at exit, unless the program asks for an error before then.
void ferry_impl_cuda_warn_if_ignored(void);

// The parts of cudaDeviceReset. Events last until the last device in use is reset.
void ferry_impl_cuda_free_all_memory(ferry_space space);
void ferry_impl_cuda_destroy_all_streams(ferry_space space);
void ferry_impl_cuda_destroy_all_events(void);

#define FERRY_CUDA_FAIL(error, ...) \
    ferry_impl_cuda_record(FERRY_FAIL(FERRY_IMPL_CUDA_##error, __VA_ARGS__))

// Returns from the calling function on failure.
#define FERRY_CUDA_TRY(call)                                          \
    do {                                                              \
        const ferry_impl_cuda_error try_error_ = (call);              \
        if (try_error_ != FERRY_IMPL_CUDA_SUCCESS) return try_error_; \
    } while (0)

#endif
