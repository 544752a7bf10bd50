// NVTX has no library to load. A tool names its own in a variable, and is then shown tables, in
// which it stores the functions that it wants called.
#include "profile/tools.h"

#include "base/environment.h"
#include "base/error.h"
#include "base/symbols.h"

// Numbers of version 3 of the interface.
enum {
    NVTX_INTERFACE = 3,
    NVTX_CALLBACKS_TABLE = 1,
    NVTX_VERSION_TABLE = 3,
    NVTX_CORE_MODULE = 1,
    NVTX_LAST_MODULE = 6,
    NVTX_PUSH_SLOT = 9,
    NVTX_POP_SLOT = 11,
    NVTX_SLOTS = 16,
};

typedef void (*nvtx_function)(void);

static nvtx_function nvtx_functions[NVTX_LAST_MODULE + 1][NVTX_SLOTS];
static int (*nvtx_push)(const char *name);
static int (*nvtx_pop)(void);

static int show_nvtx_module(int module, nvtx_function ***table, unsigned *size) {
    static nvtx_function *slots[NVTX_LAST_MODULE + 1][NVTX_SLOTS + 1];
    if (module < NVTX_CORE_MODULE || module > NVTX_LAST_MODULE) return 0;
    for (int slot = 1; slot < NVTX_SLOTS; slot++)
        slots[module][slot] = &nvtx_functions[module][slot];
    if (table) *table = slots[module];
    if (size) *size = NVTX_SLOTS;
    return 1;
}

static void accept_nvtx_version(uint32_t version) { (void)version; }

static const void *show_nvtx_table(uint32_t which) {
    static const struct {
        size_t size;
        int (*show_module)(int, nvtx_function ***, unsigned *);
    } callbacks = {sizeof callbacks, show_nvtx_module};
    static const struct {
        size_t size;
        uint32_t version, reserved;
        void (*accept_version)(uint32_t);
    } version = {sizeof version, NVTX_INTERFACE, 0, accept_nvtx_version};
    if (which == NVTX_CALLBACKS_TABLE) return &callbacks;
    return which == NVTX_VERSION_TABLE ? &version : NULL;
}

bool ferry_impl_nvtx_start(void) {
    const char *path = ferry_impl_setting("NVTX_INJECTION64_PATH");
    if (!path) return false;
    void *tool = dlopen(path, RTLD_LAZY);
    int (*inject)(const void *(*)(uint32_t)) = NULL;
    if (!tool || !FERRY_BIND(tool, "InitializeInjectionNvtx2", inject)) {
        ferry_impl_warn("NVTX_INJECTION64_PATH names no tool, so no ranges are sent: %s",
                        dlerror());
        return false;
    }
    const nvtx_function *core = nvtx_functions[NVTX_CORE_MODULE];
    if (!inject(show_nvtx_table) || !core[NVTX_PUSH_SLOT] || !core[NVTX_POP_SLOT]) return false;
    nvtx_push = (int (*)(const char *))core[NVTX_PUSH_SLOT];
    nvtx_pop = (int (*)(void))core[NVTX_POP_SLOT];
    return true;
}

void ferry_impl_nvtx_push(const char *name) {
    if (nvtx_push) nvtx_push(name);
}

void ferry_impl_nvtx_pop(void) {
    if (nvtx_pop) nvtx_pop();
}
