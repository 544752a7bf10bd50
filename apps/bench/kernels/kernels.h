// Eight CUDA kernels. Each source is compiled, unchanged, by Ferry and by nvcc.
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

#ifdef __cplusplus
extern "C" {
#endif

// In device memory. Each source says what its kernel makes of them.
typedef struct {
    const void *input, *other_input;
    void *output;
    int n;
} kernel_arrays;

enum {
    KERNEL_SUM_PARTS = 2048,
    KERNEL_SCAN_SEGMENT = 256,
    KERNEL_HISTOGRAM_BINS = 256,
    KERNEL_SORT_SEGMENT = 2048,
};

// Each takes a kernel_arrays, and returns when its kernel has finished.
#define KERNELS_DECLARE(prefix)                                                    \
    void prefix##_vector_add(void *arrays), prefix##_matrix_product(void *arrays), \
        prefix##_transpose(void *arrays), prefix##_shuffle_sum(void *arrays),      \
        prefix##_block_scan(void *arrays), prefix##_histogram(void *arrays),       \
        prefix##_bitonic_sort(void *arrays), prefix##_stencil(void *arrays)

KERNELS_DECLARE(ported);
KERNELS_DECLARE(native);

#ifdef __cplusplus
}
#endif

#endif
