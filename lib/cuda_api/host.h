// CUDA-style kernels on the host: blocks are shared among OpenMP's threads, and run on fibers.
#ifndef FERRY_LIB_CUDA_HOST_H
#define FERRY_LIB_CUDA_HOST_H

#include <ferry/impl/cuda_launch.h>

// Makes the body of this thread's next OpenMP task the kernel of `launch`. NULL withdraws that.
void ferry_impl_cuda_expect_task(ferry_impl_launch *launch);

#endif
