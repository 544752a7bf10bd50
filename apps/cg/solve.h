// Conjugate gradients with Jacobi's preconditioner.
#ifndef CG_SOLVE_H
#define CG_SOLVE_H

#include "sparse/csr.h"

typedef struct {
    double tolerance; ///< For |b - A x| / |b|.
    int64_t most_iterations;
    bool fuse; ///< Run many iterations in one launch.
} cg_settings;

typedef enum {
    CG_CONVERGED,
    CG_OUT_OF_ITERATIONS,
    CG_STALLED, ///< Rounding errors keep the true residual above the tolerance.
    CG_NOT_POSITIVE_DEFINITE,
} cg_ending;

typedef struct {
    cg_ending ending;
    int64_t iterations;
    double relative_residual; ///< Recomputed from x.
} cg_result;

/// Improves @p x towards the solution of A x = b, where b is not zero.
cg_result cg_solve(ferry_space space, csr_matrix a, csr_vector x, csr_vector b,
                   cg_settings settings);

#endif
