// The eight kernels as nvcc compiles them.
#include "bench/kernels/bitonic_sort.c"
#include "bench/kernels/block_scan.c"
#include "bench/kernels/histogram.c"
#include "bench/kernels/matrix_product.c"
#include "bench/kernels/shuffle_sum.c"
#include "bench/kernels/stencil.c"
#include "bench/kernels/transpose.c"
#include "bench/kernels/vector_add.c"
