// The sorts and searches, against qsort with ties broken by position.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mirror.h"

typedef struct {
    long double key;
    int64_t position;
} ranked;

// In a GPU pass, <math.h> has no isnan or signbit for a long double.
static int by_rank(const void *left, const void *right) {
    const ranked *a = (const ranked *)left, *b = (const ranked *)right;
    if (!__builtin_isnan(a->key) != !__builtin_isnan(b->key))
        return __builtin_isnan(a->key) ? 1 : -1;
    if (a->key < b->key || a->key > b->key) return a->key < b->key ? -1 : 1;
    if (!__builtin_signbit(a->key) != !__builtin_signbit(b->key))
        return __builtin_signbit(a->key) ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static void permute(mirror array, const ranked *order) {
    const size_t size = (size_t)array.size;
    char *old = (char *)malloc((size_t)array.length * size + 1);
    for (int64_t i = 0; i < array.length; i++)
        memcpy(old + i * array.size, mirror_element(array, i), size);
    for (int64_t i = 0; i < array.length; i++)
        memcpy(mirror_element(array, i), old + order[i].position * array.size, size);
    free(old);
}

// The stable order of `keys`, to be freed.
static ranked *order_of(mirror keys, long double (*read)(const void *key)) {
    ranked *order = (ranked *)malloc((size_t)keys.length * sizeof *order + 1);
    for (int64_t i = 0; i < keys.length; i++) order[i] = (ranked){read(mirror_element(keys, i)), i};
    qsort(order, (size_t)keys.length, sizeof *order, by_rank);
    return order;
}

// Random bytes in some digits and none in others, so that passes are skipped and keys repeat.
static void thin_out(trial *round, mirror keys) {
    uint64_t mask = round->number % 2 ? UINT64_MAX : 0x83ff000083ff0083;
    for (int n = 0; n < 2 && round->number % 2 == 0; n++) mask &= random_bits(&round->random);
    for (int64_t i = 0; i < keys.length; i++)
        for (int byte = 0; byte < keys.size; byte++)
            ((unsigned char *)mirror_element(keys, i))[byte] &= (unsigned char)(mask >> 8 * byte);
}

static const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 1e-45, -1e-45, 5e-324};

