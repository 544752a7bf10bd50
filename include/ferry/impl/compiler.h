// Which compiler pass is reading this file, and the attributes that the other headers share.
// Clang compiles a source once for the host and once for each offload target.
#ifndef FERRY_IMPL_COMPILER_H
#define FERRY_IMPL_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// FERRY_IMPL_GPU_PASS: kernels run as blocks of threads. The build defines FERRY_IMPL_EMULATED_PASS
// for the x86_64 offload target, which no predefined macro tells from the host.
#if defined(__NVPTX__) || defined(__AMDGCN__) || defined(FERRY_IMPL_EMULATED_PASS)
#define FERRY_IMPL_GPU_PASS 1
#else
#define FERRY_IMPL_GPU_PASS 0
#endif

// Marks a function that the shared library exports.
#define FERRY_IMPL_API __attribute__((visibility("default")))

// For kernel helpers whose arguments must fold to constants.
#define FERRY_IMPL_INLINE static inline __attribute__((always_inline, unused))

#define FERRY_IMPL_UNUSED __attribute__((unused))
#define FERRY_IMPL_PRAGMA(...) _Pragma(#__VA_ARGS__)

#endif
