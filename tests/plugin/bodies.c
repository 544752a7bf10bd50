#include "plugin/bodies.h"

#include <complex.h>
#include <stdlib.h>

typedef FERRY_VIEW(uint8_t, 1) bytes;

// Enough indices that each thread of a device takes several.
static int64_t long_length(void) { return space_is("nvidia") || space_is("amd") ? 3000000 : 30000; }

static uint8_t noise(int64_t i) { return (uint8_t)((uint64_t)i * 2654435761U >> 11); }

static bytes noisy_bytes(int64_t n) {
    bytes x;
    assert_ok(FERRY_VIEW_CREATE(&x, space, "x", n));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        FERRY_AT(x, i) = noise(i);
    }
    return x;
}

// The elements, for free(). The view is destroyed.
static uint8_t *take_bytes(bytes x) {
    uint8_t *values = malloc((size_t)FERRY_EXTENT(x, 0));
    bytes mirror;
    assert_ok(FERRY_VIEW_WRAP(&mirror, ferry_host_space(), values, FERRY_EXTENT(x, 0)));
    assert_ok(FERRY_COPY(mirror, x));
    assert_ok(FERRY_VIEW_DESTROY(&x));
    return values;
}

static void add_bytes(const bytes to, const bytes from, int64_t begin, int64_t end, int64_t grain) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, begin, end), FERRY_GRAIN_SIZE(grain)) {
        FERRY_AT(to, i) += FERRY_AT(from, i);
    }
}

void overlapped_loops_cover_every_length(void **state) {
    (void)state;
    const int64_t n = long_length(), grains[] = {0, 0, 0, 0, 7, 8, 9, 15, 16, 17, 100};
    bytes wide = noisy_bytes(3 * n), from;
    assert_ok(FERRY_SUBVIEW(&from, wide, FERRY_SLICE(1, 3 * n, 3)));
    random_state random = {5};
    for (size_t g = 0; g < sizeof grains / sizeof *grains; g++) {
        const int64_t begin = random_between(&random, 0, 40);
        const int64_t end = n - random_between(&random, 0, 1100);
        const bytes to = noisy_bytes(n);
        add_bytes(to, from, begin, end, grains[g]);
        uint8_t *values = take_bytes(to);
        for (int64_t i = 0; i < n; i++)
            assert_int_equal(values[i],
                             (uint8_t)(noise(i) + (i >= begin && i < end ? noise(3 * i + 1) : 0)));
        free(values);
    }
    assert_ok(FERRY_VIEW_DESTROY(&wide));
}

static void store_and_reload(const bytes x, const bytes same) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, FERRY_EXTENT(x, 0))) {
        FERRY_AT(x, i) += 3;
        FERRY_AT(same, i) *= 5;
        FERRY_AT(x, i) ^= 9;
    }
}

void an_index_sees_its_own_stores(void **state) {
    (void)state;
    const bytes x = noisy_bytes(long_length());
    store_and_reload(x, x);
    uint8_t *values = take_bytes(x);
    for (int64_t i = 0; i < long_length(); i++)
        assert_int_equal(values[i], (uint8_t)((noise(i) + 3) * 5) ^ 9);
    free(values);
}

// A loop that is made of `goto` has no properties of its own, and must not inherit its parent's.
static void accumulate(uint8_t *row, int64_t gap, int64_t length) {
    int64_t k = gap;
again:
    row[k] += row[k - gap];
    if (++k < length) goto again;
}

void inner_loops_keep_their_order(void **state) {
    (void)state;
    const int64_t length = long_length() / 1000, n = 1000 * length;
    const volatile int64_t hidden = 1; // Or the compiler would carry the sum in a register.
    const int64_t gap = hidden;
    const bytes x = noisy_bytes(n);
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 500), FERRY_GRAIN_SIZE(1)) {
        accumulate(x.data + i * length, gap, length);
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 500, 1000)) {
        accumulate(x.data + i * length, gap, length);
    }
    uint8_t *values = take_bytes(x);
    for (int64_t i = 0; i < n; i++)
        assert_int_equal(values[i], (uint8_t)(noise(i) + (i % length < gap ? 0 : values[i - gap])));
    free(values);
}

static uint8_t pick_from_local_array(uint8_t value) {
    const uint8_t choices[4] = {value, (uint8_t)(value + 1), (uint8_t)(value * 3), (uint8_t)~value};
    return choices[value >> 3 & 3];
}

void local_arrays_stay_private(void **state) {
    (void)state;
    const bytes x = noisy_bytes(long_length());
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, long_length()), FERRY_GRAIN_SIZE(8)) {
        FERRY_AT(x, i) = pick_from_local_array(FERRY_AT(x, i));
    }
    uint8_t *values = take_bytes(x);
    for (int64_t i = 0; i < long_length(); i++)
        assert_int_equal(values[i], pick_from_local_array(noise(i)));
    free(values);
}

