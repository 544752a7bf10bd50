// One block's work in a pass of the radix sort, after Adinets and Merrill's Onesweep (2022).
//
// The block counts its tile's digits and publishes the counts. It then sorts the tile by digit in
// shared memory, learns from earlier tiles' records where each digit's elements go, and writes them
// there in runs. So a pass reads and writes each element once.
#ifndef FERRY_PATTERNS_RADIX_TILE_H
#define FERRY_PATTERNS_RADIX_TILE_H

#include "radix_sort.h"
#include "words.h"

// A record is a count of one digit, under the tag of the launch that wrote it. Tags go round 1, 2,
// 3, and every launch but a pass's last rewrites all records, so old ones need no clearing.
enum {
    FERRY_IMPL_RECORD_BITS = 29,
    FERRY_IMPL_RECORD_RUNNING = 1 << FERRY_IMPL_RECORD_BITS, // It counts the earlier tiles too.
    FERRY_IMPL_RECORD_TAG_SHIFT = FERRY_IMPL_RECORD_BITS + 1,
    FERRY_IMPL_RECORD_TAGS = 3,
};

enum {
    FERRY_IMPL_RADIX_BLOCK = FERRY_IMPL_RADIX, // A thread for each digit.
    FERRY_IMPL_RADIX_WARPS = FERRY_IMPL_RADIX_BLOCK / 32, // At most.
    FERRY_IMPL_RADIX_MOST_ITEMS = 32,
    FERRY_IMPL_RADIX_LOOK = 2, // Records that a thread reads at once.
};

// One launch: a pass over as many tiles as a record can count.
typedef struct {
    ferry_impl_radix_buffer from, to;
    ferry_impl_key_order order;
    int64_t start;
    const uint64_t *places; // Where this launch's first element with each digit goes.
    uint64_t *next_places; // The same for the next launch.
    uint32_t *records, *ticket;
    uint32_t first_ticket, tiles, tag;
    int32_t shift;
} ferry_impl_radix_launch;

// What a kernel knows as constants. A key size of 0 is left to the launch.
typedef struct {
    int items; // For each thread.
    bool wide; // Keys have 8 bytes.
    int key_size;
    bool packed; // The views are contiguous, and any values have the keys' size.
    bool has_values;
} ferry_impl_radix_shape;

typedef struct {
    uint32_t tile;
    uint32_t warp_totals[FERRY_IMPL_RADIX_WARPS + 3];
    int64_t place[FERRY_IMPL_RADIX]; // In the output, less the place in the sorted tile.
    uint32_t count[FERRY_IMPL_RADIX_WARPS][FERRY_IMPL_RADIX]; // Later, the next place in the tile.
    uint64_t staged[];
} ferry_impl_radix_shared;

FERRY_IMPL_INLINE int ferry_impl_staged_size(ferry_impl_radix_shape shape) {
    return shape.wide || (shape.has_values && !shape.packed) ? 8 : 4;
}

FERRY_IMPL_INLINE int ferry_impl_radix_shared_bytes(ferry_impl_radix_shape shape) {
    return (int)sizeof(ferry_impl_radix_shared) +
           shape.items * FERRY_IMPL_RADIX_BLOCK * ferry_impl_staged_size(shape);
}

#if FERRY_IMPL_GPU_PASS
typedef struct {
    ferry_impl_radix_shape shape;
    const ferry_impl_radix_launch *launch;
    ferry_impl_radix_shared *shared;
    uint32_t number;
    int shift;
    int64_t start;
    int length;
} radix_tile;

FERRY_IMPL_INLINE void stage_word(radix_tile tile, uint32_t place, uint64_t word, int size) {
    ferry_impl_store_bits((char *)tile.shared->staged + place * (uint32_t)size, size, word);
}

// The staged word that this thread writes out as its item `item`.
FERRY_IMPL_INLINE uint64_t staged_word(radix_tile tile, int item, int size) {
    const int place = item * FERRY_IMPL_RADIX_BLOCK + ferry_impl_thread();
    return ferry_impl_load_bits((char *)tile.shared->staged + place * size, size);
}

// Tiles go by ticket, so that a tile waits only for blocks that have started.
FERRY_IMPL_INLINE radix_tile take_radix_tile(const ferry_impl_radix_launch *launch,
                                             ferry_impl_radix_shape shape,
                                             ferry_impl_radix_shared *shared) {
    if (ferry_impl_thread() == 0)
        shared->tile = FERRY_ATOMIC_ADD(launch->ticket, 1) - launch->first_ticket;
    FERRY_IMPL_UNROLL_ON_GPU
    for (int warp = 0; warp < FERRY_IMPL_RADIX_WARPS; warp++)
        shared->count[warp][ferry_impl_thread()] = 0;
    ferry_impl_sync_block();
    const int capacity = shape.items * FERRY_IMPL_RADIX_BLOCK;
    const int64_t start = launch->start + (int64_t)shared->tile * capacity;
    return (radix_tile){shape,
                        launch,
                        shared,
                        shared->tile,
                        launch->shift,
                        start,
                        (int)ferry_impl_least(launch->from.keys.length - start, capacity)};
}

