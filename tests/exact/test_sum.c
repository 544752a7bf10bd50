#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <mpfr.h>

#include "fast_math.h"
#include "support/support.h"

enum { MOST_TERMS = 2400, EXACT_BITS = 2200 };

typedef FERRY_VIEW(double, 1) vector;

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    if (isnan(value)) value = NAN;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#define assert_same_bits(a, b) assert_int_equal(bits_of(a), bits_of(b))

static double reference_sum(const double *terms, int count) {
    mpfr_t sum;
    mpfr_init2(sum, EXACT_BITS);
    mpfr_set_d(sum, count > 0 ? terms[0] : 0, MPFR_RNDN);
    for (int i = 1; i < count; i++) assert_int_equal(mpfr_add_d(sum, sum, terms[i], MPFR_RNDN), 0);
    const double rounded = mpfr_get_d(sum, MPFR_RNDN);
    mpfr_clear(sum);
    return rounded;
}

static vector in_space(const double *terms, int count) {
    FERRY_VIEW(const double, 1) mine;
    vector copy;
    assert_ok(FERRY_VIEW_WRAP(&mine, ferry_host_space(), terms, count));
    assert_ok(FERRY_VIEW_CREATE(&copy, space, "terms", count));
    assert_ok(FERRY_COPY(copy, mine));
    return copy;
}

static double launch_sum(vector terms, int per_thread) {
    double sum = 7;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, FERRY_EXTENT(terms, 0)),
                          FERRY_GRAIN_SIZE(per_thread), FERRY_EXACT_SUM(sum)) {
        FERRY_EXACT_ADD(sum, FERRY_AT(terms, i));
    }
    return sum;
}

// All the terms pass through one thread's running sum.
static double thread_sum(const double *terms, int count) {
    double sum = 7;
    FERRY_TEAM_REDUCE(ferry_thread_team(), FERRY_RANGE(i, 0, count), FERRY_EXACT_SUM(sum)) {
        FERRY_EXACT_ADD(sum, terms[i]);
    }
    return sum;
}

static double joined_sum(const double *terms, int count) {
    ferry_exact_sum parts[2] = {0};
    for (int i = 0; i < count; i++) ferry_exact_sum_add(&parts[i % 2], terms[i]);
    ferry_exact_sum_join(&parts[0], &parts[1]);
    return ferry_exact_sum_round(&parts[0]);
}

static void check_on_host(const double *terms, int count, double expected) {
    assert_same_bits(thread_sum(terms, count), expected);
    assert_same_bits(joined_sum(terms, count), expected);
}

static void check_everywhere(const double *terms, int count, double expected) {
    check_on_host(terms, count, expected);
    vector copy = in_space(terms, count);
    assert_same_bits(launch_sum(copy, 0), expected);
    if (count > 256) assert_same_bits(launch_sum(copy, 9), expected);
    assert_ok(FERRY_VIEW_DESTROY(&copy));
}

#define CHECK_SUM(expected, ...)                    \
    check_everywhere((const double[]){__VA_ARGS__}, \
                     sizeof((const double[]){__VA_ARGS__}) / sizeof(double), expected)

static void cancels_exactly(void **state) {
    (void)state;
    CHECK_SUM(1, 1e100, 1, -1e100);
    CHECK_SUM(1e-300, 1e300, 1e200, 1e100, 1, 1e-300, -1e200, -1, -1e300, -1e100);
    CHECK_SUM(0x1p-55, 0.1, 0.2, -0.3);
}

static void rounds_once_with_ties_to_even(void **state) {
    (void)state;
    CHECK_SUM(1, 1, 0x1p-53);
    CHECK_SUM(1 + 0x1p-51, 1 + 0x1p-52, 0x1p-53);
    CHECK_SUM(1 + 0x1p-52, 1, 0x1p-53, DBL_TRUE_MIN);
    CHECK_SUM(-1 - 0x1p-52, -1 - 0x1p-52, -0x1p-53, DBL_TRUE_MIN);
    CHECK_SUM(2, 2, -0x1p-53);
}

static void spans_the_whole_range(void **state) {
    (void)state;
    CHECK_SUM(3 * DBL_TRUE_MIN, DBL_TRUE_MIN, DBL_TRUE_MIN, DBL_TRUE_MIN);
    CHECK_SUM(DBL_MIN - DBL_TRUE_MIN, DBL_MIN, -DBL_TRUE_MIN);
    CHECK_SUM(DBL_MAX, DBL_MAX, DBL_MAX, DBL_MAX, -DBL_MAX, -DBL_MAX);
    CHECK_SUM(-DBL_TRUE_MIN, DBL_MAX, DBL_MAX, -DBL_TRUE_MIN, -DBL_MAX, -DBL_MAX);
    CHECK_SUM(-INFINITY, -DBL_MAX, -DBL_MAX);
    CHECK_SUM(INFINITY, DBL_MAX, 0x1p970);
    CHECK_SUM(DBL_MAX, DBL_MAX, 0x1p970, -DBL_TRUE_MIN);
}

