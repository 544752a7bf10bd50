/** @file
 *  Launching without waiting: FERRY_ASYNC, FERRY_BATCH and ferry_fence(). */
#ifndef FERRY_IMPL_PUBLIC_ASYNC_H
#define FERRY_IMPL_PUBLIC_ASYNC_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/async.h>

/** `FERRY_ASYNC(space) { ... }` makes all that the calling thread asks of @p space, in any
 * function, return without waiting for the device. The work runs in order, and has finished when
 * the outermost block is left, also by `return` or `goto`.
 *
 *  Whatever gives the host something to see still waits: a reducer's variable, a copy to or from
 *  the host, a launch that prints or can reach pinned memory, and your own OpenMP target
 *  constructs. So the block changes no result. An error goes to the handler at the next wait at
 *  the latest, and names the launch that caused it. A space without streams runs each call at once.
 */
#define FERRY_ASYNC(space) FERRY_IMPL_ASYNC_BLOCK("FERRY_ASYNC", space, false)

/** `FERRY_BATCH(space) { ... }` is like FERRY_ASYNC, but holds launches back until the block ends
 * or something must wait, and then submits them as one graph. The block's code runs every time, so
 *  arguments and branches may change freely. Inside FERRY_ASYNC, its end does not wait.
 *
 *  Call ferry_fence() before you give the GPU other work, such as cuBLAS, inside the block. */
#define FERRY_BATCH(space) FERRY_IMPL_ASYNC_BLOCK("FERRY_BATCH", space, true)

/** Waits for the work that the calling thread has given @p space outside queues, and returns its
 *  first error. Inside the blocks above, call it before you read a timer, or give a view's `data`
 *  to code that does not use CUDA's default stream. */
FERRY_IMPL_API ferry_status ferry_fence(ferry_space space);

#endif
