#include <math.h>
#include <stdlib.h>

#include "support/support.h"

// The same on every space, so that the serial references need no copy.
static uint32_t noise(int64_t i) {
    uint32_t x = (uint32_t)i * 2654435761U;
    x ^= x >> 15;
    return x * 40503U >> 7;
}

static void empty_range_gives_identities(void **state) {
    (void)state;
    int sum = 7, product = 7, all = 0, any = 1;
    double least = 0;
    short greatest = 0;
    unsigned char bits = 0;
    float peak = 0;
    int64_t where = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 0), FERRY_SUM(sum), FERRY_PRODUCT(product),
                          FERRY_MIN(least), FERRY_MAX(greatest), FERRY_LOGICAL_AND(all),
                          FERRY_LOGICAL_OR(any), FERRY_BIT_AND(bits), FERRY_MAX_LOC(peak, where)) {
        sum += 1;
    }
    assert_int_equal(sum, 0);
    assert_int_equal(product, 1);
    assert_true(least == INFINITY && peak == -INFINITY);
    assert_int_equal(greatest, INT16_MIN);
    assert_true(all == 1 && any == 0 && bits == 0xff);
    assert_int_equal(where, FERRY_NO_LOCATION);
}

static void counts_past_32_bits(void **state) {
    (void)state;
    const int64_t length = (INT64_C(1) << 32) + 1;
#if !defined(__OPTIMIZE__)
    skip_because("it takes minutes unless the optimiser sums each thread's run");
#endif
    int64_t count = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, length), FERRY_SUM(count)) {
        count++;
    }
    assert_int_equal(count, 4294967297);
}

static void sums_a_box_that_starts_away_from_zero(void **state) {
    (void)state;
    int64_t sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_SUM(sum), FERRY_RANGE(i, 2, 4), FERRY_RANGE(j, 3, 5)) {
        sum += i + j;
    }
    assert_int_equal(sum, 24);
}

#define INTEGER_STEP(x)                                                              \
    (sum += (x), product *= (x) | 1, least = (x) < least ? (x) : least, odd ^= (x),  \
     any_bits |= (x) & 0x1111, all_bits &= (x) | 0xff0, all = all && (x) % 997 != 0, \
     any = any || (x) % 997 == 0)

static void agrees_with_a_serial_loop(void **state) {
    (void)state;
    random_state random = {2};
    for (int round = 0; round < 12; round++) {
        const int64_t begin = random_between(&random, -1000, 1000);
        const int64_t end = begin + random_between(&random, 1, round % 2 ? 300 : 40000);
        uint64_t sum = 0;
        uint32_t product = 1, least = UINT32_MAX, odd = 0, any_bits = 0, all_bits = UINT32_MAX;
        bool all = true, any = false;
        for (int64_t i = begin; i < end; i++) INTEGER_STEP(noise(i));
        const uint64_t expected[] = {sum, product, least, odd, any_bits, all_bits, all, any};

        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, begin, end), FERRY_SUM(sum),
                              FERRY_PRODUCT(product), FERRY_MIN(least), FERRY_BIT_XOR(odd),
                              FERRY_BIT_OR(any_bits), FERRY_BIT_AND(all_bits),
                              FERRY_LOGICAL_AND(all), FERRY_LOGICAL_OR(any)) {
            INTEGER_STEP(noise(i));
        }
        const uint64_t actual[] = {sum, product, least, odd, any_bits, all_bits, all, any};
        assert_memory_equal(actual, expected, sizeof actual);
    }
}

static void extremes_start_from_the_true_identity(void **state) {
    (void)state;
    const double negative[] = {-3, -1, -3, -1}, with_nan[] = {3, 1, 7, NAN};
    for (int shift = 0; shift < 4; shift++) {
        double least = 0, greatest = 0, peak = 0;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 4), FERRY_MIN(least), FERRY_MAX(greatest),
                              FERRY_MAX(peak)) {
            least = fmin(least, INFINITY);
            greatest = fmax(greatest, negative[i]);
            peak = fmax(peak, with_nan[(i + shift) % 4]);
        }
        assert_true(least == INFINITY && greatest == -1 && peak == 7);
    }
}

