// Views, and the three loops: for, reduce and scan. Exits with failure if an answer is wrong.
#include <math.h>
#include <stdlib.h>

#include <ferry.h>

static void check(ferry_status status) {
    if (status == FERRY_OK) return;
    fprintf(stderr, "%s\n", ferry_last_error());
    exit(EXIT_FAILURE);
}

int main(void) {
    enum { ny = 40, nx = 30 };
    check(ferry_init(NULL));
    ferry_space space = ferry_default_space();

    FERRY_VIEW(double, 2) grid;
    check(FERRY_VIEW_CREATE(&grid, space, "grid", ny, nx));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, ny), FERRY_RANGE(j, 0, nx)) {
        FERRY_AT(grid, i, j) = sin((double)i) * (double)j;
    }

    double sum, peak;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, ny), FERRY_RANGE(j, 0, nx), FERRY_SUM(sum),
                          FERRY_MAX(peak)) {
        sum += FERRY_AT(grid, i, j);
        peak = fmax(peak, FERRY_AT(grid, i, j));
    }

    // Packs the positive elements of column 3 at the front of another view.
    FERRY_VIEW(double, 1) column = {0}, positive;
    check(FERRY_SUBVIEW(&column, grid, FERRY_ALL, FERRY_INDEX(3)));
    check(FERRY_VIEW_CREATE(&positive, space, "positive", ny));
    int64_t kept;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, ny), FERRY_SUM(kept), FERRY_FINAL(final)) {
        if (FERRY_AT(column, i) <= 0) continue;
        if (final) FERRY_AT(positive, kept) = FERRY_AT(column, i);
        kept++;
    }

    double buffer[ny];
    FERRY_VIEW(double, 1) mine;
    check(FERRY_VIEW_WRAP(&mine, ferry_host_space(), buffer, ny));
    check(FERRY_COPY(mine, positive));
    printf("%s: sum %.6f, peak %.6f, %d positive from %.6f\n", ferry_space_name(space), sum, peak,
           (int)kept, buffer[0]);

    check(FERRY_VIEW_DESTROY(&positive));
    check(FERRY_VIEW_DESTROY(&grid));
    check(ferry_finalize());

    const double sum_of_sines = sin(19.5) * sin(20.0) / sin(0.5);
    const double error = fabs(sum - 435 * sum_of_sines) + fabs(peak - 29 * sin(33.0)) +
                         fabs(buffer[0] - 3 * sin(1.0));
    return error < 1e-9 && kept == 20 ? EXIT_SUCCESS : EXIT_FAILURE;
}
