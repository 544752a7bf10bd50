// The code of docs/spaces.md, docs/views.md and docs/containers.md.
#include <math.h>
#include <unistd.h>

#include "check.h"

enum { nz = 4, ny = 6, nx = 5, n = 100, steps = 3 };

static void list_gpus(void) {
    ferry_space spaces[16];
    int count;
    check(ferry_space_list(spaces, 16, &count));
    for (int s = 0; s < count && s < 16; s++) {
        ferry_space_info info;
        check(ferry_space_query(spaces[s], &info));
        if (info.is_gpu) printf("%s: %s\n", ferry_space_name(spaces[s]), info.model);
    }
    EXPECT(count >= 2 && spaces[0] == ferry_host_space());
}

static void take_column(FERRY_VIEW(double, 2) grid) {
    FERRY_VIEW(double, 1) column = {0};
    check(FERRY_SUBVIEW(&column, grid, FERRY_SLICE(1, ny - 1), FERRY_INDEX(3)));

    double values[ny] = {0};
    FETCH(values, double, column);
    EXPECT(FERRY_EXTENT(column, 0) == ny - 2 && fabs(values[0] - 3 * sin(1)) < 1e-12);
}

static void save_and_load(ferry_space space, FERRY_VIEW(double, 2) grid) {
    char path[32];
    snprintf(path, sizeof path, "grid-%ld.npy", (long)getpid());
    check(FERRY_NPY_SAVE(path, grid));

    FERRY_VIEW(float, 2) loaded;
    check(FERRY_NPY_LOAD(&loaded, space, path));
    remove(path);

    FERRY_VIEW(float, 1) row = {0};
    float values[nx] = {0};
    check(FERRY_SUBVIEW(&row, loaded, FERRY_INDEX(1), FERRY_ALL));
    FETCH(values, float, row);
    EXPECT(FERRY_EXTENT(loaded, 0) == ny && fabs(values[2] - 2 * sin(1)) < 1e-6);
    check(FERRY_VIEW_DESTROY(&loaded));
}

static void mirror_a_grid(ferry_space space) {
    FERRY_VIEW(double, 2) grid, mirror;
    check(FERRY_VIEW_CREATE(&grid, space, "grid", ny, nx));

    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, ny), FERRY_RANGE(j, 0, nx)) {
        FERRY_AT(grid, i, j) = sin(i) * j;
    }

    check(FERRY_VIEW_CREATE_LIKE(&mirror, ferry_host_space(), "mirror", grid));
    check(FERRY_COPY(mirror, grid));
    printf("%g\n", FERRY_AT(mirror, 1, 2));

    EXPECT(fabs(FERRY_AT(mirror, 1, 2) - 2 * sin(1)) < 1e-12);
    take_column(grid);
    save_and_load(space, grid);

    check(FERRY_VIEW_DESTROY(&mirror));
    check(FERRY_VIEW_DESTROY(&grid));
}

typedef struct {
    double x, y, z;
} particle;
FERRY_DEFINE_VIEW(particle);

static double height(FERRY_VIEW(const particle, 1) particles) { return FERRY_AT(particles, 0).z; }

static void pass_a_const_view(void) {
    FERRY_VIEW(particle, 1) particles;
    check(FERRY_VIEW_WRAP(&particles, ferry_host_space(), (&(particle){1, 2, 3}), 1));
    const double z = height(FERRY_CONST(particles));
    EXPECT(z == 3);
}

static void halve_a_pair(ferry_space space) {
    FERRY_PAIR(double, 1) u;
    check(FERRY_PAIR_CREATE(&u, space, "u", n));

    for (int i = 0; i < n; i++) FERRY_AT(u.host, i) = i;
    check(FERRY_PAIR_CHANGED(u, FERRY_HOST_SIDE));

    for (int step = 0; step < steps; step++) {
        check(FERRY_PAIR_SYNC(u, FERRY_DEVICE_SIDE));
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
            FERRY_AT(u.device, i) *= 0.5;
        }
        check(FERRY_PAIR_CHANGED(u, FERRY_DEVICE_SIDE));
    }

    check(FERRY_PAIR_SYNC(u, FERRY_HOST_SIDE));
    EXPECT(FERRY_AT(u.host, 40) == 5);
    check(FERRY_PAIR_DESTROY(&u));
}

static void pool_temporaries(ferry_space space) {
    const ferry_counters before = ferry_counters_read();
    check(ferry_pool_set_limit(space, SIZE_MAX));
    for (int step = 0; step < steps; step++) {
        FERRY_VIEW(double, 3) flux;
        check(FERRY_VIEW_CREATE(&flux, space, "flux", nz, ny, nx, FERRY_UNINITIALIZED));
        check(FERRY_VIEW_DESTROY(&flux));
    }
    check(ferry_pool_trim(space));
    EXPECT(ferry_counters_read().allocations - before.allocations <= 1);
}

static void *count_and_allocate(ferry_space space, size_t bytes, bool pinned, void *total) {
    *(size_t *)total += bytes;
    return ferry_default_allocator().allocate(space, bytes, pinned, NULL);
}

static void watch_allocations(ferry_space space) {
    static size_t total;
    ferry_allocator counting = ferry_default_allocator();
    counting.allocate = count_and_allocate;
    counting.context = &total;
    check(ferry_space_set_allocator(space, &counting));

    FERRY_VIEW(double, 1) watched;
    check(FERRY_VIEW_CREATE(&watched, space, "watched", n));
    check(FERRY_VIEW_DESTROY(&watched));
    EXPECT(total >= n * sizeof(double));
}

int main(void) {
    check(ferry_init(NULL));
    ferry_space space = ferry_default_space();
    list_gpus();
    mirror_a_grid(space);
    pass_a_const_view();
    halve_a_pair(space);
    pool_temporaries(space);
    watch_allocations(space);
    check(ferry_finalize());
}
