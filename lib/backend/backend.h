// What Ferry asks the vendors' drivers directly, because OpenMP does not tell: which GPU a device
// number stands for, and what that GPU is like. The libraries are opened at run time.
#ifndef FERRY_LIB_DRIVER_H
#define FERRY_LIB_DRIVER_H

#include "base/space.h"

enum { FERRY_IMPL_PCI_CAPACITY = 24 };

typedef struct {
    char model[96];
    char architecture[64]; // "sm_90", or "gfx90a".
    char pci[FERRY_IMPL_PCI_CAPACITY]; // "0000:18:00.0"
    size_t memory;
    int multiprocessors;
    int warp_width;
    int clock_mhz;
} ferry_impl_gpu_facts;

// An ordinal counts the GPUs that the environment leaves visible, in the driver's order.
typedef struct {
    ferry_impl_space_kind kind;
    const char *vendor; // Also the name of its spaces.
    const char *library; // The name under which the driver is installed.
    const char *unversioned_library; // The only name that libomptarget 19 opens.
    const char *visibility_variable;

    // The functions after this one may be called once it has succeeded.
    ferry_status (*start)(int *gpu_count);
    void (*describe)(int ordinal, ferry_impl_gpu_facts *facts);
    // The ordinal of the GPU that holds `memory`, or -1.
    int (*owner_of)(const void *memory);
    size_t (*free_memory)(int ordinal);
    // Makes a waiting thread spin, or brings back the earlier setting. May be NULL.
    void (*set_spin)(int ordinal, bool spin);
    // Fails if the driver rejects the image. May be NULL.
    ferry_status (*try_image)(int ordinal, const void *image);
    // The most threads in a block of the image's kernel, or 0. NULL if every kernel takes 1024.
    int (*block_limit)(int ordinal, const void *image, const char *kernel);
} ferry_impl_driver;

extern const ferry_impl_driver ferry_impl_cuda_driver;
extern const ferry_impl_driver ferry_impl_hsa_driver;

#endif
