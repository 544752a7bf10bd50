// Which indices a thread takes. On both the host and a GPU they come as a series of runs: `trips`
// indices that differ in one range alone, so that the innermost loop is a plain counted one.
#ifndef FERRY_IMPL_WALK_H
#define FERRY_IMPL_WALK_H

#include <ferry/impl/clauses.h>
#include <ferry/impl/gpu.h>
#include <ferry/impl/range.h>
#include <ferry/impl/view_access.h>
#include <ferry/impl/work.h>

// One index of a loop nest, as an offset into each range.
typedef struct {
    int64_t offset[FERRY_IMPL_MAX_RANGES];
} ferry_impl_point;

// A point's position in the order of a serial loop nest.
FERRY_IMPL_INLINE int64_t ferry_impl_position_of(ferry_impl_point point,
                                                 const ferry_impl_span *span, int rank) {
    int64_t position = 0;
    FERRY_IMPL_UNROLL
    for (int axis = rank - 1; axis >= 0; axis--)
        position = position * span[axis].extent + point.offset[axis];
    return position;
}

// A GPU divides 32-bit numbers several times faster. For the rare others NVIDIA would call a
// routine, and so take more registers for the whole kernel.
FERRY_IMPL_INLINE uint64_t ferry_impl_divide_count(uint64_t count, uint64_t divisor) {
    if (!((count | divisor) >> 32)) return (uint32_t)count / (uint32_t)divisor;
    if (!FERRY_IMPL_GPU_PASS || __builtin_constant_p(divisor)) return count / divisor;
    uint64_t quotient = 0;
#if FERRY_IMPL_GPU_PASS
#pragma nounroll
#endif
    for (int bit = 63; bit >= 0; bit--) {
        const bool fits = count >> bit >= divisor;
        count -= fits ? divisor << bit : 0;
        quotient = 2 * quotient + fits;
    }
    return quotient;
}

FERRY_IMPL_INLINE ferry_impl_point ferry_impl_point_at(int64_t position,
                                                       const ferry_impl_span *span, int rank) {
    ferry_impl_point point = {{0}};
    uint64_t rest = (uint64_t)position;
    for (int axis = 0; axis < rank - 1; axis++) {
        const uint64_t extent = (uint64_t)span[axis].extent;
        if (extent == 0) __builtin_unreachable(); // Empty ranges have no positions.
        const uint64_t above = ferry_impl_divide_count(rest, extent);
        point.offset[axis] = (int64_t)(rest - above * extent);
        rest = above;
    }
    point.offset[rank - 1] = (int64_t)rest;
    return point;
}

// What a loop's reducers ask of its walk.
typedef enum {
    FERRY_IMPL_LOOPING,
    FERRY_IMPL_REDUCING,
    FERRY_IMPL_REDUCING_IN_ORDER
} ferry_impl_purpose;

#if FERRY_IMPL_GPU_PASS
// A run is this thread's share of one tile, and moves along the slowest range. A reduction that
// keeps its order has no tiles, and its runs move along the fastest range.
typedef struct {
    int64_t offset[FERRY_IMPL_MAX_RANGES];
    int trips;
    int shared_trips; // The trips that all `step` threads beside this one make too.
    int place; // Among those threads, or -1 if they take no adjacent indices.
    uint32_t step, tile;
    int64_t run, runs_left, rounds_left; // In order: the next run, and what follows it.
    bool is_stencil; // A thread takes adjacent indices of the slowest range. The plug-in decides.
    bool has_one_tile, is_interleaved, is_ordered, is_done;
} ferry_impl_walk;

// Most launches have a block for each tile. Without a loop over tiles, the values that place a tile
// need no registers while the body runs.
FERRY_IMPL_INLINE ferry_impl_walk ferry_impl_walk_start(const ferry_impl_work *work, int rank,
                                                        ferry_impl_purpose purpose,
                                                        ferry_impl_chunk chunk) {
    (void)chunk;
    if (purpose != FERRY_IMPL_REDUCING_IN_ORDER)
        return (ferry_impl_walk){
            .tile = ferry_impl_block(),
            .is_stencil = rank > 1 && __builtin_annotation(rank, "ferry_impl_rank") < 0,
            .has_one_tile = ferry_impl_has_block_for_each_tile(rank, purpose != FERRY_IMPL_LOOPING),
            .is_interleaved = rank == 1 && purpose == FERRY_IMPL_REDUCING};
    const int64_t runs = rank == 1 ? 1 : work->ordered.runs_in_round;
    const int64_t warp = (int64_t)ferry_impl_block() * ferry_impl_warps() + ferry_impl_warp();
    return (ferry_impl_walk){
        .step = 1,
        .run = (warp * work->ordered.rounds * ferry_impl_warp_width() + ferry_impl_lane()) * runs,
        .runs_left = runs,
        .rounds_left = work->ordered.rounds,
        .is_ordered = true};
}

