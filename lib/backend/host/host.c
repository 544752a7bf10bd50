// The host's threads, and the calling thread alone. Their loops run where they are written, so the
// back end has only memory.
#include <stdlib.h>

#include "backend/backend.h"

enum { HOST_ALIGNMENT = 128 };

static void *allocate_on_host(ferry_space space, ferry_impl_memory_kind kind, size_t bytes) {
    (void)space, (void)kind;
    void *block = NULL;
    return posix_memalign(&block, HOST_ALIGNMENT, bytes) == 0 ? block : NULL;
}

static void release_on_host(ferry_space space, ferry_impl_memory_kind kind, size_t bytes,
                            void *memory) {
    (void)space, (void)kind, (void)bytes;
    free(memory);
}

#define HOST_BACKEND(serial)         \
    {.name = "host",                 \
     .is_serial = (serial),          \
     .most_grid_threads = INT64_MAX, \
     .allocate = allocate_on_host,   \
     .release = release_on_host}
static const ferry_impl_backend host_backend = HOST_BACKEND(false);
static const ferry_impl_backend serial_backend = HOST_BACKEND(true);

#define HOST_SPACE(table, number, text)            \
    {.backend = &(table),                          \
     .index = (number),                            \
     .device = -1,                                 \
     .ordinal = -1,                                \
     .threads = 1,                                 \
     .multiprocessors = 1,                         \
     .warp_width = 1,                              \
     .shared_bytes = FERRY_IMPL_MOST_SHARED_BYTES, \
     .architecture = "",                           \
     .name = #text}
struct ferry_impl_space ferry_impl_host_space = HOST_SPACE(host_backend, 0, host);
struct ferry_impl_space ferry_impl_serial_space = HOST_SPACE(serial_backend, 1, serial);

ferry_space ferry_host_space(void) { return &ferry_impl_host_space; }
