// The baselines of the CSR product and of molecular dynamics, on plain pointers.
#ifndef BENCH_APP_BASELINES_H
#define BENCH_APP_BASELINES_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// y = A x. The row starts have 32 bits, which is cuSPARSE's fastest form.
typedef struct {
    int64_t rows, nonzeros;
    int32_t *start, *column;
    double *value, *x, *y;
    struct cusparse_plan *plan;
} csr_arrays;

void openmp_csr_product(void *arrays);
void cuda_tuned_csr_product(void *arrays);

// Returns false if cuSPARSE is not installed.
bool cusparse_prepare(csr_arrays *arrays);
void cusparse_product(void *arrays);
void cusparse_release(csr_arrays *arrays);

// Atom i has x, y and z at atoms[4 * i], and its k-th neighbour at neighbours[i * atom_stride +
// k * slot_stride]. One of those strides is 1: the first on a GPU, and the second on the host.
typedef struct {
    int64_t count, atom_stride, slot_stride;
    double box;
    double *atoms, *forces;
    int32_t *neighbour_count, *neighbours;
} force_arrays;

void cuda_forces(void *arrays);
void openmp_forces(void *arrays);

// A whole run, which starts with the lists and forces up to date. It leaves the atoms in any order.
typedef struct {
    force_arrays state;
    double *velocities;
    int steps;
} melt_arrays;

void openmp_melt(void *arrays);

// The same with ferry-md's own kernels and bins, for a whole number of rebuild intervals.
typedef struct {
    melt_arrays melt;
    int bins_per_side, slots;
    int32_t *start, *filled, *members;
    double *sorted_atoms, *sorted_velocities;
} binned_arrays;

// It rebuilds the lists an even number of times, and so leaves the atoms in `melt`.
void cuda_melt(void *arrays);

#ifdef __cplusplus
}
#endif

#endif
