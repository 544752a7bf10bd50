// Macros that define CUDA's vector types, each with its make_ function. The alignments are CUDA's,
// and let a GPU load a whole vector at once.
#ifndef FERRY_IMPL_CUDA_VECTORS_H
#define FERRY_IMPL_CUDA_VECTORS_H

#include <ferry/impl/compiler.h>

// A program in C may have its own struct with such a tag.
#if defined(FERRY_IMPL_NVCC)
#define FERRY_IMPL_CUDA_TAG(name) name
#else
#define FERRY_IMPL_CUDA_TAG(name)
#endif

#define FERRY_IMPL_CUDA_DEFINE_VECTOR(name, alignment, members, parameters, ...)   \
    typedef struct __attribute__((aligned(alignment))) FERRY_IMPL_CUDA_TAG(name) { \
        members __VA_ARGS__;                                                       \
    } name;                                                                        \
    FERRY_IMPL_INLINE name make_##name parameters {                                \
        const name vector = {__VA_ARGS__};                                         \
        return vector;                                                             \
    }

#define FERRY_IMPL_CUDA_DEFINE_EVEN_VECTORS(type, name)                                    \
    FERRY_IMPL_CUDA_DEFINE_VECTOR(name##2, 2 * sizeof(type), type, (type x, type y), x, y) \
    FERRY_IMPL_CUDA_DEFINE_VECTOR(name##4, sizeof(type) < 4 ? 4 * sizeof(type) : 16, type, \
                                  (type x, type y, type z, type w), x, y, z, w)

#define FERRY_IMPL_CUDA_DEFINE_VECTORS(type, name)  \
    FERRY_IMPL_CUDA_DEFINE_EVEN_VECTORS(type, name) \
    FERRY_IMPL_CUDA_DEFINE_VECTOR(name##3, sizeof(type), type, (type x, type y, type z), x, y, z)

#endif
