// FERRY_COPY and FERRY_FILL within a space and across the bus, and views made in a time loop.
#include "bench/copies.h"
#include "bench/bench.h"

typedef struct {
    copy_arrays raw;
    FERRY_VIEW(double, 2) from, to;
    FERRY_VIEW(float, 2) narrow;
} matrices;

static void copy(void *data) {
    const matrices *m = data;
    app_check(FERRY_COPY(m->to, m->from));
}

static void convert(void *data) {
    const matrices *m = data;
    app_check(FERRY_COPY(m->narrow, m->from));
}

static void fill(void *data) { app_check(FERRY_FILL(((matrices *)data)->to, COPY_FILL_VALUE)); }

static void create_and_destroy(void *data) {
    const matrices *m = data;
    FERRY_VIEW(double, 2) temporary;
    app_check(FERRY_VIEW_CREATE_LIKE(&temporary, FERRY_VIEW_SPACE(m->to), "temporary", m->to));
    app_check(FERRY_VIEW_DESTROY(&temporary));
}

static void reset(void *data) {
    const matrices *m = data;
    const FERRY_VIEW(double, 2) from = m->from;
    const int64_t n = m->raw.n;
    FERRY_PARALLEL_FOR(FERRY_VIEW_SPACE(from), FERRY_RANGE(i, 0, n), FERRY_RANGE(j, 0, n)) {
        FERRY_AT(from, i, j) = bench_noise(i * n + j);
    }
    app_check(FERRY_FILL(m->to, 0));
    app_check(FERRY_FILL(m->narrow, 0));
}

static double digest(void *data) {
    const matrices *m = data;
    const double *to = m->to.data;
    const float *narrow = m->narrow.data;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(FERRY_VIEW_SPACE(m->to), FERRY_RANGE(i, 0, FERRY_VIEW_SIZE(m->to)),
                          FERRY_SUM(sum)) {
        sum += bench_weight(i) * (to[i] + narrow[i]);
    }
    return sum;
}

typedef struct {
    ferry_space space;
    ferry_view_option option;
} place;

// The case's `bytes` here counts for one element.
static void compare_between(place to, place from, int64_t n, bench_case comparison) {
    matrices m;
    FERRY_VIEW(double, 2) spare;
    app_check(FERRY_VIEW_CREATE(&m.from, from.space, "from", n, n, from.option));
    app_check(FERRY_VIEW_CREATE(&m.to, to.space, "to", n, n, to.option));
    app_check(FERRY_VIEW_CREATE(&m.narrow, FERRY_VIEW_SPACE(m.to), "narrow", n, n));
    app_check(FERRY_VIEW_CREATE(&spare, to.space, "spare", n, n, FERRY_UNINITIALIZED));
    m.raw = (copy_arrays){m.from.data, m.to.data, m.narrow.data,
                          spare.data,  n,         FERRY_STRIDE(m.from, 0)};
    comparison.data = &m;
    comparison.reset = reset;
    comparison.digest = digest;
    comparison.tolerance = 1e-12;
    comparison.bytes *= (double)(n * n);
    bench_compare(&comparison);
    app_check(FERRY_VIEW_DESTROY(&m.from));
    app_check(FERRY_VIEW_DESTROY(&m.to));
    app_check(FERRY_VIEW_DESTROY(&m.narrow));
    app_check(FERRY_VIEW_DESTROY(&spare));
}

#define ON_GPU(label, function, element_bytes, library, baseline)   \
    .name = (label), .ferry = (function), .bytes = (element_bytes), \
    .nvidia = BENCH_CUDA(library, baseline)
#define OPENMP(baseline) .host = {"OpenMP", baseline}

BENCH_TOPIC(copies, bench) {
    const int64_t n = bench->quick ? 64 : bench->on_host ? 4096 : 8192;
    const place rows = {bench->space, FERRY_ROW_MAJOR};
    const place padded = {bench->space, FERRY_PADDED(n + 16)};
    const place columns = {bench->space, FERRY_COLUMN_MAJOR};
    compare_between(rows, rows, n,
                    (bench_case){ON_GPU("dense", copy, 16, "cudaMemcpy", cuda_memcpy),
                                 OPENMP(openmp_copy_rows)});
    compare_between(rows, padded, n,
                    (bench_case){ON_GPU("padded", copy, 16, "cudaMemcpy2D", cuda_memcpy_rows),
                                 OPENMP(openmp_copy_rows)});
    compare_between(rows, columns, n,
                    (bench_case){ON_GPU("transpose", copy, 16, "CUDA", cuda_transpose),
                                 OPENMP(openmp_transpose)});
    compare_between(rows, rows, n,
                    (bench_case){ON_GPU("to-float", convert, 12, "CUDA", cuda_narrow),
                                 OPENMP(openmp_narrow),
                                 .tuned = BENCH_CUDA("CUDA", cuda_packed_narrow)});
    compare_between(rows, rows, n,
                    (bench_case){ON_GPU("fill", fill, 8, "CUDA", cuda_fill), OPENMP(openmp_fill)});
}

BENCH_TOPIC(transfers, bench) {
    if (bench->on_host) return;
    const int64_t n = bench->quick ? 64 : 4096;
    const place device = {bench->space, FERRY_ROW_MAJOR};
    const place padded = {bench->space, FERRY_PADDED(n + 16)};
    const place pageable = {ferry_host_space(), FERRY_ROW_MAJOR};
    const place pinned = {bench->space, FERRY_PINNED};
#define WHOLE(label) \
    (bench_case) { ON_GPU(label, copy, 8, "cudaMemcpy", cuda_memcpy) }
    compare_between(device, pageable, n, WHOLE("upload"));
    compare_between(pageable, device, n, WHOLE("download"));
    compare_between(device, pinned, n, WHOLE("upload-pinned"));
    compare_between(pinned, device, n, WHOLE("download-pinned"));
    compare_between(
        pinned, padded, n,
        (bench_case){ON_GPU("download-padded", copy, 8, "cudaMemcpy2D", cuda_memcpy_rows)});
    compare_between(
        device, pageable, n,
        (bench_case){ON_GPU("upload-to-float", convert, 8, "cudaMemcpy", cuda_upload_and_narrow)});
}

BENCH_TOPIC(pool, bench) {
    if (bench->on_host) return;
    const place device = {bench->space, FERRY_ROW_MAJOR};
    compare_between(device, device, bench->quick ? 64 : 512,
                    (bench_case){ON_GPU("create-destroy", create_and_destroy, 0, "cudaMalloc",
                                        cuda_allocate_zeroed)});
}