// `V` is the type of the values, and `with_values` says whether to use them.
#define DEFINE_SORT_TEST(name, K, V, with_values, longest)                              \
    static long double read_##name(const void *key) { return *(const K *)key; }         \
    static void name(void **state) {                                                    \
        (void)state;                                                                    \
        EACH_TRIAL(round, __LINE__, longest) {                                          \
            const mirror keys = mirror_create(&round, sizeof(K), round.length);         \
            const mirror values = mirror_create(&round, sizeof(V), round.length);       \
            thin_out(&round, keys);                                                     \
            for (int64_t i = 0; i < round.length && (K)0.5 != 0; i++)                   \
                if (isnan((double)ITEM(K, keys, i)) || i % 7 == 0)                      \
                    ITEM(K, keys, i) = (K)special[random_between(&round.random, 0, 7)]; \
            mirror_send(keys);                                                          \
            assert_ok(with_values ? FERRY_SORT_BY_KEY(VIEW(K, keys), VIEW(V, values))   \
                                  : FERRY_SORT(VIEW(K, keys)));                         \
            check_sorted(keys, values, with_values, read_##name);                       \
        }                                                                               \
    }

static void check_sorted(mirror keys, mirror values, bool with_values,
                         long double (*read)(const void *key)) {
    ranked *order = order_of(keys, read);
    permute(keys, order);
    if (with_values) permute(values, order);
    free(order);
    assert_mirrored(keys);
    assert_mirrored(values);
}

DEFINE_SORT_TEST(sorts_unsigned_keys, uint32_t, char, false, 40001)
DEFINE_SORT_TEST(sorts_floats, float, char, false, 8192)
DEFINE_SORT_TEST(sorts_signed_pairs, int32_t, float, true, 17000)
DEFINE_SORT_TEST(sorts_doubles_with_indices, double, int64_t, true, 4097)
DEFINE_SORT_TEST(sorts_long_keys, int64_t, char, false, 4097)
DEFINE_SORT_TEST(sorts_bytes_with_structs, int8_t, record, true, 8192)
DEFINE_SORT_TEST(sorts_short_pairs, uint16_t, int16_t, true, 4097)
DEFINE_SORT_TEST(sorts_floats_with_doubles, float, double, true, 4097)

static void nans_of_both_signs_come_last(void **state) {
    (void)state;
    float host[] = {-NAN, 1, NAN, -INFINITY, 0, -0.0F, INFINITY};
    FERRY_VIEW(float, 1) mine, keys;
    assert_ok(FERRY_VIEW_WRAP(&mine, ferry_host_space(), host, 7));
    assert_ok(FERRY_VIEW_CREATE(&keys, space, "keys", 7));
    assert_ok(FERRY_COPY(keys, mine));
    assert_ok(FERRY_SORT(keys));
    assert_ok(FERRY_COPY(mine, keys));
    const float right[] = {-INFINITY, -0.0F, 0, 1, INFINITY, NAN, -NAN};
    assert_memory_equal(host, right, sizeof host);
    assert_ok(FERRY_VIEW_DESTROY(&keys));
}

static bool has_greater_key(const record *a, const record *b) { return a->key > b->key; }
static long double read_negated_key(const void *item) {
    return -(long double)((const record *)item)->key;
}

static ferry_status sort_records(FERRY_VIEW(record, 1) items) {
    return FERRY_SORT_WITH(items, has_greater_key);
}

static void sorts_with_a_comparison(void **state) {
    (void)state;
    EACH_TRIAL(round, 1, 40001) {
        const mirror items = mirror_create(&round, sizeof(record), round.length);
        for (int64_t i = 0; i < round.length; i++)
            ITEM(record, items, i).key %= 1 << 3 * round.number;
        mirror_send(items);
        assert_ok(sort_records(VIEW(record, items)));
        ranked *order = order_of(items, read_negated_key);
        permute(items, order);
        free(order);
        assert_mirrored(items);
    }
}

static bool is_lighter(const bulky *a, const bulky *b) { return a->key < b->key; }
static long double read_bulky_key(const void *item) { return ((const bulky *)item)->key; }

static void sorts_elements_that_outweigh_a_tile(void **state) {
    (void)state;
    EACH_TRIAL(round, 2, 1000) {
        const mirror items = mirror_create(&round, sizeof(bulky), round.length);
        for (int64_t i = 0; i < round.length; i++)
            ITEM(bulky, items, i).key = (double)random_between(&round.random, 1, 50);
        mirror_send(items);
        assert_ok(FERRY_SORT_WITH(VIEW(bulky, items), is_lighter));
        ranked *order = order_of(items, read_bulky_key);
        permute(items, order);
        free(order);
        assert_mirrored(items);
    }
}

static void groups_items_by_bin(void **state) {
    (void)state;
    EACH_TRIAL(round, 3, 8192) {
        const int64_t bin_count = random_between(&round.random, 1, 700);
        const mirror bins = mirror_create(&round, sizeof(int16_t), round.length);
        const mirror order = mirror_create(&round, sizeof(int64_t), round.length);
        const mirror starts = mirror_create(&round, sizeof(int32_t), bin_count + 1);
        for (int64_t i = 0; i < round.length; i++)
            ITEM(int16_t, bins, i) = (int16_t)random_between(&round.random, 0, bin_count - 1);
        mirror_send(bins);
        assert_ok(FERRY_BIN_SORT(VIEW_FROM(int64_t, order, 5), VIEW(int32_t, starts),
                                 VIEW_FROM(int16_t, bins, -3)));
        for (int64_t bin = 0, next = 0; bin <= bin_count; bin++) {
            ITEM(int32_t, starts, bin) = (int32_t)(5 + next);
            for (int64_t i = 0; i < round.length; i++)
                if (ITEM(int16_t, bins, i) == bin) ITEM(int64_t, order, next++) = i - 3;
        }
        assert_mirrored(bins);
        assert_mirrored(order);
        assert_mirrored(starts);
    }
}

static double draw_ordered(trial *round, int64_t i) {
    if (i >= round->length * 9 / 10) return NAN;
    const int64_t step = (i - round->length / 2) / 3;
    return step == 0 && i % 2 ? -0.0 : (double)step * 2;
}

static void finds_bounds(void **state) {
    (void)state;
    EACH_TRIAL(round, 4, 2816) {
        enum { VALUES = 300 };
        const mirror sorted = mirror_create(&round, sizeof(double), round.length);
        const mirror values = mirror_create(&round, sizeof(double), VALUES);
        const mirror lower = mirror_create(&round, sizeof(int64_t), VALUES);
        const mirror upper = mirror_create(&round, sizeof(int32_t), VALUES);
        for (int64_t i = 0; i < round.length; i++)
            ITEM(double, sorted, i) = draw_ordered(&round, i);
        for (int n = 0; n < VALUES; n++)
            ITEM(double, values, n) =
                n < 8 ? special[n]
                      : (double)random_between(&round.random, -round.length / 2, round.length / 2);
        mirror_send(sorted), mirror_send(values);
        assert_ok(FERRY_LOWER_BOUND(VIEW(int64_t, lower), VIEW_FROM(const double, sorted, -7),
                                    VIEW(double, values)));
        assert_ok(
            FERRY_UPPER_BOUND(VIEW(int32_t, upper), VIEW(double, sorted), VIEW(double, values)));
        for (int n = 0; n < VALUES; n++) {
            const double value = ITEM(double, values, n);
            ITEM(int64_t, lower, n) = -7;
            ITEM(int32_t, upper, n) = 0;
            for (int64_t i = 0; i < round.length; i++) {
                const double element = ITEM(double, sorted, i);
                ITEM(int64_t, lower, n) += isnan(value) ? !isnan(element) : element < value;
                ITEM(int32_t, upper, n) += isnan(value) || element <= value;
            }
        }
        assert_mirrored(sorted), assert_mirrored(values), assert_mirrored(lower),
            assert_mirrored(upper);
    }
}

static void finds_bounds_with_a_comparison(void **state) {
    (void)state;
    trial round = {.random = {5}};
    const mirror items = mirror_create(&round, sizeof(record), 99);
    const mirror lower = mirror_create(&round, sizeof(int), 99),
                 upper = mirror_create(&round, sizeof(int), 99);
    for (int i = 0; i < 99; i++) {
        ITEM(record, items, i).key = -(i / 3);
        ITEM(int, lower, i) = i / 3 * 3;
        ITEM(int, upper, i) = i / 3 * 3 + 3;
    }
    mirror_send(items);
    const FERRY_VIEW(record, 1) sorted = VIEW(record, items);
    assert_ok(FERRY_LOWER_BOUND_WITH(VIEW(int, lower), sorted, sorted, has_greater_key));
    assert_ok(FERRY_UPPER_BOUND_WITH(VIEW(int, upper), sorted, sorted, has_greater_key));
    assert_mirrored(items), assert_mirrored(lower), assert_mirrored(upper);
}

SUITE_MAIN(cmocka_unit_test(sorts_unsigned_keys), cmocka_unit_test(sorts_floats),
           cmocka_unit_test(sorts_signed_pairs), cmocka_unit_test(sorts_doubles_with_indices),
           cmocka_unit_test(sorts_long_keys), cmocka_unit_test(sorts_bytes_with_structs),
           cmocka_unit_test(sorts_short_pairs), cmocka_unit_test(sorts_floats_with_doubles),
           cmocka_unit_test(nans_of_both_signs_come_last),
           cmocka_unit_test(sorts_with_a_comparison),
           cmocka_unit_test(sorts_elements_that_outweigh_a_tile),
           cmocka_unit_test(groups_items_by_bin), cmocka_unit_test(finds_bounds),
           cmocka_unit_test(finds_bounds_with_a_comparison))
