// The code of docs/teams.md and docs/queues.md.
#include "check.h"

enum { rows = 3, n = 300, steps = 4 };

typedef FERRY_VIEW(double, 1) vector;

static void multiply(ferry_space space, const int *start, const int *column, const double *value,
                     const double *x, double *y) {
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(row, 0, rows), FERRY_TEAM(team)) {
        double sum;
        FERRY_TEAM_REDUCE(team, FERRY_RANGE(k, start[row], start[row + 1]), FERRY_SUM(sum)) {
            sum += value[k] * x[column[k]];
        }
        FERRY_TEAM_ONCE(team) {
            y[row] = sum;
        }
    }
}

static void multiply_sparse(ferry_space space) {
    const int starts[] = {0, 2, 2, 5}, columns[] = {0, 2, 0, 1, 2};
    const double values[] = {1, 2, 3, 4, 5}, powers[] = {1, 10, 100};
    FERRY_VIEW(int, 1) start, column;
    vector value, x, y;
    CREATE_FROM(&start, space, int, starts);
    CREATE_FROM(&column, space, int, columns);
    CREATE_FROM(&value, space, double, values);
    CREATE_FROM(&x, space, double, powers);
    check(FERRY_VIEW_CREATE(&y, space, "y", rows));

    multiply(space, start.data, column.data, value.data, x.data, y.data);

    double product[rows] = {0};
    FETCH(product, double, y);
    EXPECT(product[0] == 201 && product[1] == 0 && product[2] == 543);
    check(FERRY_VIEW_DESTROY(&start));
    check(FERRY_VIEW_DESTROY(&column));
    check(FERRY_VIEW_DESTROY(&value));
    check(FERRY_VIEW_DESTROY(&x));
    check(FERRY_VIEW_DESTROY(&y));
}

static void number_row(ferry_team team, FERRY_VIEW(int, 2) table, int64_t row) {
    FERRY_TEAM_FOR(team, FERRY_RANGE(j, 0, n)) {
        FERRY_AT(table, row, j) = (int)(row + j);
    }
}

// Row s of the table becomes the running sum, over rows, of elements taken from alternate ends.
static void fuse_steps(ferry_space space) {
    FERRY_VIEW(int, 2) table;
    check(FERRY_VIEW_CREATE(&table, space, "table", steps, n));
    FERRY_FUSED(space, FERRY_TEAM(all), FERRY_TEAM_SIZE(n)) {
        FERRY_TEAM_FOR(all, FERRY_RANGE(row, 0, steps), FERRY_TEAM(lanes), FERRY_TEAM_SIZE(8)) {
            number_row(lanes, table, row);
        }
        for (int step = 1; step < steps; step++) {
            ferry_team_barrier(all);
            FERRY_TEAM_FOR(all, FERRY_RANGE(i, 0, n)) {
                FERRY_AT(table, step, i) += FERRY_AT(table, step - 1, n - 1 - i);
            }
        }
    }

    FERRY_VIEW(int, 1) last = {0};
    int sums[n] = {0};
    check(FERRY_SUBVIEW(&last, table, FERRY_INDEX(steps - 1), FERRY_ALL));
    FETCH(sums, int, last);
    for (int i = 0; i < n; i++) EXPECT(sums[i] == 0 + 1 + 2 + 3 + 2 * (n - 1));
    check(FERRY_VIEW_DESTROY(&table));
}

static void overlap(ferry_space space) {
    vector pinned, current, next;
    check(FERRY_VIEW_CREATE(&pinned, space, "pinned", n, FERRY_PINNED));
    check(FERRY_VIEW_CREATE(&current, space, "current", n));
    check(FERRY_VIEW_CREATE(&next, space, "next", n));
    check(FERRY_FILL(pinned, 0.5));

    ferry_queue copies, kernels;
    check(ferry_queue_create(&copies));
    check(ferry_queue_create(&kernels));

    check(FERRY_COPY(next, pinned, FERRY_QUEUE(copies)));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n), FERRY_QUEUE(kernels)) {
        FERRY_AT(current, i) = i;
    }

    check(ferry_queue_after(kernels, ferry_queue_event(copies)));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n), FERRY_QUEUE(kernels)) {
        FERRY_AT(current, i) += FERRY_AT(next, i);
    }

    check(ferry_queue_wait(kernels));

    check(FERRY_COPY(pinned, current));
    for (int i = 0; i < n; i++) EXPECT(FERRY_AT(pinned, i) == i + 0.5);
    check(ferry_queue_destroy(&copies));
    check(ferry_queue_destroy(&kernels));
    check(FERRY_VIEW_DESTROY(&pinned));
    check(FERRY_VIEW_DESTROY(&current));
    check(FERRY_VIEW_DESTROY(&next));
}

int main(void) {
    check(ferry_init(NULL));
    ferry_space space = ferry_default_space();
    multiply_sparse(space);
    fuse_steps(space);
    overlap(space);
    check(ferry_finalize());
}