FERRY_IMPL_INLINE ferry_impl_sequence as_shaped(radix_tile tile, ferry_impl_sequence sequence) {
    if (tile.shape.packed) sequence.stride = tile.shape.key_size;
    return sequence;
}

// A warp holds a stretch of the tile, with adjacent elements in adjacent lanes.
FERRY_IMPL_INLINE ferry_impl_strided_words held_words(radix_tile tile,
                                                      ferry_impl_sequence sequence) {
    const int width = ferry_impl_warp_width();
    return ferry_impl_words_of(as_shaped(tile, sequence),
                               tile.start + ferry_impl_warp() * width * tile.shape.items +
                                   ferry_impl_lane(),
                               tile.start + tile.length, width, tile.shape.items);
}

// Places past the end get the greatest code, so they sort to the end of the tile.
FERRY_IMPL_INLINE void load_codes(radix_tile tile, uint64_t *codes) {
    const ferry_impl_radix_shape shape = tile.shape;
    const ferry_impl_strided_words words = held_words(tile, tile.launch->from.keys);
    const ferry_impl_key_order order = tile.launch->order;
    ferry_impl_load_words(codes, shape.items, words, shape.key_size);
    FERRY_IMPL_UNROLL_ON_GPU
    for (int item = 0; item < shape.items; item++)
        codes[item] = ferry_impl_encode_key(order, codes[item], shape.wide);
    if (tile.length == shape.items * FERRY_IMPL_RADIX_BLOCK) return;
    FERRY_IMPL_UNROLL_ON_GPU
    for (int item = 0; item < shape.items; item++)
        if (item >= words.present) codes[item] = shape.wide ? UINT64_MAX : UINT32_MAX;
}

FERRY_IMPL_INLINE uint32_t digit_in(radix_tile tile, uint64_t code) {
    return ferry_impl_radix_digit(code, tile.shift, tile.shape.wide);
}

FERRY_IMPL_INLINE uint32_t *digit_record(radix_tile tile, uint32_t number) {
    return tile.launch->records + (size_t)number * FERRY_IMPL_RADIX + ferry_impl_thread();
}

FERRY_IMPL_INLINE void publish_digit(radix_tile tile, uint32_t count, bool is_running) {
    FERRY_ATOMIC_STORE(digit_record(tile, tile.number),
                       tile.launch->tag << FERRY_IMPL_RECORD_TAG_SHIFT |
                           (is_running ? FERRY_IMPL_RECORD_RUNNING : 0) | count);
}

// Counts and publishes the tile's digits. Returns the count of this thread's digit.
FERRY_IMPL_INLINE uint32_t count_digits(radix_tile tile, const uint64_t *codes) {
    uint32_t *const counters = tile.shared->count[ferry_impl_warp()];
    FERRY_IMPL_UNROLL_ON_GPU
    for (int item = 0; item < tile.shape.items; item++)
        ferry_impl_tally(&counters[digit_in(tile, codes[item])]);
    ferry_impl_sync_block();
    uint32_t count = 0;
    FERRY_IMPL_UNROLL_ON_GPU
    for (int warp = 0; warp < FERRY_IMPL_RADIX_WARPS; warp++)
        count += tile.shared->count[warp][ferry_impl_thread()];
    publish_digit(tile, count, tile.number == 0);
    return count;
}

// Turns the warps' counts into places in the sorted tile. Returns the first of this thread's digit.
FERRY_IMPL_INLINE uint32_t place_warps(radix_tile tile, uint32_t count) {
    const int width = ferry_impl_warp_width(), lane = ferry_impl_lane();
    uint32_t through = count, earlier = 0;
    for (int distance = 1; distance < width; distance *= 2) {
        ferry_impl_shuffle(&earlier, &through, sizeof through, lane - distance, width);
        if (lane >= distance) through += earlier;
    }
    if (lane == width - 1) tile.shared->warp_totals[ferry_impl_warp()] = through;
    ferry_impl_sync_block();
    uint32_t first = through - count;
    FERRY_IMPL_UNROLL_ON_GPU
    for (int warp = 0; warp < FERRY_IMPL_RADIX_WARPS; warp++)
        if (warp < ferry_impl_warp()) first += tile.shared->warp_totals[warp];
    uint32_t next = first;
    FERRY_IMPL_UNROLL_ON_GPU
    for (int warp = 0; warp < FERRY_IMPL_RADIX_WARPS; warp++) {
        uint32_t *counter = &tile.shared->count[warp][ferry_impl_thread()];
        const uint32_t here = *counter;
        *counter = next;
        next += here;
    }
    ferry_impl_sync_block();
    return first;
}

