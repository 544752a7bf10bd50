// The random sparse matrix of the CG kernel.
#ifndef NPB_CG_MATRIX_H
#define NPB_CG_MATRIX_H

#include "sparse/csr.h"

typedef struct {
    int rows;
    int draws; ///< Random entries in each of the vectors whose outer products are summed.
    int steps;
    double shift, zeta;
} npb_cg_problem;

/// Indexed by npb_class.
extern const npb_cg_problem npb_cg_classes[];

csr_matrix npb_cg_matrix(ferry_space space, npb_cg_problem problem);

#endif
