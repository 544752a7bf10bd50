// What a module was made from besides its request: the compiler, and the files that it read.
//
// The cache keeps the latest manifest under the request's hash, and each library under the hash of
// both. So finding a library takes reading the files that the manifest names, and no compiler.
#ifndef FERRY_LIB_MANIFEST_H
#define FERRY_LIB_MANIFEST_H

#include "module/compile.h"

ferry_status ferry_impl_manifest_make(const ferry_impl_request *request,
                                      const ferry_impl_compilation *compilation,
                                      ferry_impl_bytes *manifest);

// Brings the manifest's hashes up to date with this machine. One that cannot compile is not asked
// about its compiler or its system's headers, and may lack any of the files.
void ferry_impl_manifest_refresh(const ferry_impl_request *request, ferry_impl_bytes manifest);

#endif
