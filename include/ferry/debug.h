/** @file
 *  Printing and asserting, in kernels on every space and in host code.
 *
 *  Compiling a file with -DFERRY_CHECKED turns on the checked mode for it: FERRY_ASSERT is
 *  evaluated, FERRY_AT checks its view and indices, and launches on the host are checked for races.
 *  Faults go to the error handler. */
#ifndef FERRY_IMPL_PUBLIC_DEBUG_H
#define FERRY_IMPL_PUBLIC_DEBUG_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/debug.h>

/** `FERRY_PRINTF(format, ...)` is printf, with at most 22 arguments and no result. It needs no
 *  -DFERRY_CHECKED. A device's output appears when its launch ends, and is limited to 1 MiB. */
#define FERRY_PRINTF(...) FERRY_IMPL_PRINTF(__VA_ARGS__)

/** `FERRY_ASSERT(condition)`, or `FERRY_ASSERT(condition, format, ...)`, reports FERRY_ERR_CHECK if
 *  the condition is false. A kernel keeps running, and the error handler is called when it ends.
 *  Without -DFERRY_CHECKED nothing is evaluated. */
#define FERRY_ASSERT(...) FERRY_IMPL_ASSERT(#__VA_ARGS__, __VA_ARGS__)

#endif
