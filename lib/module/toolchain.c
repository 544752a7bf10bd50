#include "module/toolchain.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/error.h"

#ifdef FERRY_IMPL_SINGLE_HEADER
#define FERRY_IMPL_BUILD_SETTINGS .compiler = ""
#else
#include "module_settings.h"
#endif

enum { MOST_BUILD_FLAGS = 32 };

static const struct {
    const char *compiler;
    const char *host_flags[MOST_BUILD_FLAGS];
    const char *device_flags[MOST_BUILD_FLAGS];
    const char *llvm_libraries, *cuda_root, *rocm_bitcode;
    const char *installed_headers, *source_headers, *plugin; // From the library's folder.
    const char *shims;
} ferry_build = {FERRY_IMPL_BUILD_SETTINGS};

static char ferry_library_path[PATH_MAX];

// The loader's name for the library may be relative to a folder that the program later leaves.
__attribute__((constructor)) static void locate_ferry_library(void) {
    Dl_info owner;
    if (!dladdr(ferry_library_path, &owner) || !realpath(owner.dli_fname, ferry_library_path))
        ferry_library_path[0] = '\0';
}

static bool folder_holds(const char *folder, const char *name) {
    char path[PATH_MAX];
    return folder && snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX &&
           access(path, R_OK) == 0;
}

// Resolves `relative` from the folder of `file`.
static bool resolve_beside(const char *file, const char *relative, char resolved[PATH_MAX]) {
    char path[PATH_MAX];
    const char *slash = strrchr(file, '/');
    return slash &&
           snprintf(path, sizeof path, "%.*s/%s", (int)(slash - file), file, relative) < PATH_MAX &&
           realpath(path, resolved);
}

static bool find_beside_library(const char *relative, const char *name, char folder[PATH_MAX]) {
    return resolve_beside(ferry_library_path, relative, folder) && folder_holds(folder, name);
}

static void find_ferry_headers(ferry_impl_toolchain *toolchain) {
    char folder[PATH_MAX];
    if (!find_beside_library("../include", "ferry.h", folder) &&
        !find_beside_library(ferry_build.installed_headers, "ferry.h", folder) &&
        !find_beside_library(ferry_build.source_headers, "ferry.h", folder)) {
        toolchain->problem = "Ferry's headers are not beside libferry; install them with it";
        return;
    }
    ferry_impl_words_add(&toolchain->header_folders, "%s", folder);
    ferry_impl_words_add(&toolchain->header_folders, "%s/%s", folder, ferry_build.shims);
    // A build folder keeps its generated header apart.
    if (!folder_holds(folder, "ferry/impl/architectures.h") &&
        find_beside_library("../include", "ferry/impl/architectures.h", folder))
        ferry_impl_words_add(&toolchain->header_folders, "%s", folder);
}

// Its digest reaches the cache's key through a header.
static void find_plugin(ferry_impl_toolchain *toolchain) {
    char path[PATH_MAX];
    if (ferry_build.plugin[0] && resolve_beside(ferry_library_path, ferry_build.plugin, path)) {
        ferry_impl_words_add(&toolchain->local_flags, "-fplugin=%s", path);
        ferry_impl_words_add(&toolchain->local_flags, "-fpass-plugin=%s", path);
    }
}

static bool is_ferrys_compiler(const char *compiler) {
    char used[PATH_MAX], built_with[PATH_MAX];
    return !ferry_impl_setting("FERRY_CC") ||
           (realpath(compiler, used) && realpath(ferry_build.compiler, built_with) &&
            strcmp(used, built_with) == 0);
}

// A program can be huge. Its size and its first pages, which hold its build id, tell it apart.
static void identify_tool(ferry_impl_toolchain *toolchain, const char *path) {
    char start[16384];
    struct stat facts;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    const ssize_t count = read(file, start, sizeof start);
    ferry_impl_hash_bytes(&toolchain->identity, start, count > 0 ? (size_t)count : 0);
    if (fstat(file, &facts) == 0)
        ferry_impl_hash_bytes(&toolchain->identity, &facts.st_size, sizeof facts.st_size);
    close(file);
}

static bool find_compiler_named(const char *name, char path[PATH_MAX]) {
    if (!strchr(name, '/')) return ferry_impl_find_program(name, getenv("PATH"), path);
    return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && access(path, X_OK) == 0;
}

static void find_compiler(ferry_impl_toolchain *toolchain) {
    const char *chosen = ferry_impl_setting("FERRY_CC");
    if (chosen && !find_compiler_named(chosen, toolchain->compiler))
        toolchain->problem = "FERRY_CC names no program; correct it or unset it";
    else if (!chosen && !find_compiler_named(ferry_build.compiler, toolchain->compiler) &&
             !find_compiler_named(basename(ferry_build.compiler), toolchain->compiler))
        toolchain->problem =
            "the compiler that built Ferry was not found; install it, or set FERRY_CC";
    else
        identify_tool(toolchain, toolchain->compiler);
    ferry_impl_hash_string(&toolchain->identity, getenv("CPATH"));
    ferry_impl_hash_string(&toolchain->identity, getenv("C_INCLUDE_PATH"));
    ferry_impl_hash_string(&toolchain->identity, getenv("LIBRARY_PATH"));
}

