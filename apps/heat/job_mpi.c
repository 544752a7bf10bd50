// A job of MPI ranks. Without a launcher there is one process, and MPI is never started.
#include <ferry/mpi.h>

#include "heat/job.h"

static int rank, size = 1;
static int bands = 1; // Any further ranks only take part in sums.
static MPI_Comm stack; // The ranks that have a band.
static ferry_mpi_halo halo;

static void end_all_ranks(void) { MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE); }

static void fail_launch(ferry_status status, const char *message, void *context) {
    (void)status, (void)context;
    app_fail("%s", message);
}

void job_start(app_context *app) {
    if (!job_has_launcher()) {
        app_start(app);
        return;
    }
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    app_on_failure(end_all_ranks);
    ferry_set_error_handler(fail_launch, NULL);
    ferry_status status = ferry_mpi_init(MPI_COMM_WORLD, &(ferry_config){.space = app->space_name});
    // Every rank has the same message: rank 0 prints it, and its abort ends this wait.
    if (status != FERRY_OK && rank != 0) MPI_Barrier(MPI_COMM_WORLD);
    app_check(status);
    app->space = ferry_default_space();
}

void job_stop(void) {
    if (!job_has_launcher()) return;
    app_check(ferry_mpi_halo_destroy(&halo));
    app_on_failure(NULL);
    MPI_Finalize();
}

int job_rank(void) { return rank; }
int job_size(void) { return size; }

void job_broadcast(void *bytes, int count) {
    if (size > 1) MPI_Bcast(bytes, count, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static heat_band band_of(int owner, int64_t nx, int64_t ny) {
    int64_t y = ny * owner / bands;
    return (heat_band){y, nx, owner < bands ? ny * (owner + 1) / bands - y : 0};
}

heat_band job_split(int64_t nx, int64_t ny) {
    bands = size < ny ? size : (int)ny;
    if (bands > 1) MPI_Cart_create(MPI_COMM_WORLD, 1, &bands, (int[]){false}, false, &stack);
    return band_of(rank, nx, ny);
}

void job_exchange(heat_field field) {
    if (bands == 1 || rank >= bands) return;
    if (!halo) app_check(FERRY_MPI_HALO_CREATE(&halo, stack, field, 1));
    app_check(FERRY_MPI_HALO_EXCHANGE(halo, field));
}

double job_sum(double part) {
    if (size > 1) app_check(FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_SUM(part)));
    return part;
}

double job_exact_sum(ferry_exact_sum part) {
    if (size > 1) app_check(FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_EXACT_SUM(part)));
    return ferry_exact_sum_round(&part);
}

// Row by row, so that no count outgrows an int.
void job_gather(heat_field whole, heat_field band) {
    const int nx = (int)FERRY_EXTENT(band, 1);
    const int64_t ny = FERRY_EXTENT(band, 0);
    heat_field own = {0};
    app_check(rank == 0 ? FERRY_SUBVIEW(&own, whole, FERRY_SLICE(0, ny), FERRY_ALL)
                        : FERRY_VIEW_CREATE(&own, ferry_host_space(), "band", ny, nx));
    app_check(FERRY_COPY(own, band));
    if (rank > 0) {
        for (int64_t j = 0; j < ny; j++)
            MPI_Send(&FERRY_AT(own, j, 0), nx, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        app_check(FERRY_VIEW_DESTROY(&own));
        return;
    }
    for (int owner = 1; owner < bands; owner++) {
        heat_band part = band_of(owner, nx, FERRY_EXTENT(whole, 0));
        for (int64_t j = part.y; j < part.y + part.ny; j++)
            MPI_Recv(&FERRY_AT(whole, j, 0), nx, MPI_DOUBLE, owner, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
}
