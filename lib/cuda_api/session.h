// What CUDA's runtime calls share: the implicit start of Ferry, and each thread's last error.
#ifndef FERRY_LIB_CUDA_SESSION_H
#define FERRY_LIB_CUDA_SESSION_H

#include <ferry/impl/cuda_runtime.h>
#include <ferry/space.h>

#include "base/error.h"

// Starts Ferry if these calls have not yet, and checks that `stream` is the null stream. The work
// then runs on ferry_default_space().
ferry_impl_cuda_error ferry_impl_cuda_start(const void *stream);

// Makes `error` the thread's last, with ferry_last_error() as its text, and returns it.
ferry_impl_cuda_error ferry_impl_cuda_record(ferry_impl_cuda_error error);

// The same for one of Ferry's own statuses, which may be FERRY_OK.
ferry_impl_cuda_error ferry_impl_cuda_record_status(ferry_status status);

// Has the thread's last error printed at exit, unless the program asks for an error before then.
void ferry_impl_cuda_warn_if_ignored(void);

void ferry_impl_cuda_free_all_memory(void);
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
