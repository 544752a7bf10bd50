#include "space/space.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "driver/driver.h"
#include "runtime/error.h"
#include "runtime/offload.h"
#include "runtime/symbols.h"
#include "space/probe.h"

static struct ferry_impl_space spaces[] = {
    {FERRY_IMPL_HOST, 0, -1, 1, 1, 1, "host"},
    {FERRY_IMPL_SERIAL, 1, -1, 1, 1, 1, "serial"},
    {FERRY_IMPL_EMULATED, 2, 0, 1, 3, 32, "emulated"},
    {FERRY_IMPL_NVIDIA, 3, -1, 1, 1, 32, "nvidia"},
};
static ferry_space chosen;
static int users, cleanup_count;
static void (*cleanups[32])(void);

static void register_nvptx(void) {
    const char *names[] = {"LLVMInitializeNVPTXTargetInfo", "LLVMInitializeNVPTXTarget",
                           "LLVMInitializeNVPTXTargetMC", "LLVMInitializeNVPTXAsmPrinter"};
    void (*initialise)(void);
    for (int n = 0; n < 4; n++)
        if (FERRY_BIND(RTLD_DEFAULT, names[n], initialise)) initialise();
}

static ferry_status open_nvidia(struct ferry_impl_space *space) {
    const ferry_impl_driver *driver = &ferry_impl_cuda_driver;
    const ferry_impl_offload_api *offload = ferry_impl_offload();
    int count = 0;
    if (space->device >= 0) return FERRY_OK;
    FERRY_TRY(driver->start(&count));
    register_nvptx();
    for (int device = 0; offload && device < offload->device_count(); device++) {
        void *memory = offload->allocate(1, device);
        const int ordinal = driver->owner_of(memory);
        offload->release(memory, device);
        if (ordinal != 0) continue;
        FERRY_TRY(ferry_impl_run_probe(device, FERRY_IMPL_NVIDIA));
        ferry_impl_gpu_facts facts;
        driver->describe(ordinal, &facts);
        driver->set_spin(ordinal, true);
        space->device = device;
        space->multiprocessors = facts.multiprocessors;
        return FERRY_OK;
    }
    return FERRY_FAIL(FERRY_ERR_SPACE, "this program has no image for an NVIDIA GPU that is here");
}

ferry_status ferry_space_find(const char *name, ferry_space *space) {
    const char *warp = getenv("FERRY_EMULATED_WARP");
    spaces[2].warp_width = warp && !strcmp(warp, "64") ? 64 : 32;
    if (!strcmp(name, "auto")) name = open_nvidia(&spaces[3]) == FERRY_OK ? "nvidia" : "host";
    if (!strcmp(name, "nvidia")) FERRY_TRY(open_nvidia(&spaces[3]));
    for (int s = 0; s < (ferry_impl_offload() ? 4 : 2); s++)
        if (!strcmp(name, spaces[s].name)) return *space = &spaces[s], FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE, "there is no space '%s'", name);
}

ferry_status ferry_init(const ferry_config *config) {
    if (users == 0) {
        const char *name = config && config->space ? config->space : getenv("FERRY_SPACE");
        spaces[0].threads = omp_get_max_threads();
        FERRY_TRY(ferry_space_find(name ? name : "auto", &chosen));
    }
    users++;
    return FERRY_OK;
}

ferry_status ferry_finalize(void) {
    if (users == 0) return FERRY_FAIL(FERRY_ERR_STATE, "ferry_finalize has no matching ferry_init");
    while (users == 1 && cleanup_count) cleanups[--cleanup_count]();
    users--;
    return FERRY_OK;
}

void ferry_impl_at_finalize(void (*cleanup)(void)) {
    for (int c = 0; c < cleanup_count; c++)
        if (cleanups[c] == cleanup) return;
    cleanups[cleanup_count++] = cleanup;
}

ferry_status ferry_impl_space_check(ferry_space space) {
    if (users == 0) return FERRY_FAIL(FERRY_ERR_STATE, "Ferry is not running; call ferry_init");
    return space ? FERRY_OK : FERRY_FAIL(FERRY_ERR_ARGUMENT, "the space is NULL");
}

ferry_space ferry_default_space(void) { return users ? chosen : NULL; }
ferry_space ferry_host_space(void) { return &spaces[0]; }
const char *ferry_space_name(ferry_space space) { return space->name; }
