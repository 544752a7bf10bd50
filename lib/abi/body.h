// What the plug-in found in the body of a loop or a reduction. A kernel's metadata has these
// numbers in this order, between commas.
#ifndef FERRY_LIB_BODY_H
#define FERRY_LIB_BODY_H

#include <stdbool.h>

typedef struct {
    int overlap; // The indices that a thread takes at once.
    int cost; // Roughly the instructions of one index, or 0 if the plug-in did not look.
    int loaded_bytes; // By one index.
    bool has_no_loop; // Each thread must be given one index.
    bool is_stencil; // A thread takes adjacent indices of the slowest range, which share loads.
    int resident_threads; // Not in the metadata: on one multiprocessor, or 0 if that is not known.
} ferry_impl_body;

#endif
