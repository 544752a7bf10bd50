#ifndef FERRY_TESTS_NVCC_ELSEWHERE_CUH
#define FERRY_TESTS_NVCC_ELSEWHERE_CUH

extern __constant__ int foreign_factor;
__host__ __device__ int foreign_side();
__device__ int foreign_scaled(int x);
__global__ void foreign_kernel(int *out);
void launch_with_hip(int *out);

#endif
