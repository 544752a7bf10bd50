// One step of backward Euler: A u = b by conjugate gradients, where b is the old u.
//
// An iteration makes two passes over memory. The first also does what a textbook leaves to the end
// of the iteration before: it moves u along the last direction, and forms the next one.
#include "heat/mesh.h"

// Inlined, a pass keeps its arrays in registers, and its `count` is a constant.
#define INLINED static inline __attribute__((always_inline))

// The fields as vectors. Where rows meet kx is 0, so the cells need not know where they are.
typedef struct {
    double *u, *r, *q;
    double *p, *next_p; // They swap after each iteration.
    const double *kx, *ky;
    int64_t nx, cells;
} arrays;

static arrays arrays_of(const heat_mesh *mesh, int64_t iteration) {
    const int64_t nx = mesh->band.nx, turn = iteration % 2;
    return (arrays){mesh->u.data + nx,           mesh->r.data + nx,
                    mesh->q.data + nx,           mesh->p[turn].data + nx,
                    mesh->p[1 - turn].data + nx, mesh->kx.data + nx,
                    mesh->ky.data + nx,          nx,
                    nx * mesh->band.ny};
}

// A value for each of a cell's four sides.
typedef struct {
    double left, right, below, above;
} sides;

static inline sides faces_of(const arrays *a, int64_t at) {
    return (sides){a->kx[at], a->kx[at + 1], a->ky[at], a->ky[at + a->nx]};
}

// (A v - v) at one cell, from v there and at its neighbours.
static inline double outflow(sides k, double own, sides other) {
    return (k.left * (own - other.left) + k.right * (own - other.right)) +
           (k.below * (own - other.below) + k.above * (own - other.above));
}

static inline double next_direction(const arrays *a, int64_t at, double beta) {
    return a->r[at] + beta * a->p[at];
}

// Each pass reads what it can before it writes. A GPU thread then waits for memory once, and not
// for each array in turn.

// The first pass. Returns the cell's term of p . A p.
INLINED double advance(const arrays *a, int64_t at, double alpha, double beta) {
    const sides k = faces_of(a, at);
    const double p = next_direction(a, at, beta);
    a->u[at] += alpha * a->p[at];
    const sides other = {next_direction(a, at - 1, beta), next_direction(a, at + 1, beta),
                         next_direction(a, at - a->nx, beta), next_direction(a, at + a->nx, beta)};
    const double q = p + outflow(k, p, other);
    a->next_p[at] = p;
    a->q[at] = q;
    return p * q;
}

// The second pass reads little, so it takes `count` cells, HEAT_LANES apart. Returns their terms of
// r . r.
INLINED double descend(const arrays *a, int64_t first, int count, double alpha) {
    double r[HEAT_BATCH], rr = -0.0;
    for (int64_t n = 0, at = first; n < count; n++, at += HEAT_LANES)
        r[n] = a->r[at] - alpha * a->q[at];
    for (int64_t n = 0, at = first; n < count; n++, at += HEAT_LANES) {
        a->r[at] = r[n];
        rr += r[n] * r[n];
    }
    return rr;
}

static inline double start_residual(const arrays *a, int64_t at) {
    const double *u = a->u + at;
    double r = a->r[at] =
        -outflow(faces_of(a, at), u[0], (sides){u[-1], u[1], u[-a->nx], u[a->nx]});
    return r * r;
}

