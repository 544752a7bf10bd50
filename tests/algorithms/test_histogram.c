// Histograms, against a count in exact arithmetic.
#include <float.h>
#include <math.h>

#include "mirror.h"

__extension__ typedef __int128 huge;

static mirror zeroed_counts(trial *round, size_t size, int64_t bins) {
    const mirror counts = mirror_create(round, size, bins); // The space's copy stays random.
    for (int64_t bin = 0; bin < bins; bin++)
        for (size_t byte = 0; byte < size; byte++) ((char *)mirror_element(counts, bin))[byte] = 0;
    return counts;
}

// Every other sample lies beside an edge of a bin, as far as the type reaches.
#define DEFINE_INTEGER_CHECK(T)                                                                \
    static void check_##T(trial *round, int64_t bins, huge lower, huge upper) {                \
        const mirror samples = mirror_create(round, sizeof(T), round->length);                 \
        const mirror counts = zeroed_counts(round, sizeof(int64_t), bins);                     \
        for (int64_t i = 0; i < round->length; i++) {                                          \
            const huge edge =                                                                  \
                lower + (upper - lower) * random_between(&round->random, 0, bins) / bins;      \
            if (i % 2) ITEM(T, samples, i) = (T)(edge + i % 3 - 1);                            \
            const huge sample = ITEM(T, samples, i);                                           \
            if (sample >= lower && sample < upper)                                             \
                ITEM(int64_t, counts, (int64_t)((sample - lower) * bins / (upper - lower)))++; \
        }                                                                                      \
        mirror_send(samples);                                                                  \
        assert_ok(FERRY_HISTOGRAM(VIEW(int64_t, counts), VIEW(T, samples), (long double)lower, \
                                  (long double)upper));                                        \
        assert_mirrored(samples), assert_mirrored(counts);                                     \
    }

DEFINE_INTEGER_CHECK(uint8_t)
DEFINE_INTEGER_CHECK(int16_t)
DEFINE_INTEGER_CHECK(int32_t)
DEFINE_INTEGER_CHECK(int64_t)
DEFINE_INTEGER_CHECK(uint64_t)

static void integers_are_binned_exactly(void **state) {
    (void)state;
    EACH_TRIAL(round, 1, 17000) {
        const int64_t bins = random_between(&round.random, 1, 1000);
        const huge lower = random_between(&round.random, -30000, 30000);
        check_uint8_t(&round, 256, 0, 256);
        check_uint8_t(&round, bins, -100, 1000);
        check_uint8_t(&round, 3, 256, 300);
        check_int16_t(&round, bins, lower, lower + random_between(&round.random, 1, 2 * bins));
        check_int32_t(&round, bins, INT32_MIN, (huge)INT32_MAX + 1);
        check_int32_t(&round, bins, lower * 1000000, (huge)1 << 36);
        check_int32_t(&round, 20000, lower, 2000000011);
        check_int64_t(&round, bins, INT64_MIN, INT64_MAX);
        check_uint64_t(&round, bins, 0, (huge)1 << 64);
    }
}

static void a_sample_on_an_edge_goes_to_the_bin_above(void **state) {
    (void)state;
    EACH_TRIAL(round, 2, 17000) {
        const int64_t bins = random_between(&round.random, 1, 300), width = 49;
        const mirror samples = mirror_create(&round, sizeof(float), round.length);
        const mirror counts = zeroed_counts(&round, sizeof(uint32_t), bins);
        for (int64_t i = 0; i < round.length; i++) {
            const int64_t bin = random_between(&round.random, -1, bins);
            const float edge = (float)(bin * width);
            ITEM(float, samples, i) = i % 10 == 9 ? NAN
                                      : i % 2     ? nextafterf(edge + (float)width, -INFINITY)
                                                  : edge;
            if (i % 10 != 9 && bin >= 0 && bin < bins) ITEM(uint32_t, counts, bin)++;
        }
        mirror_send(samples);
        assert_ok(FERRY_HISTOGRAM(VIEW(uint32_t, counts), VIEW(float, samples), 0, bins * width));
        assert_mirrored(samples), assert_mirrored(counts);
    }
}

