// How the library reports failures and warnings.
#ifndef FERRY_LIB_ERROR_H
#define FERRY_LIB_ERROR_H

#include <ferry/status.h>

#include <errno.h>

// Sets this thread's message. The arguments may include ferry_last_error().
FERRY_IMPL_API __attribute__((format(printf, 1, 2))) void ferry_impl_set_error(const char *format,
                                                                               ...);

// Sets the message and yields `status`: `return FERRY_FAIL(FERRY_ERR_SHAPE, "...", ...);`
#define FERRY_FAIL(status, ...) (ferry_impl_set_error(__VA_ARGS__), (status))

// Copies as much of this thread's message as fits, for another thread or for later.
void ferry_impl_copy_error(char *to, size_t room);

// Returns from the calling function on failure.
#define FERRY_TRY(call)                                  \
    do {                                                 \
        const ferry_status try_status_ = (call);         \
        if (try_status_ != FERRY_OK) return try_status_; \
    } while (0)

// As FERRY_FAIL, after a call of the C library's that fails with ENOMEM as well as for the reason
// given, such as fopen.
#define FERRY_FAIL_UNLESS_NOMEM(error, status, ...)                               \
    ((error) == ENOMEM ? FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory") \
                       : FERRY_FAIL(status, __VA_ARGS__))

// Prints one line to standard error.
__attribute__((format(printf, 1, 2))) void ferry_impl_warn(const char *format, ...);

// Hands `status` and this thread's message to the error handler.
FERRY_IMPL_API void ferry_impl_raise(ferry_status status);

#endif
