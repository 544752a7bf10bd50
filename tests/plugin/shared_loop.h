// A loop that several files include, so that the linker has several kernels of one name.
#ifndef FERRY_TESTS_PLUGIN_SHARED_LOOP_H
#define FERRY_TESTS_PLUGIN_SHARED_LOOP_H

#include "support/support.h"

typedef struct {
    int64_t term[4];
} terms;

// A term at a fixed place becomes a parameter, and one that is looked up does not.
#ifndef CHOICE
#define CHOICE 2
#endif

static inline int64_t sum_of_term(const terms given) {
    int64_t sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 10), FERRY_SUM(sum)) {
        sum += given.term[CHOICE] + i;
    }
    return sum;
}

int64_t sum_at_fixed_place(terms given);
int64_t sum_by_look_up(terms given);

#endif
