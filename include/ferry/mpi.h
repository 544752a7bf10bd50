/** @file
 *  Ferry across the ranks of an MPI job. Link Ferry::mpi, or pkg-config's ferry-mpi.
 *
 *  Every call is collective, and needs MPI to be initialised. If MPI itself fails, and the
 *  communicator's error handler returns, the status is FERRY_ERR_IO. */
#ifndef FERRY_IMPL_PUBLIC_MPI_H
#define FERRY_IMPL_PUBLIC_MPI_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/exact.h>
#include <ferry/impl/mpi.h>
#include <ferry/parallel.h>

/** ferry_init() for every rank of @p comm. The ranks on each machine compare their bindings, and
 *  divide its GPUs and cores. @p config may be NULL; if it sets `local_ranks`, that placement is
 *  used instead. If any rank fails, they all do, with its message. Undo it with ferry_finalize().
 */
FERRY_IMPL_API ferry_status ferry_mpi_init(MPI_Comm comm, const ferry_config *config);

/** Reports a failure on any rank to all ranks. Each passes its own @p status, and gets back the
 *  status of the lowest rank that failed, or FERRY_OK if none did. ferry_last_error() then holds
 *  that rank's message. */
FERRY_IMPL_API ferry_status ferry_mpi_agree(MPI_Comm comm, ferry_status status);

/** `FERRY_MPI_ALL_REDUCE(comm, reducers...)` replaces each reducer's variable by the reduction of
 *  its values on all ranks, in one message, and returns a ferry_status.
 *  - It takes the reducers of FERRY_PARALLEL_REDUCE. An array must have the same length on all
 *    ranks.
 *  - Values are joined in the order of the ranks, so your own join need not be commutative.
 *  - Locations must be global indices. The lowest wins a tie; FERRY_NO_LOCATION loses.
 *  - FERRY_EXACT_SUM needs a ferry_exact_sum, because a double has been rounded already. */
#define FERRY_MPI_ALL_REDUCE(...) FERRY_IMPL_WITH_CLAUSES(FERRY_IMPL_MPI_ALL_REDUCE, __VA_ARGS__, )

/** The neighbours and buffers for exchanging the ghost layers of views of one shape. */
typedef struct ferry_impl_halo *ferry_mpi_halo;

/** Prepares to exchange views that have the space, element size and extents of @p model, and
 *  returns a ferry_status. If any rank fails, they all do.
 *
 *  @p grid comes from MPI_Cart_create(), and may be freed afterwards. Its dimensions are the view's
 *  first axes; any further axes are sent in full. The outermost @p width layers along each
 *  dimension are ghosts. Release the result with ferry_mpi_halo_destroy().
 *  @retval FERRY_ERR_ARGUMENT @p grid is not Cartesian, or has more dimensions than the view.
 *  @retval FERRY_ERR_SHAPE Neighbours' faces differ, or a rank owns fewer than @p width layers. */
#define FERRY_MPI_HALO_CREATE(halo, grid, model, width) \
    ferry_impl_halo_create(halo, grid, FERRY_IMPL_PASS(model), FERRY_IMPL_INTEGER(width))

/** Fills the ghosts of @p view, with edges and corners, from its neighbours' own elements, and
 *  returns a ferry_status. A ghost beyond a side that is not periodic keeps its value, except at an
 *  edge or corner, where it takes that of the neighbour's ghost. The view may have any strides and
 *  bounds.
 *
 *  A rank that fails still takes part, so that nobody waits for it; its neighbours then fail too.
 *  After a failure some ghosts may have been written.
 *  @retval FERRY_ERR_SHAPE The view does not match the halo's model.
 *  @retval FERRY_ERR_STATE A neighbour failed. */
#define FERRY_MPI_HALO_EXCHANGE(halo, view) \
    (FERRY_IMPL_REQUIRE_WRITABLE(view), ferry_impl_halo_exchange(halo, FERRY_IMPL_PASS(view)))

/** Releases `*halo`, which may be NULL, and sets it to NULL. Call it on every rank, before
 *  ferry_finalize(). */
FERRY_IMPL_API ferry_status ferry_mpi_halo_destroy(ferry_mpi_halo *halo);

#endif
