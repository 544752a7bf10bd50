// Scans and reductions of the runs of equal keys.
//
// The input is cut into parts, one for each team. One kernel takes three steps: every team sums up
// its part, one team turns the summaries into each part's carry, and every team writes its results.
// The library decides the steps; see patterns/segments.c.
#ifndef FERRY_IMPL_ALGORITHMS_SEGMENTS_H
#define FERRY_IMPL_ALGORITHMS_SEGMENTS_H

#include <ferry/impl/algorithms/compare.h>

enum { FERRY_IMPL_SEGMENT_TEAM = 32 };
enum { FERRY_IMPL_BEFORE_ELEMENT, FERRY_IMPL_THROUGH_ELEMENT, FERRY_IMPL_WHOLE_RUN }; // Results.
enum { FERRY_IMPL_SUMMARIZE = 1, FERRY_IMPL_CARRY, FERRY_IMPL_WRITE }; // Steps.

typedef struct {
    ferry_impl_sequence run_keys, results, keys, values;
    ferry_impl_sequence tails; // For each part, the join of its last run; then its carry.
    int64_t *heads; // For each part, the runs that start in it; then before it; then in all.
    int64_t part_length, teams;
    int64_t runs;
    int32_t result, step;
} ferry_impl_segments;

// Prepares the next step, if there is one.
FERRY_IMPL_API bool ferry_impl_segments_next(ferry_impl_call *call, ferry_impl_segments *job);

// Takes one element from each thread, and scans on from the reducer's state, starting afresh at
// each head. Leaves the result through the thread's element in `value`, and that through the
// element before it in `before`. Returns a bit for each thread that has a head.
FERRY_IMPL_INLINE uint32_t ferry_impl_scan_runs(ferry_team team, ferry_impl_reducer reducer,
                                                bool is_head, void *value, void *before) {
    void *earlier = ferry_impl_spare(reducer, 0);
    uint32_t heads = is_head;
    ferry_impl_move(reducer, before, reducer.state);
#if FERRY_IMPL_GPU_PASS
    const int width = FERRY_IMPL_SEGMENT_TEAM;
    heads = (uint32_t)(ferry_impl_ballot(ferry_impl_group_lanes(width), is_head) >>
                       ferry_impl_group_start(width));
    const uint32_t so_far = heads << (width - 1 - ferry_team_rank(team));
    const int reach = so_far ? __builtin_clz(so_far) : ferry_team_rank(team);
    for (int distance = 1; distance < width; distance *= 2) {
        ferry_impl_shuffle(earlier, value, reducer.size, ferry_team_rank(team) - distance, width);
        if (distance <= reach) ferry_impl_prepend(reducer, earlier, value);
    }
    if (!so_far) ferry_impl_prepend(reducer, reducer.state, value);
    ferry_impl_shuffle(earlier, value, reducer.size, ferry_team_rank(team) - 1, width);
    if (ferry_team_rank(team) > 0) ferry_impl_move(reducer, before, earlier);
    ferry_impl_shuffle(reducer.state, value, reducer.size, width - 1, width);
#else
    (void)team, (void)earlier;
    if (!is_head) ferry_impl_prepend(reducer, reducer.state, value);
    ferry_impl_move(reducer, reducer.state, value);
#endif
    return heads;
}

FERRY_IMPL_INLINE void ferry_impl_carry_parts(const ferry_impl_segments *job, ferry_team team,
                                              ferry_impl_reducer reducer) {
    void *value = ferry_impl_spare(reducer, 1), *before = ferry_impl_spare(reducer, 2);
    const int64_t parts = job->tails.length;
    for (int64_t part = ferry_team_rank(team); part - ferry_team_rank(team) < parts;
         part += ferry_team_size(team)) {
        const bool exists = part < parts;
        ferry_impl_move(reducer, value, reducer.identity);
        if (exists) ferry_impl_move(reducer, value, ferry_impl_item_at(job->tails, part));
        ferry_impl_scan_runs(team, reducer, exists && job->heads[part] > 0, value, before);
        if (exists) ferry_impl_move(reducer, ferry_impl_item_at(job->tails, part), before);
    }
    int64_t runs = 0;
    FERRY_TEAM_SCAN(team, FERRY_RANGE(part, 0, parts), FERRY_SUM(runs), FERRY_FINAL(final)) {
        const int64_t heads = job->heads[part];
        if (final) job->heads[part] = runs;
        runs += heads;
    }
    if (ferry_team_rank(team) == 0) job->heads[parts] = runs;
}

