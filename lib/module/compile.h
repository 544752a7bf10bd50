// One run of the compiler.
#ifndef FERRY_LIB_COMPILE_H
#define FERRY_LIB_COMPILE_H

#include <time.h>

#include "module/request.h"

typedef struct {
    ferry_impl_bytes library;
    ferry_impl_words libraries; // Linked files that go by size and time. Some may not exist.
    ferry_impl_words files; // Those that it read, apart from the source.
    struct timespec start; // By the file system's clock.
} ferry_impl_compilation;

// Sets what ferry_module_log() returns. Free the result's members even after a failure.
ferry_status ferry_impl_compile(const ferry_impl_request *request, ferry_impl_compilation *result);

void ferry_impl_forget_module_log(void);

#endif
