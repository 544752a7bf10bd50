// CG: the least eigenvalue of a random sparse matrix, by inverse iteration with conjugate
// gradients.
#include <math.h>

#include "common/app.h"
#include "common/progress.h"
#include "npb/cg_matrix.h"
#include "npb/npb.h"

enum { INNER_STEPS = 25 };

typedef struct {
    csr_vector x, z, r, p, q;
} vectors;

// Solves A z = x roughly, and returns the norm of what is left.
static double solve(ferry_space space, csr_matrix a, vectors v) {
    csr_vector x = v.x, z = v.z, r = v.r, p = v.p, q = v.q;
    double rho;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, a.rows), FERRY_SUM(rho)) {
        FERRY_AT(z, i) = 0;
        FERRY_AT(p, i) = FERRY_AT(r, i) = FERRY_AT(x, i);
        rho += FERRY_AT(x, i) * FERRY_AT(x, i);
    }
    FERRY_ASYNC(space) {
        for (int step = 0; step < INNER_STEPS; step++) {
            csr_multiply(space, q, a, p);
            double alpha = rho / csr_dot(space, p, q);
            double previous = rho;
            FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, a.rows), FERRY_SUM(rho)) {
                FERRY_AT(z, i) += alpha * FERRY_AT(p, i);
                FERRY_AT(r, i) -= alpha * FERRY_AT(q, i);
                rho += FERRY_AT(r, i) * FERRY_AT(r, i);
            }
            double beta = rho / previous;
            FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, a.rows)) {
                FERRY_AT(p, i) = FERRY_AT(r, i) + beta * FERRY_AT(p, i);
            }
        }
    }
    return csr_residual(space, r, a, z, x);
}

// Runs the outer steps from a vector of ones, and returns the last zeta.
static double iterate(ferry_space space, csr_matrix a, vectors v, double shift, int steps) {
    csr_vector x = v.x, z = v.z;
    double zeta = 0;
    app_check(FERRY_FILL(x, 1));
    for (int step = 1; step <= steps; step++) {
        double residual = solve(space, a, v);
        zeta = shift + 1 / csr_dot(space, x, z);
        double scale = 1 / sqrt(csr_dot(space, z, z));
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, a.rows)) {
            FERRY_AT(x, i) = scale * FERRY_AT(z, i);
        }
        app_progress("cg: step %d of %d, residual %.2e, zeta %.10f", step, steps, residual, zeta);
    }
    return zeta;
}

npb_result npb_cg(ferry_space space, npb_class size) {
    npb_cg_problem problem = npb_cg_classes[size];
    csr_matrix a = npb_cg_matrix(space, problem);
    vectors v;
    csr_vector *all[] = {&v.x, &v.z, &v.r, &v.p, &v.q, NULL};
    for (int i = 0; all[i]; i++) app_check(FERRY_VIEW_CREATE(all[i], space, "vector", a.rows));
    iterate(space, a, v, problem.shift, 1); // The customary warm-up.

    double start = app_seconds();
    double zeta = iterate(space, a, v, problem.shift, problem.steps);
    double per_row = problem.draws * (problem.draws + 1);
    npb_result result = {
        .seconds = app_seconds() - start,
        .operations = 2.0 * problem.steps * a.rows * (6 + per_row + INNER_STEPS * (5 + per_row)),
        .checks = {{"zeta", zeta, problem.zeta, 1e-10}},
    };
    for (int i = 0; all[i]; i++) app_check(FERRY_VIEW_DESTROY(all[i]));
    csr_destroy(&a);
    return result;
}
