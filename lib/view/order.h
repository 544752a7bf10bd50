// Names the allocation behind a view or a pointer, for stream/queue_uses.h.
#ifndef FERRY_LIB_VIEW_ORDER_H
#define FERRY_LIB_VIEW_ORDER_H

#include "stream/queue_uses.h"

// `id` is a view's, or 0 for a plain pointer.
int ferry_impl_key_of_memory(uint64_t id, const void *data);

// For work that is not queued. It does nothing while the thread does a queue's own work.
FERRY_IMPL_API void ferry_impl_follow_queues(uint64_t id, const void *data, bool writes);

#endif
