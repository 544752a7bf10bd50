// The private copies of FERRY_SCATTERING on the host. They are added to their view as each launch
// ends, so that whatever follows the launch sees its sums, as it does after atomics on a GPU.
#ifndef FERRY_LIB_LAUNCH_SCATTER_COPIES_H
#define FERRY_LIB_LAUNCH_SCATTER_COPIES_H

#include <ferry/impl/scatter_add.h>

typedef struct ferry_impl_scatter_copies {
    struct ferry_impl_scatter_copies *outer;
    ferry_impl_scattering layout;
    unsigned char *target; // The view's lowest element.
    int64_t length; // In elements, up to its highest.
    ferry_impl_view_type type;
    int level; // Of OpenMP's nesting, where the block was opened.
    struct ferry_impl_workspace *workspace; // It holds the copies, and this record.
} ferry_impl_scatter_copies;

// The calling thread's innermost block that has copies, or NULL.
extern _Thread_local ferry_impl_scatter_copies *ferry_impl_open_scatterings;

// Adds what the copies of this thread's blocks hold to their views, and leaves them zero.
void ferry_impl_scatter_copies_merge(void);

#endif
