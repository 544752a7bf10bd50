// What the macros of <ferry/mpi.h> expand to.
#ifndef FERRY_IMPL_MPI_H
#define FERRY_IMPL_MPI_H

#include <mpi.h>

#include <ferry/impl/parallel.h>
#include <ferry/impl/view_shape.h>

struct ferry_impl_halo;

FERRY_IMPL_API ferry_status ferry_impl_halo_create(struct ferry_impl_halo **halo, MPI_Comm grid,
                                                   const void *model, ferry_impl_view_type type,
                                                   int64_t width);
FERRY_IMPL_API ferry_status ferry_impl_halo_exchange(struct ferry_impl_halo *halo, const void *view,
                                                     ferry_impl_view_type type);

// The list ends with a reduction that has no name.
FERRY_IMPL_API ferry_status ferry_impl_all_reduce(MPI_Comm comm, const ferry_impl_reduction *list);

#define FERRY_IMPL_MPI_REDUCTION(n, kind, x, operation, extra, ...)                    \
    {kind##_OUTPUTS(n, x, operation, extra), kind##_SHAPE(n, x, operation, extra), #x, \
     FERRY_IMPL_OPERATE(_KEEPS_ORDER, x, operation)},

#define FERRY_IMPL_MPI_IS_ROUNDED_FERRY_IMPL_EXACT ~, 1
#define FERRY_IMPL_MPI_CHECK_UNROUNDED(n, kind, x, ...)                           \
    FERRY_IMPL_REQUIRE(!FERRY_IMPL_SECOND(FERRY_IMPL_MPI_IS_ROUNDED_##kind, 0) || \
                           !FERRY_IMPL_HAS_TYPE(x, double),                       \
                       "a sum across ranks is exact only if '" #x "' is a ferry_exact_sum"),

#define FERRY_IMPL_MPI_ALL_REDUCE(comm, count, ranges, reducers, ...)                         \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_LENGTH(reducers) == (count) && (count) > 0,                \
                        "FERRY_MPI_ALL_REDUCE takes a communicator, and then only reducers"), \
     FERRY_IMPL_OVER(FERRY_IMPL_REDUCER_CHECK, reducers)                                      \
         FERRY_IMPL_OVER(FERRY_IMPL_MPI_CHECK_UNROUNDED, reducers) ferry_impl_all_reduce(     \
             comm,                                                                            \
             FERRY_IMPL_LIST(ferry_impl_reduction,                                            \
                             FERRY_IMPL_OVER(FERRY_IMPL_MPI_REDUCTION, reducers){.name = NULL})))

#endif
