// The memory that one launch needs of Ferry's own. Workspaces are pooled for each space and
// shrink only when it is drained, so a launch that has run before allocates nothing.
#ifndef FERRY_LIB_WORKSPACE_H
#define FERRY_LIB_WORKSPACE_H

#include "stream/stream.h"

typedef enum {
    FERRY_IMPL_WORKING, // Partial results and scratch; uninitialised.
    FERRY_IMPL_RESULTS, // Host memory that the kernel writes directly.
    FERRY_IMPL_COUNTERS, // Zeroed when it is allocated.
    FERRY_IMPL_SCAN_STATUS, // Zeroed when it is allocated.
    FERRY_IMPL_ARGUMENTS, // The device's side of the argument cache.
    FERRY_IMPL_BUFFER_COUNT,
} ferry_impl_buffer_use;

typedef struct ferry_impl_workspace {
    ferry_space space;
    struct {
        void *memory;
        size_t bytes;
    } buffer[FERRY_IMPL_BUFFER_COUNT];
    uint32_t scans; // Since the scan's buffers were last cleared.
    uint64_t failures; // ferry_impl_stream_failures() when it was last borrowed.
    ferry_impl_stream_point last_use;
    struct ferry_impl_argument_cache *arguments;
    struct ferry_impl_workspace *next;
} ferry_impl_workspace;

// The caller has the workspace to itself, for work on the thread's stream, until it returns it.
// That work may still be running then.
ferry_status ferry_impl_workspace_borrow(ferry_space space, ferry_impl_workspace **borrowed);
void ferry_impl_workspace_return(ferry_impl_workspace *workspace);

// Until the second call, this thread's launches on `space` get one workspace that has all of its
// small buffers. An algorithm thus runs out of memory before it has written anything, or not at
// all.
// `*is_held` is false if the thread holds one already; it must not then make the second call.
ferry_status ferry_impl_workspace_hold(ferry_space space, bool *is_held);
void ferry_impl_workspace_let_go(void);

// Gives a buffer of at least `bytes`. Growing one loses its contents.
ferry_status ferry_impl_workspace_reserve(ferry_impl_workspace *workspace,
                                          ferry_impl_buffer_use use, size_t bytes, void **memory);

// Frees a buffer, so that the next reservation starts afresh.
void ferry_impl_workspace_discard(ferry_impl_workspace *workspace, ferry_impl_buffer_use use);

#endif
