// ferry-cg: solves A x = b by conjugate gradients, where b is A times a vector of ones.
#include <float.h>
#include <math.h>

#include "cg/load.h"
#include "cg/solve.h"
#include "common/app.h"
#include "common/json.h"

enum { FUSE_AUTO, FUSE_ALWAYS, FUSE_NEVER };
static const char *const fuse_names[] = {"auto", "always", "never", NULL};

// Fusing saves a GPU its launches. Beyond this size they count for little, and separate kernels
// keep more threads busy. The host's launches cost no more than its barriers.
enum { MOST_FUSED_NONZEROS = 20000000 };

static bool fusing_pays(ferry_space space, csr_matrix a) {
    ferry_space_info info;
    app_check(ferry_space_query(space, &info));
    return info.is_gpu && a.nonzeros <= MOST_FUSED_NONZEROS;
}

typedef struct {
    const char *name;
    int64_t rows, nonzeros;
    double frobenius, seconds;
    cg_result result;
} report;

// Returns the Frobenius norm, and scales the matrix so that no square overflows or underflows.
// The factor is a power of two, which changes neither x nor any rounding.
static double normalise(ferry_space space, csr_matrix a) {
    double largest, squares;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(k, 0, a.nonzeros), FERRY_MAX(largest)) {
        largest = fmax(largest, fabs(FERRY_AT(a.value, k)));
    }
    double scale = ldexp(1, -ilogb(fmax(largest, DBL_MIN)));
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(k, 0, a.nonzeros), FERRY_SUM(squares)) {
        double value = FERRY_AT(a.value, k) *= scale;
        squares += value * value;
    }
    return sqrt(squares) / scale;
}

static report solve_for_ones(ferry_space space, const char *name, csr_matrix a,
                             cg_settings settings) {
    report run = {
        .name = name, .rows = a.rows, .nonzeros = a.nonzeros, .frobenius = normalise(space, a)};
    csr_vector x, b;
    app_check(FERRY_VIEW_CREATE(&x, space, "x", a.rows));
    app_check(FERRY_VIEW_CREATE(&b, space, "b", a.rows));
    app_check(FERRY_FILL(x, 1));
    csr_multiply(space, b, a, x);
    app_check(FERRY_FILL(x, 0));
    if (csr_dot(space, b, b) == 0)
        app_fail("%s: the matrix is not positive definite, which CG needs: every row sums to zero, "
                 "so it is singular",
                 name);

    double start = app_seconds();
    run.result = cg_solve(space, a, x, b, settings);
    run.seconds = app_seconds() - start;
    app_check(FERRY_VIEW_DESTROY(&x));
    app_check(FERRY_VIEW_DESTROY(&b));
    return run;
}

static void explain(const report *run) {
    long long iterations = run->result.iterations;
    if (run->result.ending == CG_NOT_POSITIVE_DEFINITE)
        app_fail("%s: the matrix is not positive definite, which CG needs: iteration %lld found a "
                 "direction p for which p'Ap is not positive",
                 run->name, iterations);
    if (run->result.ending == CG_OUT_OF_ITERATIONS)
        app_warn("no convergence in %lld iterations; raise --max-iterations or --tolerance",
                 iterations);
    if (run->result.ending == CG_STALLED)
        app_warn("rounding errors hold the residual at %.2g; raise --tolerance",
                 run->result.relative_residual);
}

static void print_json(ferry_space space, const report *run) {
    app_json json = app_json_begin(stdout);
    app_json_string(&json, "space", ferry_space_name(space));
    app_json_integer(&json, "rows", run->rows);
    app_json_integer(&json, "nonzeros", run->nonzeros);
    app_json_real(&json, "frobenius", run->frobenius);
    app_json_integer(&json, "iterations", run->result.iterations);
    app_json_real(&json, "relative_residual", run->result.relative_residual);
    app_json_bool(&json, "converged", run->result.ending == CG_CONVERGED);
    app_json_real(&json, "seconds", run->seconds);
    app_json_end(&json);
}

static void print_text(ferry_space space, const report *run) {
    printf("%s: %lld rows, %lld nonzeros, Frobenius norm %.10g\n", run->name, (long long)run->rows,
           (long long)run->nonzeros, run->frobenius);
    printf("%s on %s: %lld iterations, relative residual %.3g, %.4g s\n",
           run->result.ending == CG_CONVERGED ? "Converged" : "NOT converged",
           ferry_space_name(space), (long long)run->result.iterations,
           run->result.relative_residual, run->seconds);
}

int main(int argc, char **argv) {
    const char *path = NULL;
    int64_t side = 0;
    int fuse = FUSE_AUTO;
    cg_settings settings = {.tolerance = 1e-8};
    const app_option options[] = {
        {"[FILE]", "a Matrix Market file, plain or gzip; - is standard input", .text = &path},
        // A larger cube would overflow a 32-bit column.
        {"--poisson N", "solve the 27-point Laplacian on N^3 points instead", .integer = &side,
         .min = 1, .max = 1290},
        {"--tolerance R", "the relative residual to reach", .real = &settings.tolerance,
         .min = 1e-20, .max = 1},
        {"--max-iterations N", "when to give up (default 1000 + 10 for each row)",
         .integer = &settings.most_iterations, .min = 1},
        {"--fuse WHEN", "run many iterations in one launch", .choice = &fuse,
         .choices = fuse_names},
        {0},
    };
    const app_command command = {
        "ferry-cg", "Solves A x = A * ones by conjugate gradients with Jacobi's preconditioner.",
        options};
    app_context app = app_parse(&command, argc, argv);
    if (!path == !side)
        app_fail("give either a Matrix Market FILE or --poisson N\nSee 'ferry-cg --help'.");
    app_start(&app);

    csr_matrix a = path ? cg_load(app.space, path) : csr_poisson(app.space, side);
    if (!settings.most_iterations) settings.most_iterations = 1000 + 10 * a.rows;
    settings.fuse = fuse == FUSE_AUTO ? fusing_pays(app.space, a) : fuse == FUSE_ALWAYS;
    report run = solve_for_ones(app.space, path ? path : "Poisson", a, settings);
    csr_destroy(&a);
    explain(&run);
    (app.json ? print_json : print_text)(app.space, &run);
    return app_finish(run.result.ending == CG_CONVERGED);
}
