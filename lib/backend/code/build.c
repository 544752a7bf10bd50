// Compiles portable IR. libomptarget can do so itself, but it does it again at every start, aborts
// on any failure, and cannot target a GPU that is newer than LLVM.
#include "backend/code/image.h"

#include <elf.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/code/llvm.h"
#include "base/cache.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/temporary.h"

// Part of each cache key. Raise it when the same IR would be compiled differently.
enum { IMAGE_RECIPE = 1 };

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

ferry_status ferry_impl_check_runtime_compiler(const ferry_impl_image_target *target) {
    const char *tool = target->kind == FERRY_IMPL_NVIDIA ? "ptxas" : "lld";
    char path[PATH_MAX];
    if (ferry_impl_find_program(tool, getenv("PATH"), path)) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "portable IR needs %s on PATH when Ferry starts in a library's constructor, "
                      "or after other target regions; add it, or call ferry_init first in main",
                      tool);
}

static ferry_status run_code_tool(const char *tool, const ferry_impl_image_target *target,
                                  ferry_impl_bytes input, const ferry_impl_temporary *files,
                                  ferry_impl_bytes *code) {
    const char *const ptxas[] = {tool, "-m64",        "-O3",        "-arch", target->architecture,
                                 "-o", files->output, files->input, NULL};
    const char *const lld[] = {tool,         "-shared", "--no-undefined", "-o", files->output,
                               files->input, NULL};
    if (!ferry_impl_write_file(files->input, input.data, input.size))
        return FERRY_FAIL(FERRY_ERR_IO, "cannot write %s (%s); set TMPDIR", files->input,
                          strerror(errno));
    FERRY_TRY(ferry_impl_run_program(target->kind == FERRY_IMPL_NVIDIA ? ptxas : lld, files->log));
    ferry_impl_bytes output = {0};
    const int error = ferry_impl_read_file(files->output, &output) ? 0 : errno;
    if (output.size > sizeof(Elf64_Ehdr)) return *code = output, FERRY_OK;
    free(output.data);
    return FERRY_FAIL_UNLESS_NOMEM(error, FERRY_ERR_IO, "%s wrote no code", tool);
}

// ptxas refuses to optimise a target that is marked for debugging.
static void clear_debug_mark(char *ptx) {
    char *target = strstr(ptx, "\n.target ");
    char *mark = target ? memmem(target, strcspn(target + 1, "\n") + 1, ", debug", 7) : NULL;
    if (mark) memset(mark, ' ', 7);
}

static ferry_status compile_portable_image(const ferry_impl_offload_image *image,
                                           const ferry_impl_image_target *target,
                                           ferry_impl_bytes *code) {
    const bool is_nvidia = target->kind == FERRY_IMPL_NVIDIA;
    char tool[PATH_MAX];
    FERRY_TRY(is_nvidia ? find_ptxas(tool) : find_lld(tool));
    // ptxas carries the PTX of LLVM's newest processor on to any later one.
    const char *processor = ferry_impl_sm_number(target->architecture) > FERRY_IMPL_NEWEST_SM
                                ? "sm_90"
                                : target->architecture;
    ferry_impl_bytes input = {0};
    FERRY_TRY(
        ferry_impl_llvm_compile(image->begin, ferry_impl_image_size(image), processor, &input));
    if (is_nvidia) clear_debug_mark(input.data);

    ferry_impl_temporary files;
    ferry_status status = ferry_impl_temporary_create(&files);
    if (status == FERRY_OK) {
        status = run_code_tool(tool, target, input, &files, code);
        ferry_impl_temporary_remove(&files);
    }
    free(input.data);
    return status;
}

// The cache may have been filled on a machine with a newer driver.
static ferry_status keep_if_loadable(const ferry_impl_image_target *target,
                                     ferry_impl_bytes *code) {
    const ferry_impl_driver *driver = target->driver;
    const ferry_status status =
        driver && driver->try_image ? driver->try_image(target->ordinal, code->data) : FERRY_OK;
    if (status != FERRY_OK) free(code->data), *code = (ferry_impl_bytes){0};
    return status;
}

static void warn_of_cache_once(void) {
    static atomic_bool warned;
    if (!atomic_exchange(&warned, true))
        ferry_impl_warn("GPU code is compiled again at each start: %s", ferry_last_error());
}

ferry_status ferry_impl_build_image(const ferry_impl_offload_image *image,
                                    const ferry_impl_image_target *target, ferry_impl_bytes *code) {
    char digest[FERRY_IMPL_DIGEST_CAPACITY];
    char key[FERRY_IMPL_DIGEST_CAPACITY + 96];
    FERRY_TRY(ferry_impl_llvm_digest(image->begin, ferry_impl_image_size(image), digest));
    snprintf(key, sizeof key, "image%d-%s-%s", IMAGE_RECIPE, target->architecture, digest);

    ferry_impl_cache cache;
    const bool has_cache = ferry_impl_cache_open(&cache) == FERRY_OK;
    if (!has_cache) warn_of_cache_once();
    ferry_status status = FERRY_OK;
    const bool is_cached = has_cache && ferry_impl_cache_load(&cache, key, code);
    if (has_cache && !is_cached && errno == ENOMEM) {
        status = FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left for GPU code");
    } else if (!is_cached || keep_if_loadable(target, code) != FERRY_OK) {
        status = compile_portable_image(image, target, code);
        if (status == FERRY_OK) status = keep_if_loadable(target, code);
        if (status == FERRY_OK && has_cache && ferry_impl_cache_store(&cache, key, *code))
            warn_of_cache_once();
    }
    if (has_cache) ferry_impl_cache_close(&cache);
    return status;
}
