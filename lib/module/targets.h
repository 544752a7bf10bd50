// The devices that a module is compiled for.
#ifndef FERRY_LIB_TARGETS_H
#define FERRY_LIB_TARGETS_H

#include "backend/code/image.h"

typedef struct {
    const ferry_impl_backend *backend;
    char architecture[32]; // The device's own; "" when it is emulated.
    const char *compiled_as; // That of the image with which Ferry itself serves the device.
} ferry_impl_module_target;

// Empty for the host. Sorted, and without repeats.
typedef struct {
    ferry_impl_module_target items[FERRY_IMPL_MAX_SPACES];
    int count;
} ferry_impl_module_targets;

// A device is lost to the process once any loaded library lacks code for it. So a module for one
// device is compiled for all that can still be used, and one for the host has no offload at all.
ferry_status ferry_impl_targets_for_space(ferry_space space, ferry_impl_module_targets *targets);

// What ferry_impl_targets_for_space() gives on a machine with the architectures in `names`.
ferry_status ferry_impl_targets_by_name(const char *names, ferry_impl_module_targets *targets);

bool ferry_impl_targets_include(const ferry_impl_module_targets *targets,
                                const ferry_impl_backend *backend);

// Writes what ferry_impl_targets_by_name() would take.
void ferry_impl_targets_name(const ferry_impl_module_targets *targets, char *names,
                             size_t capacity);

// These two compile any portable IR into the cache: that in a library's file, and that which the
// process has loaded. A failure here, unlike one after loading, does not rule out the device.
ferry_status ferry_impl_finish_file_images(const ferry_impl_module_targets *targets,
                                           ferry_impl_bytes library);
ferry_status ferry_impl_finish_loaded_images(const ferry_impl_module_targets *targets);

#endif
