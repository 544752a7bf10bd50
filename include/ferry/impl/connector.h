// A file that prints or checks registers a small kernel when it is loaded, with which the library
// tells its device code where the mailbox is. Other files get neither, and pay nothing.
#ifndef FERRY_IMPL_CONNECTOR_H
#define FERRY_IMPL_CONNECTOR_H

#include <ferry/impl/mailbox.h>

typedef struct ferry_impl_connector {
    void (*connect)(int device, uintptr_t mailbox);
    uint64_t number; // In order of arrival.
    struct ferry_impl_connector *next;
} ferry_impl_connector;

FERRY_IMPL_API void ferry_impl_add_connector(ferry_impl_connector *connector);
FERRY_IMPL_API void ferry_impl_remove_connector(ferry_impl_connector *connector);

#if defined(__clang__) && defined(_OPENMP)
static inline void ferry_impl_connect(int device, uintptr_t mailbox);

static inline ferry_impl_connector *ferry_impl_own_connector(void) {
    static ferry_impl_connector connector = {ferry_impl_connect, 0, NULL};
    return &connector;
}

static inline void ferry_impl_on_load(void) {
    ferry_impl_add_connector(ferry_impl_own_connector());
}

static inline void ferry_impl_on_unload(void) {
    ferry_impl_remove_connector(ferry_impl_own_connector());
}

// Unlike constructors, these two exist only in a file that calls the function.
static inline void ferry_impl_need_mailbox(void) {
    __attribute__((used, section(".init_array"))) static void (*load)(void) = ferry_impl_on_load;
    __attribute__((used, section(".fini_array"))) static void (*drop)(void) = ferry_impl_on_unload;
}

FERRY_IMPL_INLINE void ferry_impl_set_mailbox(FERRY_IMPL_UNUSED uintptr_t mailbox) {
#if FERRY_IMPL_GPU_PASS
    ferry_impl_own_mailbox = (ferry_impl_mailbox *)mailbox;
#endif
}

// Clang names a kernel after its file, and the loader would merge those of two libraries.
#ifndef FERRY_IMPL_SINGLE_HEADER
#line 1 __BASE_FILE__
#endif
static inline void ferry_impl_connect(FERRY_IMPL_UNUSED int device, uintptr_t mailbox) {
#pragma omp target FERRY_IMPL_ONE_THREAD device(device)
    ferry_impl_set_mailbox(mailbox);
}
#else
static inline void ferry_impl_need_mailbox(void) {}
#endif

#endif
