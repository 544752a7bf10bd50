// Makes sure, before a device is touched, that every module has code for it. libomptarget loads all
// modules at a device's first kernel, and aborts if one of them does not fit.
#ifndef FERRY_LIB_IMAGE_H
#define FERRY_LIB_IMAGE_H

#include "abi/binary.h"
#include "backend/backend.h"
#include "base/process.h"

enum { FERRY_IMPL_NEWEST_SM = 90 }; // The last that LLVM 19 knows.

typedef struct {
    ferry_impl_space_kind kind;
    const char *architecture; // "" on the emulated device.
    const ferry_impl_driver *driver; // NULL on the emulated device.
    int ordinal;
} ferry_impl_image_target;

// Finds the module's best image for `target`, or fails with the module's name and the remedy.
ferry_status ferry_impl_choose_image(const ferry_impl_binary *module,
                                     const ferry_impl_image_target *target,
                                     const ferry_impl_offload_image **image);

// 90 for "sm_90"; 0 for any other form.
int ferry_impl_sm_number(const char *architecture);

// Turns portable IR into code for `target`, through the user's cache.
ferry_status ferry_impl_build_image(const ferry_impl_offload_image *image,
                                    const ferry_impl_image_target *target, ferry_impl_bytes *code);

// Fails unless libomptarget could compile portable IR for `target` by itself.
ferry_status ferry_impl_check_runtime_compiler(const ferry_impl_image_target *target);

typedef struct {
    const ferry_impl_offload_image *source;
    ferry_impl_bytes code;
    int sm_number; // 0 for AMD.
} ferry_impl_built_image;

// Whether a device holds the module's variables, which loading it again would part from its
// kernels.
bool ferry_impl_module_is_in_use(const ferry_impl_binary *module, int device);

// Has libomptarget load `built` in place of the module's portable IR. It keeps the code for good.
// At most one of the images may be for a GPU after FERRY_IMPL_NEWEST_SM.
ferry_status ferry_impl_substitute_images(const ferry_impl_binary *module,
                                          ferry_impl_built_image *built, int count);

// The code that ferry_impl_substitute_images() gave the module for this NVIDIA GPU, or NULL.
const void *ferry_impl_substituted_code(const ferry_impl_binary *module, int sm_number);

#endif
