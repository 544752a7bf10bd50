// MG: V-cycle multigrid for a periodic Poisson problem. Every size is a power of two, so a mask
// wraps an index, and the grids need no ghost cells.
#include <math.h>

#include "common/app.h"
#include "common/progress.h"
#include "npb/npb.h"
#include "npb/random.h"

enum { MOST_LEVELS = 9, CHARGES = 10 };

// A 27-point operator: the weights of the centre, the faces, the edges and the corners.
typedef struct {
    double centre, face, edge, corner;
} stencil;

static const stencil minus_laplacian = {8.0 / 3, 0, -1.0 / 6, -1.0 / 12};
static const stencil restriction = {1.0 / 2, 1.0 / 4, 1.0 / 8, 1.0 / 16};
static const stencil smoother_a = {-3.0 / 8, 1.0 / 32, -1.0 / 64, 0};
static const stencil smoother_b = {-3.0 / 17, 1.0 / 33, -1.0 / 61, 0};

static const struct {
    int top, cycles;
    const stencil *smoother;
    double norm;
} classes[] = {
    {5, 4, &smoother_a, 0.5307707005734e-4},  {7, 4, &smoother_a, 0.6467329375339e-5},
    {8, 4, &smoother_a, 0.2433365309069e-5},  {8, 20, &smoother_b, 0.1800564401355e-5},
    {9, 20, &smoother_b, 0.5706732285740e-6},
};

typedef FERRY_VIEW(double, 3) grid;

// Level l has 2^l points along each axis. On the top level, z is the solution.
typedef struct {
    int top;
    grid v, r[MOST_LEVELS + 1], z[MOST_LEVELS + 1];
} hierarchy;

// The nine values around a point in one plane, summed by their distance from it.
typedef struct {
    double centre, sides, diagonals;
} patch;

static inline patch patch_at(grid f, int64_t k, int64_t j, int64_t i) {
    int64_t mask = FERRY_EXTENT(f, 0) - 1;
    int64_t west = (i - 1) & mask, east = (i + 1) & mask;
    int64_t south = (j - 1) & mask, north = (j + 1) & mask;
    k &= mask;
    return (patch){
        FERRY_AT(f, k, j, i),
        (FERRY_AT(f, k, j, west) + FERRY_AT(f, k, j, east)) +
            (FERRY_AT(f, k, south, i) + FERRY_AT(f, k, north, i)),
        (FERRY_AT(f, k, south, west) + FERRY_AT(f, k, south, east)) +
            (FERRY_AT(f, k, north, west) + FERRY_AT(f, k, north, east)),
    };
}

static inline double weigh(stencil w, patch below, patch here, patch above) {
    return w.centre * here.centre + w.face * (here.sides + below.centre + above.centre) +
           w.edge * (here.diagonals + below.sides + above.sides) +
           w.corner * (below.diagonals + above.diagonals);
}

// out = base + w f. Each index climbs a few planes, and uses each patch for three of them.
static void add_stencil(ferry_space space, grid out, grid base, stencil w, grid f) {
    int64_t n = FERRY_EXTENT(f, 0);
    int planes = n < 4 ? 2 : 4;
    FERRY_PARALLEL_FOR(space, FERRY_LABEL("stencil"), FERRY_RANGE(slab, 0, n / planes),
                       FERRY_RANGE(j, 0, n), FERRY_RANGE(i, 0, n)) {
        int64_t k = slab * planes;
        patch below = patch_at(f, k - 1, j, i), here = patch_at(f, k, j, i);
        for (int plane = 0; plane < planes; plane++, k++) {
            patch above = patch_at(f, k + 1, j, i);
            FERRY_AT(out, k, j, i) = FERRY_AT(base, k, j, i) + weigh(w, below, here, above);
            below = here;
            here = above;
        }
    }
}

static void restrict_to(ferry_space space, grid coarse, grid fine) {
    int64_t n = FERRY_EXTENT(coarse, 0);
    stencil w = restriction;
    FERRY_PARALLEL_FOR(space, FERRY_LABEL("restrict"), FERRY_RANGE(k, 0, n), FERRY_RANGE(j, 0, n),
                       FERRY_RANGE(i, 0, n)) {
        FERRY_AT(coarse, k, j, i) = weigh(w, patch_at(fine, 2 * k, 2 * j + 1, 2 * i + 1),
                                          patch_at(fine, 2 * k + 1, 2 * j + 1, 2 * i + 1),
                                          patch_at(fine, 2 * k + 2, 2 * j + 1, 2 * i + 1));
    }
}

// Fine index i lies midway between coarse (i - 1) / 2 and i / 2, which coincide when it is odd.
static inline double interpolate_in_plane(grid coarse, int64_t k, int64_t j, int64_t i) {
    int64_t mask = 2 * FERRY_EXTENT(coarse, 0) - 1;
    int64_t west = ((i - 1) & mask) >> 1, east = i >> 1;
    int64_t south = ((j - 1) & mask) >> 1, north = j >> 1;
    return 0.25 * ((FERRY_AT(coarse, k, south, west) + FERRY_AT(coarse, k, south, east)) +
                   (FERRY_AT(coarse, k, north, west) + FERRY_AT(coarse, k, north, east)));
}

