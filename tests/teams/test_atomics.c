#include <math.h>

#include "support/support.h"

enum { COUNT = 5000 };

// Defines a test of the operations that every type has. All the values are exact in a float.
#define DEFINE_NUMBER_TEST(name, T, lowest)                                                    \
    static void name(void **state) {                                                           \
        (void)state;                                                                           \
        enum { SUM, DIFFERENCE, LEAST, GREATEST, SWAPPED, RETURNED, COMPARED, STORED, CELLS }; \
        T cell[CELLS] = {[DIFFERENCE] = 3 * COUNT, [LEAST] = 100};                             \
        FERRY_VIEW(T, 1) cells, host;                                                          \
        assert_ok(FERRY_VIEW_CREATE(&cells, space, "cells", CELLS));                           \
        assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), cell, CELLS));                    \
        assert_ok(FERRY_COPY(cells, host));                                                    \
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, COUNT)) {                                  \
            T *at = cells.data;                                                                \
            FERRY_ATOMIC_ADD(at++, 2);                                                         \
            FERRY_ATOMIC_SUB(at++, 1);                                                         \
            FERRY_ATOMIC_MIN(at++, (T)(i + (lowest)));                                         \
            FERRY_ATOMIC_MAX(at++, (T)(i + (lowest)));                                         \
            FERRY_ATOMIC_ADD(&cells.data[RETURNED],                                            \
                             FERRY_ATOMIC_EXCHANGE(&cells.data[SWAPPED], (T)(i % 4)));         \
            T seen = FERRY_ATOMIC_LOAD(&cells.data[COMPARED]), tried;                          \
            do tried = seen;                                                                   \
            while ((seen = FERRY_ATOMIC_COMPARE_EXCHANGE(&cells.data[COMPARED], tried,         \
                                                         tried + 1)) != tried);                \
            FERRY_ATOMIC_STORE(&cells.data[STORED], 9);                                        \
        }                                                                                      \
        assert_ok(FERRY_COPY(host, cells));                                                    \
        assert_true(cell[SUM] == 2 * COUNT && cell[DIFFERENCE] == 2 * COUNT);                  \
        assert_true(cell[LEAST] == (lowest) && cell[GREATEST] == COUNT - 1 + (lowest));        \
        assert_true(2 * (cell[SWAPPED] + cell[RETURNED]) == 3 * COUNT);                        \
        assert_true(cell[COMPARED] == COUNT && cell[STORED] == 9);                             \
        assert_ok(FERRY_VIEW_DESTROY(&cells));                                                 \
    }

DEFINE_NUMBER_TEST(on_int32, int32_t, -2000)
DEFINE_NUMBER_TEST(on_uint32, uint32_t, 5)
DEFINE_NUMBER_TEST(on_int64, int64_t, -2000)
DEFINE_NUMBER_TEST(on_uint64, uint64_t, 5)
DEFINE_NUMBER_TEST(on_float, float, -2000)
DEFINE_NUMBER_TEST(on_double, double, -2000)

// Unlike a view's, this pointer is a parameter of the kernel, which the compiler treats specially.
static void through_a_captured_pointer(void **state) {
    (void)state;
    int cell[2] = {0};
    FERRY_VIEW(int, 1) cells, host;
    assert_ok(FERRY_VIEW_CREATE(&cells, space, "cells", 2));
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), cell, 2));
    int *const data = cells.data;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, COUNT)) {
        FERRY_ATOMIC_ADD(&data[0], 1);
        FERRY_ATOMIC_MAX(&data[1], (int)i);
    }
    assert_ok(FERRY_COPY(host, cells));
    assert_true(cell[0] == COUNT && cell[1] == COUNT - 1);
    assert_ok(FERRY_VIEW_DESTROY(&cells));
}

static void on_scratch_with_bits_nan_and_negative_numbers(void **state) {
    (void)state;
    int wrong = -1;
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 3), FERRY_TEAM(team),
                         FERRY_SCRATCH(uint64_t, bits, 3), FERRY_SCRATCH(double, real, 2),
                         FERRY_SUM(wrong)) {
        FERRY_TEAM_ONCE(team) {
            FERRY_AT(bits, 0) = FERRY_AT(bits, 1) = 0, FERRY_AT(bits, 2) = UINT64_MAX;
            FERRY_AT(real, 0) = -INFINITY, FERRY_AT(real, 1) = 0;
        }
        ferry_team_barrier(team);
        FERRY_TEAM_FOR(team, FERRY_RANGE(k, 0, 189)) {
            const uint64_t bit = UINT64_C(1) << k % 63;
            FERRY_ATOMIC_OR(&FERRY_AT(bits, 0), bit);
            FERRY_ATOMIC_XOR(&FERRY_AT(bits, 1), bit);
            FERRY_ATOMIC_AND(&FERRY_AT(bits, 2), ~bit);
            FERRY_ATOMIC_MAX(&FERRY_AT(real, 0), k % 2 ? NAN : -2.5 - (double)k);
            FERRY_ATOMIC_ADD(&FERRY_AT(real, 1), 0.5);
            ferry_memory_fence();
        }
        ferry_team_barrier(team);
        wrong += FERRY_AT(bits, 0) != INT64_MAX || FERRY_AT(bits, 1) != INT64_MAX ||
                 FERRY_AT(bits, 2) != UINT64_C(1) << 63;
        wrong += FERRY_AT(real, 0) != -2.5 || FERRY_AT(real, 1) != 94.5;
    }
    assert_int_equal(wrong, 0);
}

SUITE_MAIN(cmocka_unit_test(on_int32), cmocka_unit_test(on_uint32), cmocka_unit_test(on_int64),
           cmocka_unit_test(on_uint64), cmocka_unit_test(on_float), cmocka_unit_test(on_double),
           cmocka_unit_test(through_a_captured_pointer),
           cmocka_unit_test(on_scratch_with_bits_nan_and_negative_numbers))
