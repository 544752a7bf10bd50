// What ferry-nvcc includes ahead of each .cu and .hip file.
#ifndef FERRY_IMPL_NVCC_KERNELS_H
#define FERRY_IMPL_NVCC_KERNELS_H
#pragma GCC system_header

#ifndef __cplusplus
#error "ferry: kernels need C++; give ferry-nvcc this file as .cu or .hip, or with -x cu"
#endif

// nvcc includes these in every file.
#include <cmath>
#include <cstdlib>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <ferry/impl/cuda_device.h>
#include <ferry/impl/debug.h>
#include <ferry/impl/nvcc/runtime.h>

extern "C++" {
#include <ferry/impl/nvcc/atomics.h>
#include <ferry/impl/nvcc/integers.h>
#include <ferry/impl/nvcc/launch.h>
#include <ferry/impl/nvcc/reals.h>
#include <ferry/impl/nvcc/warps.h>
}

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0

// Other devices have the features of a Volta GPU. So have the host's cores, for which ferry-nvcc
// compiles the kernels apart from the host's code.
#if !defined(__CUDA_ARCH__) && (FERRY_IMPL_GPU_PASS || defined(FERRY_IMPL_NVCC_CPU_PASS))
#define __CUDA_ARCH__ 700
#endif

#endif
