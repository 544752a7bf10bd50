// Loops from real codes, written once and compiled three times: as Ferry's loops over views, and as
// OpenMP and CUDA over plain pointers. Each side defines these before it includes the bodies:
//
//   FIELDS(code)                 declares code_fields, from the list code_FIELDS
//   BODY, loop_index             the attributes of a body's function, and the type of an index
//   AT1, AT2, AT3                an element of a vector, an n x n matrix or an n x n x n cube
//   ROW(f, array, i, k, width)   an element of a matrix with rows of another width
//   PLANE(f, array, q, i, j)     an element of a stack of n x n matrices
//   READ(element)                an element that the loop does not write
//   ADD_ATOMICALLY(element, term)
//   EACH_1D, EACH_2D, EACH_3D    define the function that runs a body for each index
//   SUM_1D, MIN_2D               the same, for a body that returns a term
//   CASE(code, value)            defines the function that the harness times, with fields `f`
//
// A list has X(type, name, contents, extents...) for each array.
#ifndef BENCH_LOOPS_H
#define BENCH_LOOPS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_FIELDS = 16 };

typedef struct {
    void *array[MOST_FIELDS];
    int n;
    double result;
} loop_arrays;

// What an array starts with.
typedef enum {
    POSITIVE, // From 1 up to 2.
    CENTRED, // From -1 up to 1.
    RISING, // From 1 up to 2, in order.
    ANY_BYTE,
    NEAR_INDEX, // Below n, and within a few hundred of its own place modulo n.
} loop_contents;

// X(code, name, n with --quick, n on the host, n on a GPU)
//
// The first list holds kinds that Ferry has a remedy for. The second tests how far those carry.
// clang-format off
#define KNOWN_LOOPS(X)                                  \
    X(pairs, "forces-and-energy", 500, 400000, 1620000) \
    X(lookup, "table-lookup", 500, 2000000, 16000000)   \
    X(hydro, "hydro-2d", 20, 2000, 4000)                \
    X(fdtd, "fdtd-2d", 20, 4000, 6000)                  \
    X(hotspot, "float-stencil", 20, 401, 8000)          \
    X(mass, "mass-operator", 5, 100000, 400000)         \
    X(compact, "compaction", 5000, 1 << 26, 1 << 27)    \
    X(six, "six-reducers", 5000, 1 << 25, 1 << 26)      \
    X(bytes, "byte-sum", 4096, 1 << 29, 1 << 30)        \
    X(interval, "own-join", 5000, 1 << 26, 1 << 27)     \
    X(last_match, "own-join-in-order", 5000, 1 << 27, 1 << 28)
#define OTHER_LOOPS(X)                                      \
    X(boltzmann, "lattice-boltzmann", 20, 2000, 3000)       \
    X(gas, "equation-of-state", 20, 3000, 6000)             \
    X(time_step, "time-step", 20, 3000, 6000)               \
    X(advection, "limited-advection", 20, 3000, 6000)       \
    X(wave, "acoustic-wave", 12, 300, 512)                  \
    X(options, "black-scholes", 500, 1 << 23, 1 << 26)      \
    X(thomas, "tridiagonal-columns", 100, 1 << 18, 1 << 19) \
    X(deposit, "charge-deposit", 500, 1 << 22, 1 << 25)     \
    X(centroid, "nearest-centroid", 500, 1 << 21, 1 << 24)  \
    X(ellpack, "ellpack-product", 500, 1 << 22, 1 << 23)    \
    X(clip, "conditional-update", 500, 1 << 26, 1 << 28)    \
    X(product, "matrix-product", 20, 500, 1536)
// clang-format on

#define DECLARE_LOOP_BASELINES(code, ...) \
    void cuda_##code(void *arrays), openmp_##code(void *arrays);
KNOWN_LOOPS(DECLARE_LOOP_BASELINES)
OTHER_LOOPS(DECLARE_LOOP_BASELINES)

#ifdef __cplusplus
}
#endif

#endif
