// CUDA's streams. The default stream is the one that Ferry's loops use, and each other is a queue.
// On a space without streams, all work has finished when its call returns.
#ifndef FERRY_LIB_CUDA_STREAMS_H
#define FERRY_LIB_CUDA_STREAMS_H

#include "cuda_api/session.h"
#include "stream/queue.h"

// Where a call's work goes.
typedef struct {
    ferry_space space;
    ferry_queue queue; // NULL for the default stream.
    bool is_left_running; // On the default stream, as in FERRY_ASYNC.
} ferry_impl_cuda_route;

// For the default stream, this first waits for the streams that CUDA orders before it.
ferry_impl_cuda_error ferry_impl_cuda_route_of(ferry_impl_cuda_stream *stream,
                                               ferry_impl_cuda_route *route);

// These two go around the work of a launch. The third does the same for any other.
void ferry_impl_cuda_begin_work(ferry_impl_cuda_route route);
void ferry_impl_cuda_end_work(ferry_impl_cuda_route route);
ferry_impl_cuda_error ferry_impl_cuda_enqueue(ferry_impl_cuda_route route,
                                              ferry_impl_queued_work piece, void *data);

#endif
