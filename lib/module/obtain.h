// A module's library, from the cache or else from the compiler.
#ifndef FERRY_LIB_OBTAIN_H
#define FERRY_LIB_OBTAIN_H

#include "module/request.h"

typedef struct {
    ferry_impl_bytes file; // For free(), even after a failure.
    ferry_impl_hash identity; // Of all that it was made from.
} ferry_impl_module_library;

// A cache that cannot keep the library is an error with `must_keep`, and otherwise a warning.
ferry_status ferry_impl_obtain_library(const ferry_impl_request *request, bool must_keep,
                                       ferry_impl_module_library *library);

#endif