static void lowest_index_wins_a_tie(void **state) {
    (void)state;
    const unsigned values[] = {1, 0, 1};
    const int64_t lengths[] = {20, 3, 50000};
    for (int n = 0; n < 3; n++) {
        const unsigned value = values[n];
        unsigned peak = 9, floor = 9;
        int64_t at_peak = -1, at_floor = -1;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, lengths[n]), FERRY_MAX_LOC(peak, at_peak),
                              FERRY_MIN_LOC(floor, at_floor)) {
            if (value > peak) peak = value;
            if (value <= floor) floor = value, at_floor = i;
        }
        assert_true(peak == value && floor == value);
        assert_true(at_peak == 0 && at_floor == 0);
    }
}

static void locates_in_several_ranges(void **state) {
    (void)state;
    double least = INFINITY;
    int64_t row = 0, column = 0;
    for (int64_t i = -20; i < 90; i++)
        for (int64_t j = 5; j < 300; j++)
            if (noise(i * 300 + j) % 5000 < least)
                least = noise(i * 300 + j) % 5000, row = i, column = j;
    const double expected = least;
    const int64_t expected_row = row, expected_column = column;
    row = column = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, -20, 90), FERRY_RANGE(j, 5, 300),
                          FERRY_MIN_LOC(least, row, column)) {
        least = fmin(least, noise(i * 300 + j) % 5000);
        if (j % 2) continue;
    }
    assert_true(least == expected);
    assert_int_equal(row, expected_row);
    assert_int_equal(column, expected_column);
}

static void sums_and_multiplies_complex_numbers(void **state) {
    (void)state;
    double _Complex sum = 0;
    float _Complex product = 0, unit = 0;
    __imag__ unit = 1;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(k, 0, 1001), FERRY_SUM(sum), FERRY_PRODUCT(product)) {
        sum += 1 + (double)k * (double _Complex)unit;
        product *= unit;
    }
    assert_true(__real__ sum == 1001 && __imag__ sum == 500500);
    assert_true(__real__ product == 0 && __imag__ product == 1);
}

// Larger than one exchange between warps, and not a whole number of them.
typedef struct {
    double low[3], high[3];
    short points;
} box;

static void merge_boxes(box *left, const box *right) {
    for (int d = 0; d < 3; d++) {
        left->low[d] = fmin(left->low[d], right->low[d]);
        left->high[d] = fmax(left->high[d], right->high[d]);
    }
    left->points = (short)(left->points + right->points);
}

static void reduces_a_users_struct(void **state) {
    (void)state;
    box bounds;
    FERRY_PARALLEL_REDUCE(
        space, FERRY_RANGE(i, 1, 3001),
        FERRY_REDUCER(bounds, merge_boxes,
                      {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0})) {
        const double x = (double)i;
        const box point = {{x, -x, 2 * x}, {x, -x, 2 * x}, 1};
        merge_boxes(&bounds, &point);
    }
    const double low[] = {1, -3000, 2}, high[] = {3000, -1, 6000};
    assert_memory_equal(bounds.low, low, sizeof low);
    assert_memory_equal(bounds.high, high, sizeof high);
    assert_int_equal(bounds.points, 3000);
}

static void reduces_arrays_of_any_length(void **state) {
    (void)state;
    const int64_t lengths[] = {0, 1, 10, 700, 20000};
    for (int n = 0; n < 5; n++) {
        const int64_t length = lengths[n], count = length > 0 ? 9000 : 0;
        const int64_t divisor = length > 0 ? length : 1;
        int *bins = (int *)calloc((size_t)length + 1, sizeof *bins),
            *expected = (int *)calloc((size_t)length + 1, sizeof *expected);
        double peaks[3], sum = 0;
        for (int64_t i = 0; i < count; i++) expected[noise(i) % divisor]++;
        bins[0] = expected[length] = bins[length] = 77;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, count), FERRY_ARRAY(FERRY_SUM(bins), length),
                              FERRY_SUM(sum), FERRY_ARRAY(FERRY_MAX(peaks), 3)) {
            bins[noise(i) % divisor]++;
            peaks[i % 3] = fmax(peaks[i % 3], (double)-i);
            sum += 1;
        }
        assert_memory_equal(bins, expected, ((size_t)length + 1) * sizeof *bins);
        assert_true(sum == (double)count && peaks[2] == (count ? -2 : -INFINITY));
        free(bins);
        free(expected);
    }
}