static void follows_ieee_for_special_values(void **state) {
    (void)state;
    check_everywhere((const double[]){0}, 0, 0.0);
    CHECK_SUM(-0.0, -0.0);
    CHECK_SUM(-0.0, -0.0, -0.0, -0.0);
    CHECK_SUM(0.0, -0.0, 0.0, -0.0);
    CHECK_SUM(0.0, -1, 1, -0.0);
    CHECK_SUM(INFINITY, INFINITY);
    CHECK_SUM(INFINITY, -DBL_MAX, -DBL_MAX, INFINITY, -DBL_MAX);
    CHECK_SUM(-INFINITY, -INFINITY, 1, -INFINITY);
    CHECK_SUM(NAN, INFINITY, 1, -INFINITY);
    CHECK_SUM(NAN, 1, NAN, 2);
}

// Terms within `spread` binary orders of each other. Short significands make ties likely, and many
// terms undo an earlier one.
static void draw_terms(random_state *random, double *terms, int count, int spread) {
    const int64_t lowest = random_between(random, -1074, 1023 - spread);
    const int64_t bits = random_bits(random) % 2 ? 53 : random_between(random, 1, 53);
    for (int i = 0; i < count; i++) {
        const double significand =
            1 + ldexp(floor(ldexp(random_unit(random), (int)bits - 1)), 1 - (int)bits);
        terms[i] = ldexp(random_bits(random) % 2 ? significand : -significand,
                         (int)random_between(random, lowest, lowest + spread));
        if (i > 0 && random_bits(random) % 3 == 0)
            terms[i] = -terms[random_between(random, 0, i - 1)];
    }
}

static const int spreads[] = {0, 30, 60, 120, 400, 2097};
enum { SPREADS = sizeof spreads / sizeof *spreads };

static void short_sums_agree_with_mpfr(void **state) {
    (void)state;
    random_state random = {1};
    double terms[12];
    for (int round = 0; round < 30000; round++) {
        const int count = (int)random_between(&random, 1, 12);
        draw_terms(&random, terms, count, spreads[round % SPREADS]);
        check_on_host(terms, count, reference_sum(terms, count));
    }
}

static void long_sums_agree_with_mpfr(void **state) {
    (void)state;
    random_state random = {2};
    static double terms[MOST_TERMS];
    for (int round = 0; round < 2 * SPREADS; round++) {
        // The emulator takes a barrier for each digit in use, so wide spreads get fewer blocks.
        const int most = spreads[round % SPREADS] > 120 ? 250 : MOST_TERMS / 2;
        const int half = (int)random_between(&random, 2 * most / 3, most);
        draw_terms(&random, terms, 2 * half, spreads[round % SPREADS]);
        // In later rounds only two terms survive, so every bit of the others matters.
        for (int i = 1; i < half && round >= SPREADS; i++) terms[2 * half - i] = -terms[i];
        check_everywhere(terms, 2 * half, reference_sum(terms, 2 * half));
    }
}

static void survives_fast_math(void **state) {
    (void)state;
    random_state random = {3};
    static double terms[MOST_TERMS], products[MOST_TERMS];
    for (int i = 0; i < MOST_TERMS; i++) terms[i] = ldexp(random_unit(&random), i % 70);
    for (int i = 1; i < MOST_TERMS / 2; i++) terms[MOST_TERMS - i] = -terms[i];
    terms[MOST_TERMS / 2] = 0;
    terms[1] = terms[MOST_TERMS - 1] = 0x1.5555555555555p70;
    terms[0] = -0x1.5555555555554p71; // Only the products' roundings are left.
    for (int i = 0; i < MOST_TERMS; i++) products[i] = terms[i] * 0.7;
    vector copy = in_space(terms, MOST_TERMS);
    assert_same_bits(scaled_sum_under_fast_math(copy, 0.7), reference_sum(products, MOST_TERMS));
    assert_ok(FERRY_VIEW_DESTROY(&copy));
}

// Over any multiple of five indices, these sum to that multiple.
static double spiky(int64_t i) {
    const double spike = i % 5 < 2 ? 1e100 : 1e-100;
    return i % 5 == 4 ? 1 : i % 5 % 2 ? -spike : spike;
}

