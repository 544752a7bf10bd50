// The CSR product of ferry-cg and ferry-npb.
#include "bench/app_baselines.h"
#include "bench/bench.h"
#include "npb/cg_matrix.h"
#include "npb/npb.h"

typedef struct {
    csr_arrays raw;
    ferry_space space;
    csr_matrix a;
    csr_vector x, y;
} product;

static void multiply(void *data) {
    const product *p = data;
    csr_multiply(p->space, p->y, p->a, p->x);
}

static void reset_product(void *data) {
    const product *p = data;
    const csr_vector x = p->x, y = p->y;
    FERRY_PARALLEL_FOR(p->space, FERRY_RANGE(i, 0, p->a.rows)) {
        FERRY_AT(x, i) = bench_noise(i), FERRY_AT(y, i) = -1;
    }
}

static double digest_product(void *data) {
    const product *p = data;
    const csr_vector y = p->y;
    double sum;
    FERRY_PARALLEL_REDUCE(p->space, FERRY_RANGE(i, 0, p->a.rows), FERRY_SUM(sum)) {
        sum += bench_weight(i) * FERRY_AT(y, i) * FERRY_AT(y, i);
    }
    return sum;
}

static void compare_product(const bench_setting *bench, const char *name, csr_matrix a) {
    product p = {.space = bench->space, .a = a};
    FERRY_VIEW(int32_t, 1) narrow_start;
    app_check(FERRY_VIEW_CREATE(&p.x, p.space, "x", a.rows));
    app_check(FERRY_VIEW_CREATE(&p.y, p.space, "y", a.rows));
    app_check(FERRY_VIEW_CREATE(&narrow_start, p.space, "row starts", a.rows + 1));
    app_check(FERRY_COPY(narrow_start, a.start));
    p.raw = (csr_arrays){a.rows,       a.nonzeros, narrow_start.data, a.column.data,
                         a.value.data, p.x.data,   p.y.data,          NULL};
    bench_case comparison = {name,
                             &p,
                             multiply,
                             .host = {"OpenMP", openmp_csr_product},
                             .tuned = BENCH_CUDA("CUDA", cuda_tuned_csr_product),
                             .reset = reset_product,
                             .digest = digest_product,
                             .tolerance = 1e-12,
                             .bytes = 12.0 * a.nonzeros + 20.0 * a.rows};
#ifdef BENCH_HAS_CUDA
    if (bench->on_nvidia && cusparse_prepare(&p.raw))
        comparison.nvidia = (bench_baseline){"cuSPARSE", cusparse_product};
    else if (bench->on_nvidia)
        app_warn("cuSPARSE was not found; add the CUDA toolkit's lib64 to LD_LIBRARY_PATH");
#endif
    bench_compare(&comparison);
#ifdef BENCH_HAS_CUDA
    if (p.raw.plan) cusparse_release(&p.raw);
#endif
    app_check(FERRY_VIEW_DESTROY(&narrow_start));
    app_check(FERRY_VIEW_DESTROY(&p.x));
    app_check(FERRY_VIEW_DESTROY(&p.y));
    csr_destroy(&a);
}

BENCH_TOPIC(csr, bench) {
    const int side = bench->quick ? 10 : bench->on_host ? 128 : 200;
    const npb_class size = bench->quick ? NPB_CLASS_S : bench->on_host ? NPB_CLASS_B : NPB_CLASS_C;
    compare_product(bench, "poisson", csr_poisson(bench->space, side));
    compare_product(bench, "npb", npb_cg_matrix(bench->space, npb_cg_classes[size]));
}