// Stages the codes in the order of their digits, and packs their places two to a word.
FERRY_IMPL_INLINE void rank_codes(radix_tile tile, const uint64_t *codes, uint32_t *ranks) {
    const int width = ferry_impl_warp_width();
    const uint64_t lanes = ferry_impl_group_lanes(width);
    const uint64_t lower_lanes = (UINT64_C(1) << ferry_impl_lane()) - 1;
    uint32_t *const next = tile.shared->count[ferry_impl_warp()];
    FERRY_IMPL_UNROLL_ON_GPU
    for (int item = 0; item < tile.shape.items; item++) {
        const uint32_t digit = digit_in(tile, codes[item]);
        const uint64_t peers = ferry_impl_match_byte(digit);
        const uint32_t rank = next[digit] + (uint32_t)__builtin_popcountll(peers & lower_lanes);
        ferry_impl_sync_lanes(lanes);
        if (!(peers & ~lower_lanes << 1)) next[digit] = rank + 1; // The last peer.
        ferry_impl_sync_lanes(lanes);
        stage_word(tile, rank, codes[item], tile.shape.wide ? 8 : 4);
        ranks[item / 2] = (item % 2 ? ranks[item / 2] : 0) | rank << item % 2 * 16;
    }
}

// Returns how many elements with this thread's digit the launch's earlier tiles hold.
FERRY_IMPL_INLINE uint32_t count_earlier_tiles(radix_tile tile) {
    const uint32_t *const column = digit_record(tile, 0), tag = tile.launch->tag;
    uint32_t sum = 0;
    for (uint32_t unread = tile.number; unread > 0;) {
        uint32_t records[FERRY_IMPL_RADIX_LOOK];
        FERRY_IMPL_UNROLL_ON_GPU
        for (uint32_t n = 0; n < FERRY_IMPL_RADIX_LOOK; n++)
            records[n] =
                FERRY_ATOMIC_LOAD(&column[(unread > n ? unread - 1 - n : 0) * FERRY_IMPL_RADIX]);
        bool is_ready = true;
        FERRY_IMPL_UNROLL_ON_GPU
        for (int n = 0; n < FERRY_IMPL_RADIX_LOOK; n++) {
            is_ready &= unread > 0 && records[n] >> FERRY_IMPL_RECORD_TAG_SHIFT == tag;
            sum += is_ready ? records[n] % FERRY_IMPL_RECORD_RUNNING : 0;
            if (is_ready) unread = records[n] & FERRY_IMPL_RECORD_RUNNING ? 0 : unread - 1;
        }
        if (!is_ready && unread > 0) ferry_impl_pause();
    }
    return sum;
}

FERRY_IMPL_INLINE void find_output_places(radix_tile tile, uint32_t count, uint32_t first) {
    const int digit = ferry_impl_thread();
    const uint64_t launch_place = tile.launch->places[digit];
    const uint32_t earlier = count_earlier_tiles(tile);
    publish_digit(tile, earlier + count, true);
    tile.shared->place[digit] = (int64_t)(launch_place + earlier - first);
    if (tile.number == tile.launch->tiles - 1)
        tile.launch->next_places[digit] = launch_place + earlier + count;
    ferry_impl_sync_block();
}

// A whole tile's stores need no test, and so no branch between them.
FERRY_IMPL_INLINE bool is_whole(radix_tile tile) {
    return tile.shape.packed && tile.length == tile.shape.items * FERRY_IMPL_RADIX_BLOCK;
}

// Where this thread's item 0 would go, if it had this digit.
FERRY_IMPL_INLINE int64_t output_place(radix_tile tile, uint32_t digit) {
    return tile.shared->place[digit] + ferry_impl_thread();
}

FERRY_IMPL_INLINE void store_item(radix_tile tile, bool whole, ferry_impl_sequence to, int item,
                                  int64_t place, uint64_t word, int size) {
    const int before = item * FERRY_IMPL_RADIX_BLOCK;
    if (whole || ferry_impl_thread() < tile.length - before)
        ferry_impl_store_bits(ferry_impl_item_at(to, place + before), size, word);
}

// The values need their keys' digits again. The counters are free by then, and registers are not.
FERRY_IMPL_INLINE uint8_t *noted_digit(radix_tile tile, int item) {
    return (uint8_t *)tile.shared->count + item * FERRY_IMPL_RADIX_BLOCK + ferry_impl_thread();
}

