// The processes that share a mesh. job_mpi.c and job_alone.c each implement this.
// Every rank must make the same calls, in the same order.
#ifndef HEAT_JOB_H
#define HEAT_JOB_H

#include <stdlib.h>

#include "common/app.h"

typedef FERRY_VIEW(double, 2) heat_field; ///< Indexed by row (y), then column (x).

/// A band of whole rows, from row `y` up.
typedef struct {
    int64_t y, nx, ny;
} heat_band;

/// Takes the place of app_start(). From here on, app_fail() on any rank ends them all.
void job_start(app_context *app);
void job_stop(void);

int job_rank(void);
int job_size(void);

/// Gives every rank the bytes that rank 0 has.
void job_broadcast(void *bytes, int count);

/// Divides the mesh, once, and returns this rank's part, which is empty if rows run out.
heat_band job_split(int64_t nx, int64_t ny);

/// Fills the first and last rows of @p field from the neighbouring bands.
void job_exchange(heat_field field);

double job_sum(double part);
double job_exact_sum(ferry_exact_sum part);

/// Collects each rank's @p band in the row-major host view @p whole, which only rank 0 has.
void job_gather(heat_field whole, heat_field band);

/// Whether mpirun, srun or the like started this process.
static inline bool job_has_launcher(void) {
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
}

#endif
