// MPI's failures as Ferry's.
#ifndef FERRY_LIB_MPI_JOB_H
#define FERRY_LIB_MPI_JOB_H

#include <ferry/mpi.h>

#include "base/error.h"

// The status for the code that an MPI function returned.
ferry_status ferry_impl_mpi_status(int code);

#define FERRY_TRY_MPI(call) FERRY_TRY(ferry_impl_mpi_status(call))

bool ferry_impl_mpi_is_running(void);

// Fails unless MPI is running and `comm` is one group of ranks that this one is in.
ferry_status ferry_impl_mpi_check(MPI_Comm comm);

#endif
