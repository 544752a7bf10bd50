#include "others.h"

void read_from_unchecked_launch(ferry_space space, integers from, int64_t index) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1)) {
        FERRY_ASSERT(i < 0, "not evaluated in this file: %d", read_in_helper(from, -1));
        FERRY_AT(from, 0) = read_in_helper(from, index);
    }
}