static void bounds_need_not_be_whole(void **state) {
    (void)state;
    trial round = {.random = {3}};
    const mirror integers = mirror_create(&round, sizeof(int8_t), 9),
                 reals = mirror_create(&round, sizeof(double), 9);
    const mirror first = zeroed_counts(&round, sizeof(int), 3),
                 second = zeroed_counts(&round, sizeof(int), 3);
    for (int i = 0; i < 9; i++)
        ITEM(double, reals, i) = ITEM(int8_t, integers, i) = (int8_t)(i - 4);
    for (int bin = 0; bin < 3; bin++) ITEM(int, first, bin) = ITEM(int, second, bin) = 2;
    mirror_send(integers), mirror_send(reals);
    assert_ok(FERRY_HISTOGRAM(VIEW(int, first), VIEW(int8_t, integers), -3.5, 2.5));
    assert_ok(FERRY_HISTOGRAM(VIEW(int, second), VIEW(double, reals), -3.5, 2.5));
    assert_mirrored(integers), assert_mirrored(reals), assert_mirrored(first),
        assert_mirrored(second);
}

static void bad_bounds_change_nothing(void **state) {
    (void)state;
    static const double bounds[][2] = {{1, 1}, {2, 1}, {0, INFINITY}, {NAN, 1}, {-INFINITY, 0}};
    trial round = {.random = {4}};
    const mirror samples = mirror_create(&round, sizeof(int), 5),
                 counts = mirror_create(&round, sizeof(int), 4);
    for (int n = 0; n < 5; n++)
        assert_fails(
            FERRY_HISTOGRAM(VIEW(int, counts), VIEW(int, samples), bounds[n][0], bounds[n][1]),
            FERRY_ERR_ARGUMENT, "give finite bounds, the lower first");
    assert_fails(FERRY_HISTOGRAM((FERRY_VIEW(int, 1)){0}, VIEW(int, samples), 0, 1),
                 FERRY_ERR_SHAPE, "an element for each bin");
    assert_mirrored(samples), assert_mirrored(counts);
}

static void assert_counts(double *values, double lower, double upper, const int *expected) {
    int counted[4];
    FERRY_VIEW(double, 1) given, samples;
    FERRY_VIEW(int, 1) counts, result;
    assert_ok(FERRY_VIEW_WRAP(&given, ferry_host_space(), values, 6));
    assert_ok(FERRY_VIEW_WRAP(&result, ferry_host_space(), counted, 4));
    assert_ok(FERRY_VIEW_CREATE(&samples, space, "samples", 6));
    assert_ok(FERRY_VIEW_CREATE(&counts, space, "counts", 4));
    assert_ok(FERRY_COPY(samples, given));
    assert_ok(FERRY_HISTOGRAM(counts, samples, lower, upper));
    assert_ok(FERRY_COPY(result, counts));
    assert_memory_equal(counted, expected, sizeof counted);
    assert_ok(FERRY_VIEW_DESTROY(&samples));
    assert_ok(FERRY_VIEW_DESTROY(&counts));
}

static void any_finite_bounds_serve(void **state) {
    (void)state;
    assert_counts((double[]){-DBL_MAX, -1, -1e-300, 0, 1.7e308, DBL_MAX}, -DBL_MAX, DBL_MAX,
                  (int[]){1, 2, 1, 1});
    const double least = DBL_TRUE_MIN;
    assert_counts((double[]){0, least, least, 3 * least, 4 * least, -least}, 0, 4 * least,
                  (int[]){1, 2, 0, 1});
}

SUITE_MAIN(cmocka_unit_test(integers_are_binned_exactly),
           cmocka_unit_test(a_sample_on_an_edge_goes_to_the_bin_above),
           cmocka_unit_test(bounds_need_not_be_whole), cmocka_unit_test(bad_bounds_change_nothing),
           cmocka_unit_test(any_finite_bounds_serve))