// `run` counts the heads before the element.
FERRY_IMPL_INLINE void ferry_impl_store_run(const ferry_impl_segments *job,
                                            ferry_impl_reducer reducer, ferry_impl_form key,
                                            int64_t index, bool is_head, int64_t run,
                                            const void *value, const void *before) {
    if (is_head)
        ferry_impl_assign(key, ferry_impl_item_at(job->run_keys, run),
                          ferry_impl_item_at(job->keys, index));
    if (is_head && run > 0)
        ferry_impl_move(reducer, ferry_impl_item_at(job->results, run - 1), before);
    if (index == job->keys.length - 1)
        ferry_impl_move(reducer, ferry_impl_item_at(job->results, job->runs - 1), value);
}

FERRY_IMPL_INLINE void ferry_impl_scan_part(const ferry_impl_segments *job, ferry_team team,
                                            int64_t part, ferry_impl_reducer reducer,
                                            ferry_impl_form key, ferry_impl_relation *equal,
                                            int result) {
    void *value = ferry_impl_spare(reducer, 1), *before = ferry_impl_spare(reducer, 2);
    const bool writes = job->step == FERRY_IMPL_WRITE;
    const int64_t begin = part * job->part_length, left = job->keys.length - begin;
    const int64_t end = begin + (left < job->part_length ? left : job->part_length);
    int64_t runs = writes ? job->heads[part] : 0;
    if (writes) ferry_impl_move(reducer, reducer.state, ferry_impl_item_at(job->tails, part));
    for (int64_t index = begin + ferry_team_rank(team); index - ferry_team_rank(team) < end;
         index += ferry_team_size(team)) {
        // Only the last part has a short round, and nothing is carried out of that part.
        const int64_t nearest = index < end ? index : end - 1;
        ferry_impl_move(reducer, value, ferry_impl_item_at(job->values, nearest));
        const bool differs =
            !ferry_impl_relates(equal, ferry_impl_item_at(job->keys, nearest - (nearest > 0)),
                                ferry_impl_item_at(job->keys, nearest));
        const bool is_head = index < end && (differs || index == 0);
        const uint32_t heads = ferry_impl_scan_runs(team, reducer, is_head, value, before);
        const int64_t run = runs + __builtin_popcount(heads & ((1U << ferry_team_rank(team)) - 1));
        runs += FERRY_IMPL_GPU_PASS ? __builtin_popcount(heads) : is_head;
        if (!writes || index >= end) continue;
        if (result == FERRY_IMPL_WHOLE_RUN) {
            ferry_impl_store_run(job, reducer, key, index, is_head, run, value, before);
            continue;
        }
        if (is_head) ferry_impl_move(reducer, before, reducer.identity);
        ferry_impl_move(reducer, ferry_impl_item_at(job->results, index),
                        result == FERRY_IMPL_THROUGH_ELEMENT ? value : before);
    }
    if (writes || ferry_team_rank(team) > 0) return;
    ferry_impl_move(reducer, ferry_impl_item_at(job->tails, part), reducer.state);
    job->heads[part] = runs;
}

FERRY_IMPL_INLINE void ferry_impl_segments_step(ferry_impl_segments job, ferry_team team,
                                                int64_t part, ferry_impl_reducer reducer,
                                                ferry_impl_form key, ferry_impl_relation *equal,
                                                int result) {
    if (FERRY_IMPL_GPU_PASS) team.ferry_impl_self.size = FERRY_IMPL_SEGMENT_TEAM; // Now a constant.
    if (job.step == FERRY_IMPL_CARRY)
        ferry_impl_carry_parts(&job, team, reducer);
    else
        ferry_impl_scan_part(&job, team, part, reducer, key, equal, result);
}

