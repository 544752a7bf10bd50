#include <math.h>

#include "support/support.h"

// The philox4x32 vectors of ten rounds that its authors publish with Random123.
static const struct {
    ferry_impl_philox_block counter;
    uint64_t key;
    ferry_impl_philox_block answer;
} known[] = {
    {{0, 0}, 0, {0xe169c58d6627e8d5, 0x9b00dbd8bc57ac4c}},
    {{UINT64_MAX, UINT64_MAX}, UINT64_MAX, {0x41c83b0e408f276d, 0x6d5451fda20bc7c6}},
    {{0x85a308d3243f6a88, 0x0370734413198a2e},
     0x299f31d0a4093822,
     {0x94fdccebd16cfe09, 0x24126ea15001e420}},
};

static void matches_the_known_answers(void **state) {
    (void)state;
    for (int n = 0; n < 3; n++) {
        const ferry_impl_philox_block counter = known[n].counter;
        const uint64_t key = known[n].key;
        uint64_t low = 0, high = 0;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1), FERRY_SUM(low), FERRY_SUM(high)) {
            const ferry_impl_philox_block block = ferry_impl_philox(counter, key);
            low += block.low, high += block.high;
        }
        assert_int_equal(low, known[n].answer.low);
        assert_int_equal(high, known[n].answer.high);
    }
}

static void draws_follow_the_counter(void **state) {
    (void)state;
    ferry_random walker = ferry_random_stream(UINT64_MAX - 5, UINT64_C(1) << 40);
    for (uint64_t draw = 0; draw < 9; draw++) {
        const ferry_impl_philox_block block = ferry_impl_philox(
            (ferry_impl_philox_block){draw / 2, UINT64_C(1) << 40}, UINT64_MAX - 5);
        ferry_random jumper = ferry_random_stream(UINT64_MAX - 5, UINT64_C(1) << 40);
        ferry_random_skip(&jumper, draw / 3);
        ferry_random_skip(&jumper, draw - draw / 3);
        assert_int_equal(ferry_random_bits(&jumper), draw % 2 ? block.high : block.low);
        assert_int_equal(ferry_random_bits(&walker), draw % 2 ? block.high : block.low);
    }
    ferry_random first = ferry_random_stream(0, 0);
    assert_true(ferry_random_uniform(&first) == ldexp((double)(known[0].answer.low >> 11), -53));
}

static uint64_t fingerprint(int64_t i) {
    ferry_random generator = ferry_random_stream(2024, (uint64_t)i);
    const double first = ferry_random_normal(&generator);
    const double uniform = ferry_random_uniform(&generator),
                 normal = ferry_random_normal(&generator);
    return ferry_impl_bits_of(first) + 3 * ferry_impl_bits_of(uniform) +
           5 * ferry_impl_bits_of(normal) + ferry_random_below(&generator, UINT64_C(3) << 62);
}

static void gives_the_same_bits_on_every_space(void **state) {
    (void)state;
    uint64_t sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 100000), FERRY_GRAIN_SIZE(100), FERRY_SUM(sum)) {
        sum += fingerprint(i);
    }
    // A release that changed this would change its users' results.
    assert_int_equal(sum, UINT64_C(0x54485ffdd9347d96));
}

static void normal_deviates_are_box_muller(void **state) {
    (void)state;
    random_state random = {5};
    for (int n = 0; n < 100000; n++) {
        const uint64_t radial =
            n % 2 ? random_bits(&random) >> n % 64 : ~(random_bits(&random) >> n % 64);
        const uint64_t angular = random_bits(&random);
        const double radius = sqrt(-2 * log(ldexp((double)((radial >> 11) + 1), -53)));
        const double expected =
            radius * sin(M_PI * (ldexp((double)(angular >> 11 | 1), -53) - 0.5));
        assert_true(fabs(ferry_impl_normal_of(radial, angular) - expected) <=
                    2e-15 * fabs(expected));
    }
}

// Pearson's statistic over 32 equally likely bins exceeds 70 once in ten thousand times.
static void assert_even(const int *bins, int draws) {
    double statistic = 0;
    for (int n = 0; n < 32; n++) statistic += pow(bins[n] - draws / 32.0, 2) / (draws / 32.0);
    assert_true(statistic < 70);
}

static void has_the_right_distributions(void **state) {
    (void)state;
    enum { DRAWS = 200000 };
    int uniform[32] = {0}, normal[32] = {0}, integer[32] = {0}, thirds = 0;
    for (int i = 0; i < DRAWS; i++) {
        ferry_random generator = ferry_random_stream(1, (uint64_t)i);
        uniform[(int)(32 * ferry_random_uniform(&generator))]++;
        normal[(int)(16 * erfc(ferry_random_normal(&generator) / sqrt(2)))]++;
        integer[ferry_random_below(&generator, 32)]++;
        // Without the refusals, half of these would be multiples of three.
        thirds += ferry_random_below(&generator, UINT64_C(3) << 62) % 3 == 0;
        assert_int_equal(ferry_random_below(&generator, (uint64_t)i % 2), 0);
    }
    assert_even(uniform, DRAWS);
    assert_even(normal, DRAWS);
    assert_even(integer, DRAWS);
    assert_in_range(thirds, DRAWS / 3 - 1000, DRAWS / 3 + 1000);
}

SUITE_MAIN(cmocka_unit_test(matches_the_known_answers), cmocka_unit_test(draws_follow_the_counter),
           cmocka_unit_test(gives_the_same_bits_on_every_space),
           cmocka_unit_test(normal_deviates_are_box_muller),
           cmocka_unit_test(has_the_right_distributions))
