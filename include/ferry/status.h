/** @file
 *  Errors.
 *
 *  Unless it says otherwise, a function that returns ferry_status changes nothing when it fails. It
 *  leaves a message for ferry_last_error(). A launch has no return value, so its errors go to a
 *  handler. */
#ifndef FERRY_IMPL_PUBLIC_STATUS_H
#define FERRY_IMPL_PUBLIC_STATUS_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/stamp.h>

/** The outcome of a call. Later releases may add values. */
typedef enum {
    FERRY_OK = 0, /**< Success. */
    FERRY_ERR_ARGUMENT, /**< An argument is invalid. */
    FERRY_ERR_STATE, /**< The call is not allowed now, for example before ferry_init(). */
    FERRY_ERR_SPACE, /**< A space cannot be used, or cannot access the memory that it was given. */
    FERRY_ERR_SHAPE, /**< Extents disagree, or an index lies outside them. */
    FERRY_ERR_NOMEM, /**< The space is out of memory. */
    FERRY_ERR_LIMIT, /**< The request exceeds a limit of the space or of a container. */
    FERRY_ERR_DEVICE, /**< The device or its driver reported a failure. */
    FERRY_ERR_IO, /**< A file could not be read or written. */
    FERRY_ERR_FORMAT, /**< A file's content is invalid. */
    FERRY_ERR_COMPILE, /**< The compiler rejected a source. */
    FERRY_ERR_CHECK, /**< A FERRY_ASSERT failed, or the checked mode found a race. */
} ferry_status;

/** The cause and remedy of this thread's latest failure, or "" if it has had none.
 *  The text is valid until the thread's next failure. */
FERRY_IMPL_API const char *ferry_last_error(void);

/** Receives a launch's error on the thread that launched. If it returns, the program continues
 *  after the launch statement, and the launch's reducer variables keep their old values. */
typedef void ferry_error_handler(ferry_status status, const char *message, void *context);

/** Sets the handler for the whole process. NULL restores the default, which prints the message
 *  and exits with EXIT_FAILURE. */
FERRY_IMPL_API void ferry_set_error_handler(ferry_error_handler *handler, void *context);

#endif
