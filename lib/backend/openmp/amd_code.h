// Choosing and making machine code for AMD GPUs: those functions of the back end's table.
#ifndef FERRY_LIB_BACKEND_AMD_CODE_H
#define FERRY_LIB_BACKEND_AMD_CODE_H

#include "backend/backend.h"

int ferry_impl_amd_judge_image(const ferry_impl_image_facts *image, const char *architecture);
ferry_status ferry_impl_amd_compile(const ferry_impl_offload_image *portable,
                                    const char *architecture, ferry_impl_bytes *code);
char *ferry_impl_amd_give_stacks(const ferry_impl_offload_image *image);
const char *ferry_impl_amd_find_toolkit(ferry_impl_toolkit *toolkit);

#endif