// fine = P coarse, or fine += P coarse, two fine planes at a time.
static void prolong(ferry_space space, grid fine, grid coarse, bool add) {
    int64_t n = FERRY_EXTENT(coarse, 0);
    FERRY_PARALLEL_FOR(space, FERRY_LABEL("prolong"), FERRY_RANGE(k, 0, n),
                       FERRY_RANGE(j, 0, 2 * n), FERRY_RANGE(i, 0, 2 * n)) {
        double odd = interpolate_in_plane(coarse, k, j, i);
        double even = 0.5 * (odd + interpolate_in_plane(coarse, (k - 1) & (n - 1), j, i));
        if (add) {
            even += FERRY_AT(fine, 2 * k, j, i);
            odd += FERRY_AT(fine, 2 * k + 1, j, i);
        }
        FERRY_AT(fine, 2 * k, j, i) = even;
        FERRY_AT(fine, 2 * k + 1, j, i) = odd;
    }
}

static void v_cycle(ferry_space space, const hierarchy *mg, stencil smoother) {
    const grid *r = mg->r, *z = mg->z;
    for (int l = mg->top; l > 1; l--) restrict_to(space, r[l - 1], r[l]);
    app_check(FERRY_FILL(z[1], 0));
    add_stencil(space, z[1], z[1], smoother, r[1]);
    for (int l = 2; l <= mg->top; l++) {
        prolong(space, z[l], z[l - 1], l == mg->top);
        add_stencil(space, r[l], l == mg->top ? mg->v : r[l], minus_laplacian, z[l]);
        add_stencil(space, z[l], z[l], smoother, r[l]);
    }
    add_stencil(space, r[mg->top], mg->v, minus_laplacian, z[mg->top]);
}

static double root_mean_square(ferry_space space, grid f) {
    int64_t n = FERRY_EXTENT(f, 0);
    double squares;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(k, 0, n), FERRY_RANGE(j, 0, n), FERRY_RANGE(i, 0, n),
                          FERRY_SUM(squares)) {
        squares += FERRY_AT(f, k, j, i) * FERRY_AT(f, k, j, i);
    }
    return sqrt(squares / FERRY_VIEW_SIZE(f));
}

// Gives each point a random number, and sets v to +1 at the ten largest and -1 at the ten least.
static void place_charges(ferry_space space, grid v, grid numbers) {
    int64_t n = FERRY_EXTENT(v, 0);
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(k, 0, n), FERRY_RANGE(j, 0, n)) {
        npb_stream stream = npb_stream_at(NPB_SEED, (k * n + j) * n);
        for (int64_t i = 0; i < n; i++) FERRY_AT(numbers, k, j, i) = npb_draw(&stream);
    }
    double high = 1, low = 0; // Closes in by one number from each end in each round.
    for (int round = 0; round < CHARGES; round++) {
        double largest, least;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(k, 0, n), FERRY_RANGE(j, 0, n),
                              FERRY_RANGE(i, 0, n), FERRY_MAX(largest), FERRY_MIN(least)) {
            double number = FERRY_AT(numbers, k, j, i);
            if (number < high && number > largest) largest = number;
            if (number > low && number < least) least = number;
        }
        high = largest;
        low = least;
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(k, 0, n), FERRY_RANGE(j, 0, n), FERRY_RANGE(i, 0, n)) {
        double number = FERRY_AT(numbers, k, j, i);
        FERRY_AT(v, k, j, i) = (number >= high) - (number <= low);
    }
}

// Rows and planes that lie a power of two apart would compete for the same sets of a cache.
static grid create_grid(ferry_space space, const char *label, int level) {
    int64_t n = INT64_C(1) << level;
    grid f;
    app_check(
        FERRY_VIEW_CREATE(&f, space, label, n, n, n, FERRY_STRIDES((n + 3) * (n + 16), n + 16, 1)));
    return f;
}

npb_result npb_mg(ferry_space space, npb_class size) {
    int top = classes[size].top;
    int cycles = classes[size].cycles;
    if (top < 1) __builtin_unreachable();
    hierarchy mg = {.top = top, .v = create_grid(space, "charges", top)};
    for (int l = 1; l <= top; l++) {
        mg.r[l] = create_grid(space, "residual", l);
        mg.z[l] = create_grid(space, "correction", l);
    }
    v_cycle(space, &mg, *classes[size].smoother); // A warm-up on zeros, which stay zeros.
    place_charges(space, mg.v, mg.r[top]);

    double start = app_seconds();
    FERRY_ASYNC(space) {
        add_stencil(space, mg.r[top], mg.v, minus_laplacian, mg.z[top]);
        for (int cycle = 1; cycle <= cycles; cycle++) {
            app_progress("mg: cycle %d of %d", cycle, cycles);
            FERRY_BATCH(space) { v_cycle(space, &mg, *classes[size].smoother); }
        }
    }
    npb_result result = {
        .checks = {{"norm", root_mean_square(space, mg.r[top]), classes[size].norm, 1e-8}}};
    result.seconds = app_seconds() - start;
    result.operations = 58.0 * cycles * FERRY_VIEW_SIZE(mg.v);

    app_check(FERRY_VIEW_DESTROY(&mg.v));
    for (int l = 1; l <= top; l++) {
        app_check(FERRY_VIEW_DESTROY(&mg.r[l]));
        app_check(FERRY_VIEW_DESTROY(&mg.z[l]));
    }
    return result;
}
