#include "cg/solve.h"

#include <math.h>

#include "common/app.h"
#include "common/progress.h"

typedef struct {
    csr_vector x, r, p, q; // The solution, the residual, the direction and A p.
    csr_vector jacobi; // One over the diagonal.
} vectors;

typedef struct {
    int64_t iterations;
    double rr, rz; // r . r, and r . z for the preconditioned residual z.
    bool positive; // So far every direction had p . A p > 0.
} recurrence;

FERRY_DEFINE_VIEW(recurrence);

static inline bool goes_on(recurrence now, double goal, int64_t last_iteration) {
    return now.positive && now.rr > goal * goal && now.iterations < last_iteration;
}

// Takes the preconditioned residual as the first direction.
static recurrence restart(ferry_space space, csr_matrix a, vectors v, int64_t iterations) {
    double rr, rz;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, a.rows), FERRY_SUM(rr), FERRY_SUM(rz)) {
        double r = FERRY_AT(v.r, i);
        FERRY_AT(v.jacobi, i) = 1 / csr_at(a, i, i);
        FERRY_AT(v.p, i) = FERRY_AT(v.jacobi, i) * r;
        rr += r * r;
        rz += r * FERRY_AT(v.p, i);
    }
    return (recurrence){iterations, rr, rz, .positive = true};
}

// Moves element i along the direction, and returns its new residual.
static inline double descend(vectors v, int64_t i, double alpha) {
    FERRY_AT(v.x, i) += alpha * FERRY_AT(v.p, i);
    return FERRY_AT(v.r, i) -= alpha * FERRY_AT(v.q, i);
}

static inline void turn(vectors v, int64_t i, double beta) {
    FERRY_AT(v.p, i) = FERRY_AT(v.jacobi, i) * FERRY_AT(v.r, i) + beta * FERRY_AT(v.p, i);
}

static recurrence iterate(ferry_space space, csr_matrix a, vectors v, recurrence now, double goal,
                          int64_t last_iteration) {
    FERRY_ASYNC(space) {
        while (goes_on(now, goal, last_iteration)) {
            csr_multiply(space, v.q, a, v.p);
            double curvature = csr_dot(space, v.p, v.q);
            double alpha = now.rz / curvature, rr, rz;
            FERRY_PARALLEL_REDUCE(space, FERRY_LABEL("descend"), FERRY_RANGE(i, 0, a.rows),
                                  FERRY_SUM(rr), FERRY_SUM(rz)) {
                double r = descend(v, i, alpha);
                rr += r * r;
                rz += r * r * FERRY_AT(v.jacobi, i);
            }
            double beta = rz / now.rz;
            FERRY_PARALLEL_FOR(space, FERRY_LABEL("turn"), FERRY_RANGE(i, 0, a.rows)) {
                turn(v, i, beta);
            }
            now = (recurrence){now.iterations + 1, rr, rz, .positive = curvature > 0};
        }
    }
    return now;
}

// The same in one launch. Every thread follows the recurrence in a copy of its own.
static recurrence iterate_fused(ferry_space space, csr_matrix a, vectors v, recurrence start,
                                double goal, int64_t last_iteration) {
    FERRY_VIEW(recurrence, 1) reached, on_host;
    app_check(FERRY_VIEW_CREATE(&reached, space, "recurrence", 1, FERRY_UNINITIALIZED));
    int width = csr_team_size(a);
    FERRY_FUSED(space, FERRY_LABEL("cg"), FERRY_TEAM(all), FERRY_TEAM_SIZE(a.rows * width)) {
        recurrence now = start;
        while (goes_on(now, goal, last_iteration)) {
            double curvature, rr, rz;
            FERRY_TEAM_REDUCE(all, FERRY_RANGE(i, 0, a.rows), FERRY_TEAM(lanes),
                              FERRY_TEAM_SIZE(width), FERRY_SUM(curvature)) {
                double q = csr_row_product(lanes, a, i, v.p);
                FERRY_TEAM_ONCE(lanes) {
                    FERRY_AT(v.q, i) = q;
                    curvature += q * FERRY_AT(v.p, i);
                }
            }
            double alpha = now.rz / curvature;
            FERRY_TEAM_REDUCE(all, FERRY_RANGE(i, 0, a.rows), FERRY_SUM(rr), FERRY_SUM(rz)) {
                double r = descend(v, i, alpha);
                rr += r * r;
                rz += r * r * FERRY_AT(v.jacobi, i);
            }
            double beta = rz / now.rz;
            FERRY_TEAM_FOR(all, FERRY_RANGE(i, 0, a.rows)) {
                turn(v, i, beta);
            }
            ferry_team_barrier(all);
            now = (recurrence){now.iterations + 1, rr, rz, .positive = curvature > 0};
        }
        FERRY_TEAM_ONCE(all) {
            FERRY_AT(reached, 0) = now;
        }
    }
    recurrence end;
    app_check(FERRY_VIEW_WRAP(&on_host, ferry_host_space(), &end, 1));
    app_check(FERRY_COPY(on_host, reached));
    app_check(FERRY_VIEW_DESTROY(&reached));
    return end;
}

// Iterates in stretches, and shows progress between them.
static recurrence converge(ferry_space space, csr_matrix a, vectors v, recurrence now, double goal,
                           int64_t last_iteration, bool fuse) {
    int64_t stretch = 1 + 1000000000 / (a.nonzeros + 1000000);
    while (goes_on(now, goal, last_iteration)) {
        int64_t pause = now.iterations + stretch;
        now = (fuse ? iterate_fused : iterate)(space, a, v, now, goal,
                                               pause < last_iteration ? pause : last_iteration);
        app_progress("iteration %lld: the residual is %.3g times the goal",
                     (long long)now.iterations, sqrt(now.rr) / goal);
    }
    app_progress_clear();
    return now;
}

cg_result cg_solve(ferry_space space, csr_matrix a, csr_vector x, csr_vector b,
                   cg_settings settings) {
    vectors v = {.x = x};
    csr_vector *own[] = {&v.r, &v.p, &v.q, &v.jacobi, NULL};
    for (int i = 0; own[i]; i++) app_check(FERRY_VIEW_CREATE(own[i], space, "vector", a.rows));
    double norm = sqrt(csr_dot(space, b, b));
    double goal = settings.tolerance * norm;

    // The recurrence drifts from the true residual, so start again from that while it helps.
    recurrence now = {.positive = true};
    double residual = csr_residual(space, v.r, a, x, b), previous = INFINITY;
    while (residual > goal && residual < previous && now.positive &&
           now.iterations < settings.most_iterations) {
        now = converge(space, a, v, restart(space, a, v, now.iterations), goal,
                       settings.most_iterations, settings.fuse);
        previous = residual;
        residual = csr_residual(space, v.r, a, x, b);
    }
    for (int i = 0; own[i]; i++) app_check(FERRY_VIEW_DESTROY(own[i]));

    cg_result result = {CG_STALLED, now.iterations, residual / norm};
    if (now.iterations == settings.most_iterations) result.ending = CG_OUT_OF_ITERATIONS;
    if (residual <= goal) result.ending = CG_CONVERGED;
    if (!now.positive) result.ending = CG_NOT_POSITIVE_DEFINITE;
    return result;
}
