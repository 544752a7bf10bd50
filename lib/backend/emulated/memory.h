// The emulated devices' memory, which is as far from the host as a GPU's.
//
// Each byte has two addresses. Programs get the one that the host cannot touch. The plug-in makes
// every access of emulated code ask for the other, and that request refuses the host's own memory.
#ifndef FERRY_LIB_EMULATED_MEMORY_H
#define FERRY_LIB_EMULATED_MEMORY_H

#include "base/space.h"

// NULL if there is no room.
void *ferry_impl_emulated_allocate(size_t bytes, int device);
void ferry_impl_emulated_release(void *memory, size_t bytes);

// The OpenMP device among whose addresses `address` lies, or -1.
int ferry_impl_emulated_owner(const void *address);

// Where the library can touch a device's `address`. Any other is returned as it is.
void *ferry_impl_emulated_alias(const void *address);

// Lets the host touch the devices' memory from now on, for code that the plug-in did not compile.
bool ferry_impl_emulated_open_memory(void);

typedef struct {
    uintptr_t begin, end;
} ferry_impl_extent;

// libomptarget takes pinned memory, mapped data and omp_target_alloc's from the host's heap. This
// finds the block of those that holds `address`, which host and kernels may both touch.
bool ferry_impl_find_runtime_block(const void *address, ferry_impl_extent *block);

// Finds the segment of an emulated image, or of its variables for this thread, that holds
// `address`.
bool ferry_impl_find_image_segment(const void *address, ferry_impl_extent *segment);

// What the plug-in has emulated code call: for each access, for each call through a pointer, and in
// place of malloc and free. On a wrong address, the first two end the kernel and do not return.
FERRY_IMPL_API void *ferry_impl_emulated_reach(const void *address, const char *name);
FERRY_IMPL_API void *ferry_impl_emulated_callee(const void *address, const char *name);
FERRY_IMPL_API void *ferry_impl_emulated_malloc(size_t bytes);
FERRY_IMPL_API void ferry_impl_emulated_free(void *block);

#endif