void array_reducers_count_every_index(void **state) {
    (void)state;
    bytes x = noisy_bytes(long_length());
    int32_t bins[2], expected[2] = {0};
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, long_length()), FERRY_GRAIN_SIZE(32),
                          FERRY_ARRAY(FERRY_SUM(bins), 2)) {
        bins[FERRY_AT(x, i) & 1]++;
    }
    for (int64_t i = 0; i < long_length(); i++) expected[noise(i) & 1]++;
    assert_memory_equal(bins, expected, sizeof bins);
    assert_ok(FERRY_VIEW_DESTROY(&x));
}

static uint64_t weighted_sum(const bytes x) {
    uint64_t sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, FERRY_EXTENT(x, 0)), FERRY_SUM(sum),
                          FERRY_GRAIN_SIZE(21)) {
        sum += (uint64_t)i * FERRY_AT(x, i);
    }
    return sum;
}

void sums_and_scans_keep_their_order(void **state) {
    (void)state;
    const int64_t n = long_length() + 77;
    const bytes x = noisy_bytes(n);
    uint64_t sum = weighted_sum(x), expected_sum = 0;
    uint8_t total = 0, running = 0;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, n), FERRY_SUM(total), FERRY_FINAL(final)) {
        total += FERRY_AT(x, i);
        if (final) FERRY_AT(x, i) = total;
    }
    uint8_t *values = take_bytes(x);
    for (int64_t i = 0; i < n; i++) {
        expected_sum += (uint64_t)i * noise(i);
        running += noise(i);
        assert_int_equal(values[i], running);
    }
    assert_int_equal(sum, expected_sum);
    assert_int_equal(total, running);
    free(values);
}

void short_rows_are_covered_once(void **state) {
    (void)state;
    const int64_t widths[] = {1, 3, 5, 7, 9, 27, 33, 65, 100, 111, 129};
    for (size_t w = 0; w < sizeof widths / sizeof *widths; w++) {
        const int64_t width = widths[w], layers = 1 + (int64_t)w % 3;
        const int64_t rows = long_length() / width / layers, n = rows * layers * width;
        const bytes x = noisy_bytes(n);
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, rows), FERRY_RANGE(j, 0, layers),
                           FERRY_RANGE(k, 2, 2 + width)) {
            FERRY_AT(x, (i * layers + j) * width + k - 2) += (uint8_t)k;
        }
        uint8_t *values = take_bytes(x);
        for (int64_t i = 0; i < n; i++)
            assert_int_equal(values[i], (uint8_t)(noise(i) + 2 + i % width));
        free(values);
    }
}

void fields_of_every_size_arrive(void **state) {
    (void)state;
    struct {
        bool flag;
        int8_t small;
        int16_t medium;
        float real;
        double precise;
        unsigned bits : 5;
    } mixed = {true, -3, -300, 0.5F, 0.25, 17};
    struct __attribute__((packed)) {
        char first[5];
        int64_t astride;
    } packed = {"abcd", -(INT64_C(1) << 40)};
    struct {
        char letters[3];
    } shorter_than_a_word = {{1, 2, 100}};
    double complex z = 1000 + 2000 * I;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 2), FERRY_SUM(sum)) {
        sum += mixed.flag + mixed.small + mixed.medium + mixed.real + mixed.precise + mixed.bits +
               (double)packed.astride + shorter_than_a_word.letters[2] + __real__ z + __imag__ z;
    }
    assert_true(sum == 2 * (1 - 3 - 300 + 0.75 + 17 - 0x1p40 + 100 + 3000));
}

#define FOUR(f, n) f(n) + f((n) + 1) + f((n) + 2) + f((n) + 3)
#define SIXTEEN(f, n) FOUR(f, n) + FOUR(f, (n) + 4) + FOUR(f, (n) + 8) + FOUR(f, (n) + 12)
#define EIGHTY(f, n)                                                                     \
    SIXTEEN(f, n) + SIXTEEN(f, (n) + 16) + SIXTEEN(f, (n) + 32) + SIXTEEN(f, (n) + 48) + \
        SIXTEEN(f, (n) + 64)
#define TERM(n) (large.word[n] ^ i)

// The second struct has more words than a kernel can have parameters.
void tables_and_large_structs_arrive(void **state) {
    (void)state;
    for (int64_t round = 0; round < 6; round++) { // The device keeps structs that recur.
        const int64_t table[4] = {1, 10, 100, 1000 * (round / 5)};
        struct {
            int64_t word[320];
        } large;
        int64_t sum = 0, expected = 0;
        for (int64_t n = 0; n < 320; n++) large.word[n] = n * n + round / 4;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 4), FERRY_SUM(sum)) {
            sum += table[i] * table[1] + EIGHTY(TERM, 0) + EIGHTY(TERM, 80) + EIGHTY(TERM, 160) +
                   EIGHTY(TERM, 240);
        }
        for (int64_t i = 0; i < 4; i++) {
            expected += table[i] * 10;
            for (int n = 0; n < 320; n++) expected += TERM(n);
        }
        assert_int_equal(sum, expected);
    }
}
