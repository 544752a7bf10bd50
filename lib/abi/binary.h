// The device images in the executable and the libraries that the process has loaded.
#ifndef FERRY_LIB_MODULE_H
#define FERRY_LIB_MODULE_H

#include "base/space.h"

// The next three are libomptarget 19's records, as Clang's linker wrapper writes them.
typedef struct {
    void *address;
    const char *name;
    size_t size; // 0 for a kernel.
    int32_t flags;
    int32_t data;
} ferry_impl_offload_entry;

typedef struct {
    const char *begin;
    const char *end;
    const ferry_impl_offload_entry *first_entry;
    const ferry_impl_offload_entry *end_entry;
} ferry_impl_offload_image;

typedef struct ferry_impl_offload_descriptor {
    int32_t image_count;
    const ferry_impl_offload_image *images;
    const ferry_impl_offload_entry *first_entry;
    const ferry_impl_offload_entry *end_entry;
} ferry_impl_offload_descriptor;

typedef struct {
    const char *name;
    bool is_ferry; // It holds Ferry's own code.
    const ferry_impl_offload_descriptor *descriptor;
} ferry_impl_binary;

// Grows whenever a library is loaded. Cheap enough for every launch on a device.
uint64_t ferry_impl_load_count(void);

// Lists the modules that hold kernels, and keeps them loaded for good. The list is for free().
ferry_status ferry_impl_list_modules(ferry_impl_binary **modules, int *count);

// Ends the name of every library that ferry_module_load() opens.
#define FERRY_IMPL_MODULE_FILE ".ferry-module"

// The name of a module that launches loops but was compiled without offload, or NULL. Those that
// were compiled at run time do not count, since their space was chosen.
const char *ferry_impl_host_only_launcher(void);

// Whether the dynamic loader is running a library's constructor further up the caller's stack.
bool ferry_impl_in_library_constructor(void);

typedef struct {
    ferry_impl_space_kind kind; // FERRY_IMPL_HOST when it is not recognised.
    const char *architecture; // "sm_90", "gfx90a", or "".
    bool is_portable; // LLVM IR, to be compiled at run time.
    bool is_cuda13; // A cubin in the layout that libomptarget 19 misreads.
} ferry_impl_image_facts;

ferry_impl_image_facts ferry_impl_describe_image(const ferry_impl_offload_image *image);

// Finds the first image in the bytes of a library's file from `begin` on. It has no entries.
bool ferry_impl_find_image(const char *begin, const char *end, ferry_impl_offload_image *image);

static inline size_t ferry_impl_image_size(const ferry_impl_offload_image *image) {
    return (size_t)(image->end - image->begin);
}

#endif
