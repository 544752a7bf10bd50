// Scans of arrays and of runs, against serial loops.
#include <math.h>

#include "mirror.h"

// x -> scale * x + shift. Composing these is associative but does not commute.
typedef struct {
    uint32_t scale, shift, count;
} affine;
FERRY_DEFINE_VIEW(affine);

static void compose(affine *left, const affine *right) {
    *left = (affine){left->scale * right->scale, left->shift * right->scale + right->shift,
                     left->count + right->count};
}

static mirror random_maps(trial *round) {
    const mirror maps = mirror_create(round, sizeof(affine), round->length);
    for (int64_t i = 0; i < round->length; i++) ITEM(affine, maps, i).scale |= 1;
    mirror_send(maps);
    return maps;
}

static void inclusive_sums_work_in_place(void **state) {
    (void)state;
    EACH_TRIAL(round, 1, 340000) {
        const mirror array = mirror_create(&round, sizeof(uint32_t), round.length);
        const FERRY_VIEW(uint32_t, 1) view = VIEW(uint32_t, array);
        assert_ok(FERRY_INCLUSIVE_SCAN(view, view, FERRY_SUM));
        for (int64_t i = 1; i < round.length; i++)
            ITEM(uint32_t, array, i) += ITEM(uint32_t, array, i - 1);
        assert_mirrored(array);
    }
}

static void exclusive_sums_have_the_type_of_the_output(void **state) {
    (void)state;
    EACH_TRIAL(round, 2, 40001) {
        const mirror in = mirror_create(&round, sizeof(int32_t), round.length);
        const mirror out = mirror_create(&round, sizeof(int64_t), round.length);
        assert_ok(FERRY_EXCLUSIVE_SCAN(VIEW(int64_t, out), VIEW(const int32_t, in), FERRY_SUM));
        for (int64_t i = 0, sum = 0; i < round.length; sum += ITEM(int32_t, in, i++))
            ITEM(int64_t, out, i) = sum;
        assert_mirrored(in), assert_mirrored(out);
    }
}

static void scans_keep_index_order(void **state) {
    (void)state;
    EACH_TRIAL(round, 3, 17000) {
        const mirror in = random_maps(&round), out = random_maps(&round);
        assert_ok(FERRY_EXCLUSIVE_SCAN(VIEW(affine, out), VIEW(affine, in), FERRY_REDUCER, compose,
                                       {1, 0, 0}));
        affine running = {1, 0, 0};
        for (int64_t i = 0; i < round.length; compose(&running, &ITEM(affine, in, i++)))
            ITEM(affine, out, i) = running;
        assert_mirrored(in), assert_mirrored(out);
    }
}

static void keep_heavier(bulky *left, const bulky *right) {
    if (right->key > left->key) *left = *right;
}

static void large_elements_are_scanned(void **state) {
    (void)state;
    trial round = {.random = {6}};
    const mirror array = mirror_create(&round, sizeof(bulky), 600);
    for (int i = 0; i < 600; i++) ITEM(bulky, array, i).key = i % 7 == 0 ? i + 1 : 1;
    mirror_send(array);
    assert_ok(FERRY_INCLUSIVE_SCAN(VIEW(bulky, array), VIEW(bulky, array), FERRY_REDUCER,
                                   keep_heavier, {.key = 0}));
    for (int i = 0; i < 600; i++) ITEM(bulky, array, i) = ITEM(bulky, array, i / 7 * 7);
    assert_mirrored(array);
}

// Runs of about one element, of a few, and longer than any part, by turns.
static mirror random_runs(trial *round) {
    static const int64_t mean_lengths[] = {1, 5000, 9};
    const mirror keys = mirror_create(round, sizeof(float), round->length);
    float key = 0;
    for (int64_t i = 0; i < round->length; i++) {
        if (random_between(&round->random, 1, mean_lengths[round->number % 3]) == 1)
            key = i % 5 == 0 ? NAN : (float)random_between(&round->random, 0, 3);
        ITEM(float, keys, i) = key;
    }
    mirror_send(keys);
    return keys;
}