FERRY_IMPL_INLINE void store_keys(radix_tile tile, bool whole) {
    const ferry_impl_radix_shape shape = tile.shape;
    const ferry_impl_sequence to = as_shaped(tile, tile.launch->to.keys);
    const ferry_impl_key_order order = tile.launch->order;
    FERRY_IMPL_UNROLL_ON_GPU
    for (int item = 0; item < shape.items; item++) {
        const uint64_t code = staged_word(tile, item, shape.wide ? 8 : 4);
        const uint32_t digit = digit_in(tile, code);
        const int64_t place = output_place(tile, digit);
        if (shape.has_values) *noted_digit(tile, item) = (uint8_t)digit;
        store_item(tile, whole, to, item, place, ferry_impl_decode_key(order, code, shape.wide),
                   shape.key_size);
    }
}

FERRY_IMPL_INLINE void store_value_words(radix_tile tile, bool whole, int64_t offset, int size) {
    ferry_impl_sequence to = as_shaped(tile, tile.launch->to.values);
    to.data += offset;
    FERRY_IMPL_UNROLL_ON_GPU
    for (int item = 0; item < tile.shape.items; item++)
        store_item(tile, whole, to, item, output_place(tile, *noted_digit(tile, item)),
                   staged_word(tile, item, size), size);
}

// Sends a word of each value along its key's path.
FERRY_IMPL_INLINE void forward_value_words(radix_tile tile, const uint32_t *ranks,
                                           const uint64_t *words, int64_t offset, int size) {
    ferry_impl_sync_block();
    FERRY_IMPL_UNROLL_ON_GPU
    for (int item = 0; item < tile.shape.items; item++)
        stage_word(tile, ranks[item / 2] >> item % 2 * 16 & 0xffff, words[item], size);
    ferry_impl_sync_block();
    if (is_whole(tile))
        store_value_words(tile, true, offset, size);
    else
        store_value_words(tile, false, offset, size);
}

// Moves the values in words of `size` bytes.
FERRY_IMPL_INLINE void move_value_words(radix_tile tile, const uint32_t *ranks, int size) {
    for (int64_t offset = 0; offset < tile.launch->from.values.size; offset += size) {
        ferry_impl_strided_words held = held_words(tile, tile.launch->from.values);
        uint64_t words[FERRY_IMPL_RADIX_MOST_ITEMS];
        held.first += offset;
        ferry_impl_load_sized(words, tile.shape.items, held, size);
        forward_value_words(tile, ranks, words, offset, size);
    }
}

FERRY_IMPL_INLINE void move_values(radix_tile tile, const uint32_t *ranks) {
    const int alignment = tile.launch->from.values.alignment;
    if (alignment >= 8)
        move_value_words(tile, ranks, 8);
    else if (alignment == 4)
        move_value_words(tile, ranks, 4);
    else
        move_value_words(tile, ranks, 1);
}

FERRY_IMPL_INLINE void ferry_impl_radix_tile(const ferry_impl_radix_launch *launch,
                                             ferry_impl_radix_shape shape) {
    uint64_t codes[FERRY_IMPL_RADIX_MOST_ITEMS];
    uint32_t ranks[FERRY_IMPL_RADIX_MOST_ITEMS / 2];
    if (shape.key_size == 0) shape.key_size = (int)launch->from.keys.size;
    __builtin_assume(shape.wide || shape.key_size != 8);
    radix_tile tile = take_radix_tile(launch, shape, (void *)ferry_impl_shared());
    load_codes(tile, codes);
    const uint32_t count = count_digits(tile, codes);
    const uint32_t first = place_warps(tile, count);
    // Read again, or the compiler keeps every digit that it counted in a register.
    tile.shift = *(const volatile int32_t *)&launch->shift;
    rank_codes(tile, codes, ranks);
    // The codes have left their registers, and the values can be on their way during the wait.
    const bool loads_values_early = shape.has_values && shape.packed;
    if (loads_values_early)
        ferry_impl_load_sized(codes, shape.items, held_words(tile, launch->from.values),
                              shape.key_size);
    find_output_places(tile, count, first);
    if (is_whole(tile))
        store_keys(tile, true);
    else
        store_keys(tile, false);
    if (loads_values_early)
        forward_value_words(tile, ranks, codes, 0, shape.key_size);
    else if (shape.has_values)
        move_values(tile, ranks);
}

#else
// The host has a sort of its own.
FERRY_IMPL_INLINE void ferry_impl_radix_tile(const ferry_impl_radix_launch *launch,
                                             ferry_impl_radix_shape shape) {
    (void)launch, (void)shape;
}
#endif

#endif
