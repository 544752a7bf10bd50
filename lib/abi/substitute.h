// Giving libomptarget machine code in place of a binary's portable IR.
#ifndef FERRY_LIB_SUBSTITUTE_H
#define FERRY_LIB_SUBSTITUTE_H

#include "abi/binary.h"
#include "base/process.h"

typedef struct {
    const ferry_impl_offload_image *source;
    ferry_impl_bytes code;
    int sm_number; // 0 for AMD.
} ferry_impl_built_image;

// Whether a device holds the binary's variables, which loading it again would part from its
// kernels.
bool ferry_impl_binary_is_in_use(const ferry_impl_binary *binary, int device);

// Has libomptarget load `built` in place of the binary's portable IR. It keeps the code for good.
// At most one of the images may be for a GPU after FERRY_IMPL_NEWEST_SM.
ferry_status ferry_impl_substitute_images(const ferry_impl_binary *binary,
                                          ferry_impl_built_image *built, int count);

// The code that ferry_impl_substitute_images() gave the binary for this NVIDIA GPU, or NULL.
const void *ferry_impl_substituted_code(const ferry_impl_binary *binary, const char *architecture);

#endif
