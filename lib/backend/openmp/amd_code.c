#include "backend/openmp/amd_code.h"

#include <elf.h>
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
        ferry_impl_find_program("ld.lld-" FERRY_IMPL_CLANG_TEXT, getenv("PATH"), path) ||
        ferry_impl_find_program("ld.lld", getenv("PATH"), path))
        return FERRY_OK;
    return FERRY_FAIL(
        FERRY_ERR_SPACE,
        "portable IR needs ld.lld, which was not found; install lld-" FERRY_IMPL_CLANG_TEXT);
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

// The start and the end of the record at the symbol <kernel>.kd.
typedef struct {
    uint32_t lds_bytes, frame_bytes, others[12];
    uint16_t properties;
} amd_kernel_descriptor;

enum {
    AMD_USES_DYNAMIC_STACK = 1 << 11,
    AMD_RECURSION_BYTES = 16 << 10,
    AMD_MOST_STACK_BYTES = 8191 * 1024 / 64, // A wave's limit, shared by its lanes.
};

static uint32_t stack_for_frame(uint32_t frame_bytes) {
    const char *setting = ferry_impl_setting("LIBOMPTARGET_STACK_SIZE");
    const unsigned long more = setting ? strtoul(setting, NULL, 10) : AMD_RECURSION_BYTES;
    if (frame_bytes >= AMD_MOST_STACK_BYTES) return frame_bytes;
    return more < AMD_MOST_STACK_BYTES - frame_bytes ? frame_bytes + (uint32_t)more
                                                     : AMD_MOST_STACK_BYTES;
}

// A kernel that recurses or calls through a pointer needs its own frame and more. libomptarget
// gives it one fixed amount in all, so here it is made to look like a kernel with a larger frame.
char *ferry_impl_amd_give_stacks(const ferry_impl_offload_image *image) {
    const size_t size = ferry_impl_image_size(image);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image->begin;
    if (size < sizeof *header || memcmp(header, ELFMAG, SELFMAG) != 0 ||
        header->e_machine != EM_AMDGPU)
        return NULL;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image->begin + header->e_shoff),
                     *table = sections;
    while (table < sections + header->e_shnum && table->sh_type != SHT_DYNSYM) table++;
    if (table == sections + header->e_shnum) return NULL;

    char *copy = NULL;
    const Elf64_Sym *symbols = (const Elf64_Sym *)(image->begin + table->sh_offset);
    for (const Elf64_Sym *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol;
         symbol++) {
        const char *suffix =
            strrchr(image->begin + sections[table->sh_link].sh_offset + symbol->st_name, '.');
        if (!suffix || strcmp(suffix, ".kd") != 0) continue;
        const Elf64_Shdr *home = &sections[symbol->st_shndx];
        const size_t offset = home->sh_offset + symbol->st_value - home->sh_addr;
        if (!(((const amd_kernel_descriptor *)(image->begin + offset))->properties &
              AMD_USES_DYNAMIC_STACK))
            continue;
        if (!copy && (copy = malloc(size))) memcpy(copy, image->begin, size);
        if (!copy) ferry_impl_exit_for_lack_of_memory();
        amd_kernel_descriptor *kernel = (amd_kernel_descriptor *)(copy + offset);
        kernel->properties &= (uint16_t)~AMD_USES_DYNAMIC_STACK;
        kernel->frame_bytes = stack_for_frame(kernel->frame_bytes);
    }
    return copy;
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
