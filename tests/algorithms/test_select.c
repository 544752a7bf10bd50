// Selection, partition and unique, against serial loops.
#include <math.h>

#include "mirror.h"

static ferry_status select_above(mirror out, int64_t *count, mirror in, int32_t threshold) {
    return FERRY_SELECT(VIEW(int32_t, out), count, VIEW(const int32_t, in), x, x > threshold);
}

static int64_t select_serially(mirror out, mirror in, int32_t threshold) {
    int64_t count = 0;
    for (int64_t i = 0; i < in.length; i++)
        if (ITEM(int32_t, in, i) > threshold) ITEM(int32_t, out, count++) = ITEM(int32_t, in, i);
    return count;
}

static void selects_none_some_or_all(void **state) {
    (void)state;
    static const int32_t thresholds[] = {INT32_MAX, 0, INT32_MIN, 2000000000};
    EACH_TRIAL(round, 1, 100000) {
        const int32_t threshold = thresholds[round.number % 4];
        const mirror in = mirror_create(&round, sizeof(int32_t), round.length);
        const mirror out = mirror_create(&round, sizeof(int32_t), round.length);
        int64_t count = -1;
        assert_ok(select_above(out, &count, in, threshold));
        assert_int_equal(count, select_serially(out, in, threshold));
        assert_ok(select_above(in, &count, in, threshold));
        assert_int_equal(count, select_serially(in, in, threshold));
        assert_mirrored(in), assert_mirrored(out);
    }
}

static void a_short_output_is_filled_or_left_alone(void **state) {
    (void)state;
    EACH_TRIAL(round, 2, 17000) {
        const mirror in = mirror_create(&round, sizeof(int32_t), round.length);
        int64_t expected = 0, count = -1;
        for (int64_t i = 0; i < round.length; i++) expected += ITEM(int32_t, in, i) > 0;
        if (expected > 0) {
            const mirror few = mirror_create(&round, sizeof(int32_t), expected - 1);
            assert_fails(select_above(few, &count, in, 0), FERRY_ERR_LIMIT, "make it longer");
            assert_int_equal(count, -1);
            assert_mirrored(few);
        }
        const mirror out = mirror_create(&round, sizeof(int32_t), expected);
        assert_ok(select_above(out, &count, in, 0));
        assert_int_equal(count, select_serially(out, in, 0));
        assert_mirrored(in), assert_mirrored(out);
    }
}

static void partitions_are_stable(void **state) {
    (void)state;
    EACH_TRIAL(round, 3, 17000) {
        const mirror in = mirror_create(&round, sizeof(record), round.length);
        const mirror flags = mirror_create(&round, sizeof(bool), round.length);
        const mirror out = mirror_create(&round, sizeof(record), round.length);
        for (int64_t i = 0; i < round.length; i++)
            ITEM(bool, flags, i) = ITEM(record, in, i).key % 3 == 0;
        mirror_send(flags);
        int64_t count = -1, next = 0;
        if (round.number % 2)
            assert_ok(FERRY_PARTITION(VIEW(record, out), &count, VIEW(record, in), item,
                                      item.key % 3 == 0));
        else
            assert_ok(FERRY_PARTITION_FLAGGED(VIEW(record, out), &count, VIEW(record, in),
                                              VIEW(bool, flags)));
        for (int64_t i = 0; i < round.length; i++)
            if (ITEM(bool, flags, i)) ITEM(record, out, next++) = ITEM(record, in, i);
        assert_int_equal(count, next);
        for (int64_t i = 0; i < round.length; i++)
            if (!ITEM(bool, flags, i)) ITEM(record, out, next++) = ITEM(record, in, i);
        assert_mirrored(in), assert_mirrored(flags), assert_mirrored(out);
    }
}

static void large_elements_are_partitioned(void **state) {
    (void)state;
    trial round = {.random = {7}};
    const mirror in = mirror_create(&round, sizeof(bulky), 900),
                 out = mirror_create(&round, sizeof(bulky), 900);
    for (int i = 0; i < 900; i++) {
        ITEM(bulky, in, i).key = i % 3;
        ITEM(bulky, out, i % 3 == 0 ? i / 3 : 299 + i - i / 3) = ITEM(bulky, in, i);
    }
    mirror_send(in);
    int64_t count = -1;
    assert_ok(FERRY_PARTITION(VIEW(bulky, out), &count, VIEW(bulky, in), x, x.key == 0));
    assert_int_equal(count, 300);
    assert_mirrored(in), assert_mirrored(out);
}

static void flags_can_be_the_elements(void **state) {
    (void)state;
    trial round = {.random = {4}};
    const mirror array = mirror_create(&round, sizeof(int64_t), 5000);
    for (int64_t i = 0; i < array.length; i++) ITEM(int64_t, array, i) &= INT64_C(3) << 40;
    mirror_send(array);
    const FERRY_VIEW(int64_t, 1) view = VIEW(int64_t, array);
    int64_t count = -1, next = 0;
    assert_ok(FERRY_SELECT_FLAGGED(view, &count, view, view));
    for (int64_t i = 0; i < array.length; i++)
        if (ITEM(int64_t, array, i)) ITEM(int64_t, array, next++) = ITEM(int64_t, array, i);
    assert_int_equal(count, next);
    assert_mirrored(array);
}

static void unique_keeps_the_first_of_each_run(void **state) {
    (void)state;
    static const double values[] = {0.0, -0.0, 1, NAN, -NAN};
    static const int classes[] = {0, 0, 1, 2, 2};
    EACH_TRIAL(round, 5, 17000) {
        const mirror in = mirror_create(&round, sizeof(double), round.length);
        const mirror out = mirror_create(&round, sizeof(double), round.length);
        int64_t count = -1, next = 0;
        for (int64_t i = 0, previous = -1; i < round.length; i++) {
            const int64_t drawn = random_between(&round.random, 0, 4);
            ITEM(double, in, i) = values[drawn];
            if (classes[drawn] != previous) ITEM(double, out, next++) = values[drawn];
            previous = classes[drawn];
        }
        mirror_send(in);
        assert_ok(FERRY_UNIQUE(VIEW(double, out), &count, VIEW(double, in)));
        assert_int_equal(count, next);
        assert_mirrored(in), assert_mirrored(out);
    }
}

static bool has_same_key(const record *a, const record *b) { return a->key == b->key; }

static void unique_takes_a_comparison(void **state) {
    (void)state;
    trial round = {.random = {6}};
    const mirror in = mirror_create(&round, sizeof(record), 7000),
                 out = mirror_create(&round, sizeof(record), 1000);
    for (int i = 0; i < 7000; i++) ITEM(record, in, i).key = i / 7;
    for (int i = 0; i < 1000; i++) ITEM(record, out, i) = ITEM(record, in, 7 * i);
    mirror_send(in);
    int64_t count = -1;
    assert_ok(FERRY_UNIQUE_WITH(VIEW(record, out), &count, VIEW(record, in), has_same_key));
    assert_int_equal(count, 1000);
    assert_mirrored(in), assert_mirrored(out);
}

SUITE_MAIN(cmocka_unit_test(selects_none_some_or_all),
           cmocka_unit_test(a_short_output_is_filled_or_left_alone),
           cmocka_unit_test(partitions_are_stable),
           cmocka_unit_test(large_elements_are_partitioned),
           cmocka_unit_test(flags_can_be_the_elements),
           cmocka_unit_test(unique_keeps_the_first_of_each_run),
           cmocka_unit_test(unique_takes_a_comparison))
