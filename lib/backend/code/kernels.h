// What the library learns about a kernel from its image, once for each space.
#ifndef FERRY_LIB_KERNELS_H
#define FERRY_LIB_KERNELS_H

#include "abi/metadata.h"
#include "base/space.h"

// A kernel is named by its host address.

// The kernel's metadata, or NULL if it was compiled without the plug-in. It is kept for good.
ferry_status ferry_impl_kernel_metadata(ferry_space space, const void *kernel,
                                        const ferry_impl_metadata **metadata);

// The most threads that a block of the kernel can have; 0 if unknown. Clang 19 drops the launch
// bounds of a bare kernel, so its registers decide, and libomptarget aborts on a larger block.
ferry_status ferry_impl_block_limit(ferry_space space, const void *kernel, uint32_t *threads);

#endif
