// The compiler, the vendors' toolkits and Ferry's headers, wherever this machine has them.
#ifndef FERRY_LIB_TOOLCHAIN_H
#define FERRY_LIB_TOOLCHAIN_H

#include "base/hash.h"
#include "module/targets.h"
#include "module/words.h"

typedef struct {
    ferry_impl_words flags; // Those that are the same on every machine.
    ferry_impl_words local_flags; // Those that name paths, apart from the next.
    ferry_impl_words header_folders;
    char compiler[PATH_MAX];
    ferry_impl_hash identity; // Of the compiler and the toolkits.
    const char *problem; // What this machine lacks to compile, with the remedy; else NULL.
} ferry_impl_toolchain;

// Runs nothing. Free the result even after a failure.
ferry_status ferry_impl_toolchain_find(const ferry_impl_module_targets *targets,
                                       ferry_impl_toolchain *toolchain);
void ferry_impl_toolchain_free(ferry_impl_toolchain *toolchain);

#endif
