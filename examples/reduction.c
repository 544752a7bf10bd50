// The reduction of the FCL paper: add an array's two halves, store the result, and repeat. The one
// function runs in a thread, a warp, a block and the whole device.
#include "check.h"

enum { LENGTH = 1001, HALF = (LENGTH + 1) / 2, FEW = 8, WARP = 32 };

typedef FERRY_VIEW(double, 1) vector;

// `values` is not empty. `storage` is the team's, and holds half as many, rounded up.
static double sum(ferry_team team, vector values, vector storage) {
    for (int64_t n = FERRY_EXTENT(values, 0); n > 1; n -= n / 2) {
        const int64_t half = n / 2;
        values = FERRY_TEAM_FORCE(
            team, storage, values, FERRY_PULL_SLICE(0, half),
            FERRY_PULL_ZIP(FERRY_PIPE(values, FERRY_PULL_SLICE(n - half, n)), x, y, x + y),
            FERRY_PUSH_APPEND(FERRY_PIPE(values, FERRY_PULL_SLICE(half, n - half))));
    }
    return FERRY_AT(values, 0);
}

static double sum_in_a_thread(ferry_space space, vector few) {
    double total = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1), FERRY_SUM(total)) {
        FERRY_THREAD_SCRATCH(double, registers, FEW / 2);
        total += sum(ferry_thread_team(), few, registers);
    }
    return total;
}

static double sum_in_a_team(ferry_space space, int threads, vector values) {
    double total = 0;
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 1), FERRY_TEAM(team), FERRY_TEAM_SIZE(threads),
                         FERRY_SCRATCH(double, shared, HALF), FERRY_SUM(total)) {
        const double result = sum(team, values, shared);
        FERRY_TEAM_ONCE(team) {
            total += result;
        }
    }
    return total;
}

static double sum_in_the_device(ferry_space space, vector values) {
    vector storage, first, result;
    double total = 0;
    check(FERRY_VIEW_CREATE(&storage, space, "storage", HALF));
    FERRY_FUSED(space, FERRY_TEAM(all)) {
        sum(all, values, storage);
    }
    check(FERRY_SUBVIEW(&first, storage, FERRY_SLICE(0, 1)));
    check(FERRY_VIEW_WRAP(&result, ferry_host_space(), &total, 1));
    check(FERRY_COPY(result, first));
    check(FERRY_VIEW_DESTROY(&storage));
    return total;
}

static bool report(const char *level, double total, int count) {
    printf("  %-6s 1 + ... + %d = %.0f\n", level, count, total);
    return total == count * (count + 1.0) / 2;
}

int main(void) {
    check(ferry_init(NULL));
    ferry_space space = ferry_default_space();
    vector values, few;
    check(FERRY_VIEW_CREATE(&values, space, "values", LENGTH));
    check(FERRY_SUBVIEW(&few, values, FERRY_SLICE(0, FEW)));
    FERRY_PARALLEL_STORE(space, values, FERRY_PULL_GENERATE(i, LENGTH, 1.0 + (double)i));

    printf("reduction on %s:\n", ferry_space_name(space));
    bool ok = report("thread", sum_in_a_thread(space, few), FEW);
    ok &= report("warp", sum_in_a_team(space, WARP, values), LENGTH);
    ok &= report("block", sum_in_a_team(space, 8 * WARP, values), LENGTH);
    ok &= report("device", sum_in_the_device(space, values), LENGTH);
    check(FERRY_VIEW_DESTROY(&values));
    ferry_finalize();
    return !ok;
}
