#include "plugin/shared_loop.h"

static void files_with_other_options_share_a_loop(void **state) {
    (void)state;
    const terms given = {{1, 10, 100, 1000}};
    assert_int_equal(sum_of_term(given), 1045);
    assert_int_equal(sum_at_fixed_place(given), 1045);
    assert_int_equal(sum_by_look_up(given), 1045);
}

SUITE_MAIN(cmocka_unit_test(files_with_other_options_share_a_loop))
