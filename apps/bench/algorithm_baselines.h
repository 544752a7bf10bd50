// The baselines of the ready-made algorithms, on plain pointers.
#ifndef BENCH_ALGORITHM_BASELINES_H
#define BENCH_ALGORITHM_BASELINES_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HISTOGRAM_BINS = 256, HISTOGRAM_END = 1000000, SELECT_BELOW = HISTOGRAM_END / 2 };

typedef struct {
    uint32_t *in, *out;
    uint32_t *values, *spare_values;
    int64_t n;
    int64_t selected;
} algorithm_arrays;

// The sorts leave their keys in `in`, with `out` as their extra copy. The histogram fills the start
// of `out`.
void cub_array_scan(void *arrays), cub_select(void *arrays), cub_histogram(void *arrays),
    cub_sort(void *arrays), cub_sort_pairs(void *arrays), cub_merge_sort(void *arrays),
    cub_long_sort(void *arrays), cub_long_sort_pairs(void *arrays),
    cuda_tuned_histogram(void *arrays), cuda_copy_array(void *arrays);

#ifdef __cplusplus
}
#endif

#endif
