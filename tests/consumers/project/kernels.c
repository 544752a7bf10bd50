#include <ferry.h>

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "kernels.h"

enum { COUNT = 5000 };

static int fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    return EXIT_FAILURE;
}

static int run_on(ferry_space space) {
    FERRY_VIEW(int64_t, 1) values;
    if (FERRY_VIEW_CREATE(&values, space, "values", COUNT) != FERRY_OK)
        return fail(ferry_last_error());

    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, COUNT)) {
        FERRY_AT(values, i) = (int64_t)(exp(log((double)(2 * i + 1))) + 0.5);
    }

    int64_t total = 0;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, COUNT), FERRY_SUM(total), FERRY_FINAL(final)) {
        const int64_t odd = FERRY_AT(values, i);
        if (final) FERRY_AT(values, i) = total;
        total += odd;
    }

    // The first i odd numbers add up to i squared.
    int64_t squares = 0, offloaded = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, COUNT), FERRY_SUM(squares),
                          FERRY_SUM(offloaded)) {
        squares += FERRY_AT(values, i) == i * i;
        offloaded += !omp_is_initial_device();
    }
    FERRY_VIEW_DESTROY(&values);

    if (total != (int64_t)COUNT * COUNT || squares != COUNT) return fail("wrong answer");
    printf("ran on %s, %s\n", ferry_space_name(space), offloaded ? "offloaded" : "in place");
    return EXIT_SUCCESS;
}

int run_kernels(void) {
    if (ferry_init(NULL) != FERRY_OK) return fail(ferry_last_error());
    const int status = run_on(ferry_default_space());
    ferry_finalize();
    return status;
}
