// Choosing and making machine code for NVIDIA GPUs.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/code/image.h"
#include "backend/code/llvm.h"
#include "backend/cuda/cuda.h"
#include "base/environment.h"
#include "base/error.h"

// Portable IR suits any later GPU, and a cubin the later ones of its generation.
int ferry_impl_cu_judge_image(const ferry_impl_image_facts *image, const char *architecture) {
    const int built = ferry_impl_sm_number(image->architecture);
    const int wanted = ferry_impl_sm_number(architecture);
    return built <= wanted && (image->is_portable || built / 10 == wanted / 10) ? built : -1;
}

static ferry_status find_ptxas(char path[PATH_MAX]) {
    if (ferry_impl_find_program("ptxas", getenv("PATH"), path)) return FERRY_OK;
    const char *const roots[] = {ferry_impl_setting("CUDA_HOME"), ferry_impl_setting("CUDA_PATH"),
                                 "/usr/local/cuda"};
    // A toolkit that the user named is not replaced by another.
    const size_t count = roots[0] || roots[1] ? 2 : 3;
    for (size_t r = 0; r < count; r++)
        if (ferry_impl_find_program("bin/ptxas", roots[r], path)) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE, "portable IR needs ptxas, which was not found; put the CUDA "
                                       "toolkit's bin folder on PATH, or set CUDA_HOME");
}

// ptxas refuses to optimise a target that is marked for debugging.
static void clear_debug_mark(char *ptx) {
    char *target = strstr(ptx, "\n.target ");
    char *mark = target ? memmem(target, strcspn(target + 1, "\n") + 1, ", debug", 7) : NULL;
    if (mark) memset(mark, ' ', 7);
}

// In IR that older GPUs may run too, plugin/passes/prologue.cpp leaves this as a comment.
static void enable_dependent_launch(char *ptx) {
    while ((ptx = strstr(ptx, "//griddepcontrol.wait;"))) memset(ptx, ' ', 2);
}

ferry_status ferry_impl_cu_compile(const ferry_impl_offload_image *portable,
                                   const char *architecture, ferry_impl_bytes *code) {
    char ptxas[PATH_MAX];
    FERRY_TRY(find_ptxas(ptxas));
    // ptxas carries the PTX of sm_90 on to any later processor.
    const int number = ferry_impl_sm_number(architecture);
    ferry_impl_bytes ptx = {0};
    FERRY_TRY(ferry_impl_llvm_compile(portable->begin, ferry_impl_image_size(portable),
                                      number > 90 ? "sm_90" : architecture, &ptx));
    clear_debug_mark(ptx.data);
    if (number >= FERRY_IMPL_CU_DEPENDENT_LAUNCH_SM) enable_dependent_launch(ptx.data);
    const ferry_status status = ferry_impl_assemble(
        (const char *[]){ptxas, "-m64", "-O3", "-arch", architecture, NULL}, ptx, code);
    free(ptx.data);
    return status;
}

// The build's own toolkit comes first, because its major version decides the form of the code.
const char *ferry_impl_cu_find_toolkit(ferry_impl_toolkit *toolkit) {
    const char *const roots[] = {toolkit->cuda_root, ferry_impl_setting("CUDA_HOME"),
                                 ferry_impl_setting("CUDA_PATH"), "/usr/local/cuda"};
    for (size_t r = 0; r < sizeof roots / sizeof roots[0]; r++) {
        char library[PATH_MAX];
        if (!roots[r] || !roots[r][0]) continue;
        snprintf(library, sizeof library, "%s/nvvm/libdevice/libdevice.10.bc", roots[r]);
        if (access(library, F_OK) != 0) continue;
        // Where there is no device runtime, Clang still insists on a file.
        const char *runtime = toolkit->has_device_runtime ? toolkit->llvm_libraries : library;
        snprintf(toolkit->flags[0], sizeof toolkit->flags[0], "--libomptarget-nvptx-bc-path=%s",
                 runtime);
        snprintf(toolkit->flags[1], sizeof toolkit->flags[1], "--cuda-path=%s", roots[r]);
        snprintf(toolkit->identity, sizeof toolkit->identity, "%s/bin/ptxas", roots[r]);
        return NULL;
    }
    return "no CUDA toolkit was found; set CUDA_HOME";
}
