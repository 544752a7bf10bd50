// The copy of LLVM that libomptarget brings into the process.
#ifndef FERRY_LIB_LLVM_H
#define FERRY_LIB_LLVM_H

#include "base/hash.h"
#include "base/process.h"

// Adds the version of LLVM to `hash`.
ferry_status ferry_impl_llvm_hash_version(ferry_impl_hash *hash);

// Optimises bitcode, and gives PTX for an NVIDIA processor or an object file for an AMD one.
ferry_status ferry_impl_llvm_compile(const void *bitcode, size_t size, const char *processor,
                                     ferry_impl_bytes *output);

// The folder of LLVM's own programs, or "".
void ferry_impl_llvm_program_folder(char folder[PATH_MAX]);

#endif
