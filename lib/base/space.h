// What the rest of the library knows about a space.
#ifndef FERRY_LIB_SPACE_H
#define FERRY_LIB_SPACE_H

#include <ferry/space.h>

enum { FERRY_IMPL_MAX_SPACES = 64 };

typedef enum {
    FERRY_IMPL_HOST,
    FERRY_IMPL_SERIAL,
    FERRY_IMPL_NVIDIA,
    FERRY_IMPL_AMD,
    FERRY_IMPL_EMULATED,
} ferry_impl_space_kind;

struct ferry_impl_space {
    ferry_impl_space_kind kind;
    int index; // Below FERRY_IMPL_MAX_SPACES: other modules keep their per-space state by it.
    int device; // The OpenMP device number, or -1 on the host.
    int threads; // Host threads that a launch asks for; 1 on serial and on devices.
    int multiprocessors;
    int warp_width;
    char name[24];
};

static inline bool ferry_impl_is_device(ferry_space space) { return space->device >= 0; }

// Fails unless Ferry is running and `space` is not NULL. Every launch calls it: keep it cheap.
FERRY_IMPL_API ferry_status ferry_impl_space_check(ferry_space space);

// Has the last ferry_finalize() call `cleanup` once, latest registration first, while spaces still
// work. Registering the same function again does nothing.
void ferry_impl_at_finalize(void (*cleanup)(void));

#endif
