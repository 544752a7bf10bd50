// The device images in the executable and the libraries that the process has loaded.
#ifndef FERRY_LIB_BINARY_H
#define FERRY_LIB_BINARY_H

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

// An executable or a shared library that holds kernels. It stays loaded for good.
typedef struct ferry_impl_binary {
    const char *name;
    bool is_ferry; // It holds Ferry's own code.
    const ferry_impl_offload_descriptor *descriptor;
    _Atomic(struct ferry_impl_binary *) next;
} ferry_impl_binary;

void ferry_impl_record_binary(const ferry_impl_offload_descriptor *descriptor);

// In the order of their constructors, so a library comes before the programs that use it.
const ferry_impl_binary *ferry_impl_first_binary(void);
uint64_t ferry_impl_binary_count(void);

// Ends the name of every library that ferry_module_load() opens.
#define FERRY_IMPL_MODULE_FILE ".ferry-module"

// The name of a binary that launches loops but was compiled without offload, or NULL. Those that
// were compiled at run time do not count, since their space was chosen.
const char *ferry_impl_host_only_launcher(void);

// The last NVIDIA architecture that LLVM 19 knows.
enum { FERRY_IMPL_NEWEST_SM = 90 };

// 90 for "sm_90", and 0 for an architecture that is not NVIDIA's.
int ferry_impl_sm_number(const char *architecture);

typedef struct {
    const char *triple; // "" when it is not recognised.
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