// The blocks of a long reduction live long, and taking turns keeps them on the same pages of
// memory. All threads make the same number of trips before the last: ptxas then holds the views in
// the registers that a warp shares, and has room to keep more loads in flight.
FERRY_IMPL_INLINE bool ferry_impl_walk_interleaved(ferry_impl_walk *walk,
                                                   const ferry_impl_work *work) {
    const uint32_t block_size = (uint32_t)ferry_impl_block_size();
    const uint32_t place = walk->tile * block_size + (uint32_t)ferry_impl_thread();
    walk->step = ferry_impl_blocks() * block_size;
    walk->offset[0] = place;
    walk->place = (int)place;
    walk->shared_trips = work->strip.repeats;
    walk->trips = work->strip.repeats + (place < work->strip.longer);
    return true;
}

FERRY_IMPL_INLINE bool ferry_impl_walk_in_order(ferry_impl_walk *walk, const ferry_impl_work *work,
                                                int rank) {
    if (walk->rounds_left == 0) return false;
    const ferry_impl_rounds plan = work->ordered;
    ferry_impl_span runs[FERRY_IMPL_MAX_RANGES] = {ferry_impl_span_of(0, plan.runs_in_row, 1)};
    FERRY_IMPL_UNROLL
    for (int axis = 1; axis < rank; axis++) runs[axis] = work->span[axis];
    walk->trips = 0;
    if (walk->run < plan.runs) {
        const ferry_impl_point point = ferry_impl_point_at(walk->run, runs, rank);
        FERRY_IMPL_UNROLL
        for (int axis = 0; axis < rank; axis++) walk->offset[axis] = point.offset[axis];
        walk->offset[0] *= (uint32_t)plan.length;
        const int64_t room = work->span[0].extent - walk->offset[0];
        walk->trips = (int)(room < plan.length ? room : plan.length);
    }
    walk->shared_trips = walk->trips;
    walk->run++;
    if (rank == 1 || --walk->runs_left == 0) {
        walk->runs_left = rank == 1 ? 1 : plan.runs_in_round;
        walk->run += (ferry_impl_warp_width() - 1) * walk->runs_left;
        walk->rounds_left--;
    }
    return true;
}

// The threads to fold after the present run. The end of the kernel joins those of the last round.
FERRY_IMPL_INLINE int ferry_impl_walk_fold_width(const ferry_impl_walk *walk,
                                                 const ferry_impl_work *work, int rank) {
    const bool ends_round = rank == 1 || walk->runs_left == work->ordered.runs_in_round;
    return ends_round && walk->rounds_left > 0 ? ferry_impl_warp_width() : 0;
}

