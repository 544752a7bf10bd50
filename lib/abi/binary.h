// The device images in the executable and the libraries that the process has loaded.
#ifndef FERRY_LIB_BINARY_H
#define FERRY_LIB_BINARY_H

#include "abi/version.h"
#include "base/space.h"

// The next three are libomptarget's records, as Clang's linker wrapper writes them.
#if FERRY_IMPL_CLANG == 19
typedef struct {
    void *address;
    const char *name;
    size_t size; // 0 for a kernel.
    int32_t flags;
    int32_t data;
} ferry_impl_offload_entry;
#else
typedef struct {
    uint64_t reserved;
    uint16_t version, language;
    int32_t flags;
    void *address;
    const char *name;
    size_t size;
    uint64_t data;
    void *other_address;
} ferry_impl_offload_entry;
#endif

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

// Whether the binary's records are those that this build reads. It ends the process if the binary
// was linked by another Clang than the process's libomptarget, which would misread them too.
bool ferry_impl_binary_is_readable(const ferry_impl_offload_descriptor *descriptor);

void ferry_impl_record_binary(const ferry_impl_offload_descriptor *descriptor);

// For the constructor that registers a binary, which cannot fail.
_Noreturn void ferry_impl_exit_for_lack_of_memory(void);

// In the order of their constructors, so a library comes before the programs that use it.
const ferry_impl_binary *ferry_impl_first_binary(void);
uint64_t ferry_impl_binary_count(void);

// Ends the name of every library that ferry_module_load() opens.
#define FERRY_IMPL_MODULE_FILE ".ferry-module"

// The name of a binary that launches loops but was compiled without offload, or NULL. Those that
// were compiled at run time do not count, since their space was chosen.
const char *ferry_impl_host_only_launcher(void);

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
