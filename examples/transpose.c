// The tiled transpose of the FCL paper. Each block turns one tile round in shared memory, so that
// both its reads and its writes of main memory run along rows.
#include "check.h"

enum { TILE = 32, ROWS = 100, COLUMNS = 75 };

typedef FERRY_VIEW(double, 2) matrix;

static int64_t tiles_along(matrix m, int axis) { return (FERRY_EXTENT(m, axis) + TILE - 1) / TILE; }

static void transpose(ferry_space space, matrix out, matrix in) {
    // The spare column puts the elements of a column in different banks.
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(r, 0, tiles_along(in, 0)),
                         FERRY_RANGE(c, 0, tiles_along(in, 1)), FERRY_TEAM(block),
                         FERRY_SCRATCH(double, shared, TILE, TILE + 1)) {
        matrix tile = FERRY_TEAM_FORCE(block, shared, in, FERRY_PULL_TILE(r, c, TILE));
        FERRY_TEAM_STORE(block, FERRY_PIPE(out, FERRY_PULL_TILE(c, r, TILE)), tile,
                         FERRY_PULL_TRANSPOSE);
    }
}

int main(void) {
    check(ferry_init(NULL));
    ferry_space space = ferry_default_space();
    matrix in, out;
    check(FERRY_VIEW_CREATE(&in, space, "in", ROWS, COLUMNS));
    check(FERRY_VIEW_CREATE(&out, space, "out", COLUMNS, ROWS));

    FERRY_PARALLEL_STORE(space, in, FERRY_PULL_GENERATE(i, ROWS * COLUMNS, 1.0 + (double)i),
                         FERRY_PULL_SPLIT(COLUMNS));
    transpose(space, out, in);

    int64_t wrong = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, ROWS), FERRY_RANGE(j, 0, COLUMNS),
                          FERRY_SUM(wrong)) {
        wrong += FERRY_AT(out, j, i) != (double)(1 + i * COLUMNS + j);
    }
    printf("transpose on %s: %lld elements out of place\n", ferry_space_name(space),
           (long long)wrong);
    check(FERRY_VIEW_DESTROY(&in));
    check(FERRY_VIEW_DESTROY(&out));
    ferry_finalize();
    return wrong != 0;
}
