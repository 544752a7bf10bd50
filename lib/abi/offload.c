#include "abi/offload.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

#include "base/symbols.h"

static ferry_impl_offload_api offload_api;
static bool offload_loaded;

static void load_offload_api(void) {
    void *library = ferry_impl_open_owner_of("__tgt_register_lib");
    if (!library) return;
#define BIND(member, name) FERRY_BIND(library, name, offload_api.member)
    offload_loaded =
        BIND(retain, "__tgt_rtl_init") && BIND(is_present, "omp_target_is_present") &&
        BIND(register_module, "__tgt_register_lib") &&
        BIND(unregister_module, "__tgt_unregister_lib") &&
        BIND(mapped_pointer, "omp_get_mapped_ptr") && BIND(device_count, "omp_get_num_devices") &&
        BIND(host_device, "omp_get_initial_device") && BIND(allocate, "omp_target_alloc") &&
        BIND(release, "omp_target_free") && BIND(allocate_pinned, "llvm_omp_target_alloc_host") &&
        BIND(release_pinned, "llvm_omp_target_free_host") && BIND(copy, "omp_target_memcpy") &&
        BIND(run_kernel, "__tgt_target_kernel");
#undef BIND
    // At exit libomptarget would tear itself down under other threads, and before the exit handlers
    // that destroy views. A reference that is never returned keeps it whole.
    if (offload_loaded) offload_api.retain();
}

const ferry_impl_offload_api *ferry_impl_offload(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_offload_api);
    return offload_loaded ? &offload_api : NULL;
}
