// What the rest of the library knows about a space.
#ifndef FERRY_LIB_SPACE_H
#define FERRY_LIB_SPACE_H

#include <ferry/space.h>

enum { FERRY_IMPL_MAX_SPACES = 64 };

struct ferry_impl_space {
    const struct ferry_impl_backend *backend;
    int index; // Below FERRY_IMPL_MAX_SPACES: other modules keep their per-space state by it.
    int device; // The OpenMP device number, or -1 on the host.
    int ordinal; // The driver's number for it, or -1 when the driver does not show it.
    int threads; // Host threads that a launch asks for; 1 on serial and on devices.
    int multiprocessors;
    int cooperative_blocks; // If one block on each multiprocessor is too many to be resident; or 0.
    int warp_width;
    int64_t shared_bytes; // The most shared memory that a block can have.
    const char *architecture; // "sm_90", "gfx90a", or "".
    char name[24];
};

static inline bool ferry_impl_is_device(ferry_space space) { return space->device >= 0; }

// Fails unless Ferry is running and `space` can be used. Every launch calls it: keep it cheap.
FERRY_IMPL_API ferry_status ferry_impl_space_check(ferry_space space);

#endif
