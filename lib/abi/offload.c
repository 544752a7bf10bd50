#include "abi/offload.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "abi/version.h"
#include "base/symbols.h"

static ferry_impl_offload_api offload_api;

void *ferry_impl_open_offload_library(void) {
    void *library = ferry_impl_open_owner_of("__tgt_unregister_lib");
    return library ? library
                   : dlopen("libomptarget.so." FERRY_IMPL_CLANG_TEXT ".1", RTLD_NOW | RTLD_NOLOAD);
}

const char *ferry_impl_offload_path(void) {
    void *library = ferry_impl_open_offload_library();
    const struct link_map *object = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, (void *)&object) == 0 ? object->l_name
                                                                             : NULL;
}

typedef struct {
    const char *path;
    uintptr_t function, replacement;
    bool is_done;
} call_redirection;

static int redirect_in_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    call_redirection *wanted = context;
    if (strcmp(object->dlpi_name, wanted->path) != 0) return 0;
    // The writable data runs from the end of what the loader protects to the end of the object.
    uintptr_t begin = 0, end = 0;
    for (const ElfW(Phdr) *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum;
         each++) {
        if (each->p_type == PT_LOAD && (each->p_flags & PF_W)) {
            if (each->p_vaddr > begin) begin = each->p_vaddr;
            end = each->p_vaddr + each->p_memsz;
        }
        if (each->p_type == PT_GNU_RELRO && each->p_vaddr + each->p_memsz > begin)
            begin = each->p_vaddr + each->p_memsz;
    }
    uintptr_t *words = (uintptr_t *)object->dlpi_addr; // NOLINT(performance-no-int-to-ptr)
    for (size_t w = (begin + sizeof *words - 1) / sizeof *words; w < end / sizeof *words; w++)
        if (words[w] == wanted->function) words[w] = wanted->replacement, wanted->is_done = true;
    return 1;
}

bool ferry_impl_redirect_offload_call(uintptr_t function, uintptr_t replacement) {
    call_redirection wanted = {ferry_impl_offload_path(), function, replacement, false};
    if (wanted.path) dl_iterate_phdr(redirect_in_object, &wanted);
    return wanted.is_done;
}

static bool bind_offload_api(void *library, ferry_impl_offload_api *api) {
#define BIND(member, name) FERRY_BIND(library, name, api->member)
    return BIND(retain, "__tgt_rtl_init") && BIND(is_present, "omp_target_is_present") &&
           BIND(mapped_pointer, "omp_get_mapped_ptr") &&
           BIND(register_binary, "__tgt_register_lib") &&
           BIND(unregister_binary, "__tgt_unregister_lib") &&
           BIND(device_count, "omp_get_num_devices") &&
           BIND(host_device, "omp_get_initial_device") && BIND(allocate, "omp_target_alloc") &&
           BIND(release, "omp_target_free") &&
           BIND(allocate_pinned, "llvm_omp_target_alloc_host") &&
           BIND(release_pinned, "llvm_omp_target_free_host") && BIND(copy, "omp_target_memcpy") &&
           BIND(run_kernel, "__tgt_target_kernel") &&
           BIND(move_data[FERRY_IMPL_DATA_BEGIN], "__tgt_target_data_begin_mapper") &&
           BIND(move_data[FERRY_IMPL_DATA_END], "__tgt_target_data_end_mapper") &&
           BIND(move_data[FERRY_IMPL_DATA_UPDATE], "__tgt_target_data_update_mapper");
#undef BIND
}

// This runs in libraries' constructors too, so it holds no lock while it calls the loader.
const ferry_impl_offload_api *ferry_impl_offload(void) {
    static atomic_bool is_claimed, is_bound;
    if (is_bound) return &offload_api;
    ferry_impl_offload_api api;
    void *library = ferry_impl_open_offload_library();
    if (!library || !bind_offload_api(library, &api)) return NULL;
    // At exit libomptarget would tear itself down under other threads, and before the exit handlers
    // that destroy views. A reference that is never returned keeps it whole.
    api.retain();
    if (!atomic_exchange(&is_claimed, true)) offload_api = api, is_bound = true;
    while (!is_bound) continue;
    return &offload_api;
}