static void leaves_results_in_views(void **state) {
    (void)state;
    FERRY_VIEW(int64_t, 1) results, first = {0}, middle = {0}, last = {0}, host;
    int64_t values[4], sum = -1, peak = -1, where = -1, parity[2] = {-1, -1};
    assert_ok(FERRY_VIEW_CREATE(&results, space, "results", 4));
    assert_ok(FERRY_SUBVIEW(&first, results, FERRY_SLICE(0, 1)));
    assert_ok(FERRY_SUBVIEW(&middle, results, FERRY_SLICE(1, 3)));
    assert_ok(FERRY_SUBVIEW(&last, results, FERRY_SLICE(3, 4)));
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1001), FERRY_SUM(sum), FERRY_INTO(sum, first),
                          FERRY_ARRAY(FERRY_SUM(parity), 2), FERRY_INTO(parity, middle),
                          FERRY_MAX_LOC(peak, where), FERRY_INTO(where, last)) {
        sum += i;
        parity[i % 2]++;
        if (i % 600 > peak) peak = i % 600;
    }
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), values, 4));
    assert_ok(FERRY_COPY(host, results));
    const int64_t right[] = {500500, 501, 500, 599};
    assert_memory_equal(values, right, sizeof values);
    assert_true(sum == -1 && parity[0] == -1 && where == -1 && peak == 599);

    record_launch_errors();
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1), FERRY_SUM(sum), FERRY_INTO(sum, middle)) {
        sum++;
    }
    assert_launch_failed(FERRY_ERR_SHAPE, "for 'sum'");
    assert_int_equal(sum, -1);
    assert_ok(FERRY_VIEW_DESTROY(&results));
}

static double uneven_sum(int64_t length) {
    double sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, length), FERRY_SUM(sum)) {
        sum += 1.0 / (1 + noise(i) % 100003);
    }
    return sum;
}

static void repeats_the_same_bits(void **state) {
    (void)state;
    const double first = uneven_sum(1000000);
    const int rounds = space_is("emulated") || is_sanitized() ? 4 : 100;
    for (int round = 1; round < rounds; round++) assert_true(uneven_sum(1000000) == first);
}

// Inside the user's own parallel region OpenMP grants each launch one thread.
static void gives_the_same_bits_from_many_threads_at_once(void **state) {
    (void)state;
    const double expected = uneven_sum(5000);
    int wrong = 0;
#pragma omp parallel for num_threads(8) reduction(+ : wrong)
    for (int round = 0; round < 32; round++) wrong += uneven_sum(5000) != expected;
    assert_int_equal(wrong, 0);
}

static void rejects_a_negative_array_length(void **state) {
    (void)state;
    int bins[1] = {5};
    record_launch_errors();
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1), FERRY_ARRAY(FERRY_SUM(bins), -1)) {
    }
    assert_launch_failed(FERRY_ERR_ARGUMENT, "'bins' cannot have length -1");
    assert_int_equal(bins[0], 5);
}

SUITE_MAIN(cmocka_unit_test(empty_range_gives_identities), cmocka_unit_test(counts_past_32_bits),
           cmocka_unit_test(sums_a_box_that_starts_away_from_zero),
           cmocka_unit_test(agrees_with_a_serial_loop),
           cmocka_unit_test(extremes_start_from_the_true_identity),
           cmocka_unit_test(lowest_index_wins_a_tie), cmocka_unit_test(locates_in_several_ranges),
           cmocka_unit_test(sums_and_multiplies_complex_numbers),
           cmocka_unit_test(reduces_a_users_struct), cmocka_unit_test(reduces_arrays_of_any_length),
           cmocka_unit_test(leaves_results_in_views), cmocka_unit_test(repeats_the_same_bits),
           cmocka_unit_test(gives_the_same_bits_from_many_threads_at_once),
           cmocka_unit_test(rejects_a_negative_array_length))
