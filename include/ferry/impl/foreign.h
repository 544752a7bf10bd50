// Working beside other libraries on their own streams. The Python package uses this.
#ifndef FERRY_IMPL_FOREIGN_H
#define FERRY_IMPL_FOREIGN_H

#include <ferry/space.h>

// Until the second call, the thread's work on `space` goes to `stream`, and is left running as in
// FERRY_ASYNC. NULL is the default stream. Unlike a wrapped queue's, the stream may be destroyed at
// any time afterwards. These do not nest, and do nothing for a space without streams.
FERRY_IMPL_API ferry_status ferry_impl_enter_foreign_stream(ferry_space space, void *stream);
FERRY_IMPL_API void ferry_impl_leave_foreign_stream(void);

// Fails if that stream is being captured. For work that needs buffers of Ferry's, which a graph
// would go on using.
FERRY_IMPL_API ferry_status ferry_impl_refuse_capture(void);

// Waits for all of a device's streams, whoever made them.
FERRY_IMPL_API ferry_status ferry_impl_wait_for_device(ferry_space space);

// Whether any library has pinned this host memory, and a wait for every GPU that may be using it.
// Neither needs Ferry to have opened a GPU, and neither makes a context.
FERRY_IMPL_API bool ferry_impl_is_foreign_pinned(const void *memory);
FERRY_IMPL_API void ferry_impl_wait_for_foreign_gpus(void);

#endif
