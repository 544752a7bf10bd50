// A device's copy of a file-scope variable. A marked variable has one in libomptarget's image,
// which the user's own OpenMP may also change. Any other gets its memory here. Both last for good.
//
// The caller keeps other threads out of these functions.
#ifndef FERRY_LIB_TOUCH_MIRROR_H
#define FERRY_LIB_TOUCH_MIRROR_H

#include "base/space.h"
#include "touch/records.h"

typedef struct ferry_impl_mirror {
    struct ferry_impl_mirror *next; // In its executable or library.
    const ferry_impl_variable *variable;
    int device; // OpenMP's number.
    size_t bytes;
    void *allocation; // NULL if it is marked.
    unsigned char *on_device;
    // What the host and the device held when they last agreed. Their pointers may differ.
    unsigned char *host_had, *device_had;
    uint64_t version; // Of a watched table, when it was last found unchanged.
    bool has_value;
    bool was_queued; // A queue's kernel may still be using it.
    uint64_t last_compared; // Tells one launch from the next.
} ferry_impl_mirror;

// Finds or makes the mirror.
ferry_status ferry_impl_mirror_of(ferry_impl_records *records, const ferry_impl_variable *variable,
                                  int device, ferry_impl_mirror **mirror);

bool ferry_impl_mirror_is_stale(ferry_impl_mirror *mirror);

// Makes it stale if OpenMP now maps the pointer at `offset` to another address than the device has.
void ferry_impl_mirror_check_pointer(ferry_impl_mirror *mirror, size_t offset);

// Each copies only what its side has changed. With the device's space, the copy follows the
// thread's earlier work there. With NULL, the caller must have waited for the kernels that use the
// mirror.
ferry_status ferry_impl_mirror_send(ferry_impl_mirror *mirror, ferry_space space);
ferry_status ferry_impl_mirror_fetch(ferry_impl_mirror *mirror, ferry_space space);

// The user's own `omp target update` has made both sides agree on these bytes.
void ferry_impl_mirror_accept(ferry_impl_mirror *mirror, size_t offset, size_t bytes);

#endif
