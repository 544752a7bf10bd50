#include <math.h>

#include "support/support.h"

static uint32_t noise(int64_t i) {
    return (uint32_t)((uint64_t)i * UINT64_C(0x9e3779b97f4a7c15) >> 40);
}

// Copies a view of rank 1 to a new host view.
#define FETCH(host, view)                                                                         \
    do {                                                                                          \
        assert_ok(FERRY_VIEW_CREATE(&(host), ferry_host_space(), "host", FERRY_EXTENT(view, 0))); \
        assert_ok(FERRY_COPY(host, view));                                                        \
    } while (0)

#define DESTROY_BOTH(a, b) \
    (assert_ok(FERRY_VIEW_DESTROY(&(a))), assert_ok(FERRY_VIEW_DESTROY(&(b))))

static void scans_in_place_exclusively_and_inclusively(void **state) {
    (void)state;
    // Around the edges of a warp's stretch, a tile, and a group of tiles.
    const int64_t tile = (int64_t)FERRY_IMPL_SCAN_ITEMS(sizeof(uint32_t)) * FERRY_IMPL_BLOCK;
    const int64_t lengths[] = {0,        1,    2,        33,        tile / 8 + 1,
                               tile - 1, tile, tile + 1, 32 * tile, 70 * tile + 5};
    for (size_t n = 0; n < sizeof lengths / sizeof *lengths; n++) {
        const int64_t length = lengths[n];
        const bool inclusive = n % 2;
        FERRY_VIEW(uint32_t, 1) data, host;
        assert_ok(FERRY_VIEW_CREATE(&data, space, "data", length));
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, length)) {
            FERRY_AT(data, i) = noise(i);
        }
        uint32_t total = 7;
        FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, -3, length - 3), FERRY_SUM(total),
                            FERRY_FINAL(final)) {
            const uint32_t before = total;
            total += FERRY_AT(data, i + 3);
            if (final) FERRY_AT(data, i + 3) = inclusive ? total : before;
        }
        FETCH(host, data);
        uint32_t expected = 0;
        for (int64_t i = 0; i < length; i++) {
            assert_int_equal(FERRY_AT(host, i), expected + (inclusive ? noise(i) : 0));
            expected += noise(i);
        }
        assert_int_equal(total, expected);
        DESTROY_BOTH(data, host);
    }
}

// Matrices modulo 2^32: their product depends on the order.
typedef struct {
    uint32_t at[2][2];
} matrix;

static void multiply(matrix *left, const matrix *right) {
    const matrix a = *left;
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            left->at[i][j] = a.at[i][0] * right->at[0][j] + a.at[i][1] * right->at[1][j];
}

static matrix factor(int64_t i) { return (matrix){{{noise(i), 1}, {1, 0}}}; }

static void keeps_the_order_of_a_non_commutative_join(void **state) {
    (void)state;
    const matrix identity = {{{1, 0}, {0, 1}}};
    random_state random = {3};
    for (int round = 0; round < 4; round++) {
        const int64_t length = random_between(&random, 1, round % 2 ? 3000 : 200000);
        FERRY_VIEW(uint32_t, 1) corners, host;
        assert_ok(FERRY_VIEW_CREATE(&corners, space, "corners", length));
        matrix product, expected = identity;
        FERRY_PARALLEL_SCAN(space, FERRY_FINAL(final), FERRY_REDUCER(product, multiply, identity),
                            FERRY_RANGE(i, 0, length)) {
            const matrix next = factor(i);
            multiply(&product, &next);
            if (final) FERRY_AT(corners, i) = product.at[0][1];
        }
        FETCH(host, corners);
        for (int64_t i = 0; i < length; i++) {
            const matrix next = factor(i);
            multiply(&expected, &next);
            assert_int_equal(FERRY_AT(host, i), expected.at[0][1]);
        }
        assert_memory_equal(&product, &expected, sizeof product);
        DESTROY_BOTH(corners, host);
    }
}

// So large that a GPU thread takes one index, and with a size that is not a multiple of four.
typedef struct {
    unsigned char count[35];
} tally;

