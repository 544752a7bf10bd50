#include "backend/code/llvm.h"

#include <stdio.h>
#include <stdlib.h>

#include "abi/offload.h"
#include "abi/version.h"
#include "base/error.h"
#include "base/symbols.h"

enum {
    LLVM_AGGRESSIVE = 3,
    LLVM_DEFAULT_MODEL = 0,
    LLVM_ASSEMBLY = 0,
    LLVM_OBJECT = 1,
};

// LLVM's C interface. Functions that return int return 0 on success.
static struct {
    void (*version)(unsigned *major, unsigned *minor, unsigned *patch);
    void *(*create_context)(void);
    void (*dispose_context)(void *context);
    void *(*wrap_buffer)(const char *data, size_t size, const char *name, int is_terminated);
    const char *(*buffer_start)(void *buffer);
    size_t (*buffer_size)(void *buffer);
    void (*dispose_buffer)(void *buffer);
    int (*parse)(void *context, void *buffer, void **module, char **message);
    const char *(*triple_of)(void *module);
    int (*find_target)(const char *triple, void **target, char **message);
    void *(*create_machine)(void *target, const char *triple, const char *processor,
                            const char *features, int level, int relocation, int code_model);
    void (*dispose_machine)(void *machine);
    void *(*create_options)(void);
    void (*dispose_options)(void *options);
    void *(*run_passes)(void *module, const char *passes, void *machine, void *options);
    void (*consume_error)(void *error);
    int (*emit)(void *machine, void *module, int form, char **message, void **buffer);
    void (*dispose_message)(char *message);
} llvm_api;

static void *llvm_library;

static bool bind_llvm_api(void *library) {
    return FERRY_BIND(library, "LLVMGetVersion", llvm_api.version) &&
           FERRY_BIND(library, "LLVMContextCreate", llvm_api.create_context) &&
           FERRY_BIND(library, "LLVMContextDispose", llvm_api.dispose_context) &&
           FERRY_BIND(library, "LLVMCreateMemoryBufferWithMemoryRange", llvm_api.wrap_buffer) &&
           FERRY_BIND(library, "LLVMGetBufferStart", llvm_api.buffer_start) &&
           FERRY_BIND(library, "LLVMGetBufferSize", llvm_api.buffer_size) &&
           FERRY_BIND(library, "LLVMDisposeMemoryBuffer", llvm_api.dispose_buffer) &&
           FERRY_BIND(library, "LLVMParseBitcodeInContext", llvm_api.parse) &&
           FERRY_BIND(library, "LLVMGetTarget", llvm_api.triple_of) &&
           FERRY_BIND(library, "LLVMGetTargetFromTriple", llvm_api.find_target) &&
           FERRY_BIND(library, "LLVMCreateTargetMachine", llvm_api.create_machine) &&
           FERRY_BIND(library, "LLVMDisposeTargetMachine", llvm_api.dispose_machine) &&
           FERRY_BIND(library, "LLVMCreatePassBuilderOptions", llvm_api.create_options) &&
           FERRY_BIND(library, "LLVMDisposePassBuilderOptions", llvm_api.dispose_options) &&
           FERRY_BIND(library, "LLVMRunPasses", llvm_api.run_passes) &&
           FERRY_BIND(library, "LLVMConsumeError", llvm_api.consume_error) &&
           FERRY_BIND(library, "LLVMTargetMachineEmitToMemoryBuffer", llvm_api.emit) &&
           FERRY_BIND(library, "LLVMDisposeMessage", llvm_api.dispose_message);
}

// Debian's libomptarget 19 registers no code generator, and crashes on portable IR. This runs at
// load time, because the application's own target regions may come before ferry_init().
__attribute__((constructor)) static void register_llvm_targets(void) {
    static const char *const targets[] = {"NVPTX", "AMDGPU"};
    static const char *const parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter"};
    // Asking through libomptarget finds its LLVM even when the process holds another.
    void *library = ferry_impl_open_offload_library();
    if (!library || llvm_library) return;
    for (size_t t = 0; t < sizeof targets / sizeof targets[0]; t++) {
        for (size_t p = 0; p < sizeof parts / sizeof parts[0]; p++) {
            char name[64];
            void (*initialise)(void) = NULL;
            snprintf(name, sizeof name, "LLVMInitialize%s%s", targets[t], parts[p]);
            if (FERRY_BIND(library, name, initialise)) initialise();
        }
    }
    if (bind_llvm_api(library)) llvm_library = library;
}

