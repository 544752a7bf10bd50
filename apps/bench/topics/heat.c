// ferry-heat's own solver, over the first iterations of TeaLeaf's standard problem.
#include "bench/heat.h"
#include "bench/bench.h"
#include "heat/mesh.h"
#include "heat/published.h"

// The first pass reads five arrays and writes three; the second reads two and writes one.
enum { DOUBLES_MOVED_PER_CELL = 11 };

typedef struct {
    heat_arrays raw;
    heat_mesh mesh;
    heat_deck deck;
} problem;

static void iterate(void *data) {
    const problem *s = data;
    heat_iterate(&s->mesh, (heat_recurrence){.rr = s->raw.rr}, s->raw.goal, s->raw.iterations);
}

static void reset(void *data) {
    problem *s = data;
    heat_mesh_paint(&s->mesh, &s->deck);
    s->raw.rr = heat_begin_step(&s->mesh).rr;
    s->raw.goal = s->deck.eps * s->deck.eps * s->raw.rr;
}

static double digest(void *data) {
    const problem *s = data;
    const double *u = s->raw.u;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(s->mesh.space, FERRY_RANGE(i, 0, s->raw.side * s->raw.side),
                          FERRY_SUM(sum)) {
        sum += bench_weight(i) * u[i] * u[i];
    }
    return sum;
}

static void compare_at_side(ferry_space space, const char *name, int64_t side, int iterations) {
    problem s = {.mesh = heat_mesh_create(space, (heat_band){0, side, side})};
    const heat_mesh *mesh = &s.mesh;
    heat_standard_deck(&s.deck, side, 1);
    s.raw = (heat_arrays){heat_cells(mesh, mesh->u).data,
                          heat_cells(mesh, mesh->r).data,
                          heat_cells(mesh, mesh->q).data,
                          {heat_cells(mesh, mesh->p[0]).data, heat_cells(mesh, mesh->p[1]).data},
                          heat_cells(mesh, mesh->kx).data,
                          heat_cells(mesh, mesh->ky).data,
                          side,
                          .iterations = iterations};
    bench_compare(&(bench_case){
        name, &s, iterate, .host = {"OpenMP", openmp_heat},
        .nvidia = BENCH_CUDA("queued CUDA", cuda_heat), .reset = reset, .resets_every_run = true,
        .digest = digest, .tolerance = 1e-8,
        .bytes = (double)(DOUBLES_MOVED_PER_CELL * sizeof(double) * side * side * iterations)});
    heat_mesh_destroy(&s.mesh);
}

BENCH_TOPIC(heat, bench) {
    const int iterations = bench->quick ? 4 : bench->on_host ? 10 : 50;
    compare_at_side(bench->space, "250x250", bench->quick ? 22 : 250, bench->quick ? 4 : 200);
    if (bench->quick) return;
    compare_at_side(bench->space, "1264x1264", 1264,
                    iterations); // A tenth of the next one's cells.
    compare_at_side(bench->space, "4000x4000", 4000, iterations);
}
