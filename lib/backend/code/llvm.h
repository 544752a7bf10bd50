// The copy of LLVM that libomptarget brings into the process.
#ifndef FERRY_LIB_LLVM_H
#define FERRY_LIB_LLVM_H

#include "base/process.h"

enum { FERRY_IMPL_DIGEST_CAPACITY = 65 };

// Names `data` together with the version of LLVM, in hexadecimal digits.
ferry_status ferry_impl_llvm_digest(const void *data, size_t size,
                                    char digest[FERRY_IMPL_DIGEST_CAPACITY]);

// Optimises bitcode, and gives PTX for an NVIDIA processor or an object file for an AMD one.
ferry_status ferry_impl_llvm_compile(const void *bitcode, size_t size, const char *processor,
                                     ferry_impl_bytes *output);

// The folder of LLVM's own programs, or "".
void ferry_impl_llvm_program_folder(char folder[PATH_MAX]);

#endif
