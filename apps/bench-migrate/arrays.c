// Moving large arrays of plain numbers by migration, beside copying them between views.
#include <stdlib.h>

#include <ferry/migrate.h>

#include "bench/bench.h"

typedef FERRY_VIEW(double, 1) real_view;
typedef FERRY_VIEW(int, 1) index_view;

typedef struct {
    double *values;
    int *indices;
} tables;

typedef struct {
    ferry_space space;
    int64_t length;
    tables *host;
    real_view host_values, values;
    index_view host_indices;
    ferry_migration migration;
    double *migrated_values;
    const double *latest; // The values that the last run wrote, in the space or on the host.
    double sum;
} job;

static double look_up(const job *work, const double *values, const int *indices) {
    double sum = 0;
    FERRY_PARALLEL_REDUCE(work->space, FERRY_RANGE(i, 0, work->length / 64), FERRY_SUM(sum)) {
        sum += values[indices[64 * i]];
    }
    return sum;
}

// The whole life of a copy that kernels only read, although nothing tells Ferry so.
static void read_by_migration(void *data) {
    job *work = data;
    const tables *host = work->host;
    ferry_migration migration;
    app_check(FERRY_MIGRATION_CREATE(&migration, work->space, host));
    work->sum = look_up(work, FERRY_MIGRATED(migration, host->values),
                        FERRY_MIGRATED(migration, host->indices));
    app_check(ferry_migration_fetch(migration));
    app_check(ferry_migration_destroy(&migration));
}

static void read_by_views(void *data) {
    job *work = data;
    real_view values;
    index_view indices;
    app_check(FERRY_VIEW_CREATE(&values, work->space, "values", work->length, FERRY_UNINITIALIZED));
    app_check(
        FERRY_VIEW_CREATE(&indices, work->space, "indices", work->length, FERRY_UNINITIALIZED));
    app_check(FERRY_COPY(values, work->host_values));
    app_check(FERRY_COPY(indices, work->host_indices));
    work->sum = look_up(work, values.data, indices.data);
    app_check(FERRY_VIEW_DESTROY(&values));
    app_check(FERRY_VIEW_DESTROY(&indices));
}

static double last_sum(void *data) { return ((job *)data)->sum; }

// Gives every element a value that it did not have before.
static void renew(ferry_space space, double *values, int64_t length) {
    static int64_t calls;
    const double mark = (double)++calls;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, length)) {
        values[i] = (double)(i % 7) + mark;
    }
}

static void change_on_host(void *data) {
    job *work = data;
    app_check(ferry_migration_fetch(work->migration));
    renew(ferry_host_space(), work->host->values, work->length);
}

static void change_in_space(void *data) {
    job *work = data;
    app_check(ferry_migration_push(work->migration));
    renew(work->space, work->migrated_values, work->length);
    real_view migrated;
    app_check(FERRY_VIEW_WRAP(&migrated, work->space, work->migrated_values, work->length));
    app_check(FERRY_COPY(work->values, migrated));
}

static void push(void *data) {
    job *work = data;
    app_check(FERRY_MIGRATION_PUSH(work->migration, work->host->values));
    work->latest = work->migrated_values;
}

static void copy_there(void *data) {
    job *work = data;
    app_check(FERRY_COPY(work->values, work->host_values));
    work->latest = work->values.data;
}

static void fetch(void *data) {
    job *work = data;
    app_check(FERRY_MIGRATION_FETCH(work->migration, work->host->values));
    work->latest = work->migrated_values;
}

static void copy_back(void *data) {
    job *work = data;
    app_check(FERRY_COPY(work->host_values, work->values));
    work->latest = work->values.data;
}

static double sum_in(ferry_space space, const double *values, int64_t length) {
    double sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, length), FERRY_SUM(sum)) {
        sum += values[i];
    }
    return sum;
}

// The values differ from run to run, so each side is compared with the host instead.
static double agreement(void *data) {
    const job *work = data;
    if (sum_in(work->space, work->latest, work->length) !=
        sum_in(ferry_host_space(), work->host->values, work->length))
        app_fail("an array differs between the host and its copy");
    return 1;
}

static void compare(ferry_space space, int64_t length, const char *const names[3]) {
    tables host = {app_allocate(length, sizeof(double)), app_allocate(length, sizeof(int))};
    job work = {.space = space, .length = length, .host = &host};
    for (int64_t i = 0; i < length; i++) {
        host.values[i] = bench_weight(i);
        host.indices[i] = (int)(bench_noise(i) * (double)length);
    }
    app_check(FERRY_VIEW_WRAP(&work.host_values, ferry_host_space(), host.values, length));
    app_check(FERRY_VIEW_WRAP(&work.host_indices, ferry_host_space(), host.indices, length));
    const bench_baseline views = {"views", read_by_views};
    bench_compare(&(bench_case){names[0], &work, read_by_migration, views, views,
                                .digest = last_sum, .bytes = 12.0 * (double)length});

    app_check(FERRY_VIEW_CREATE(&work.values, space, "values", length));
    app_check(FERRY_MIGRATION_CREATE(&work.migration, space, host.values));
    work.migrated_values = FERRY_MIGRATED(work.migration, host.values);
    const bench_baseline there = {"FERRY_COPY", copy_there}, back = {"FERRY_COPY", copy_back};
    bench_compare(&(bench_case){names[1], &work, push, there, there, change_on_host, true,
                                .digest = agreement, .bytes = 8.0 * (double)length});
    bench_compare(&(bench_case){names[2], &work, fetch, back, back, change_in_space, true,
                                .digest = agreement, .bytes = 8.0 * (double)length});
    app_check(ferry_migration_destroy(&work.migration));
    app_check(FERRY_VIEW_DESTROY(&work.values));
    free(host.values);
    free(host.indices);
}

BENCH_TOPIC(arrays, bench) {
    compare(bench->space, bench->quick ? 1000 : 1000000,
            (const char *[]){"1M-read", "1M-push", "1M-fetch"});
    compare(bench->space, bench->quick ? 100000 : 100000000,
            (const char *[]){"100M-read", "100M-push", "100M-fetch"});
}
