// FERRY_TEAM_SORT, against FERRY_SORT.
#include <math.h>
#include <string.h>

#include "support/support.h"

enum { ROWS = 9, LONGEST = 131 };

typedef struct {
    int32_t origin;
    char filling[9];
} parcel;
FERRY_DEFINE_VIEW(parcel);

typedef FERRY_VIEW(double, 2) table;
typedef FERRY_VIEW(parcel, 2) parcels;

static const int64_t lengths[ROWS] = {0, 1, 2, 3, 31, 32, 33, 100, LONGEST};

static void fill(double keys[ROWS][LONGEST], uint64_t seed) {
    static const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN, 5e-324, 1};
    random_state random = {seed};
    for (int row = 0; row < ROWS; row++)
        for (int k = 0; k < LONGEST; k++)
            keys[row][k] = k % 3 ? random_unit(&random) - 0.5 : special[random_bits(&random) % 8];
}

static void sort_row(ferry_team team, table keys, parcels values, int64_t row, int64_t length) {
    FERRY_TEAM_FOR(team, FERRY_RANGE(k, 0, length)) {
        FERRY_AT(values, row, k) = (parcel){(int32_t)k, {[8] = (char)(k % 100)}};
    }
    FERRY_VIEW(double, 1) own_keys;
    FERRY_VIEW(parcel, 1) own_values;
    if (FERRY_SUBVIEW(&own_keys, keys, FERRY_INDEX(row), FERRY_SLICE(0, length)) == FERRY_OK &&
        FERRY_SUBVIEW(&own_values, values, FERRY_INDEX(row), FERRY_SLICE(0, length)) == FERRY_OK)
        FERRY_TEAM_SORT_BY_KEY(team, own_keys, own_values);
}

// A size of -1 stands for the whole space. The views are column-major, so their rows have strides.
static void check_teams_of(int size) {
    static double given[ROWS][LONGEST], sorted[ROWS][LONGEST];
    static parcel moved[ROWS][LONGEST];
    table keys, host_keys;
    parcels values, host_values;
    fill(given, 7);
    memcpy(sorted, given, sizeof given);
    assert_ok(FERRY_VIEW_WRAP(&host_keys, ferry_host_space(), sorted[0], ROWS, LONGEST));
    assert_ok(FERRY_VIEW_WRAP(&host_values, ferry_host_space(), moved[0], ROWS, LONGEST));
    assert_ok(FERRY_VIEW_CREATE(&keys, space, "keys", ROWS, LONGEST, FERRY_COLUMN_MAJOR));
    assert_ok(FERRY_VIEW_CREATE(&values, space, "values", ROWS, LONGEST, FERRY_COLUMN_MAJOR));
    assert_ok(FERRY_COPY(keys, host_keys));
    if (size < 0) {
        FERRY_FUSED(space, FERRY_TEAM(all), FERRY_TEAM_SIZE(512)) {
            for (int row = 0; row < ROWS; row++) sort_row(all, keys, values, row, lengths[row]);
        }
    } else {
        FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(row, 0, ROWS), FERRY_TEAM(team),
                             FERRY_TEAM_SIZE(size)) {
            sort_row(team, keys, values, row, lengths[row]);
        }
    }
    assert_ok(FERRY_COPY(host_keys, keys));
    assert_ok(FERRY_COPY(host_values, values));
    for (int row = 0; row < ROWS; row++) {
        bool is_taken[LONGEST] = {0};
        for (int k = 0; k < lengths[row]; k++) {
            const int origin = moved[row][k].origin;
            assert_true(!is_taken[origin] && moved[row][k].filling[8] == origin % 100);
            is_taken[origin] = true;
            assert_memory_equal(&sorted[row][k], &given[row][origin], sizeof(double));
        }
        FERRY_VIEW(double, 1) expected;
        assert_ok(FERRY_VIEW_WRAP(&expected, ferry_host_space(), given[row], lengths[row]));
        assert_ok(FERRY_SORT(expected));
    }
    assert_memory_equal(sorted, given, sizeof given);
    assert_ok(FERRY_VIEW_DESTROY(&keys));
    assert_ok(FERRY_VIEW_DESTROY(&values));
}

static void every_team_sorts_as_ferry_sort_does(void **state) {
    (void)state;
    static const int sizes[] = {1, 4, 32, 96, -1};
    for (int n = 0; n < 5; n++) check_teams_of(sizes[n]);
}

static void a_lone_thread_sorts_each_kind_of_number(void **state) {
    (void)state;
    int wrong = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(shift, 0, 7), FERRY_SUM(wrong)) {
        FERRY_THREAD_SCRATCH(int8_t, small, 7);
        FERRY_THREAD_SCRATCH(uint64_t, large, 7);
        FERRY_THREAD_SCRATCH(float, real, 7);
        for (int k = 0; k < 7; k++) {
            const int value = (int)((3 * k + shift) % 7);
            FERRY_AT(small, k) = (int8_t)(value - 3);
            FERRY_AT(large, k) = (uint64_t)value << 61;
            FERRY_AT(real, k) = value == 6 ? -NAN : (float)value - 2.5F;
        }
        FERRY_TEAM_SORT(ferry_thread_team(), small);
        FERRY_TEAM_SORT(ferry_thread_team(), large);
        FERRY_TEAM_SORT(ferry_thread_team(), real);
        for (int k = 0; k < 7; k++)
            wrong += FERRY_AT(small, k) != k - 3 || FERRY_AT(large, k) != (uint64_t)k << 61 ||
                     (k < 6 && FERRY_AT(real, k) != (float)k - 2.5F);
    }
    assert_int_equal(wrong, 0);
}

SUITE_MAIN(cmocka_unit_test(every_team_sorts_as_ferry_sort_does),
           cmocka_unit_test(a_lone_thread_sorts_each_kind_of_number))
