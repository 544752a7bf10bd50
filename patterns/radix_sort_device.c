// The radix sort on a device. One kernel counts the digits of all passes, and each pass that
// changes anything is then one more; see radix_tile.h.
#include "radix_tile.h"

enum {
    MOST_KEY_BYTES = 8,
    COUNTING_BATCH = 8, // Keys that a thread loads at once.
    COUNTING_PARTS = 16, // For each multiprocessor.
    LONGEST_COUNTING_PART = 1 << 30, // For 32-bit counters.
};

// The two common cases have kernels of their own, and two more serve the rest.
#define NARROW_KEYS ((ferry_impl_radix_shape){.items = 32, .key_size = 4, .packed = true})
#define NARROW_PAIRS \
    ((ferry_impl_radix_shape){.items = 28, .key_size = 4, .packed = true, .has_values = true})
#define ANY_NARROW ((ferry_impl_radix_shape){.items = 16, .has_values = true})
#define ANY_WIDE \
    ((ferry_impl_radix_shape){.items = 16, .wide = true, .key_size = 8, .has_values = true})

typedef struct {
    uint32_t ticket;
    uint64_t places[MOST_KEY_BYTES][FERRY_IMPL_RADIX]; // For each pass: first counts, then places.
} radix_totals;

typedef struct {
    radix_totals totals;
    uint64_t later_places[2][FERRY_IMPL_RADIX]; // From one launch of a pass to the next.
    uint32_t records[];
} radix_books;

// A block for each tile. FERRY_PARALLEL_TEAMS would wrap the tile in a loop, out of which the
// compiler hoists addresses into registers.
#define LAUNCH_RADIX_TILES(call, launch, shape)                                                \
    FERRY_IMPL_OPEN_LAUNCH((void)0)                                                            \
    FERRY_IMPL_PLAN(FERRY_IMPL_PATTERN_FOR, (call)->space,                                     \
                    FERRY_IMPL_PICK(ferry_impl_range, FERRY_RANGE(tile, 0, (launch).tiles), ), \
                    (ferry_list), FERRY_IMPL_PICK(ferry_option, FERRY_IMPL_PART_OF(call), ),   \
                    ((void)0))                                                                 \
    FERRY_IMPL_LET(ferry_impl_launch_.blocks = (launch).tiles,                                 \
                   ferry_impl_launch_.block_size = FERRY_IMPL_RADIX_BLOCK,                     \
                   ferry_impl_launch_.shared_bytes = ferry_impl_radix_shared_bytes(shape))     \
    FERRY_IMPL_FORK(FERRY_IMPL_PATTERN_FOR)                                                    \
    FERRY_IMPL_END_LAYERS ferry_impl_radix_tile(&(launch), shape)

static void sort_narrow_keys(ferry_impl_call *call, const ferry_impl_radix_launch launch) {
    LAUNCH_RADIX_TILES(call, launch, NARROW_KEYS);
}

static void sort_narrow_pairs(ferry_impl_call *call, const ferry_impl_radix_launch launch) {
    LAUNCH_RADIX_TILES(call, launch, NARROW_PAIRS);
}

static void sort_any_narrow(ferry_impl_call *call, const ferry_impl_radix_launch launch) {
    LAUNCH_RADIX_TILES(call, launch, ANY_NARROW);
}

static void sort_any_wide(ferry_impl_call *call, const ferry_impl_radix_launch launch) {
    LAUNCH_RADIX_TILES(call, launch, ANY_WIDE);
}

typedef struct {
    void (*run)(ferry_impl_call *call, ferry_impl_radix_launch launch);
    ferry_impl_radix_shape shape;
} radix_kernel;

static radix_kernel radix_kernel_for(const ferry_impl_radix_sort *sort) {
    const ferry_impl_sequence keys = sort->users.keys, values = sort->users.values;
    if (keys.size == 8) return (radix_kernel){sort_any_wide, ANY_WIDE};
    if (keys.size != 4 || keys.stride != 4) return (radix_kernel){sort_any_narrow, ANY_NARROW};
    if (values.size == 0) return (radix_kernel){sort_narrow_keys, NARROW_KEYS};
    if (values.size == 4 && values.alignment == 4 && values.stride == 4)
        return (radix_kernel){sort_narrow_pairs, NARROW_PAIRS};
    return (radix_kernel){sort_any_narrow, ANY_NARROW};
}

