// Programs of many small kernels in FERRY_ASYNC and FERRY_BATCH, beside CUDA's queued launches.
#include "bench/launches.h"
#include "bench/bench.h"

typedef FERRY_VIEW(double, 1) vector;
typedef FERRY_VIEW(int32_t, 1) indices;

static vector make_vector(ferry_space space, int64_t n) {
    vector made = {0};
    app_check(FERRY_VIEW_CREATE(&made, space, "values", n));
    return made;
}

static void randomise(ferry_space space, vector values, int64_t seed) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, FERRY_EXTENT(values, 0))) {
        FERRY_AT(values, i) = bench_noise(3 * i + seed);
    }
}

static double weigh(ferry_space space, vector values) {
    double sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, FERRY_EXTENT(values, 0)), FERRY_SUM(sum)) {
        sum += bench_weight(i) * FERRY_AT(values, i);
    }
    return sum;
}

typedef struct {
    chain_of_steps raw;
    ferry_space space;
    vector a, b, c;
} chain;

static void triads(void *data) {
    const chain *s = data;
    const vector c = s->c;
    FERRY_ASYNC(s->space) {
        for (int step = 0; step < s->raw.steps; step++) {
            const vector a = step % 2 ? s->b : s->a, b = step % 2 ? s->a : s->b;
            FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
                FERRY_AT(a, i) = FERRY_AT(b, i) + 0.4 * FERRY_AT(c, i);
            }
        }
    }
}

// Clang names a kernel after its function and line, so each needs a function of its own.
#define DEFINE_STEP_KERNEL(k)                                                            \
    static void step_kernel_##k(ferry_space space, vector to, vector from, vector fixed, \
                                double scalar) {                                         \
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, FERRY_EXTENT(to, 0) - 1)) {          \
            FERRY_AT(to, i) = step_rule(k, FERRY_AT(from, i), FERRY_AT(from, i + 1),     \
                                        FERRY_AT(fixed, i), scalar);                     \
        }                                                                                \
    }
EACH_STEP_KERNEL(DEFINE_STEP_KERNEL)

static void steps(void *data) {
    const chain *s = data;
    FERRY_ASYNC(s->space) {
        for (int step = 0; step < s->raw.steps; step++) {
            const bool swaps = s->raw.changes && step % 2;
            const vector a = swaps ? s->b : s->a, b = swaps ? s->a : s->b;
            const double scalar = step_scalar(&s->raw, step);
#define CALL_STEP_KERNEL(k) \
    step_kernel_##k(s->space, (k) % 2 ? b : a, (k) % 2 ? a : b, s->c, scalar);
            FERRY_BATCH(s->space) { EACH_STEP_KERNEL(CALL_STEP_KERNEL) }
        }
    }
}

static void reset_chain(void *data) {
    const chain *s = data;
    randomise(s->space, s->a, 0), randomise(s->space, s->b, 1), randomise(s->space, s->c, 2);
}

static double digest_chain(void *data) {
    const chain *s = data;
    return weigh(s->space, s->a) + 2 * weigh(s->space, s->b);
}

static void compare_chain(ferry_space space, chain_of_steps shape, bench_case comparison) {
    chain s = {shape, space, make_vector(space, shape.n), make_vector(space, shape.n),
               make_vector(space, shape.n)};
    s.raw.a = s.a.data, s.raw.b = s.b.data, s.raw.c = s.c.data;
    comparison.data = &s;
    comparison.reset = reset_chain;
    comparison.digest = digest_chain;
    comparison.tolerance = 1e-12;
    bench_compare(&comparison);
    app_check(FERRY_VIEW_DESTROY(&s.a));
    app_check(FERRY_VIEW_DESTROY(&s.b));
    app_check(FERRY_VIEW_DESTROY(&s.c));
}

typedef struct {
    halo_arrays raw;
    ferry_space space;
    vector field[HALO_FIELDS], buffer[HALO_NEIGHBOURS];
    indices own[HALO_NEIGHBOURS], ghosts[HALO_NEIGHBOURS];
} halo;

static void gather(ferry_space space, vector buffer, int64_t start, vector field, indices cells) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, FERRY_EXTENT(cells, 0))) {
        FERRY_AT(buffer, start + i) = FERRY_AT(field, FERRY_AT(cells, i));
    }
}

static void scatter(ferry_space space, vector buffer, int64_t start, vector field, indices cells) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, FERRY_EXTENT(cells, 0))) {
        FERRY_AT(field, FERRY_AT(cells, i)) = FERRY_AT(buffer, start + i);
    }
}

static void exchange(void *data) {
    const halo *s = data;
    FERRY_ASYNC(s->space) {
        for (int step = 0; step < s->raw.steps; step++) {
            for (int side = 0; side < HALO_NEIGHBOURS; side++)
                for (int f = 0; f < HALO_FIELDS; f++)
                    gather(s->space, s->buffer[side], f * s->raw.length[side], s->field[f],
                           s->own[side]);
            for (int side = 0; side < HALO_NEIGHBOURS; side++)
                for (int f = 0; f < HALO_FIELDS; f++)
                    scatter(s->space, s->buffer[side], f * s->raw.length[side], s->field[f],
                            s->ghosts[side]);
        }
    }
}

