// The few kernels behind every copy and fill. They branch on sizes and types at run time,
// because each further kernel would be compiled for every target, or at every program's start.
#include <ferry.h>
#include <string.h>

#include "base/space.h"
#include "copy/convert.h"
#include "copy/move.h"

typedef uint64_t wide_word __attribute__((vector_size(FERRY_IMPL_PATTERN_BYTES)));

enum {
    LONGEST_RUN = 8,
    SOURCE_LANES = 4,
    LEAST_ITEMS_FOR_RUNS = 1 << 16,
    LEAST_PARALLEL_FILL_BYTES = 256 << 10,
    MOST_ITEMS_PER_LAUNCH = INT32_MAX, // So that threads find their place by 32-bit division.
};

#define SINGLE_ITEM ((ferry_impl_plan_axis){1, 0, 0})

// Each thread finds its place in the axes, and from there moves a run of items.
typedef struct {
    char *to;
    const char *from;
    int64_t rank;
    ferry_impl_plan_axis run;
    ferry_impl_plan_axis axes[FERRY_IMPL_PLAN_AXES]; // Innermost first.
} device_walk;

typedef struct {
    char *to;
    const char *from;
} walk_place;

FERRY_IMPL_INLINE walk_place find_place(const device_walk *walk, uint32_t thread) {
    walk_place place = {walk->to, walk->from};
    const ferry_impl_plan_axis *axis = walk->axes;
    for (; axis < walk->axes + walk->rank - 1; axis++) {
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no axis of a plan is empty.
        const uint32_t rest = thread / (uint32_t)axis->extent;
        const uint32_t index = thread - rest * (uint32_t)axis->extent;
        place.to += index * axis->to;
        place.from += index * axis->from;
        thread = rest;
    }
    return (walk_place){place.to + thread * axis->to, place.from + thread * axis->from};
}

// All the loads come before the stores, so that they are in flight together.
#define MOVE_RUN(To, From, place, run)                                                           \
    do {                                                                                         \
        enum { MOST = sizeof(From) > 8 ? LONGEST_RUN / 2 : LONGEST_RUN };                        \
        From items[MOST] = {0};                                                                  \
        for (int k = 0; k < MOST; k++)                                                           \
            if (k < (run).extent) items[k] = FERRY_IMPL_AS(From, (place).from + k * (run).from); \
        for (int k = 0; k < MOST; k++)                                                           \
            if (k < (run).extent) FERRY_IMPL_AS(To, (place).to + k * (run).to) = (To)items[k];   \
    } while (0)

static void launch_move(ferry_space space, const device_walk walk, int64_t threads, int size,
                        ferry_status *status) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(thread, 0, threads),
                       FERRY_IMPL_ON_BEHALF("ferry copy", status), FERRY_GRAIN_SIZE(1)) {
        const walk_place place = find_place(&walk, (uint32_t)thread);
        if (size == 16) MOVE_RUN(wide_word, wide_word, place, walk.run);
        if (size == 8) MOVE_RUN(uint64_t, uint64_t, place, walk.run);
        if (size == 4) MOVE_RUN(uint32_t, uint32_t, place, walk.run);
        if (size == 2) MOVE_RUN(uint16_t, uint16_t, place, walk.run);
        if (size == 1) MOVE_RUN(uint8_t, uint8_t, place, walk.run);
    }
}

static void launch_convert(ferry_space space, const device_walk walk, int64_t threads,
                           ferry_impl_item to_item, ferry_impl_item from_item,
                           ferry_status *status) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(thread, 0, threads),
                       FERRY_IMPL_ON_BEHALF("ferry convert", status)) {
        const walk_place place = find_place(&walk, (uint32_t)thread);
        const bool between_floats = to_item.kind == 'f' && from_item.kind == 'f';
        if (between_floats && to_item.size == sizeof(float))
            MOVE_RUN(float, double, place, walk.run);
        else if (between_floats)
            MOVE_RUN(double, float, place, walk.run);
        else
            for (int k = 0; k < walk.run.extent; k++)
                ferry_impl_convert(place.to + k * walk.run.to, to_item,
                                   place.from + k * walk.run.from, from_item);
    }
}

// The plug-in gives these loops wide loads and stores.
static void launch_convert_floats(const ferry_impl_plan *plan, ferry_status *status) {
    void *const to = plan->to;
    const void *const from = plan->from;
    const int64_t count = ferry_impl_plan_count(plan);
    if (plan->to_item.size == sizeof(float)) {
        FERRY_PARALLEL_FOR(plan->to_space, FERRY_RANGE(i, 0, count),
                           FERRY_IMPL_ON_BEHALF("ferry convert", status)) {
            ((float *)to)[i] = (float)((const double *)from)[i];
        }
    } else {
        FERRY_PARALLEL_FOR(plan->to_space, FERRY_RANGE(i, 0, count),
                           FERRY_IMPL_ON_BEHALF("ferry convert", status)) {
            ((double *)to)[i] = ((const float *)from)[i];
        }
    }
}

static bool converts_packed_floats(const ferry_impl_plan *plan) {
    return ferry_impl_plan_converts(plan) && plan->to_item.kind == 'f' &&
           plan->from_item.kind == 'f' && ferry_impl_plan_is_packed(plan, FERRY_IMPL_TO) &&
           ferry_impl_plan_is_packed(plan, FERRY_IMPL_FROM);
}