static int64_t radix_tile_length(const ferry_impl_radix_sort *sort) {
    return radix_kernel_for(sort).shape.items * FERRY_IMPL_RADIX_BLOCK;
}

int64_t ferry_impl_radix_device_bytes(ferry_impl_radix_sort *sort) {
    const int64_t tile_length = radix_tile_length(sort);
    sort->tiles_per_launch =
        ferry_impl_least(ferry_impl_divide_up(sort->from.keys.length, tile_length),
                         (FERRY_IMPL_RECORD_RUNNING - 1) / tile_length);
    return (int64_t)sizeof(radix_books) +
           sort->tiles_per_launch * FERRY_IMPL_RADIX * (int64_t)sizeof(uint32_t);
}

FERRY_IMPL_INLINE void count_key_batches(ferry_impl_sequence keys, ferry_impl_key_order order,
                                         int64_t first, int64_t end, uint32_t *counters, int size) {
    for (; first < end; first += COUNTING_BATCH * FERRY_IMPL_RADIX_BLOCK) {
        const ferry_impl_strided_words words =
            ferry_impl_words_of(keys, first, end, FERRY_IMPL_RADIX_BLOCK, COUNTING_BATCH);
        uint64_t bits[COUNTING_BATCH];
        ferry_impl_load_sized(bits, COUNTING_BATCH, words, size);
        FERRY_IMPL_UNROLL_ON_GPU
        for (int n = 0; n < COUNTING_BATCH; n++) {
            const uint64_t code = ferry_impl_encode_key(order, bits[n], size == 8);
            for (int byte = 0; byte < size && n < words.present; byte++)
                ferry_impl_tally(&counters[byte * FERRY_IMPL_RADIX +
                                           ferry_impl_radix_digit(
                                               code, byte * FERRY_IMPL_RADIX_BITS, size == 8)]);
        }
    }
}

// Also clears the records.
static void count_all_digits(ferry_impl_call *call, const ferry_impl_radix_sort *sort) {
    const ferry_impl_sequence keys = sort->from.keys;
    const ferry_impl_key_order order = sort->order;
    radix_books *const books = (radix_books *)sort->bookkeeping;
    const int64_t batch = COUNTING_BATCH * FERRY_IMPL_RADIX_BLOCK, tiles = sort->tiles_per_launch;
    const int64_t wanted = ferry_impl_call_parts(call, keys.length, 4 * batch, COUNTING_PARTS);
    const int64_t part_length = ferry_impl_least(
        ferry_impl_divide_up(keys.length, wanted * batch) * batch, LONGEST_COUNTING_PART);
    const int64_t parts = ferry_impl_divide_up(keys.length, part_length);
    FERRY_PARALLEL_TEAMS(call->space, FERRY_RANGE(part, 0, parts), FERRY_TEAM(team),
                         FERRY_TEAM_SIZE(FERRY_IMPL_RADIX_BLOCK), FERRY_IMPL_PART_OF(call),
                         FERRY_SCRATCH(uint32_t, counters, keys.size *FERRY_IMPL_RADIX)) {
        const int digit = ferry_team_rank(team), size = (int)keys.size;
        for (int64_t tile = part; tile < tiles; tile += parts)
            books->records[tile * FERRY_IMPL_RADIX + digit] = 0;
        for (int byte = 0; byte < size; byte++) counters.data[byte * FERRY_IMPL_RADIX + digit] = 0;
        ferry_team_barrier(team);
        const int64_t first = part * part_length + digit;
        const int64_t end = ferry_impl_least((part + 1) * part_length, keys.length);
        if (size == 8) count_key_batches(keys, order, first, end, counters.data, 8);
        if (size == 4) count_key_batches(keys, order, first, end, counters.data, 4);
        if (size < 4) count_key_batches(keys, order, first, end, counters.data, size == 2 ? 2 : 1);
        ferry_team_barrier(team);
        for (int byte = 0; byte < size; byte++)
            FERRY_ATOMIC_ADD(&books->totals.places[byte][digit],
                             counters.data[byte * FERRY_IMPL_RADIX + digit]);
    }
}

