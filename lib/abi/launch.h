// One call of a kernel, between the form that Clang passes to libomptarget and Ferry's own.
#ifndef FERRY_LIB_ABI_LAUNCH_H
#define FERRY_LIB_ABI_LAUNCH_H

#include <ferry/impl/launch.h>

#include "abi/metadata.h"

// A variable that a body captures.
typedef struct {
    const void *memory; // Of a struct or an array; NULL for a number or a pointer.
    uint64_t value; // The size of that memory, or else the number or pointer itself.
} ferry_impl_capture;

// In the order in which the host's pass found them.
typedef struct {
    uint32_t count;
    ferry_impl_capture *item;
} ferry_impl_captures;

// Fails unless this build reads the records of the Clang with this major version.
ferry_status ferry_impl_check_clang(int version);

// Fills `captures`, which has room for FERRY_IMPL_MOST_PARAMETERS. A pointer into memory that the
// user has mapped to `device` with OpenMP becomes the device's.
ferry_status ferry_impl_read_captures(const struct ferry_impl_kernel_args *arguments, int device,
                                      ferry_impl_captures *captures);

typedef struct {
    uint32_t blocks, block_size, shared_bytes;
    ferry_impl_grid_shape shape;
} ferry_impl_grid;

// Has libomptarget run a kernel, and waits for it. Returns false if libomptarget declines.
bool ferry_impl_offload_launch(int device, const void *kernel, ferry_impl_grid grid,
                               const uint64_t *parameters, uint32_t count);

#endif