// `threads` is the plan of where each thread starts.
static void launch_walk(const ferry_impl_plan *threads, ferry_impl_plan_axis run,
                        ferry_status *status) {
    device_walk walk = {.to = threads->to, .from = threads->from, .run = run};
    for (int axis = threads->rank - 1; axis >= 0; axis--)
        walk.axes[walk.rank++] = threads->axes[axis];
    const int64_t count = ferry_impl_plan_count(threads);
    if (ferry_impl_plan_converts(threads))
        launch_convert(threads->to_space, walk, count, threads->to_item, threads->from_item,
                       status);
    else
        launch_move(threads->to_space, walk, count, threads->to_item.size, status);
}

static int longest_axis(const ferry_impl_plan *plan) {
    int longest = 0;
    for (int axis = 1; axis < plan->rank; axis++)
        if (plan->axes[axis].extent > plan->axes[longest].extent) longest = axis;
    return longest;
}

static ferry_impl_plan_axis every_nth(ferry_impl_plan_axis axis, int64_t step, int64_t count) {
    return (ferry_impl_plan_axis){count, step * axis.to, step * axis.from};
}

// Neighbouring threads write neighbouring items, and the items of a run lie far apart. But in a
// transposition runs follow the source, and a few lanes share each, so that a warp's loads and its
// stores both use whole sectors.
static void launch_runs(const ferry_impl_plan *plan, ferry_status *status) {
    const int source_axis = ferry_impl_plan_source_axis(plan);
    const bool transposes = source_axis != plan->rank - 1;
    const int number = transposes ? source_axis : longest_axis(plan);
    const ferry_impl_plan_axis axis = plan->axes[number];
    const bool wide = plan->to_item.size > 8;
    const int64_t length = ferry_impl_least(axis.extent, wide ? LONGEST_RUN / 2 : LONGEST_RUN);
    const bool shares =
        transposes && plan->rank < FERRY_IMPL_PLAN_AXES && axis.extent >= 4 * SOURCE_LANES * length;
    const int64_t lanes = shares ? SOURCE_LANES : 1;
    const int64_t runs = axis.extent / (lanes * length);

    ferry_impl_plan threads = *plan;
    threads.axes[number] = every_nth(axis, transposes ? lanes * length : 1, runs);
    if (shares) threads.axes[threads.rank++] = every_nth(axis, 1, lanes);
    launch_walk(&threads, every_nth(axis, transposes ? lanes : runs, length), status);

    const int64_t done = runs * lanes * length;
    if (done == axis.extent) return;
    ferry_impl_plan rest = *plan;
    rest.to += done * axis.to;
    rest.from += done * axis.from;
    rest.axes[number].extent -= done;
    launch_walk(&rest, SINGLE_ITEM, status);
}

ferry_status ferry_impl_move_on_device(const ferry_impl_plan *plan) {
    const int64_t chunks = ferry_impl_plan_chunk_count(plan, MOST_ITEMS_PER_LAUNCH);
    ferry_status status = FERRY_OK;
    for (int64_t number = 0; number < chunks && status == FERRY_OK; number++) {
        const ferry_impl_plan chunk = ferry_impl_plan_chunk(plan, MOST_ITEMS_PER_LAUNCH, number);
        if (ferry_impl_move_in_tiles(&chunk, &status)) continue;
        if (converts_packed_floats(&chunk))
            launch_convert_floats(&chunk, &status);
        else if (ferry_impl_plan_count(&chunk) < LEAST_ITEMS_FOR_RUNS)
            launch_walk(&chunk, SINGLE_ITEM, &status);
        else
            launch_runs(&chunk, &status);
    }
    return status;
}

// Fills one aligned word, of which the first and the last may lie partly outside the memory.
FERRY_IMPL_INLINE void fill_word(char *memory, int64_t bytes, int64_t word, uint64_t low,
                                 uint64_t high) {
    const int64_t first =
        word * FERRY_IMPL_PATTERN_BYTES - (int64_t)((uintptr_t)memory % sizeof(wide_word));
    if (first >= 0 && first + FERRY_IMPL_PATTERN_BYTES <= bytes) {
        FERRY_IMPL_AS(wide_word, memory + first) = (wide_word){low, high};
        return;
    }
#if FERRY_IMPL_GPU_PASS
#pragma nounroll // Unrolled, this rare path would set the kernel's register count.
#endif
    for (int byte = 0; byte < FERRY_IMPL_PATTERN_BYTES; byte++) // Every target is little-endian.
        if (first + byte >= 0 && first + byte < bytes)
            memory[first + byte] = (char)((byte < 8 ? low : high) >> byte % 8 * 8);
}

ferry_status ferry_impl_fill_bytes(ferry_space space, void *memory, int64_t bytes,
                                   const void *value, size_t size) {
    const int64_t skipped = (int64_t)((uintptr_t)memory % sizeof(wide_word));
    uint64_t halves[2];
    for (size_t byte = 0; byte < sizeof halves; byte++)
        ((char *)halves)[(byte + (size_t)skipped) % sizeof halves] =
            ((const char *)value)[byte % size];
    const uint64_t low = halves[0];
    const uint64_t high = halves[1];
    const int64_t words = ferry_impl_divide_up(skipped + bytes, sizeof(wide_word));
    if (!ferry_impl_is_device(space) && bytes < LEAST_PARALLEL_FILL_BYTES) {
        for (int64_t word = 0; word < words; word++) fill_word(memory, bytes, word, low, high);
        return FERRY_OK;
    }
    ferry_status status = FERRY_OK;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(word, 0, words),
                       FERRY_IMPL_ON_BEHALF("ferry fill", &status)) {
        fill_word(memory, bytes, word, low, high);
    }
    return status;
}