static void goes_beside_other_reducers_and_into_views(void **state) {
    (void)state;
    vector kept;
    FERRY_VIEW(ferry_exact_sum, 1) kept_whole, read_whole;
    assert_ok(FERRY_VIEW_CREATE(&kept, space, "kept", 1));
    assert_ok(FERRY_VIEW_CREATE(&kept_whole, space, "kept whole", 1));
    double sum = 0, twice = 7, peak = 0;
    ferry_exact_sum unrounded, whole;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 30), FERRY_RANGE(j, 0, 50), FERRY_EXACT_SUM(sum),
                          FERRY_MAX(peak), FERRY_EXACT_SUM(twice), FERRY_INTO(twice, kept),
                          FERRY_EXACT_SUM(unrounded), FERRY_EXACT_SUM(whole),
                          FERRY_INTO(whole, kept_whole)) {
        peak = fmax(peak, spiky(j));
        FERRY_EXACT_ADD(sum, spiky(j));
        for (int n = 0; n < 2; n++) FERRY_EXACT_ADD(twice, spiky(j));
        FERRY_EXACT_ADD(unrounded, j == 0 ? 1e200 : 1);
        FERRY_EXACT_ADD(whole, j == 0 ? -1e200 : 0.5);
    }
    assert_true(sum == 300 && peak == 1e100 && twice == 7);
    assert_same_bits(launch_sum(kept, 0), 600);
    assert_ok(FERRY_VIEW_WRAP(&read_whole, ferry_host_space(), &whole, 1));
    assert_ok(FERRY_COPY(read_whole, kept_whole));
    ferry_exact_sum_join(&unrounded, &whole);
    assert_same_bits(ferry_exact_sum_round(&unrounded), 30 * 49 * 1.5);
    assert_ok(FERRY_VIEW_DESTROY(&kept));
    assert_ok(FERRY_VIEW_DESTROY(&kept_whole));
}

static double team_sum(ferry_team team, int64_t fives) {
    double sum = 0;
    FERRY_TEAM_REDUCE(team, FERRY_RANGE(i, 0, 5 * fives), FERRY_EXACT_SUM(sum)) {
        FERRY_EXACT_ADD(sum, spiky(i));
    }
    return sum;
}

static void sums_within_teams_of_any_size(void **state) {
    (void)state;
    const int sizes[] = {1, 8, 32, 192};
    for (int n = 0; n < 4; n++) {
        int wrong = 0;
        double total = 0;
        FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(row, 0, 5), FERRY_TEAM(team),
                             FERRY_TEAM_SIZE(sizes[n]), FERRY_SUM(wrong), FERRY_EXACT_SUM(total)) {
            wrong += team_sum(team, 70 * row) != 70.0 * (double)row;
            FERRY_TEAM_ONCE(team) {
                FERRY_EXACT_ADD(total, spiky(row));
            }
        }
        assert_int_equal(wrong, 0);
        assert_same_bits(total, 1);
    }
}

static void sums_within_a_fused_launch(void **state) {
    (void)state;
    vector wrong;
    assert_ok(FERRY_VIEW_CREATE(&wrong, space, "wrong", 1));
    FERRY_FUSED(space, FERRY_TEAM(all)) {
        ferry_exact_sum unrounded;
        FERRY_TEAM_REDUCE(all, FERRY_RANGE(i, 0, 3000), FERRY_EXACT_SUM(unrounded)) {
            FERRY_EXACT_ADD(unrounded, i == 1234 ? 0x1p70 : 0.25);
        }
        ferry_exact_sum_add(&unrounded, -0x1p70);
        if (team_sum(all, 1000) != 1000 || ferry_exact_sum_round(&unrounded) != 749.75)
            FERRY_ATOMIC_ADD(wrong.data, 1);
    }
    assert_same_bits(launch_sum(wrong, 0), 0);
    assert_ok(FERRY_VIEW_DESTROY(&wrong));
}

SUITE_MAIN(cmocka_unit_test(cancels_exactly), cmocka_unit_test(rounds_once_with_ties_to_even),
           cmocka_unit_test(spans_the_whole_range),
           cmocka_unit_test(follows_ieee_for_special_values),
           cmocka_unit_test(short_sums_agree_with_mpfr),
           cmocka_unit_test(long_sums_agree_with_mpfr), cmocka_unit_test(survives_fast_math),
           cmocka_unit_test(goes_beside_other_reducers_and_into_views),
           cmocka_unit_test(sums_within_teams_of_any_size),
           cmocka_unit_test(sums_within_a_fused_launch))
