#include "support/support.h"

static void random_slices_name_the_right_elements(void **state) {
    (void)state;
    int values[7 * 5 * 9];
    FERRY_VIEW(int, 3) whole;
    assert_ok(FERRY_VIEW_WRAP(&whole, ferry_host_space(), values, FERRY_BOUNDS(-3, 4),
                              FERRY_BOUNDS(10, 15), FERRY_BOUNDS(1, 10), FERRY_COLUMN_MAJOR));
    random_state random = {1};
    for (int trial = 0; trial < 2000; trial++) {
        const int64_t begin = random_between(&random, -5, 5);
        const int64_t end = random_between(&random, -5, 5);
        const int64_t step = random_between(&random, 1, 4) * (trial % 2 ? 1 : -1);
        const int64_t fixed = random_between(&random, 10, 14);
        FERRY_VIEW(const int, 2) part = {0};
        const ferry_status status = FERRY_SUBVIEW(&part, whole, FERRY_SLICE(begin, end, step),
                                                  FERRY_INDEX(fixed), FERRY_ALL);

        int64_t count = 0;
        bool inside = true;
        for (int64_t i = begin; step > 0 ? i < end : i > end; i += step, count++)
            inside &= i >= -3 && i < 4;
        assert_int_equal(status, inside ? FERRY_OK : FERRY_ERR_SHAPE);
        assert_int_equal(FERRY_VIEW_SIZE(part), inside ? 9 * count : 0);
        for (int64_t i = 0; inside && i < count; i++)
            for (int64_t k = 1; k < 10; k++)
                assert_ptr_equal(&FERRY_AT(part, i, k),
                                 &FERRY_AT(whole, begin + i * step, fixed, k));
    }
}

static void bad_selectors_name_the_view_and_axis(void **state) {
    (void)state;
    FERRY_VIEW(double, 2) grid;
    FERRY_VIEW(double, 1) row = {0};
    assert_ok(FERRY_VIEW_CREATE(&grid, space, "grid", 4, 6));
    assert_fails(FERRY_SUBVIEW(&row, grid, FERRY_INDEX(4), FERRY_ALL), FERRY_ERR_SHAPE,
                 "index 4 is outside axis 0 of view 'grid'; choose one in [0, 4)");
    assert_fails(FERRY_SUBVIEW(&row, grid, FERRY_INDEX(0), FERRY_SLICE(2, 7)), FERRY_ERR_SHAPE,
                 "from 2 to 7 reaches outside axis 1");
    assert_fails(FERRY_SUBVIEW(&row, grid, FERRY_INDEX(0), FERRY_SLICE(0, INT64_MIN, -1)),
                 FERRY_ERR_SHAPE, "outside");
    assert_fails(FERRY_SUBVIEW(&row, grid, FERRY_INDEX(0), FERRY_SLICE(0, 3, 0)),
                 FERRY_ERR_ARGUMENT, "step 0");
    assert_ok(FERRY_SUBVIEW(&row, grid, FERRY_INDEX(1), FERRY_SLICE(1, 6, INT64_MAX)));
    assert_int_equal(FERRY_VIEW_SIZE(row), 1);
    assert_ok(FERRY_SUBVIEW(&row, row, FERRY_SLICE(1, 1)));
    assert_int_equal(FERRY_VIEW_SIZE(row), 0);
    assert_ok(FERRY_VIEW_DESTROY(&grid));
}

static void count_up(FERRY_VIEW(int, 1) line, int first) {
    for (int64_t k = 0; k < FERRY_VIEW_SIZE(line); k++) FERRY_AT(line, k) = first + (int)k;
}

static void kernels_take_subviews(void **state) {
    (void)state;
    FERRY_VIEW(int, 2) grid, host;
    assert_ok(FERRY_VIEW_CREATE(&grid, space, "grid", 3, 4));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 5)) {
        FERRY_VIEW(int, 1) row;
        if (FERRY_SUBVIEW(&row, grid, FERRY_INDEX(i), FERRY_SLICE(3, -1, -2)) == FERRY_OK)
            count_up(row, 10 * (int)i + 1);
    }
    int result[12];
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), result, 3, 4));
    assert_ok(FERRY_COPY(host, grid));
    const int right[] = {0, 2, 0, 1, 0, 12, 0, 11, 0, 22, 0, 21};
    assert_memory_equal(result, right, sizeof result);
    assert_ok(FERRY_VIEW_DESTROY(&grid));
}

SUITE_MAIN(cmocka_unit_test(random_slices_name_the_right_elements),
           cmocka_unit_test(bad_selectors_name_the_view_and_axis),
           cmocka_unit_test(kernels_take_subviews))