static bool starts_run(mirror keys, int64_t i) {
    if (i == 0) return true;
    const float key = ITEM(float, keys, i), previous = ITEM(float, keys, i - 1);
    return key != previous && !(isnan(key) && isnan(previous));
}

static void segmented_scans_restart_at_each_run(void **state) {
    (void)state;
    EACH_TRIAL(round, 4, 40001) {
        const mirror keys = random_runs(&round), maps = random_maps(&round);
        const mirror numbers = mirror_create(&round, sizeof(int16_t), round.length);
        const mirror peaks = mirror_create(&round, sizeof(int16_t), round.length);
        assert_ok(FERRY_INCLUSIVE_SCAN_BY_KEY(VIEW(affine, maps), VIEW(float, keys),
                                              VIEW(affine, maps), FERRY_REDUCER, compose,
                                              {1, 0, 0}));
        assert_ok(FERRY_EXCLUSIVE_SCAN_BY_KEY(VIEW(int16_t, peaks), VIEW(float, keys),
                                              VIEW(int16_t, numbers), FERRY_MAX));
        affine running = {1, 0, 0};
        int16_t peak = INT16_MIN;
        for (int64_t i = 0; i < round.length; i++) {
            if (starts_run(keys, i)) running = (affine){1, 0, 0}, peak = INT16_MIN;
            compose(&running, &ITEM(affine, maps, i));
            ITEM(affine, maps, i) = running;
            ITEM(int16_t, peaks, i) = peak;
            if (ITEM(int16_t, numbers, i) > peak) peak = ITEM(int16_t, numbers, i);
        }
        assert_mirrored(keys), assert_mirrored(maps), assert_mirrored(numbers),
            assert_mirrored(peaks);
    }
}

static ferry_status sum_runs(mirror run_keys, mirror sums, int64_t *count, mirror keys,
                             mirror values) {
    return FERRY_REDUCE_BY_KEY(VIEW(float, run_keys), VIEW(uint64_t, sums), count,
                               VIEW(float, keys), VIEW(uint64_t, values), FERRY_SUM);
}

static void reduces_each_run(void **state) {
    (void)state;
    EACH_TRIAL(round, 5, 40001) {
        const mirror keys = random_runs(&round),
                     values = mirror_create(&round, sizeof(uint64_t), round.length);
        int64_t runs = 0, count = -1;
        for (int64_t i = 0; i < round.length; i++) runs += starts_run(keys, i);
        const mirror run_keys = mirror_create(&round, sizeof(float), runs + 2);
        const mirror sums = mirror_create(&round, sizeof(uint64_t), runs);
        if (runs > 0) {
            const mirror few = mirror_create(&round, sizeof(uint64_t), runs - 1);
            assert_fails(sum_runs(run_keys, few, &count, keys, values), FERRY_ERR_LIMIT,
                         "make it longer");
            assert_int_equal(count, -1);
            assert_mirrored(few);
        }
        assert_ok(sum_runs(run_keys, sums, &count, keys, values));
        assert_int_equal(count, runs);
        for (int64_t i = 0, run = -1; i < round.length; i++) {
            if (starts_run(keys, i)) {
                ITEM(float, run_keys, ++run) = ITEM(float, keys, i);
                ITEM(uint64_t, sums, run) = 0;
            }
            ITEM(uint64_t, sums, run) += ITEM(uint64_t, values, i);
        }
        assert_mirrored(keys), assert_mirrored(values), assert_mirrored(run_keys),
            assert_mirrored(sums);
    }
}

SUITE_MAIN(cmocka_unit_test(inclusive_sums_work_in_place),
           cmocka_unit_test(exclusive_sums_have_the_type_of_the_output),
           cmocka_unit_test(large_elements_are_scanned), cmocka_unit_test(scans_keep_index_order),
           cmocka_unit_test(segmented_scans_restart_at_each_run),
           cmocka_unit_test(reduces_each_run))
