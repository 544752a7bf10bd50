#include "backend/openmp/amd_code.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/code/image.h"
#include "backend/code/llvm.h"
#include "base/environment.h"
#include "base/error.h"

// The code is tied to one architecture, also as portable IR.
int ferry_impl_amd_judge_image(const ferry_impl_image_facts *image, const char *architecture) {
    const size_t length = strcspn(image->architecture, ":");
    return length == strlen(architecture) && strncmp(image->architecture, architecture, length) == 0
               ? 0
               : -1;
}

static ferry_status find_lld(char path[PATH_MAX]) {
    char folder[PATH_MAX];
    ferry_impl_llvm_program_folder(folder);
    if (ferry_impl_find_program("ld.lld", folder, path) ||
        ferry_impl_find_program("ld.lld-19", getenv("PATH"), path) ||
        ferry_impl_find_program("ld.lld", getenv("PATH"), path))
        return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "portable IR needs ld.lld, which was not found; install lld-19");
}

ferry_status ferry_impl_amd_compile(const ferry_impl_offload_image *portable,
                                    const char *architecture, ferry_impl_bytes *code) {
    char lld[PATH_MAX];
    ferry_impl_bytes object = {0};
    FERRY_TRY(find_lld(lld));
    FERRY_TRY(ferry_impl_llvm_compile(portable->begin, ferry_impl_image_size(portable),
                                      architecture, &object));
    const ferry_status status =
        ferry_impl_assemble((const char *[]){lld, "-shared", "--no-undefined", NULL}, object, code);
    free(object.data);
    return status;
}

static bool holds_rocm_libraries(const char *folder, ferry_impl_toolkit *toolkit) {
    snprintf(toolkit->flags[0], sizeof toolkit->flags[0], "--rocm-device-lib-path=%s", folder);
    snprintf(toolkit->identity, sizeof toolkit->identity, "%s/ocml.bc", folder);
    return folder[0] && access(toolkit->identity, F_OK) == 0;
}

const char *ferry_impl_amd_find_toolkit(ferry_impl_toolkit *toolkit) {
    char folder[PATH_MAX];
    const char *root = ferry_impl_setting("ROCM_PATH");
    snprintf(folder, sizeof folder, "%s/amdgcn/bitcode", root ? root : "/opt/rocm");
    if (holds_rocm_libraries(toolkit->rocm_bitcode, toolkit) ||
        holds_rocm_libraries(folder, toolkit))
        return NULL;
    return "no ROCm device libraries were found; set ROCM_PATH";
}
