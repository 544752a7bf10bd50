// Also built against headers with a planted fault, which the emulator must expose.
#include "support/support.h"

static void every_thread_gets_the_sum_of_ones(void **state) {
    (void)state;
    for (int size = 64; size <= 256; size *= 4) {
        int least = 0, greatest = 0;
        FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 5), FERRY_TEAM(team), FERRY_TEAM_SIZE(size),
                             FERRY_MIN(least), FERRY_MAX(greatest)) {
            int sum = 0;
            FERRY_TEAM_REDUCE(team, FERRY_RANGE(k, 0, size), FERRY_SUM(sum)) {
                sum += 1;
            }
            if (sum < least) least = sum;
            if (sum > greatest) greatest = sum;
        }
        assert_int_equal(least, size);
        assert_int_equal(greatest, size);
    }
}

SUITE_MAIN(cmocka_unit_test(every_thread_gets_the_sum_of_ones))
