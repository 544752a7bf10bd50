// One kernel of each main kind, written as a user would. disassemble.py reads their GPU code.
#include <ferry.h>

enum { EDGE = 16, COUNT = EDGE * EDGE * EDGE };

static void triad(ferry_space space, FERRY_VIEW(double, 1) a, FERRY_VIEW(double, 1) b,
                  double scale) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, FERRY_EXTENT(a, 0))) {
        FERRY_AT(a, i) = 1 + scale * FERRY_AT(b, i);
    }
}

static double dot(ferry_space space, FERRY_VIEW(double, 1) a, FERRY_VIEW(double, 1) b) {
    double sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, FERRY_EXTENT(a, 0)), FERRY_SUM(sum)) {
        sum += FERRY_AT(a, i) * FERRY_AT(b, i);
    }
    return sum;
}

static void stencil(ferry_space space, FERRY_VIEW(double, 3) out, FERRY_VIEW(double, 3) in) {
    const int64_t end = FERRY_EXTENT(in, 0) - 1;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 1, end), FERRY_RANGE(j, 1, end),
                       FERRY_RANGE(k, 1, end)) {
        FERRY_AT(out, i, j, k) = FERRY_AT(in, i - 1, j, k) + FERRY_AT(in, i + 1, j, k) +
                                 FERRY_AT(in, i, j - 1, k) + FERRY_AT(in, i, j + 1, k) +
                                 FERRY_AT(in, i, j, k - 1) + FERRY_AT(in, i, j, k + 1) -
                                 6 * FERRY_AT(in, i, j, k);
    }
}

static int32_t scan(ferry_space space, FERRY_VIEW(int32_t, 1) counts) {
    int32_t total = 0;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, FERRY_EXTENT(counts, 0)), FERRY_SUM(total),
                        FERRY_FINAL(final)) {
        const int32_t count = FERRY_AT(counts, i) + 1;
        if (final) FERRY_AT(counts, i) = total;
        total += count;
    }
    return total;
}

static void pipeline(ferry_space space, FERRY_VIEW(double, 1) a, FERRY_VIEW(double, 1) b) {
    FERRY_PARALLEL_STORE(space, a, b, FERRY_PULL_SLICE(0, COUNT), FERRY_PULL_MAP(x, x + 1),
                         FERRY_PULL_REVERSE, FERRY_PULL_ZIP(b, x, y, x - y),
                         FERRY_PULL_MAP(x, x * x));
}

int main(void) {
    if (ferry_init(NULL) != FERRY_OK) return fprintf(stderr, "%s\n", ferry_last_error()), 1;
    ferry_space space = ferry_default_space();

    FERRY_VIEW(double, 1) a, b;
    FERRY_VIEW(double, 3) in, out;
    FERRY_VIEW(int32_t, 1) counts;
    if (FERRY_VIEW_CREATE(&a, space, "a", COUNT) || FERRY_VIEW_CREATE(&b, space, "b", COUNT) ||
        FERRY_VIEW_CREATE(&in, space, "in", EDGE, EDGE, EDGE) ||
        FERRY_VIEW_CREATE(&out, space, "out", EDGE, EDGE, EDGE) ||
        FERRY_VIEW_CREATE(&counts, space, "counts", COUNT))
        return fprintf(stderr, "%s\n", ferry_last_error()), 1;

    triad(space, a, b, 2);
    triad(space, b, a, 2);
    pipeline(space, a, b);
    stencil(space, out, in);
    const bool right = dot(space, a, b) == 3 * COUNT && scan(space, counts) == COUNT;
    printf("%s on %s\n", right ? "right" : "WRONG", ferry_space_name(space));

    FERRY_VIEW_DESTROY(&a);
    FERRY_VIEW_DESTROY(&b);
    FERRY_VIEW_DESTROY(&in);
    FERRY_VIEW_DESTROY(&out);
    FERRY_VIEW_DESTROY(&counts);
    ferry_finalize();
    return !right;
}