// Sets `total` to the sum of `term` over every rank's cells. The term names its cell as `at`.
#define SUM_OVER_CELLS(total, mesh, a, term)                                                     \
    if ((mesh)->exact) {                                                                         \
        ferry_exact_sum sum;                                                                     \
        FERRY_PARALLEL_REDUCE((mesh)->space, FERRY_LABEL(#total), FERRY_RANGE(at, 0, (a).cells), \
                              FERRY_EXACT_SUM(sum)) {                                            \
            FERRY_EXACT_ADD(sum, term);                                                          \
        }                                                                                        \
        (total) = job_exact_sum(sum);                                                            \
    } else {                                                                                     \
        FERRY_PARALLEL_REDUCE((mesh)->space, FERRY_LABEL(#total), FERRY_RANGE(at, 0, (a).cells), \
                              FERRY_SUM(total)) {                                                \
            (total) += (term);                                                                   \
        }                                                                                        \
        (total) = job_sum(total);                                                                \
    }

// Receives the ghosts of r. Those of the next direction follow from them, with no second message.
static void update_ghosts(const heat_mesh *mesh, arrays a, double beta) {
    job_exchange(mesh->r);
    FERRY_PARALLEL_FOR(mesh->space, FERRY_LABEL("ghosts"), FERRY_RANGE(i, 0, 2 * a.nx)) {
        int64_t at = i - a.nx + (i < a.nx ? 0 : a.cells);
        a.next_p[at] = next_direction(&a, at, beta);
    }
}

static heat_recurrence iterate_once(const heat_mesh *mesh, heat_recurrence now) {
    const arrays a = arrays_of(mesh, now.iterations);
    double alpha = now.alpha, beta = now.beta, pq, rr;
    if (job_size() > 1) update_ghosts(mesh, a, beta);
    SUM_OVER_CELLS(pq, mesh, a, advance(&a, at, alpha, beta))
    alpha = now.rr / pq;
    SUM_OVER_CELLS(rr, mesh, a, descend(&a, at, 1, alpha))
    return (heat_recurrence){now.iterations + 1, rr, alpha, rr / now.rr};
}

// Every thread follows the recurrence in a copy of its own. The last chunk runs over into the
// spare cells, which hold zeros and keep them.
INLINED heat_recurrence iterate_in_team(ferry_team all, const arrays *first, heat_recurrence now,
                                        double goal, int64_t last_iteration) {
    arrays a = *first;
    const int64_t chunk_cells = HEAT_BATCH * HEAT_LANES;
    while (heat_goes_on(now, goal, last_iteration)) {
        double pq, rr;
        FERRY_TEAM_REDUCE(all, FERRY_RANGE(at, 0, a.cells), FERRY_SUM(pq)) {
            pq += advance(&a, at, now.alpha, now.beta);
        }
        double alpha = now.rr / pq;
        FERRY_TEAM_REDUCE(all, FERRY_RANGE(chunk, 0, (a.cells + chunk_cells - 1) / chunk_cells),
                          FERRY_RANGE(lane, 0, HEAT_LANES), FERRY_SUM(rr)) {
            rr += descend(&a, chunk * chunk_cells + lane, HEAT_BATCH, alpha);
        }
        double *used = a.p;
        a.p = a.next_p, a.next_p = used;
        now = (heat_recurrence){now.iterations + 1, rr, alpha, rr / now.rr};
    }
    return now;
}

// Many iterations in one launch.
static heat_recurrence iterate_fused(const heat_mesh *mesh, heat_recurrence start, double goal,
                                     int64_t last_iteration) {
    const arrays a = arrays_of(mesh, start.iterations);
    const FERRY_VIEW(heat_recurrence, 1) reached = mesh->reached;
    FERRY_FUSED(mesh->space, FERRY_LABEL("heat"), FERRY_TEAM(all), FERRY_TEAM_SIZE(a.cells)) {
        heat_recurrence end = iterate_in_team(all, &a, start, goal, last_iteration);
        FERRY_TEAM_ONCE(all) {
            FERRY_AT(reached, 0) = end;
        }
    }
    return FERRY_AT(reached, 0);
}

heat_recurrence heat_begin_step(const heat_mesh *mesh) {
    const arrays a = arrays_of(mesh, 0);
    double rr;
    job_exchange(mesh->u);
    SUM_OVER_CELLS(rr, mesh, a, start_residual(&a, at))
    return (heat_recurrence){.rr = rr};
}

heat_recurrence heat_iterate(const heat_mesh *mesh, heat_recurrence now, double goal,
                             int64_t last_iteration) {
    if (!mesh->unfused && !mesh->exact && job_size() == 1)
        return iterate_fused(mesh, now, goal, last_iteration);
    FERRY_ASYNC(mesh->space) {
        while (heat_goes_on(now, goal, last_iteration)) now = iterate_once(mesh, now);
    }
    return now;
}

void heat_end_step(const heat_mesh *mesh, heat_recurrence now) {
    const arrays a = arrays_of(mesh, now.iterations);
    FERRY_PARALLEL_FOR(mesh->space, FERRY_LABEL("last move"), FERRY_RANGE(at, 0, a.cells)) {
        a.u[at] += now.alpha * a.p[at];
    }
}