static ferry_status require_llvm(void) {
    register_llvm_targets();
    if (llvm_library) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE, "portable IR needs a libomptarget that is linked with the "
                                       "shared libLLVM; build ahead of time instead");
}

ferry_status ferry_impl_llvm_hash_version(ferry_impl_hash *hash) {
    FERRY_TRY(require_llvm());
    unsigned version[3] = {0};
    llvm_api.version(&version[0], &version[1], &version[2]);
    ferry_impl_hash_bytes(hash, version, sizeof version);
    return FERRY_OK;
}

static ferry_status fail_with_llvm_message(char *message) {
    ferry_impl_set_error(
        "LLVM cannot compile the portable IR (%s); build it with Clang " FERRY_IMPL_CLANG_TEXT,
        message ? message : "no message");
    llvm_api.dispose_message(message);
    return FERRY_ERR_FORMAT;
}

static ferry_status generate_code(void *module, void *machine, int form, ferry_impl_bytes *output) {
    void *options = llvm_api.create_options();
    void *error = llvm_api.run_passes(module, "default<O3>", machine, options);
    llvm_api.dispose_options(options);
    if (error) return llvm_api.consume_error(error), fail_with_llvm_message(NULL);

    char *message = NULL;
    void *buffer = NULL;
    if (llvm_api.emit(machine, module, form, &message, &buffer) != 0)
        return fail_with_llvm_message(message);
    const size_t size = llvm_api.buffer_size(buffer);
    char *data = calloc(size + 1, 1);
    if (data) memcpy(data, llvm_api.buffer_start(buffer), size);
    llvm_api.dispose_buffer(buffer);
    if (!data) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left for compiled code");
    *output = (ferry_impl_bytes){data, size};
    return FERRY_OK;
}

static ferry_status compile_llvm_module(void *module, const char *processor,
                                        ferry_impl_bytes *output) {
    const char *triple = llvm_api.triple_of(module);
    const bool is_ptx = strncmp(triple, "nvptx", 5) == 0;
    char *message = NULL;
    void *target = NULL;
    if (llvm_api.find_target(triple, &target, &message) != 0)
        return fail_with_llvm_message(message);
    // PTX 7.8 is the first that knows sm_90, and comes with the oldest toolkit that Ferry accepts.
    void *machine =
        llvm_api.create_machine(target, triple, processor, is_ptx ? "+ptx78" : "", LLVM_AGGRESSIVE,
                                LLVM_DEFAULT_MODEL, LLVM_DEFAULT_MODEL);
    if (!machine) return fail_with_llvm_message(NULL);
    const ferry_status status =
        generate_code(module, machine, is_ptx ? LLVM_ASSEMBLY : LLVM_OBJECT, output);
    llvm_api.dispose_machine(machine);
    return status;
}

ferry_status ferry_impl_llvm_compile(const void *bitcode, size_t size, const char *processor,
                                     ferry_impl_bytes *output) {
    FERRY_TRY(require_llvm());
    void *context = llvm_api.create_context(); // It owns the module.
    void *buffer = llvm_api.wrap_buffer(bitcode, size, "image", 0);
    void *module = NULL;
    char *message = NULL;
    const ferry_status status = llvm_api.parse(context, buffer, &module, &message) != 0
                                    ? fail_with_llvm_message(message)
                                    : compile_llvm_module(module, processor, output);
    llvm_api.dispose_context(context);
    llvm_api.dispose_buffer(buffer);
    return status;
}

// Debian also links libomptarget into the system's folder of libraries.
void ferry_impl_llvm_program_folder(char folder[PATH_MAX]) {
    char library[PATH_MAX];
    const char *path = ferry_impl_offload_path();
    folder[0] = '\0';
    if (path && realpath(path, library))
        snprintf(folder, PATH_MAX, "%.*s/../bin", (int)(strrchr(library, '/') - library), library);
}
