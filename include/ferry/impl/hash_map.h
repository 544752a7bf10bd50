// The table behind ferry_hash_map: open addressing with linear probing, at most two thirds full.
//
// A slot's word is its key, or 0 while it is free. So the key 0 has a slot of its own, after the
// table, whose word is 1 once it is taken. The counters come after that.
#ifndef FERRY_IMPL_HASH_MAP_H
#define FERRY_IMPL_HASH_MAP_H

#include <ferry/atomic.h>
#include <ferry/view.h>

struct ferry_hash_map {
    FERRY_VIEW(uint64_t, 1) ferry_impl_words;
    uint64_t ferry_impl_capacity;
    uint64_t ferry_impl_mask; // The table has mask + 1 slots, a power of two.
};

// By their distance from the table's last slot. A cache line keeps them away from it.
enum {
    FERRY_IMPL_MAP_ZERO_KEY = 1,
    FERRY_IMPL_MAP_RESERVED = 17, // The keys that are stored, and those that a thread is storing.
    FERRY_IMPL_MAP_STORED,
    FERRY_IMPL_MAP_REFUSED, // Not 0 once a key has been refused.
    FERRY_IMPL_MAP_END,
};

FERRY_IMPL_INLINE uint64_t *ferry_impl_map_counter(struct ferry_hash_map map, int which) {
    return map.ferry_impl_words.data + map.ferry_impl_mask + which;
}

// Where the search for a key starts. The hash is the last step of SplitMix64.
FERRY_IMPL_INLINE uint64_t ferry_impl_map_home(struct ferry_hash_map map, uint64_t key) {
    if (key == 0) return map.ferry_impl_mask + FERRY_IMPL_MAP_ZERO_KEY;
    key = (key ^ key >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    key = (key ^ key >> 27) * UINT64_C(0x94d049bb133111eb);
    return (key ^ key >> 31) & map.ferry_impl_mask;
}

FERRY_IMPL_INLINE uint64_t ferry_impl_map_word(uint64_t key) { return key == 0 ? 1 : key; }

// Moves `*slot` on to the first that holds `word` or is free. Returns whether it holds `word`.
FERRY_IMPL_INLINE bool ferry_impl_map_probe(struct ferry_hash_map map, uint64_t word,
                                            uint64_t *slot) {
    for (;; *slot = (*slot + 1) & map.ferry_impl_mask) {
        const uint64_t found = FERRY_ATOMIC_LOAD(map.ferry_impl_words.data + *slot);
        if (found == word || found == 0) return found != 0;
    }
}

// Tries once to store `word` in a slot that was free. Reserving room first keeps the number of keys
// from passing the capacity. Winner or loser, a thread settles its reservation without a branch:
// where a warp runs in lockstep, the lanes that wait for it could otherwise hold it up for ever.
FERRY_IMPL_INLINE bool ferry_impl_map_claim(struct ferry_hash_map map, uint64_t word,
                                            uint64_t slot) {
    uint64_t *reserved = ferry_impl_map_counter(map, FERRY_IMPL_MAP_RESERVED);
    const bool won = FERRY_ATOMIC_ADD(reserved, 1) < map.ferry_impl_capacity &&
                     FERRY_ATOMIC_COMPARE_EXCHANGE(map.ferry_impl_words.data + slot, 0, word) == 0;
    ferry_memory_fence();
    FERRY_ATOMIC_ADD(reserved + won,
                     2 * (uint64_t)won - 1); // One more stored, or one less reserved.
    return won;
}

typedef enum {
    FERRY_IMPL_MAP_FOUND,
    FERRY_IMPL_MAP_ADDED,
    FERRY_IMPL_MAP_FULL
} ferry_impl_map_outcome;

// While reservations fill the map but some may yet be given up, a thread keeps trying.
FERRY_IMPL_INLINE ferry_impl_map_outcome ferry_impl_map_insert(struct ferry_hash_map map,
                                                               uint64_t word, uint64_t *slot) {
    while (!ferry_impl_map_probe(map, word, slot)) {
        if (FERRY_ATOMIC_LOAD(ferry_impl_map_counter(map, FERRY_IMPL_MAP_RESERVED)) <
            map.ferry_impl_capacity) {
            if (ferry_impl_map_claim(map, word, *slot)) return FERRY_IMPL_MAP_ADDED;
        } else if (FERRY_ATOMIC_LOAD(ferry_impl_map_counter(map, FERRY_IMPL_MAP_STORED)) ==
                   map.ferry_impl_capacity) {
            ferry_memory_fence(); // The last key to be stored may be this one.
            if (ferry_impl_map_probe(map, word, slot)) break;
            FERRY_ATOMIC_STORE(ferry_impl_map_counter(map, FERRY_IMPL_MAP_REFUSED), 1);
            return FERRY_IMPL_MAP_FULL;
        }
    }
    return FERRY_IMPL_MAP_FOUND;
}

#endif
