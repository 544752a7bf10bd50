// FERRY_SORT_WITH: a merge sort, in which every thread makes an equal share of each pass's output.
//
// One kernel takes three kinds of step. Teams first sort a tile each, in scratch. Then, for each
// doubling of the sorted runs, one step finds where each tile of the output starts in its two runs,
// and the next merges those pieces in scratch. The library decides the steps; see
// patterns/merge_sort.c.
#ifndef FERRY_IMPL_ALGORITHMS_MERGE_SORT_H
#define FERRY_IMPL_ALGORITHMS_MERGE_SORT_H

#include <ferry/impl/algorithms/compare.h>

enum { FERRY_IMPL_MERGE_TEAM = 256 };
enum { FERRY_IMPL_SORT_TILES = 1, FERRY_IMPL_SPLIT, FERRY_IMPL_MERGE };

typedef struct {
    ferry_impl_sequence to, from;
    ferry_impl_sequence other; // Whichever of the user's view and its copy is not `to`.
    int64_t *splits; // For each tile, the elements of its left run that earlier tiles take.
    int64_t width; // Of the sorted runs in `from`, in tiles.
    int64_t tiles, teams;
    int32_t tile_length, step;
} ferry_impl_merge;

// Prepares the next step, if there is one. At first `to` is the view to sort, and the rest is 0.
FERRY_IMPL_API bool ferry_impl_merge_next(ferry_impl_call *call, ferry_impl_merge *job);

typedef struct {
    ferry_impl_form form;
    ferry_impl_relation *less;
} ferry_impl_ordering;

FERRY_IMPL_INLINE int64_t ferry_impl_within(int64_t value, int64_t least, int64_t greatest) {
    return value < least ? least : value > greatest ? greatest : value;
}

