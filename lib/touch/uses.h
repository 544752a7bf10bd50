// Reads the plug-in's records across the files of a program.
#ifndef FERRY_LIB_TOUCH_USES_H
#define FERRY_LIB_TOUCH_USES_H

#include "touch/records.h"

// The bits of FERRY_IMPL_READS, FERRY_IMPL_WRITES and FERRY_IMPL_ESCAPES that a use comes to.
int ferry_impl_access_of(const ferry_impl_use *use);

// A use, and the calls that lead to it from a kernel.
typedef struct ferry_impl_use_path {
    ferry_impl_uses *uses;
    const ferry_impl_use *use;
    const struct ferry_impl_use_path *call; // NULL in the kernel's own record.
} ferry_impl_use_path;

typedef ferry_status ferry_impl_use_visitor(const ferry_impl_use_path *path, void *context);

// Visits each use of a variable, and each call through a pointer, in a kernel and in all that it
// may call. It stops at a failure. Only one thread at a time may call it.
ferry_status ferry_impl_visit_uses(ferry_impl_uses *kernel, ferry_impl_use_visitor *visit,
                                   void *context);

// The size of a variable, or 0 if no record tells it.
int64_t ferry_impl_bytes_of(const ferry_impl_variable *variable);

// The record that knows most about the marked variable at this address of the host, or NULL.
ferry_impl_variable *ferry_impl_find_marked(const ferry_impl_records *records, const void *address);

#endif