static void add_tallies(tally *left, const tally *right) {
    for (int n = 0; n < 35; n++) left->count[n] = (unsigned char)(left->count[n] + right->count[n]);
}

static void scans_a_large_struct(void **state) {
    (void)state;
    const int64_t length = 17000;
    FERRY_VIEW(unsigned char, 1) ranks, host;
    assert_ok(FERRY_VIEW_CREATE(&ranks, space, "ranks", length));
    tally seen, expected = {{0}};
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, length), FERRY_REDUCER(seen, add_tallies, {{0}}),
                        FERRY_FINAL(final)) {
        const unsigned char rank = seen.count[noise(i) % 35]++;
        if (final) FERRY_AT(ranks, i) = rank;
    }
    FETCH(host, ranks);
    for (int64_t i = 0; i < length; i++)
        assert_int_equal(FERRY_AT(host, i), expected.count[noise(i) % 35]++);
    assert_memory_equal(&seen, &expected, sizeof seen);
    DESTROY_BOTH(ranks, host);
}

static void tracks_the_running_location_of_a_maximum(void **state) {
    (void)state;
    const int64_t length = 9000;
    FERRY_VIEW(int64_t, 1) leaders, host;
    assert_ok(FERRY_VIEW_CREATE(&leaders, space, "leaders", length));
    int peak = 0;
    int64_t where = 0;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 10, 10 + length), FERRY_MAX_LOC(peak, where),
                        FERRY_FINAL(final)) {
        if (final) FERRY_AT(leaders, i - 10) = where;
        if (i % 7 == 0) continue;
        if (i / 100 > peak) peak = (int)(i / 100);
    }
    FETCH(host, leaders);
    int64_t expected = FERRY_NO_LOCATION;
    for (int64_t i = 10; i < 10 + length; i++) {
        assert_int_equal(FERRY_AT(host, i - 10), expected);
        if (i % 7 != 0 && (expected == FERRY_NO_LOCATION || i / 100 > expected / 100)) expected = i;
    }
    assert_true(where == expected && peak == 90);
    DESTROY_BOTH(leaders, host);
}

static void repeats_the_same_bits(void **state) {
    (void)state;
    // The emulator varies its schedule from launch to launch, and takes long over each.
    const int rounds = space_is("emulated") || is_sanitized() ? 3 : 100;
    const int64_t length = 1000000;
    FERRY_VIEW(double, 1) sums, first, later;
    assert_ok(FERRY_VIEW_CREATE(&sums, space, "sums", length));
    for (int round = 0; round < rounds; round++) {
        double total = 0;
        FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, length), FERRY_SUM(total),
                            FERRY_FINAL(final)) {
            total += 1.0 / (1 + noise(i) % 100003);
            if (final) FERRY_AT(sums, i) = total;
        }
        if (round == 0) FETCH(first, sums);
        FETCH(later, sums);
        int64_t differences = 0;
        for (int64_t i = 0; i < length; i++) differences += later.data[i] != first.data[i];
        assert_int_equal(differences, 0);
        assert_true(fabs(total - FERRY_AT(first, length - 1)) < 1e-12 * total);
        assert_ok(FERRY_VIEW_DESTROY(&later));
    }
    DESTROY_BOTH(sums, first);
}

static void leaves_the_total_in_a_view(void **state) {
    (void)state;
    FERRY_VIEW(int16_t, 1) result, host;
    assert_ok(FERRY_VIEW_CREATE(&result, space, "result", 1));
    int16_t total = -1;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, 30000), FERRY_SUM(total),
                        FERRY_INTO(total, result), FERRY_FINAL(final)) {
        total++;
    }
    FETCH(host, result);
    assert_true(FERRY_AT(host, 0) == 30000 && total == -1);
    DESTROY_BOTH(result, host);
}

SUITE_MAIN(cmocka_unit_test(scans_in_place_exclusively_and_inclusively),
           cmocka_unit_test(keeps_the_order_of_a_non_commutative_join),
           cmocka_unit_test(scans_a_large_struct),
           cmocka_unit_test(tracks_the_running_location_of_a_maximum),
           cmocka_unit_test(repeats_the_same_bits), cmocka_unit_test(leaves_the_total_in_a_view))