// The layer of a cube that faces one way: its own outermost cells, or the ghosts opposite them.
static indices list_cells(ferry_space space, int side, int edge, bool are_ghosts) {
    const int way = side + (side >= HALO_NEIGHBOURS / 2);
    int first[3], count[3];
    for (int axis = 0, rest = way; axis < 3; axis++, rest /= 3) {
        const int low = are_ghosts ? edge + 1 : 1, high = are_ghosts ? 0 : edge;
        first[axis] = rest % 3 == 1 ? 1 : rest % 3 == 0 ? low : high;
        count[axis] = rest % 3 == 1 ? edge : 1;
    }
    indices cells = {0};
    app_check(FERRY_VIEW_CREATE(&cells, space, "cells", count[0] * count[1] * count[2]));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(z, 0, count[2]), FERRY_RANGE(y, 0, count[1]),
                       FERRY_RANGE(x, 0, count[0])) {
        FERRY_AT(cells, (z * count[1] + y) * count[0] + x) =
            (int32_t)(((first[2] + z) * (edge + 2) + first[1] + y) * (edge + 2) + first[0] + x);
    }
    return cells;
}

static void reset_halo(void *data) {
    const halo *s = data;
    for (int f = 0; f < HALO_FIELDS; f++) randomise(s->space, s->field[f], f);
}

static double digest_halo(void *data) {
    const halo *s = data;
    double sum = 0;
    for (int f = 0; f < HALO_FIELDS; f++) sum += (f + 1) * weigh(s->space, s->field[f]);
    return sum;
}

static void compare_halo(ferry_space space, int edge, int step_count) {
    halo s = {.space = space, .raw.steps = step_count};
    for (int f = 0; f < HALO_FIELDS; f++) {
        s.field[f] = make_vector(space, (int64_t)(edge + 2) * (edge + 2) * (edge + 2));
        s.raw.field[f] = s.field[f].data;
    }
    for (int side = 0; side < HALO_NEIGHBOURS; side++) {
        s.own[side] = list_cells(space, side, edge, false);
        s.ghosts[side] = list_cells(space, side, edge, true);
        s.raw.length[side] = FERRY_EXTENT(s.own[side], 0);
        s.buffer[side] = make_vector(space, HALO_FIELDS * s.raw.length[side]);
        s.raw.own[side] = s.own[side].data;
        s.raw.ghosts[side] = s.ghosts[side].data;
        s.raw.buffer[side] = s.buffer[side].data;
    }
    bench_compare(&(bench_case){"halo", &s, exchange,
                                .nvidia = BENCH_CUDA("queued CUDA", cuda_halo), .reset = reset_halo,
                                .digest = digest_halo});
    for (int f = 0; f < HALO_FIELDS; f++) app_check(FERRY_VIEW_DESTROY(&s.field[f]));
    for (int side = 0; side < HALO_NEIGHBOURS; side++) {
        app_check(FERRY_VIEW_DESTROY(&s.own[side]));
        app_check(FERRY_VIEW_DESTROY(&s.ghosts[side]));
        app_check(FERRY_VIEW_DESTROY(&s.buffer[side]));
    }
}

BENCH_TOPIC(launches, bench) {
    static const struct {
        const char *name;
        int64_t n;
    } sizes[] = {{"triads-1e3", 1000}, {"triads-1e5", 100000}, {"triads-1e6", 1000000}};
    if (bench->on_host) return;
    for (int n = 0; n < (bench->quick ? 1 : 3); n++)
        compare_chain(bench->space,
                      (chain_of_steps){.n = sizes[n].n, .steps = bench->quick ? 4 : 500},
                      (bench_case){sizes[n].name, .ferry = triads,
                                   .nvidia = BENCH_CUDA("queued CUDA", cuda_triad_chain),
                                   .tuned = BENCH_CUDA("queued CUDA", cuda_wide_triad_chain)});
    compare_halo(bench->space, bench->quick ? 3 : 100, bench->quick ? 1 : 4);

    chain_of_steps shape = {.n = bench->quick ? 100 : 10000, .steps = bench->quick ? 3 : 40};
    const bench_baseline queued = BENCH_CUDA("queued CUDA", cuda_step_chain);
    compare_chain(bench->space, shape, (bench_case){"batch", .ferry = steps, .nvidia = queued});
    compare_chain(bench->space, shape,
                  (bench_case){"batch-beside-graph", .ferry = steps,
                               .nvidia = BENCH_CUDA("CUDA graph", cuda_step_graph)});
    shape.changes = true;
    compare_chain(bench->space, shape,
                  (bench_case){"batch-changing", .ferry = steps, .nvidia = queued});
}
