#define FERRY_IMPL_CLANG_MATH <__clang_cuda_math.h>
#include <ferry_impl_rename_math.h>