// Declares a list's reducers for the statement that follows, without a launch to gather them.
#define FERRY_IMPL_WITH_PRIVATE(reducers)                                                 \
    FERRY_IMPL_BEGIN_LAYERS                                                               \
    FERRY_IMPL_CHECKED_SCOPE(FERRY_IMPL_OVER(FERRY_IMPL_REDUCER_CHECK, reducers)(void) 0) \
    FERRY_IMPL_OVER(FERRY_IMPL_REDUCER_DECLARE, reducers) FERRY_IMPL_END_LAYERS

#define FERRY_IMPL_BEGIN_SEGMENTS(name, kind, out, keys, values)          \
    FERRY_IMPL_REQUIRE_KEYS(keys), FERRY_IMPL_REQUIRE_ALIKE(out, values); \
    ferry_impl_call ferry_impl_call_ = ferry_impl_call_begin(name);       \
    ferry_impl_segments ferry_impl_job_ = {.results = FERRY_IMPL_OUTPUT(out), .result = kind}

#define FERRY_IMPL_RUN_SEGMENTS(kind, key_view, value_view, ...)                             \
    ferry_impl_job_.keys = FERRY_IMPL_INPUT(key_view);                                       \
    ferry_impl_job_.values = FERRY_IMPL_INPUT(value_view);                                   \
    FERRY_IMPL_UNUSED FERRY_IMPL_ITEM(value_view) ferry_impl_total;                          \
    while (ferry_impl_segments_next(&ferry_impl_call_, &ferry_impl_job_))                    \
        FERRY_PARALLEL_TEAMS(ferry_impl_call_.space, FERRY_IMPL_PART_OF(&ferry_impl_call_),  \
                             FERRY_RANGE(ferry_impl_part_, 0, ferry_impl_job_.teams),        \
                             FERRY_TEAM(ferry_impl_team_),                                   \
                             FERRY_TEAM_SIZE(FERRY_IMPL_SEGMENT_TEAM))                       \
            FERRY_IMPL_WITH_PRIVATE(FERRY_IMPL_PICK(                                         \
                ferry_reducer, FERRY_IMPL_REDUCER_FOR(ferry_impl_total, __VA_ARGS__), ))     \
    ferry_impl_segments_step(                                                                \
        ferry_impl_job_, ferry_impl_team_, ferry_impl_part_,                                 \
        FERRY_IMPL_REDUCER_OF(ferry_impl_total), FERRY_IMPL_FORM(FERRY_IMPL_ITEM(key_view)), \
        FERRY_IMPL_RELATION(FERRY_IMPL_NATURAL(ferry_impl_equal, key_view)), kind)

#define FERRY_IMPL_SCAN_BY_KEY(name, kind, out, keys, values, ...) \
    __extension__({                                                \
        FERRY_IMPL_BEGIN_SEGMENTS(name, kind, out, keys, values);  \
        FERRY_IMPL_RUN_SEGMENTS(kind, keys, values, __VA_ARGS__);  \
        ferry_impl_call_end(&ferry_impl_call_);                    \
    })

#define FERRY_IMPL_REDUCE_BY_KEY(first_keys, out, count, keys, values, ...)                        \
    __extension__({                                                                                \
        FERRY_IMPL_REQUIRE_ALIKE(first_keys, keys);                                                \
        FERRY_IMPL_BEGIN_SEGMENTS("FERRY_REDUCE_BY_KEY", FERRY_IMPL_WHOLE_RUN, out, keys, values); \
        int64_t *const ferry_impl_count_ = ferry_impl_call_counts(&ferry_impl_call_, count);       \
        ferry_impl_job_.run_keys = FERRY_IMPL_OUTPUT(first_keys);                                  \
        FERRY_IMPL_RUN_SEGMENTS(FERRY_IMPL_WHOLE_RUN, keys, values, __VA_ARGS__);                  \
        ferry_impl_call_end_with(&ferry_impl_call_, ferry_impl_count_, ferry_impl_job_.runs);      \
    })

#endif
