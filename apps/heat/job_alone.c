// A job of one process, for builds without MPI.
#include "heat/job.h"

void job_start(app_context *app) {
    if (job_has_launcher())
        app_warn("this build has no MPI, so each rank solves the whole mesh; install "
                 "libopenmpi-dev, and build again");
    app_start(app);
}

void job_stop(void) {}
int job_rank(void) { return 0; }
int job_size(void) { return 1; }
void job_broadcast(void *bytes, int count) { (void)bytes, (void)count; }
heat_band job_split(int64_t nx, int64_t ny) { return (heat_band){0, nx, ny}; }
void job_exchange(heat_field field) { (void)field; }
double job_sum(double part) { return part; }
double job_exact_sum(ferry_exact_sum part) { return ferry_exact_sum_round(&part); }
void job_gather(heat_field whole, heat_field band) { app_check(FERRY_COPY(whole, band)); }
