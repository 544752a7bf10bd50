// Launches that FERRY_BATCH holds back, and the graphs that earlier batches became.
#ifndef FERRY_LIB_STREAM_BATCH_H
#define FERRY_LIB_STREAM_BATCH_H

#include "backend/backend.h"

// A batch belongs to one stream, whose lock the caller holds.
typedef struct ferry_impl_batch ferry_impl_batch;

// NULL if there is no memory.
ferry_impl_batch *ferry_impl_batch_create(void);
void ferry_impl_batch_destroy(ferry_impl_batch *batch, ferry_space space);

// Copies the call, unless the batch is full.
bool ferry_impl_batch_add(ferry_impl_batch *batch, const ferry_impl_kernel_call *call);

// Gives the stream all that is held, and leaves the batch empty. After a failure, `*failed` is the
// tag of the call that was refused, or 0.
ferry_status ferry_impl_batch_submit(ferry_impl_batch *batch,
                                     const ferry_impl_device_stream *stream, uint16_t *failed);

#endif