FERRY_IMPL_INLINE bool ferry_impl_walk_next(ferry_impl_walk *walk, const ferry_impl_work *work,
                                            int rank) {
    if (walk->is_ordered) return ferry_impl_walk_in_order(walk, work, rank);
    if (walk->is_interleaved) return ferry_impl_walk_interleaved(walk, work);
    if (!walk->has_one_tile && walk->tile >= work->tiles) return false;
    uint32_t tile = walk->tile, thread = (uint32_t)ferry_impl_thread();
    bool inside = true;
    FERRY_IMPL_UNROLL
    for (int axis = 0; axis < rank - 1; axis++) {
        const ferry_impl_tiling tiling = work->tiling[axis];
        const uint32_t rest = (uint32_t)((uint64_t)tile * tiling.multiplier >> tiling.shift);
        const uint32_t others = thread * tiling.reciprocal >> 16;
        walk->offset[axis] = (int64_t)((uint64_t)(tile - rest * tiling.tiles) * tiling.width +
                                       (thread - others * tiling.width));
        if (axis == 0) walk->offset[axis] -= work->skew;
        inside &= (uint64_t)walk->offset[axis] < (uint64_t)work->span[axis].extent;
        tile = rest;
        thread = others;
    }
    const ferry_impl_strip strip = work->strip;
    const uint32_t repeats = __builtin_annotation((uint32_t)strip.repeats, "ferry_impl_repeats");
    const uint64_t first = (uint64_t)tile * repeats * strip.width +
                           (walk->is_stencil ? (uint64_t)thread * repeats : thread);
    const uint64_t extent = (uint64_t)work->span[rank - 1].extent;
    const int shared_trips = tile < strip.whole_tiles ? strip.repeats : strip.last_repeats;
    const int trips = walk->is_stencil
                          ? (int)(extent - first < repeats ? extent - first : repeats)
                          : shared_trips + (tile >= strip.whole_tiles && thread < strip.longer);
    walk->step = walk->is_stencil ? 1 : strip.width;
    walk->offset[rank - 1] = (int64_t)first;
    // Seeing that there is a first trip, LLVM counts none in a kernel that has no loop.
    walk->trips = !inside || first >= extent ? 0 : trips > 1 ? trips : 1;
    walk->place = rank == 1 ? (int)thread : -1;
    walk->shared_trips = rank > 1 ? walk->trips : shared_trips;
    walk->tile += ferry_impl_blocks();
    return true;
}

FERRY_IMPL_INLINE void ferry_impl_walk_advance(ferry_impl_walk *walk, int rank) {
    walk->offset[walk->is_ordered ? 0 : rank - 1] += walk->step;
}

// Tells the plug-in about the run that the next loop takes, and returns its first trip. With
// `is_free`, the library gives a thread as many indices as the plug-in asks for.
FERRY_IMPL_INLINE int ferry_impl_first_trip(ferry_impl_walk *walk, int rank, bool is_free) {
    walk->offset[0] = rank == 1 ? __builtin_annotation(walk->offset[0], "ferry_impl_only_range")
                                : __builtin_annotation(walk->offset[0], "ferry_impl_fastest_range");
    (void)__builtin_annotation((int)is_free, "ferry_impl_is_free");
    (void)__builtin_annotation(walk->place, "ferry_impl_place");
    (void)__builtin_annotation(walk->shared_trips, "ferry_impl_shared_trips");
    return 0;
}

FERRY_IMPL_INLINE int64_t ferry_impl_walk_offset(const ferry_impl_walk *walk, int axis, int trip) {
    (void)trip;
    return walk->offset[axis];
}

#define FERRY_IMPL_WALK_ROWS(walk)

// The end is tested apart from ferry_impl_walk_next, or LLVM does not see that one tile is no loop.
#define FERRY_IMPL_WALK_RUNS(walk, start, work, rank)                                    \
    for (ferry_impl_walk walk = start; !walk.is_done; walk.is_done |= walk.has_one_tile) \
    FERRY_IMPL_SCOPE_IF(!(walk.is_done = !ferry_impl_walk_next(&walk, work, rank)))

typedef int ferry_impl_trip;
#define FERRY_IMPL_FOR_HINT _Pragma("clang loop unroll(disable)")
#define FERRY_IMPL_REDUCE_HINT
// Tells the plug-in that no index of a loop reads or writes memory that another one writes. No
// device pipelines its loops, so the hint has no other effect.
#define FERRY_IMPL_INDEPENDENT _Pragma("clang loop pipeline_initiation_interval(0xfe44)")

#else
// A run moves along the fastest range. Runs come as rectangles of `rows` equal ones, so that the
// compiler sees a plain nest of two loops, and can hoist its tests for overlap out of both.
typedef struct {
    int64_t offset[FERRY_IMPL_MAX_RANGES];
    int64_t trips, rows, left;
    bool is_whole; // It is known to take every index, so constant ranges give constant loops.
} ferry_impl_walk;

// Part `part` of `count` indices that are cut into `parts` nearly equal stretches.
FERRY_IMPL_INLINE ferry_impl_walk ferry_impl_walk_part(const ferry_impl_span *span, int rank,
                                                       int64_t count, int part, int parts) {
    ferry_impl_walk walk = {.left = count, .is_whole = __builtin_constant_p(parts) && parts == 1};
    if (parts == 1 || count == 0) return walk;
    const int64_t share = count / parts, extra = count % parts;
    int64_t first = share * part + (part < extra ? part : extra);
    walk.left = share + (part < extra);
    FERRY_IMPL_UNROLL
    for (int axis = 0; axis < rank - 1; axis++) {
        walk.offset[axis] = first % span[axis].extent;
        first /= span[axis].extent;
    }
    walk.offset[rank - 1] = first;
    return walk;
}

