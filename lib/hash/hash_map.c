// The host's side of ferry_hash_map.
#include <ferry/copy.h>
#include <ferry/hash_map.h>
#include <ferry/subview.h>

#include "base/error.h"

#define LARGEST_MAP (INT64_C(1) << 56)

ferry_status ferry_hash_map_create(ferry_hash_map *map, ferry_space space, const char *label,
                                   int64_t capacity) {
    if (!map) return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the hash map's address is NULL");
    if (capacity < 0)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "a hash map cannot have capacity %lld",
                          (long long)capacity);
    if (capacity > LARGEST_MAP)
        return FERRY_FAIL(FERRY_ERR_LIMIT,
                          "a hash map for %lld keys is larger than any memory; check its capacity",
                          (long long)capacity);
    int64_t slots = 1;
    while (slots <= capacity + capacity / 2) slots *= 2;
    ferry_hash_map made = {.ferry_impl_capacity = (uint64_t)capacity,
                           .ferry_impl_mask = (uint64_t)slots - 1};
    FERRY_TRY(
        FERRY_VIEW_CREATE(&made.ferry_impl_words, space, label, slots - 1 + FERRY_IMPL_MAP_END));
    *map = made;
    return FERRY_OK;
}

ferry_status ferry_hash_map_destroy(ferry_hash_map *map) {
    if (!map) return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the hash map's address is NULL");
    FERRY_TRY(FERRY_VIEW_DESTROY(&map->ferry_impl_words));
    *map = (ferry_hash_map){0};
    return FERRY_OK;
}

static ferry_status require_map(ferry_hash_map map) {
    if (map.ferry_impl_words.data) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                      "the hash map was never made, or is destroyed; call ferry_hash_map_create");
}

ferry_status ferry_hash_map_clear(ferry_hash_map map) {
    FERRY_TRY(require_map(map));
    return FERRY_FILL(map.ferry_impl_words, 0);
}

static ferry_status read_map_counter(ferry_hash_map map, int which, int64_t *value) {
    FERRY_TRY(require_map(map));
    FERRY_VIEW(uint64_t, 1) there, here;
    const int64_t at = (int64_t)map.ferry_impl_mask + which;
    FERRY_TRY(FERRY_SUBVIEW(&there, map.ferry_impl_words, FERRY_SLICE(at, at + 1)));
    FERRY_TRY(FERRY_VIEW_WRAP(&here, ferry_host_space(), (uint64_t *)value, 1));
    return FERRY_COPY(here, there);
}

ferry_status ferry_hash_map_size(ferry_hash_map map, int64_t *size) {
    if (!size) return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the address for the hash map's size is NULL");
    return read_map_counter(map, FERRY_IMPL_MAP_STORED, size);
}

ferry_status ferry_hash_map_check(ferry_hash_map map) {
    int64_t refused = 0;
    FERRY_TRY(read_map_counter(map, FERRY_IMPL_MAP_REFUSED, &refused));
    if (!refused) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_LIMIT,
                      "the hash map '%s' is full at %llu keys, and has refused others; create it "
                      "with a larger capacity",
                      FERRY_VIEW_LABEL(map.ferry_impl_words),
                      (unsigned long long)map.ferry_impl_capacity);
}
