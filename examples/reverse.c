// Reverses an array twice over: first as a whole, and then, as in the FCL paper, in chunks that
// each pass through a block's shared memory.
#include "check.h"

enum { CHUNK = 256, CHUNKS = 12, LENGTH = CHUNKS * CHUNK };

typedef FERRY_VIEW(int64_t, 1) vector;

static void reverse(ferry_space space, vector out, vector in) {
    FERRY_PARALLEL_STORE(space, out, in, FERRY_PULL_REVERSE);
}

static void reverse_in_chunks(ferry_space space, vector out, vector in) {
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(k, 0, CHUNKS), FERRY_TEAM(block),
                         FERRY_SCRATCH(int64_t, shared, CHUNK)) {
        vector chunk = FERRY_TEAM_FORCE(block, shared, in, FERRY_PULL_SPLIT(CHUNK),
                                        FERRY_PULL_REVERSE, FERRY_PULL_ROW(k));
        FERRY_TEAM_STORE(block, FERRY_PIPE(out, FERRY_PULL_SPLIT(CHUNK), FERRY_PULL_ROW(k)), chunk,
                         FERRY_PULL_REVERSE);
    }
}

static int64_t count_out_of_place(ferry_space space, vector values, int64_t first, int64_t step) {
    int64_t wrong = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, LENGTH), FERRY_SUM(wrong)) {
        wrong += FERRY_AT(values, i) != first + i * step;
    }
    return wrong;
}

int main(void) {
    check(ferry_init(NULL));
    ferry_space space = ferry_default_space();
    vector values, once, twice;
    check(FERRY_VIEW_CREATE(&values, space, "values", LENGTH));
    check(FERRY_VIEW_CREATE(&once, space, "once", LENGTH));
    check(FERRY_VIEW_CREATE(&twice, space, "twice", LENGTH));

    FERRY_PARALLEL_STORE(space, values, FERRY_PULL_GENERATE(i, LENGTH, i));
    reverse(space, once, values);
    reverse_in_chunks(space, twice, once);

    const int64_t wrong =
        count_out_of_place(space, once, LENGTH - 1, -1) + count_out_of_place(space, twice, 0, 1);
    printf("reverse on %s: %lld elements out of place\n", ferry_space_name(space),
           (long long)wrong);
    check(FERRY_VIEW_DESTROY(&values));
    check(FERRY_VIEW_DESTROY(&once));
    check(FERRY_VIEW_DESTROY(&twice));
    ferry_finalize();
    return wrong != 0;
}
