#include <stdio.h>

#include "heat/deck.h"
#include "programs.h"

#define START "*tea\nstate 1 density=2 energy=3\n"
#define DECK(lines) START lines "\n*endtea\n"
#define SECOND_STATE "state 2 density=1 energy=1 "

static heat_deck deck;

// Returns the error, or "".
static const char *read_deck(const char *text) {
    static char error[1024];
    app_lines *lines = app_lines_open(scratch_text(text));
    bool read = heat_deck_read(lines, "deck", &deck);
    snprintf(error, sizeof error, "%s", read ? "" : app_lines_error(lines));
    app_lines_close(lines);
    return error;
}

static void decks_are_read_as_people_type_them(void **state) {
    (void)state;
    assert_string_equal(
        read_deck(
            "\xEF\xBB\xBF"
            "A title\r\n  *TEA ! starts here\r\n"
            "STATE 7\tDensity = .5, Energy= 2.5D+1, GEOMETRY =Circular xmin -1 ymin=+2 radius "
            "3.\r\n"
            "# x_cells=1\r\n\r\nState 1 density 1e2 energy 0 # background\r\n"
            "X_Cells = 12   y_cells\t=\t3.0;\r\nTL_EPS 1.0d-13\r\ntl_use_ppcg tl_max_iters=77\r\n"
            "tl_preconditioner_type none\r\nprofiler_on end_step 4\r\nuse_cg use_c_kernels\r\n"
            "tl_coefficient_inverse_density\r\n*EndTea\r\nNotes: 12 cells"),
        "");
    assert_true(deck.nx == 12 && deck.ny == 3 && deck.eps == 1e-13 && deck.max_iters == 77);
    assert_true(deck.steps == 4 && deck.inverse_density && deck.state_count == 2);
    assert_true(deck.xmin == 0 && deck.xmax == 100 && deck.dt == 0.1);
    assert_true(deck.states[0].density == 100 && deck.states[0].energy == 0);
    const heat_state disc = deck.states[1];
    assert_true(disc.geometry == HEAT_CIRCLE && disc.density == 0.5 && disc.energy == 25);
    assert_true(disc.xmin == -1 && disc.ymin == 2 && disc.radius == 3);
}

static int64_t steps_of(const char *text) {
    assert_string_equal(read_deck(text), "");
    return deck.steps;
}

static void the_earlier_of_end_step_and_end_time_counts(void **state) {
    (void)state;
    assert_int_equal(steps_of(DECK("")), 100);
    assert_int_equal(steps_of(DECK("end_step=500")), 500);
    assert_int_equal(steps_of(DECK("end_step=500\nend_time=0.25")), 3);
    assert_int_equal(steps_of(DECK("end_step=2\nend_time=1e40")), 2);
    assert_int_equal(steps_of(DECK("initial_timestep=0.01\nend_time=0.07")), 7);
    assert_int_equal(steps_of(DECK("end_time=0")), 0);
    assert_int_equal(steps_of(START "tiles_per_task=4 end_step=3 use_cg *endtea"), 3);
    assert_int_equal(steps_of(DECK("tl_preconditioner_type jac_diag end_step=4")), 4);
}

static void impossible_decks_are_refused_with_their_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "there is no *tea"},
        {"*tea\n*endtea", "there is no background"},
        {START "x_cells=2", "line 3: the deck ends without *endtea"},
        {DECK("initial_timstep=1"),
         "line 3: there is no key 'initial_timstep'; did you mean initial_timestep?"},
        {DECK("use_cg coeficient_inverse_density"), "there is no key 'coeficient_inverse_density'"},
        {DECK(SECOND_STATE "radious=1"), "there is no key 'radious'; did you mean radius?"},
        {DECK("x_cells=0"), "line 3: x_cells is '0'"},
        {DECK("y_cells=2.5"), "line 3: y_cells is '2.5'; it must be a whole number"},
        {DECK("x_cells=99999999999999999999"), "line 3: x_cells"},
        {DECK("x_cells=1,000"), "line 3: x_cells is '1,000'"},
        {DECK("x_cells=1 000"), "line 3: '000' follows no key"},
        {DECK("eps=1.0 e-15"), "line 3: 'e-15' follows no key"},
        {DECK("eps"), "line 3: eps has no value"},
        {DECK("eps=nan"), "line 3: eps is 'nan'"},
        {DECK("initial_timestep=-1"), "line 3: initial_timestep"},
        {DECK("initial_timestep=1e-30"), "steps away"},
        {DECK("ymax=1\nymin=1"), "line 4: ymax is 1; it must be above ymin"},
        {DECK("state 1 density=1 energy=1"), "line 3: there is already a state 1"},
        {DECK("state 0"), "line 3: state is '0'"},
        {DECK("state 2 density=0"), "line 3: density is '0'"},
        {DECK("state 2 energy=-1"), "line 3: energy is '-1'"},
        {DECK(SECOND_STATE), "line 3: state 2 has no geometry"},
        {DECK(SECOND_STATE "geometry=blob"), "line 3: geometry is 'blob'"},
        {DECK(SECOND_STATE "geometry=circle xmin=1 ymin=1"), "line 3: state 2 has no radius"},
        {DECK(SECOND_STATE "geometry=rectangle xmin=2 xmax=1 ymin=0 ymax=1"), "xmax below xmin"},
        {DECK("geometry=point xmin=1"), "line 3: geometry belongs on a line"},
    };
    for (size_t n = 0; n < sizeof cases / sizeof *cases; n++)
        assert_contains(read_deck(cases[n][0]), cases[n][1]);
}

static void states_beyond_the_limit_are_refused(void **state) {
    (void)state;
    static char text[80 * HEAT_MOST_STATES];
    int length = sprintf(text, START);
    for (int n = HEAT_MOST_STATES + 1; n > 1; n--)
        length +=
            sprintf(text + length, "state %d density 1 energy 1 geometry point xmin 0 ymin 0\n", n);
    assert_contains(read_deck(text), "at most 1000 states");
}

SUITE_MAIN(cmocka_unit_test(decks_are_read_as_people_type_them),
           cmocka_unit_test(the_earlier_of_end_step_and_end_time_counts),
           cmocka_unit_test(impossible_decks_are_refused_with_their_line),
           cmocka_unit_test(states_beyond_the_limit_are_refused))