// How many of the first `count` merged elements come from the left run, which wins ties.
FERRY_IMPL_INLINE int64_t ferry_impl_merge_split(ferry_impl_relation *less, const char *left,
                                                 int64_t stride, int64_t left_length,
                                                 int64_t right_length, int64_t count) {
    int64_t low = count > right_length ? count - right_length : 0;
    int64_t high = count < left_length ? count : left_length;
    while (low < high) {
        const int64_t middle = (low + high) >> 1;
        if (ferry_impl_relates(less, left + (left_length + count - 1 - middle) * stride,
                               left + middle * stride))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// Writes places `begin` to `end` of the merge of the first `middle` elements of `from` with the
// rest of its `length`.
FERRY_IMPL_INLINE void ferry_impl_merge_share(ferry_impl_ordering ordering, char *to,
                                              const char *from, int middle, int length, int begin,
                                              int end) {
    const int size = (int)ordering.form.size;
    int left =
        (int)ferry_impl_merge_split(ordering.less, from, size, middle, length - middle, begin);
    int right = middle + begin - left;
    for (int place = begin; place < end; place++) {
        const bool takes_right =
            left == middle ||
            (right < length &&
             ferry_impl_relates(ordering.less, from + right * size, from + left * size));
        ferry_impl_assign(ordering.form, to + place * size,
                          from + (takes_right ? right : left) * size);
        right += takes_right;
        left += !takes_right;
    }
}

// Merges pairs of runs. The first of a pair has `width` elements, and a pair has `pair_length`.
FERRY_IMPL_INLINE void ferry_impl_merge_runs(ferry_team team, ferry_impl_ordering ordering,
                                             char *to, const char *from, int length, int width,
                                             int pair_length) {
    const int size = (int)ordering.form.size,
              share = (length + ferry_team_size(team) - 1) / ferry_team_size(team);
    const int begin = ferry_team_rank(team) * share,
              end = (int)ferry_impl_within(begin + share, 0, length);
    for (int pair = begin - begin % pair_length; begin < end && pair < end; pair += pair_length) {
        const int here = (int)ferry_impl_within(length - pair, 0, pair_length);
        ferry_impl_merge_share(ordering, to + pair * size, from + pair * size,
                               width < here ? width : here, here, begin > pair ? begin - pair : 0,
                               end - pair < here ? end - pair : here);
    }
    ferry_team_barrier(team);
}

// The two runs of `from` that merge into a tile.
typedef struct {
    int64_t start, left_length, right_length;
    int64_t before; // Elements of their merge that come before the tile.
} ferry_impl_run_pair;

FERRY_IMPL_INLINE ferry_impl_run_pair ferry_impl_runs_of(const ferry_impl_merge *job,
                                                         int64_t tile) {
    const int64_t start = (tile & -(2 * job->width)) * job->tile_length;
    const int64_t run_length = job->width * job->tile_length, left = job->from.length - start;
    return (ferry_impl_run_pair){start, ferry_impl_within(left, 0, run_length),
                                 ferry_impl_within(left - run_length, 0, run_length),
                                 tile * job->tile_length - start};
}

FERRY_IMPL_INLINE void ferry_impl_split_tiles(const ferry_impl_merge *job, ferry_team team,
                                              int64_t first, ferry_impl_relation *less) {
    const int64_t end = ferry_impl_within(first + FERRY_IMPL_MERGE_TEAM, 0, job->tiles);
    for (int64_t tile = first + ferry_team_rank(team); tile < end; tile += ferry_team_size(team)) {
        const ferry_impl_run_pair runs = ferry_impl_runs_of(job, tile);
        job->splits[tile] = ferry_impl_merge_split(
            less, (char *)ferry_impl_item_at(job->from, runs.start), job->from.stride,
            runs.left_length, runs.right_length, runs.before);
    }
}

// A tile's input: `left_count` elements from `left`, and the rest from `right`.
typedef struct {
    int64_t left, right;
    int left_count;
} ferry_impl_pieces_of_tile;

// The clamp matters only to a comparison that is not an order: it keeps reads inside the runs.
FERRY_IMPL_INLINE ferry_impl_pieces_of_tile ferry_impl_find_pieces(const ferry_impl_merge *job,
                                                                   int64_t tile, int length) {
    if (job->step == FERRY_IMPL_SORT_TILES)
        return (ferry_impl_pieces_of_tile){tile * job->tile_length, 0, length};
    const ferry_impl_run_pair runs = ferry_impl_runs_of(job, tile);
    const bool is_last = runs.before + length == runs.left_length + runs.right_length;
    const int64_t split = job->splits[tile],
                  next = is_last ? runs.left_length : job->splits[tile + 1];
    return (ferry_impl_pieces_of_tile){runs.start + split,
                                       runs.start + runs.left_length + runs.before - split,
                                       (int)ferry_impl_within(next - split, 0, length)};
}

// `scratch` has room for two tiles.
FERRY_IMPL_INLINE void ferry_impl_merge_step(ferry_impl_merge job, ferry_team team, int64_t tile,
                                             char *scratch, ferry_impl_ordering ordering) {
    if (FERRY_IMPL_GPU_PASS) team.ferry_impl_self.size = FERRY_IMPL_MERGE_TEAM; // Now a constant.
    if (job.step == FERRY_IMPL_SPLIT) {
        ferry_impl_split_tiles(&job, team, tile * FERRY_IMPL_MERGE_TEAM, ordering.less);
        return;
    }
    const int64_t start = tile * job.tile_length;
    const int size = (int)ordering.form.size;
    const int length = (int)ferry_impl_within(job.from.length - start, 0, job.tile_length);
    const ferry_impl_pieces_of_tile pieces = ferry_impl_find_pieces(&job, tile, length);
    for (int place = ferry_team_rank(team); place < length; place += ferry_team_size(team))
        ferry_impl_assign(
            ordering.form, scratch + place * size,
            ferry_impl_item_at(job.from, place < pieces.left_count
                                             ? pieces.left + place
                                             : pieces.right + place - pieces.left_count));
    ferry_team_barrier(team);

    const bool sorts = job.step == FERRY_IMPL_SORT_TILES;
    const int half = job.tile_length * size;
    int now = 0; // The offset of the half of scratch that holds the tile.
    for (int span = sorts ? 2 : length; span < 2 * length; span *= 2, now = half - now)
        ferry_impl_merge_runs(team, ordering, scratch + half - now, scratch + now, length,
                              sorts ? span / 2 : pieces.left_count, span);
    for (int place = ferry_team_rank(team); place < length; place += ferry_team_size(team))
        ferry_impl_assign(ordering.form, ferry_impl_item_at(job.to, start + place),
                          scratch + now + place * size);
}

#define FERRY_IMPL_MERGE_SORT(items, less)                                                   \
    __extension__({                                                                          \
        FERRY_IMPL_REQUIRE_RELATION(less, items);                                            \
        typedef FERRY_IMPL_ITEM(items) ferry_impl_in_;                                       \
        ferry_impl_call ferry_impl_call_ = ferry_impl_call_begin("FERRY_SORT_WITH");         \
        ferry_impl_merge ferry_impl_job_ = {.to = FERRY_IMPL_OUTPUT(items)};                 \
        while (ferry_impl_merge_next(&ferry_impl_call_, &ferry_impl_job_))                   \
            FERRY_PARALLEL_TEAMS(                                                            \
                ferry_impl_call_.space, FERRY_IMPL_PART_OF(&ferry_impl_call_),               \
                FERRY_RANGE(ferry_impl_tile_, 0, ferry_impl_job_.teams),                     \
                FERRY_TEAM(ferry_impl_team_), FERRY_TEAM_SIZE(FERRY_IMPL_MERGE_TEAM),        \
                FERRY_SCRATCH(char, ferry_impl_room_,                                        \
                              2 * ferry_impl_job_.tile_length * ferry_impl_job_.to.size)) {  \
                ferry_impl_merge_step(ferry_impl_job_, ferry_impl_team_, ferry_impl_tile_,   \
                                      ferry_impl_room_.data,                                 \
                                      (ferry_impl_ordering){FERRY_IMPL_FORM(ferry_impl_in_), \
                                                            FERRY_IMPL_RELATION(less)});     \
            }                                                                                \
        ferry_impl_call_end(&ferry_impl_call_);                                              \
    })

#endif
