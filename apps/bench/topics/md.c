// ferry-md's force kernel, and its whole time loop.
#include "md/md.h"
#include "bench/app_baselines.h"
#include "bench/bench.h"

typedef struct {
    binned_arrays raw;
    int cells;
    md_system md;
} melt;

// Rebuilding the lists moves the atoms, so this follows each change.
static void expose_arrays(melt *m) {
    const md_system *md = &m->md;
    m->raw.bins_per_side = md->bins.per_side;
    m->raw.slots = (int)FERRY_EXTENT(md->neighbours, 1);
    m->raw.start = md->bins.start.data;
    m->raw.filled = md->bins.filled.data;
    m->raw.members = md->bins.members.data;
    m->raw.sorted_atoms = (double *)md->bins.sorted_atoms.data;
    m->raw.sorted_velocities = (double *)md->bins.sorted_velocities.data;
    m->raw.melt.velocities = (double *)md->velocities.data;
    m->raw.melt.state = (force_arrays){
        .count = md->count,
        .atom_stride = FERRY_STRIDE(md->neighbours, 0),
        .slot_stride = FERRY_STRIDE(md->neighbours, 1),
        .box = md->box,
        .atoms = (double *)md->atoms.data,
        .forces = (double *)md->forces.data,
        .neighbour_count = md->neighbour_count.data,
        .neighbours = md->neighbours.data,
    };
}

static void forces(void *data) { md_compute_forces(&((melt *)data)->md); }

static void spoil_forces(void *data) { app_check(FERRY_FILL(((melt *)data)->md.forces, {0})); }

static double digest_forces(void *data) {
    const md_system *md = &((melt *)data)->md;
    const md_vectors f = md->forces;
    double sum;
    FERRY_PARALLEL_REDUCE(md->space, FERRY_RANGE(i, 0, md->count), FERRY_SUM(sum)) {
        const md_vector force = FERRY_AT(f, i);
        sum += bench_weight(i) * md_square(md_add_scaled(force, 1, (md_vector){1, 2, 3}));
    }
    return sum;
}

static void advance(void *data) {
    melt *m = data;
    md_advance(&m->md, m->raw.melt.steps);
}

static void start_again(void *data) {
    melt *m = data;
    const ferry_space space = m->md.space;
    md_destroy(&m->md);
    m->md = md_create(space, m->cells, 1.44, MD_MINIMD);
    expose_arrays(m);
}

static double digest_melt(void *data) { return md_measure(&((melt *)data)->md).pressure; }

BENCH_TOPIC(md, bench) {
    melt m = {.raw.melt.steps = MD_REBUILD_INTERVAL,
              .cells = bench->quick     ? 6
                       : bench->on_host ? 32
                                        : 60};
    m.md = md_create(bench->space, m.cells, 1.44, MD_MINIMD);
    md_advance(&m.md,
               bench->quick ? 2 : 100); // A liquid's lists are less regular than a crystal's.
    expose_arrays(&m);
    bench_compare(&(bench_case){"forces", &m, forces, .host = {"OpenMP", openmp_forces},
                                .nvidia = BENCH_CUDA("CUDA", cuda_forces), .reset = spoil_forces,
                                .digest = digest_forces, .tolerance = 1e-11});
    bench_compare(&(bench_case){"20_steps", &m, advance, .host = {"OpenMP", openmp_melt},
                                .reset = start_again, .resets_every_run = true,
                                .digest = digest_melt, .tolerance = 1e-9});
    if (!bench->on_host && bench_is_selected("32000_atoms")) {
        m.cells = bench->quick ? 4 : 20;
        m.raw.melt.steps = (bench->quick ? 2 : 4) * MD_REBUILD_INTERVAL;
        bench_compare(&(bench_case){"32000_atoms", &m, advance,
                                    .nvidia = BENCH_CUDA("queued CUDA", cuda_melt),
                                    .reset = start_again, .resets_every_run = true,
                                    .digest = digest_melt, .tolerance = 1e-8});
    }
    md_destroy(&m.md);
}
