// Lists the AMD spaces, and launches kernels with unusual needs on the default one. Its results are
// not checked, since the stand-in runs nothing; test_stand_in.py reads the dispatches.
#include <string.h>

#include <ferry.h>

enum { COUNT = 64, FRAME_WORDS = 3000 };

typedef FERRY_VIEW(double, 1) vector;

typedef struct {
    double weight[40];
} weights;

static void fuse(ferry_space space, vector x) {
    FERRY_FUSED(space, FERRY_TEAM(all)) {
        ferry_team_barrier(all);
        FERRY_TEAM_FOR(all, FERRY_RANGE(i, 0, COUNT)) {
            FERRY_AT(x, i) += 1;
        }
    }
}

static double descend(const volatile double *table, int64_t n) {
    return n < 2 ? table[n] : descend(table, n - 1) * descend(table + 1, n - 2);
}

// Its own frame is more than the 16 KiB that libomptarget gives a kernel that recurses.
static void recurse(ferry_space space, vector x) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, COUNT)) {
        volatile double table[FRAME_WORDS];
        for (int n = 0; n < FRAME_WORDS; n++) table[n] = n;
        FERRY_AT(x, i) = descend(table, i % 8);
    }
}

static double weigh(weights w, int64_t n) { return w.weight[n % 40]; }

static void pass_struct(ferry_space space, vector x, double first) {
    const weights w = {{first, 2, 3}};
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, COUNT)) {
        FERRY_AT(x, i) = weigh(w, i);
    }
}

int main(void) {
    if (ferry_init(NULL) != FERRY_OK) return puts(ferry_last_error()), 1;
    ferry_space spaces[16], space = ferry_default_space();
    ferry_space_info info;
    int count = 0;
    vector x;
    if (ferry_space_list(spaces, 16, &count) || FERRY_VIEW_CREATE(&x, space, "x", COUNT))
        return puts(ferry_last_error()), 1;
    for (int s = 0; s < count; s++)
        if (ferry_space_query(spaces[s], &info) == FERRY_OK && strcmp(info.vendor, "host") != 0)
            printf("%s %s\n", ferry_space_name(spaces[s]), info.pci);
    fuse(space, x);
    recurse(space, x);
    pass_struct(space, x, count);
    FERRY_VIEW_DESTROY(&x);
    ferry_finalize();
}