static void find_vendor_tools(ferry_impl_toolchain *toolchain, const ferry_impl_backend *backend) {
    char llvm[PATH_MAX], compiler[PATH_MAX];
    const bool has_own_runtime = realpath(toolchain->compiler, compiler) &&
                                 resolve_beside(compiler, "../lib", llvm) &&
                                 folder_holds(llvm, "libomptarget.so");
    ferry_impl_toolkit toolkit = {.llvm_libraries =
                                      has_own_runtime ? llvm : ferry_build.llvm_libraries,
                                  .has_device_runtime = FERRY_IMPL_HAS_DEVICE_RUNTIME,
                                  .cuda_root = ferry_build.cuda_root,
                                  .rocm_bitcode = ferry_build.rocm_bitcode};
    const char *problem = backend->find_toolkit(&toolkit);
    if (problem) toolchain->problem = problem;
    for (size_t f = 0; f < sizeof toolkit.flags / sizeof toolkit.flags[0]; f++)
        if (toolkit.flags[f][0])
            ferry_impl_words_add(&toolchain->local_flags, "%s", toolkit.flags[f]);
    identify_tool(toolchain, toolkit.identity);
}

static void add_target_flags(const ferry_impl_module_targets *targets, ferry_impl_words *flags) {
    char list[128] = "";
    for (const ferry_impl_backend *const *each = ferry_impl_device_backends; *each; each++) {
        const size_t used = strlen(list);
        if (ferry_impl_targets_include(targets, *each))
            snprintf(list + used, sizeof list - used, "%s%s", used ? "," : "", (*each)->triple);
    }
    ferry_impl_words_add(flags, "-fopenmp-targets=%s", list);
    for (int t = 0; t < targets->count; t++) {
        const ferry_impl_module_target *target = &targets->items[t];
        char flag[64];
        snprintf(flag, sizeof flag, "--offload-arch=%s", target->compiled_as);
        if (!target->architecture[0] || ferry_impl_words_hold(flags, flag)) continue;
        const char *triple = target->backend->triple;
        if (FERRY_IMPL_CLANG == 19)
            ferry_impl_words_add(flags, "-Xopenmp-target=%s", triple);
        else // It obeys that option, but calls it unused.
            ferry_impl_words_add(flags, "-Xarch_%.*s", (int)strcspn(triple, "-"), triple);
        ferry_impl_words_add(flags, "%s", flag);
    }
}

ferry_status ferry_impl_toolchain_find(const ferry_impl_module_targets *targets,
                                       ferry_impl_toolchain *toolchain) {
    // With -Bsymbolic a module uses its own functions and kernels, whoever else has their names.
    static const char *const library_flags[] = {
        "-O2", "-fPIC", "-shared", "-Wl,-Bsymbolic", "-Wl,-z,defs", "-Wl,-z,nodelete", NULL};
    *toolchain = (ferry_impl_toolchain){.identity = ferry_impl_hash_begin()};
    if (!ferry_build.compiler[0])
        return FERRY_FAIL(FERRY_ERR_STATE, "the single header cannot compile modules, which link "
                                           "with libferry; use the library");
    ferry_impl_words_add_all(&toolchain->flags, library_flags);
    ferry_impl_words_add_all(&toolchain->flags,
                             targets->count ? ferry_build.device_flags : ferry_build.host_flags);
    if (targets->count) add_target_flags(targets, &toolchain->flags);

    find_ferry_headers(toolchain);
    find_compiler(toolchain);
    // For the host, FERRY_CC may name a compiler that cannot load the plug-in.
    if (targets->count || is_ferrys_compiler(toolchain->compiler)) find_plugin(toolchain);
    for (const ferry_impl_backend *const *each = ferry_impl_device_backends; *each; each++)
        if ((*each)->find_toolkit && ferry_impl_targets_include(targets, *each))
            find_vendor_tools(toolchain, *each);
    ferry_impl_words_add(&toolchain->local_flags, "%s", ferry_library_path);
    FERRY_TRY(ferry_impl_words_check(&toolchain->flags));
    FERRY_TRY(ferry_impl_words_check(&toolchain->local_flags));
    return ferry_impl_words_check(&toolchain->header_folders);
}

void ferry_impl_toolchain_free(ferry_impl_toolchain *toolchain) {
    ferry_impl_words_free(&toolchain->flags);
    ferry_impl_words_free(&toolchain->local_flags);
    ferry_impl_words_free(&toolchain->header_folders);
}
