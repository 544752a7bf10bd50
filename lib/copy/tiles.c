// Two copies that have kernels of their own, which reach the speed of a contiguous one: a line of
// items with any strides, and a transposition. Both take items of 4 or 8 bytes.
//
// A last tile that would stick out is moved back, over its neighbour. The two then write the same
// values, and no item needs a test.
#include <ferry.h>

#include "copy/convert.h"
#include "copy/move.h"

enum {
    COPY_TEAM = 256,
    LINE_RUN = 4, // Items for each thread.
    LINE_TILE = LINE_RUN * COPY_TEAM,
    SHORTEST_TILED_LINE = 1 << 16,
    TILE_COLUMNS = 64, // Along the destination.
    TILE_ROW_BYTES = 256, // Along the source.
    MOST_TILE_ITEMS = TILE_COLUMNS * TILE_ROW_BYTES / 4 / COPY_TEAM,
};

#if FERRY_IMPL_GPU_PASS
#define UNROLL_ITEMS FERRY_IMPL_SCAN_UNROLL
#else
#define UNROLL_ITEMS
#endif

// Items `step` bytes apart.
FERRY_IMPL_INLINE void load_items(uint64_t *items, int count, const char *from, int64_t step,
                                  int size) {
    UNROLL_ITEMS
    for (int n = 0; n < count; n++) items[n] = ferry_impl_load_bits(from + n * step, size);
}

FERRY_IMPL_INLINE void store_items(const uint64_t *items, int count, char *to, int64_t step,
                                   int size) {
    UNROLL_ITEMS
    for (int n = 0; n < count; n++) ferry_impl_store_bits(to + n * step, size, items[n]);
}

FERRY_IMPL_INLINE void move_items(int count, char *to, int64_t to_step, const char *from,
                                  int64_t from_step, int size) {
    uint64_t items[MOST_TILE_ITEMS];
    load_items(items, count, from, from_step, size);
    store_items(items, count, to, to_step, size);
}

// Captures only scalars, which a GPU thread has without a load.
static void launch_line(const ferry_impl_plan *plan, ferry_status *status) {
    char *const to = plan->to;
    const char *const from = plan->from;
    const int64_t to_stride = plan->axes[0].to, from_stride = plan->axes[0].from;
    const int64_t length = plan->axes[0].extent;
    const int size = plan->to_item.size;
    FERRY_PARALLEL_FOR(plan->to_space,
                       FERRY_RANGE(thread, 0, ferry_impl_divide_up(length, LINE_TILE) * COPY_TEAM),
                       FERRY_IMPL_ON_BEHALF("ferry copy", status), FERRY_GRAIN_SIZE(1)) {
        const int64_t lane = thread & (COPY_TEAM - 1);
        const int64_t first =
            ferry_impl_least((thread - lane) * LINE_RUN, length - LINE_TILE) + lane;
        char *const target = to + first * to_stride;
        const char *const source = from + first * from_stride;
        if (size == 4)
            move_items(LINE_RUN, target, COPY_TEAM * to_stride, source, COPY_TEAM * from_stride, 4);
        if (size == 8)
            move_items(LINE_RUN, target, COPY_TEAM * to_stride, source, COPY_TEAM * from_stride, 8);
    }
}

// The source runs along `rows`, and the destination along `columns`.
typedef struct {
    char *to;
    const char *from;
    ferry_impl_plan_axis rows, columns;
} transposition;

// Goes through scratch, so that adjacent lanes both read and write adjacent items. One item of
// padding for each column spreads a row over all the memory banks.
FERRY_IMPL_INLINE void transpose_tile(const transposition *job, ferry_team team, int64_t tile_row,
                                      int64_t tile_column, char *scratch, int size) {
    const ferry_impl_plan_axis rows = job->rows, columns = job->columns;
    const int height = TILE_ROW_BYTES / size, pitch = TILE_ROW_BYTES + size;
    const int count = height * TILE_COLUMNS / COPY_TEAM;
    const int64_t top = ferry_impl_least(tile_row * height, rows.extent - height);
    const int64_t left =
        ferry_impl_least(tile_column * TILE_COLUMNS, columns.extent - TILE_COLUMNS);
    const unsigned thread = (unsigned)ferry_team_rank(team);
    char *const to = job->to;

    int row = (int)(thread % height), column = (int)(thread / height), step = COPY_TEAM / height;
    move_items(count, scratch + column * pitch + row * size, step * pitch,
               job->from + (top + row) * rows.from + (left + column) * columns.from,
               step * columns.from, size);
    ferry_team_barrier(team);
    row = (int)(thread / TILE_COLUMNS), column = (int)(thread % TILE_COLUMNS),
    step = COPY_TEAM / TILE_COLUMNS;
    move_items(count, to + (top + row) * rows.to + (left + column) * columns.to, step * rows.to,
               scratch + column * pitch + row * size, step * size, size);
}

static void launch_transposition(const ferry_impl_plan *plan, ferry_status *status) {
    const transposition job = {plan->to, plan->from, plan->axes[0], plan->axes[1]};
    const int size = plan->to_item.size;
    FERRY_PARALLEL_TEAMS(
        plan->to_space,
        FERRY_RANGE(column, 0, ferry_impl_divide_up(job.columns.extent, TILE_COLUMNS)),
        FERRY_RANGE(row, 0, ferry_impl_divide_up(job.rows.extent, TILE_ROW_BYTES / size)),
        FERRY_TEAM(team), FERRY_TEAM_SIZE(COPY_TEAM),
        FERRY_IMPL_ON_BEHALF("ferry transpose", status),
        FERRY_SCRATCH(char, scratch, TILE_COLUMNS *(TILE_ROW_BYTES + size))) {
        if (size == 4) transpose_tile(&job, team, row, column, scratch.data, 4);
        if (size == 8) transpose_tile(&job, team, row, column, scratch.data, 8);
    }
}

bool ferry_impl_move_in_tiles(const ferry_impl_plan *plan, ferry_status *status) {
    const int size = plan->to_item.size;
    if (ferry_impl_plan_converts(plan) || (size != 4 && size != 8)) return false;
    if (plan->rank == 1 && plan->axes[0].extent >= SHORTEST_TILED_LINE) {
        launch_line(plan, status);
        return true;
    }
    if (plan->rank != 2 || ferry_impl_plan_source_axis(plan) != 0 ||
        plan->axes[0].extent < TILE_ROW_BYTES / size || plan->axes[1].extent < TILE_COLUMNS)
        return false;
    launch_transposition(plan, status);
    return true;
}
