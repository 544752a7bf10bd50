// What the library tells a kernel about its launch. A kernel captures it by value, like a view.
#ifndef FERRY_IMPL_WORK_H
#define FERRY_IMPL_WORK_H

#include <ferry/impl/compiler.h>

enum {
    FERRY_IMPL_MAX_RANGES = 6,
    FERRY_IMPL_MAX_REDUCERS = 12,
    FERRY_IMPL_BLOCK = 256, // Threads in a GPU block, unless a team asks for more.
    FERRY_IMPL_MAX_BLOCK = 1024,
    // A block's shared memory starts with a few flags, then the area through which its warps
    // exchange values, a piece at a time. Scratch views and array reducers come after that.
    FERRY_IMPL_FLAG_BYTES = 64,
    FERRY_IMPL_PIECE_BYTES = 32,
    FERRY_IMPL_RESERVED_SHARED = FERRY_IMPL_FLAG_BYTES + 32 * FERRY_IMPL_PIECE_BYTES,
    FERRY_IMPL_MAX_SHARED = 48 * 1024, // What Ferry uses unasked; more leaves room for few blocks.
    FERRY_IMPL_SCAN_GROUP = 32, // Tiles of a scan that are summed together.
};

// One range. In an array of them, the fastest range comes first.
typedef struct {
    int64_t begin, extent, step; // The extent counts indices.
} ferry_impl_span;

// A length above INT64_MAX gives a negative extent. A launch reports that, and a step below 1.
FERRY_IMPL_INLINE ferry_impl_span ferry_impl_span_of(int64_t begin, int64_t end, int64_t step) {
    const int64_t length = end > begin ? (int64_t)((uint64_t)end - (uint64_t)begin) : 0;
    if (step == 1 || length <= 0) return (ferry_impl_span){begin, length, step};
    return (ferry_impl_span){
        begin, step > 0 ? (int64_t)((uint64_t)(length - 1) / (uint64_t)step) + 1 : 0, step};
}

// How GPU blocks cover one range: `tiles` of them, each `width` threads wide.
typedef struct {
    uint32_t tiles, width;
    uint32_t multiplier, shift; // n / tiles == n * multiplier >> shift, for n below 2^31.
    uint32_t reciprocal; // n / width == n * reciprocal >> 16, for a thread's number.
} ferry_impl_tiling;

// How they cover the slowest range, along which each thread takes several indices.
typedef struct {
    uint32_t width; // In threads, and so the step between a thread's indices.
    int32_t repeats; // The indices that a thread takes in a whole tile.
    uint32_t whole_tiles;
    int32_t
        last_repeats; // In the tile after those, where the first `longer` threads take one more.
    uint32_t longer;
} ferry_impl_strip;

// How the threads of a reduction that keeps its order cover the ranges; see impl/ordered.h. Each
// row along the fastest range is cut into runs.
typedef struct {
    int64_t runs, runs_in_row;
    int64_t runs_in_round; // For each thread.
    int64_t rounds;
    int64_t length; // Of a run, unless it ends its row.
} ferry_impl_rounds;

// Only a reduction over several ranges may have more tiles than it can keep partial results.
FERRY_IMPL_INLINE bool ferry_impl_has_block_for_each_tile(int rank, bool reduces) {
    return rank == 1 || !reduces;
}

// Where one reducer's values go.
typedef struct {
    unsigned char *partials; // One for each block or host part, `stride` bytes apart.
    void *result;
    int64_t stride;
    int64_t length; // Elements in an array reducer.
    unsigned char *copies; // An array reducer's per-thread copies; NULL if in shared memory.
    int64_t shared_offset;
} ferry_impl_slot;

// See impl/long_sum.h. The digits reach from the least subnormal to 2^77 times the greatest double.
enum { FERRY_IMPL_DIGITS = 68 };
struct ferry_exact_sum {
    int64_t ferry_impl_digit[FERRY_IMPL_DIGITS];
    uint64_t ferry_impl_seen;
};

// Words that blocks meet at. Each kernel leaves them ready for the next.
typedef struct {
    uint64_t ticket; // A scan's epoch in the high half, and its next tile in the low half.
    uint64_t barrier; // Its top bit flips each time that all blocks have come to it.
    uint64_t arrived; // Blocks that have stored their partial results.
    struct ferry_exact_sum tally[FERRY_IMPL_MAX_REDUCERS]; // What blocks add exact sums to.
} ferry_impl_counters;

typedef struct {
    int64_t count; // Indices in all the ranges together.
    ferry_impl_span span[FERRY_IMPL_MAX_RANGES];
    uint32_t tiles; // Of the whole launch, on a GPU.
    uint32_t skew; // How far before the fastest range its first tile starts.
    ferry_impl_strip strip;
    ferry_impl_tiling tiling[FERRY_IMPL_MAX_RANGES - 1];
    ferry_impl_rounds ordered;
    ferry_impl_counters *counters;
    uint64_t *status; // What a scan's tiles publish.
    int64_t team_size;
    unsigned char *meeting; // Where the blocks, or host threads, of a fused launch exchange values.
    unsigned char *scratch[2]; // By level; the near level is NULL if it is in shared memory.
    int64_t scratch_bytes[2]; // For each team.
    ferry_impl_slot slot[FERRY_IMPL_MAX_REDUCERS];
} ferry_impl_work;

// One call of the kernel by a host thread. A host launch is cut into a fixed number of parts, so
// that its result does not depend on how many threads OpenMP grants.
typedef struct {
    int part, parts;
    int pass; // A scan's first pass sums each part, and its second is final.
    int thread, threads;
    bool on_host;
    bool unused[3]; // Padding would defeat the comparison of one launch's arguments with the last.
} ferry_impl_chunk;

// Where the host threads of a fused launch meet.
typedef struct {
    uint64_t barrier;
    char own_cache_line[120];
    const void *value[]; // What each thread offers.
} ferry_impl_meeting;

// Indices that each GPU thread of a scan takes. Odd, so that no two lanes share a memory bank, and
// for small values just past a multiple of the indices that the plug-in overlaps.
#define FERRY_IMPL_SCAN_ITEMS(size) \
    ((size) <= 4 ? 29 : (size) <= 8 ? 17 : (size) <= 16 ? 7 : (size) <= 32 ? 3 : 1)

#endif
