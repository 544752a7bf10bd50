#include "others.h"

void print_from_library(ferry_space space) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1)) {
        FERRY_PRINTF("from the library\n");
    }
}
