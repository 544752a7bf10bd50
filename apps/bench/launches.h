// Programs of many small kernels, on plain pointers. Ferry's side and CUDA's share the arithmetic.
#ifndef BENCH_LAUNCHES_H
#define BENCH_LAUNCHES_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define LAUNCHES_INLINE __device__ inline
#else
#define LAUNCHES_INLINE static inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum { HALO_NEIGHBOURS = 26, HALO_FIELDS = 3, STEP_KERNELS = 30 };

typedef struct {
    double *a, *b, *c;
    int64_t n;
    int steps;
    bool changes; // Each step has a new scalar, and swaps `a` and `b`.
} chain_of_steps;

// Kernel k of a step. No two have the same code, and each reads what the last one wrote.
// clang-format off
#define EACH_STEP_KERNEL(X)                                                                     \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) \
    X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29)
// clang-format on

LAUNCHES_INLINE double step_rule(int k, double own, double beside, double fixed, double scalar) {
    return (0.3 + 0.01 * k) * own + (k % 3 ? 0.2 * beside : 0.1) + scalar * (k % 2 ? fixed : 1);
}

static inline double step_scalar(const chain_of_steps *chain, int step) {
    return chain->changes ? 1.0 / (2 + step) : 0.5;
}

// Each field's cells next to each neighbour are gathered into a buffer, and scattered to ghosts.
typedef struct {
    double *field[HALO_FIELDS], *buffer[HALO_NEIGHBOURS];
    int32_t *own[HALO_NEIGHBOURS], *ghosts[HALO_NEIGHBOURS];
    int64_t length[HALO_NEIGHBOURS];
    int steps;
} halo_arrays;

void cuda_triad_chain(void *chain);
void cuda_wide_triad_chain(void *chain); // For an even length.
void cuda_step_chain(void *chain);
void cuda_step_graph(void *chain);
void cuda_halo(void *arrays);

#ifdef __cplusplus
}
#endif

#endif