// Moves to the next rectangle. The loop over the last one's rows has moved offset[1] past it.
FERRY_IMPL_INLINE bool ferry_impl_walk_rectangle(ferry_impl_walk *walk, const ferry_impl_span *span,
                                                 int rank) {
    if (walk->left == 0) return false;
    if (rank > 1 && walk->trips > 0) walk->offset[0] = 0;
    FERRY_IMPL_UNROLL
    for (int axis = 1; axis < rank - 1; axis++) {
        const bool carries = walk->offset[axis] == span[axis].extent;
        if (carries) walk->offset[axis] = 0;
        walk->offset[axis + 1] += carries;
    }
    if (walk->is_whole) {
        walk->offset[0] = walk->offset[1] = 0;
        walk->trips = span[0].extent;
        walk->rows = rank > 1 ? span[1].extent : 1;
        walk->left = rank > 2 ? walk->left - walk->rows * walk->trips : 0;
        return true;
    }
    const int64_t row = span[0].extent - walk->offset[0];
    walk->trips = rank > 1 && row < walk->left ? row : walk->left;
    walk->rows = 1;
    if (rank > 1 && walk->trips == span[0].extent) {
        walk->rows = span[1].extent - walk->offset[1];
        if (walk->rows * walk->trips > walk->left) walk->rows = walk->left / walk->trips;
    }
    walk->left -= walk->rows * walk->trips;
    return true;
}

#define FERRY_IMPL_WALK_ROWS(walk)                                     \
    for (int64_t ferry_impl_rows_ = (walk).rows; ferry_impl_rows_ > 0; \
         ferry_impl_rows_--, (walk).offset[1]++)

FERRY_IMPL_INLINE ferry_impl_walk ferry_impl_walk_start(const ferry_impl_work *work, int rank,
                                                        ferry_impl_purpose purpose,
                                                        ferry_impl_chunk chunk) {
    (void)purpose;
    return ferry_impl_walk_part(work->span, rank, work->count, chunk.part, chunk.parts);
}

FERRY_IMPL_INLINE bool ferry_impl_walk_next(ferry_impl_walk *walk, const ferry_impl_work *work,
                                            int rank) {
    return ferry_impl_walk_rectangle(walk, work->span, rank);
}

FERRY_IMPL_INLINE void ferry_impl_walk_advance(ferry_impl_walk *walk, int rank) {
    (void)walk, (void)rank;
}

FERRY_IMPL_INLINE int64_t ferry_impl_first_trip(const ferry_impl_walk *walk, int rank,
                                                bool is_free) {
    (void)walk, (void)rank, (void)is_free;
    return 0;
}

FERRY_IMPL_INLINE int64_t ferry_impl_walk_offset(const ferry_impl_walk *walk, int axis,
                                                 int64_t trip) {
    return walk->offset[axis] + (axis == 0 ? trip : 0);
}

#define FERRY_IMPL_WALK_RUNS(walk, start, work, rank)                            \
    for (ferry_impl_walk walk = start; ferry_impl_walk_next(&walk, work, rank);) \
    FERRY_IMPL_WALK_ROWS(walk)

typedef int64_t ferry_impl_trip;
#define FERRY_IMPL_FOR_HINT
#define FERRY_IMPL_INDEPENDENT
#if defined(__clang__)
// This hint also lets the vectoriser reorder a floating-point sum.
#define FERRY_IMPL_REDUCE_HINT _Pragma("clang loop vectorize(enable)")
#else
#define FERRY_IMPL_REDUCE_HINT
#endif
#endif

FERRY_IMPL_INLINE ferry_impl_point ferry_impl_walk_point(const ferry_impl_walk *walk, int rank,
                                                         ferry_impl_trip trip) {
    ferry_impl_point point = {{0}};
    FERRY_IMPL_UNROLL
    for (int axis = 0; axis < rank; axis++)
        point.offset[axis] = ferry_impl_walk_offset(walk, axis, trip);
    return point;
}

#endif
