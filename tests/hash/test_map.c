#include "support/support.h"

enum { REPEATS = 6 };

// Distinct keys, among them 0, 1 and UINT64_MAX, and many that differ only in their high bits.
static uint64_t key_of(int64_t n) { return n < 3 ? (uint64_t)n - 1 : (uint64_t)n << 40; }

typedef struct {
    int64_t added, refused, found, counted_in_full;
} outcome;

// Inserts each of `keys` several times, from neighbouring threads and from distant ones.
static outcome insert_keys(ferry_hash_map map, int64_t keys) {
    FERRY_VIEW(int, 1) counts;
    assert_ok(FERRY_VIEW_CREATE(&counts, space, "counts", ferry_hash_map_slots(map)));
    int64_t added = 0, refused = 0, found = 0, counted = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, REPEATS * keys), FERRY_SUM(added),
                          FERRY_SUM(refused)) {
        bool is_new = true;
        const int64_t slot = ferry_hash_map_insert(map, key_of(i / 3 % keys), &is_new);
        added += is_new;
        refused += slot == FERRY_NO_SLOT;
        if (slot != FERRY_NO_SLOT) FERRY_ATOMIC_ADD(&FERRY_AT(counts, slot), 1);
    }
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(n, 0, 2 * keys), FERRY_SUM(found),
                          FERRY_SUM(counted)) {
        const int64_t slot = ferry_hash_map_find(map, key_of(n));
        uint64_t key = 7;
        found += slot != FERRY_NO_SLOT;
        counted += ferry_hash_map_key(map, slot, &key) && key == key_of(n) &&
                   FERRY_AT(counts, slot) == REPEATS;
    }
    assert_ok(FERRY_VIEW_DESTROY(&counts));
    return (outcome){added, refused, found, counted};
}

static void assert_holds(ferry_hash_map map, int64_t keys) {
    int64_t size = -1, visited = 0;
    assert_ok(ferry_hash_map_size(map, &size));
    assert_int_equal(size, keys);
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(slot, 0, ferry_hash_map_slots(map)),
                          FERRY_SUM(visited)) {
        uint64_t key = 0;
        visited += ferry_hash_map_key(map, slot, &key) && ferry_hash_map_find(map, key) == slot;
    }
    assert_int_equal(visited, keys);
}

static void check_filling(int64_t capacity, int64_t keys) {
    ferry_hash_map map;
    assert_ok(ferry_hash_map_create(&map, space, "cells", capacity));
    assert_in_range(ferry_hash_map_slots(map), capacity + 1, 3 * capacity + 2);
    const int64_t kept = keys < capacity ? keys : capacity;
    const outcome result = insert_keys(map, keys);
    assert_int_equal(result.added, kept);
    assert_int_equal(result.found, kept);
    assert_int_equal(result.counted_in_full, kept);
    assert_int_equal(result.refused, REPEATS * (keys - kept));
    assert_holds(map, kept);
    if (keys > capacity)
        assert_fails(ferry_hash_map_check(map), FERRY_ERR_LIMIT, "'cells' is full at");
    else
        assert_ok(ferry_hash_map_check(map));

    assert_ok(ferry_hash_map_clear(map));
    assert_ok(ferry_hash_map_check(map));
    assert_holds(map, 0);
    assert_ok(ferry_hash_map_destroy(&map));
}

static void holds_exactly_its_capacity(void **state) {
    (void)state;
    check_filling(1, 1);
    check_filling(1365, 1365);
    check_filling(500, 77);
}

static void reports_that_it_is_full(void **state) {
    (void)state;
    check_filling(0, 3);
    check_filling(5, 900);
    check_filling(899, 900);
}

static void survives_a_whole_gpu_at_once(void **state) {
    (void)state;
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    const int64_t keys = info.is_gpu ? 1000000 : 2000;
    check_filling(keys, keys);
    check_filling(100, keys);
}

static void rejects_bad_arguments(void **state) {
    (void)state;
    ferry_hash_map map = {0};
    int64_t size = 7;
    assert_fails(ferry_hash_map_create(&map, space, "cells", -1), FERRY_ERR_ARGUMENT,
                 "capacity -1");
    assert_fails(ferry_hash_map_create(&map, space, "cells", INT64_MAX), FERRY_ERR_LIMIT,
                 "larger than");
    assert_fails(ferry_hash_map_create(NULL, space, "cells", 1), FERRY_ERR_ARGUMENT, "NULL");
    assert_fails(ferry_hash_map_size(map, &size), FERRY_ERR_ARGUMENT, "ferry_hash_map_create");
    assert_int_equal(size, 7);
    assert_ok(ferry_hash_map_destroy(&map));
}

SUITE_MAIN(cmocka_unit_test(holds_exactly_its_capacity), cmocka_unit_test(reports_that_it_is_full),
           cmocka_unit_test(survives_a_whole_gpu_at_once), cmocka_unit_test(rejects_bad_arguments))