// Turns one pass's counts into places. Returns false if all keys have one digit.
FERRY_IMPL_INLINE bool place_counted_digits(uint64_t *counts, int64_t length) {
    bool differ = true;
    uint64_t next = 0;
    for (int digit = 0; digit < FERRY_IMPL_RADIX; digit++) {
        const uint64_t count = counts[digit];
        counts[digit] = next;
        next += count;
        differ &= count != (uint64_t)length;
    }
    return differ;
}

// `launch` carries the ticket and the tag from pass to pass.
static void run_radix_pass(ferry_impl_call *call, const ferry_impl_radix_sort *sort, int byte,
                           ferry_impl_radix_launch *launch) {
    radix_books *const books = (radix_books *)sort->bookkeeping;
    const int64_t tile_length = radix_tile_length(sort);
    const int64_t tiles = ferry_impl_divide_up(sort->from.keys.length, tile_length);
    launch->from = sort->from;
    launch->to = sort->to;
    launch->shift = byte * FERRY_IMPL_RADIX_BITS;
    launch->places = books->totals.places[byte];
    for (int64_t done = 0; done < tiles && call->status == FERRY_OK; done += launch->tiles) {
        launch->start = done * tile_length;
        launch->tiles = (uint32_t)ferry_impl_least(tiles - done, sort->tiles_per_launch);
        launch->tag = launch->tag % FERRY_IMPL_RECORD_TAGS + 1;
        launch->next_places = books->later_places[done / sort->tiles_per_launch % 2];
        radix_kernel_for(sort).run(call, *launch);
        launch->places = launch->next_places;
        launch->first_ticket += launch->tiles;
    }
}

enum { LONGEST_BLIND_SORT = 1 << 20 };

static void place_digits_on_device(ferry_impl_call *call, radix_totals *totals, int key_bytes) {
    FERRY_PARALLEL_FOR(call->space, FERRY_RANGE(byte, 0, key_bytes), FERRY_IMPL_PART_OF(call)) {
        place_counted_digits(totals->places[byte], 0);
    }
}

void ferry_impl_radix_on_device(ferry_impl_call *call, ferry_impl_radix_sort *sort) {
    radix_books *const books = (radix_books *)sort->bookkeeping;
    const int key_bytes = (int)sort->from.keys.size;
    radix_totals totals = {0};
    const size_t bytes =
        offsetof(radix_totals, places) + (size_t)key_bytes * sizeof totals.places[0];
    if (!ferry_impl_call_upload(call, &books->totals, &totals, bytes)) return;
    count_all_digits(call, sort);
    // Reading the counts shows which passes can be skipped. For a long view that is worth a wait.
    bool is_skipped[MOST_KEY_BYTES] = {false};
    if (ferry_impl_call_defers(call) && sort->from.keys.length <= LONGEST_BLIND_SORT) {
        place_digits_on_device(call, &books->totals, key_bytes);
    } else if (ferry_impl_call_download(call, &totals, &books->totals, bytes)) {
        for (int byte = 0; byte < key_bytes; byte++)
            is_skipped[byte] = !place_counted_digits(totals.places[byte], sort->from.keys.length);
        ferry_impl_call_upload(call, &books->totals, &totals, bytes);
    }
    if (call->status != FERRY_OK) return;

    ferry_impl_radix_launch launch = {
        .order = sort->order, .records = books->records, .ticket = &books->totals.ticket};
    for (int byte = 0; byte < key_bytes; byte++) {
        if (is_skipped[byte]) continue;
        run_radix_pass(call, sort, byte, &launch);
        ferry_impl_radix_exchange(sort);
    }
}
