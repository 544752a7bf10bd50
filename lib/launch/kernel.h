// One kernel call, in the form that Clang 19 passes to libomptarget.
#ifndef FERRY_LIB_KERNEL_H
#define FERRY_LIB_KERNEL_H

#include <ferry/impl/launch.h>

#include "abi/metadata.h"
#include "launch/workspace.h"

enum { FERRY_IMPL_KERNEL_ARGS_VERSION = 3 };

// libomptarget's KernelArgsTy, which is part of its binary interface.
typedef struct ferry_impl_kernel_args {
    uint32_t version, count;
    void **bases, **pointers;
    int64_t *sizes, *types;
    void **names, **mappers;
    uint64_t trip_count, flags;
    uint32_t blocks[3], threads[3];
    uint32_t shared_bytes;
} ferry_impl_kernel_args;

// Bits of an argument's type.
enum {
    FERRY_IMPL_MAP_TO = 0x1,
    FERRY_IMPL_MAP_PARAMETER = 0x20,
    FERRY_IMPL_MAP_PRIVATE = 0x80,
    FERRY_IMPL_MAP_LITERAL = 0x100,
};

// True for a struct or array that was captured by value.
static inline bool ferry_impl_is_aggregate(const ferry_impl_kernel_args *arguments, uint32_t n) {
    const int64_t copied = FERRY_IMPL_MAP_TO | FERRY_IMPL_MAP_PRIVATE;
    return (arguments->types[n] & copied) == copied;
}

typedef struct {
    void *location, *entry;
    const ferry_impl_metadata *metadata; // NULL without the plug-in.
    ferry_impl_kernel_args arguments;
    uint32_t blocks, block_size, shared_bytes;
    bool is_cooperative; // Its blocks wait for each other, so all must be resident.
} ferry_impl_kernel;

// Runs the kernel on the grid and workspace of a launch, and waits for it.
ferry_status ferry_impl_run_launch_kernel(const ferry_impl_launch *launch,
                                          ferry_impl_kernel kernel);

// Hands a launch that has its grid to its queue, whose thread then calls the second function.
ferry_status ferry_impl_defer_launch(const ferry_impl_launch *launch, ferry_impl_kernel kernel);
ferry_status ferry_impl_launch_now(ferry_impl_launch *launch, ferry_impl_kernel kernel);

// Room for rewritten arguments.
typedef struct {
    void *bases[FERRY_IMPL_MOST_PARAMETERS], *pointers[FERRY_IMPL_MOST_PARAMETERS];
    int64_t sizes[FERRY_IMPL_MOST_PARAMETERS], types[FERRY_IMPL_MOST_PARAMETERS];
} ferry_impl_argument_lists;

static inline void ferry_impl_copy_argument(ferry_impl_argument_lists *lists,
                                            const ferry_impl_kernel_args *arguments, uint32_t n) {
    lists->bases[n] = arguments->bases[n];
    lists->pointers[n] = arguments->pointers[n];
    lists->sizes[n] = arguments->sizes[n];
    lists->types[n] = arguments->types[n];
}

static inline void ferry_impl_set_literal(ferry_impl_argument_lists *lists, uint32_t n,
                                          void *value) {
    lists->bases[n] = lists->pointers[n] = value;
    lists->sizes[n] = sizeof value;
    lists->types[n] = FERRY_IMPL_MAP_PARAMETER | FERRY_IMPL_MAP_LITERAL;
}

static inline void ferry_impl_use_lists(ferry_impl_kernel_args *arguments,
                                        ferry_impl_argument_lists *lists, uint32_t count) {
    if (count > arguments->count) arguments->names = arguments->mappers = NULL;
    arguments->count = count;
    arguments->bases = lists->bases;
    arguments->pointers = lists->pointers;
    arguments->sizes = lists->sizes;
    arguments->types = lists->types;
}

// Rewrites `arguments`, through `lists`, as the kernel's metadata asks.
ferry_status ferry_impl_spread_arguments(const ferry_impl_metadata *metadata,
                                         ferry_impl_kernel_args *arguments,
                                         ferry_impl_argument_lists *lists);

// Must have succeeded before the next function is called.
ferry_status ferry_impl_reserve_argument_cache(ferry_impl_workspace *workspace);

// If the device already holds the bytes of the captured aggregates, makes `arguments` point there,
// through `lists`. Otherwise leaves them for libomptarget to send.
void ferry_impl_reuse_arguments(ferry_impl_workspace *workspace, ferry_impl_kernel_args *arguments,
                                ferry_impl_argument_lists *lists);

// Makes the aggregates that libomptarget will send stay aligned, by way of copies in `room`. Call
// the second only if the first asks for some bytes of it.
size_t ferry_impl_bytes_to_pad(const ferry_impl_kernel_args *arguments);
void ferry_impl_pad_arguments(ferry_impl_kernel_args *arguments, ferry_impl_argument_lists *lists,
                              unsigned char *room);

#endif
