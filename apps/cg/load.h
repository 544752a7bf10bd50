#ifndef CG_LOAD_H
#define CG_LOAD_H

#include "sparse/csr.h"

/// Reads a Matrix Market file into @p space. Exits with the line and the cause if the file is
/// faulty, or if its entries show that the matrix is not symmetric positive definite.
csr_matrix cg_load(ferry_space space, const char *path);

#endif
