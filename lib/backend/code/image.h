// Choosing among a binary's images, and turning portable IR into machine code.
#ifndef FERRY_LIB_IMAGE_H
#define FERRY_LIB_IMAGE_H

#include "abi/substitute.h"
#include "backend/backend.h"

static inline ferry_impl_image_target ferry_impl_target_of(ferry_space space) {
    return (ferry_impl_image_target){space->backend, space->architecture, space};
}

// Whether the image holds code for this back end's devices.
bool ferry_impl_image_is_for(const ferry_impl_image_facts *image,
                             const ferry_impl_backend *backend);

// Finds the binary's best image for `target`, or fails with the binary's name and the remedy.
ferry_status ferry_impl_choose_image(const ferry_impl_binary *binary,
                                     const ferry_impl_image_target *target,
                                     const ferry_impl_offload_image **image);

// Turns portable IR into code for `target`, through the user's cache.
ferry_status ferry_impl_build_image(const ferry_impl_offload_image *image,
                                    const ferry_impl_image_target *target, ferry_impl_bytes *code);

// Fails unless libomptarget could compile portable IR for `target` by itself.
ferry_status ferry_impl_check_runtime_compiler(const ferry_impl_image_target *target);

// For a back end: runs `command`, which ends with NULL, with `-o OUTPUT INPUT` after it.
ferry_status ferry_impl_assemble(const char *const *command, ferry_impl_bytes input,
                                 ferry_impl_bytes *code);

#endif
