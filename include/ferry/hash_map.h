/** @file
 *  A hash map of fixed capacity, which all the threads of a space can use at once.
 *
 *  It gives each 64-bit key a slot, which is an index that the key keeps until the map is cleared.
 *  Keep the values in views of your own, of any type, with one element for each slot. */
#ifndef FERRY_IMPL_PUBLIC_HASH_MAP_H
#define FERRY_IMPL_PUBLIC_HASH_MAP_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/hash_map.h>

/** A hash map's handle, which is copied by value, like a view. Its members are private. */
typedef struct ferry_hash_map ferry_hash_map;

/** Returned in place of a slot when the key is absent, or the map is full. */
#define FERRY_NO_SLOT INT64_C(-1)

/** @name On the host
 *  @{ */

/** Makes an empty map for exactly @p capacity keys. Release it with ferry_hash_map_destroy().
 *  @retval FERRY_ERR_ARGUMENT The capacity is negative.
 *  @retval FERRY_ERR_LIMIT The capacity is too large for any memory.
 *  @retval FERRY_ERR_NOMEM The space is full. */
FERRY_IMPL_API ferry_status ferry_hash_map_create(ferry_hash_map *map, ferry_space space,
                                                  const char *label, int64_t capacity);

/** Frees a map, by the rules of FERRY_VIEW_DESTROY. */
FERRY_IMPL_API ferry_status ferry_hash_map_destroy(ferry_hash_map *map);

/** Removes every key, and resets the failure that ferry_hash_map_check() reports. */
FERRY_IMPL_API ferry_status ferry_hash_map_clear(ferry_hash_map map);

/** Sets @p size to the number of keys. */
FERRY_IMPL_API ferry_status ferry_hash_map_size(ferry_hash_map map, int64_t *size);

/** Tells whether every insertion has succeeded.
 *  @retval FERRY_ERR_LIMIT A key was refused because the map was full. */
FERRY_IMPL_API ferry_status ferry_hash_map_check(ferry_hash_map map);

/** @}
 *  @name In the map's space
 *  @{ */

/** The number of slots: more than the capacity, and at most three times it plus two. This function
 *  can also be called on the host. */
FERRY_IMPL_INLINE int64_t ferry_hash_map_slots(ferry_hash_map map) {
    return (int64_t)map.ferry_impl_mask + FERRY_IMPL_MAP_ZERO_KEY + 1;
}

/** Inserts @p key if it is absent, and returns its slot, or FERRY_NO_SLOT if it is absent and the
 *  map is full. Of all the calls for one key, exactly one sets `*is_new` to true. @p is_new may be
 *  NULL. */
FERRY_IMPL_INLINE int64_t ferry_hash_map_insert(ferry_hash_map map, uint64_t key, bool *is_new) {
    uint64_t slot = ferry_impl_map_home(map, key);
    const ferry_impl_map_outcome outcome =
        ferry_impl_map_insert(map, ferry_impl_map_word(key), &slot);
    if (is_new) *is_new = outcome == FERRY_IMPL_MAP_ADDED;
    return outcome == FERRY_IMPL_MAP_FULL ? FERRY_NO_SLOT : (int64_t)slot;
}

/** The slot of @p key, or FERRY_NO_SLOT. */
FERRY_IMPL_INLINE int64_t ferry_hash_map_find(ferry_hash_map map, uint64_t key) {
    uint64_t slot = ferry_impl_map_home(map, key);
    return ferry_impl_map_probe(map, ferry_impl_map_word(key), &slot) ? (int64_t)slot
                                                                      : FERRY_NO_SLOT;
}

/** Returns whether @p slot is occupied, and if so stores its key in `*key`. Loop over the slots to
 *  visit every key. */
FERRY_IMPL_INLINE bool ferry_hash_map_key(ferry_hash_map map, int64_t slot, uint64_t *key) {
    if (slot < 0 || slot >= ferry_hash_map_slots(map)) return false;
    const uint64_t word = FERRY_ATOMIC_LOAD(map.ferry_impl_words.data + slot);
    if (word != 0) *key = (uint64_t)slot > map.ferry_impl_mask ? 0 : word;
    return word != 0;
}

/** @} */

#endif
