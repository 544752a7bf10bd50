// One source with all that decides how it is compiled.
#ifndef FERRY_LIB_REQUEST_H
#define FERRY_LIB_REQUEST_H

#include <ferry/module.h>

#include "module/toolchain.h"

typedef struct {
    const char *name; // For messages.
    ferry_impl_bytes text;
    const ferry_impl_module_targets *targets;
    ferry_impl_toolchain toolchain;
    ferry_impl_words options; // The user's, without -I.
    // Where headers are looked for: beside a source file, then by -I, then among Ferry's.
    ferry_impl_words folders;
    bool is_file;
    // Of everything above that is the same on every machine. It names no folder.
    ferry_impl_hash hash;
} ferry_impl_request;

// Free the result even after a failure.
ferry_status ferry_impl_request_make(const ferry_source *source,
                                     const ferry_impl_module_targets *targets,
                                     ferry_impl_request *request);
void ferry_impl_request_free(ferry_impl_request *request);

#endif
