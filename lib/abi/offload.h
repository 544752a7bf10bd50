// libomptarget's entry points. They are looked up at run time, so that one source serves builds
// with and without offload, and so that libgomp's functions of the same names are never taken.
#ifndef FERRY_LIB_OFFLOAD_H
#define FERRY_LIB_OFFLOAD_H

#include <ferry/impl/offload.h>

typedef struct {
    void (*retain)(void);
    void (*register_binary)(const struct ferry_impl_offload_descriptor *descriptor);
    void (*unregister_binary)(const struct ferry_impl_offload_descriptor *descriptor);
    int (*is_present)(const void *pointer, int device);
    void *(*mapped_pointer)(const void *pointer, int device);
    int (*device_count)(void);
    int (*host_device)(void);
    void *(*allocate)(size_t bytes, int device);
    void (*release)(void *pointer, int device);
    void *(*allocate_pinned)(size_t bytes, int device);
    void (*release_pinned)(void *pointer, int device);
    int (*copy)(void *to, const void *from, size_t bytes, size_t to_offset, size_t from_offset,
                int to_device, int from_device);
    int (*run_kernel)(void *location, int64_t device, int32_t blocks, int32_t threads, void *kernel,
                      struct ferry_impl_kernel_args *arguments);
    void (*move_data[FERRY_IMPL_DATA_CALLS])(FERRY_IMPL_DATA_PARAMETERS);
} ferry_impl_offload_api;

// These return NULL when the process has not loaded libomptarget.
void *ferry_impl_open_offload_library(void);
const char *ferry_impl_offload_path(void);
const ferry_impl_offload_api *ferry_impl_offload(void);

// libomptarget calls a vendor's library through a table. This replaces `function` there, and
// returns whether it was found.
bool ferry_impl_redirect_offload_call(uintptr_t function, uintptr_t replacement);

#endif
