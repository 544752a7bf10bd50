// The expansions of FERRY_PARALLEL_TEAMS and FERRY_FUSED, and their scratch views.
#ifndef FERRY_IMPL_TEAM_LAUNCH_H
#define FERRY_IMPL_TEAM_LAUNCH_H

#include <ferry/impl/team_loops.h>
#include <ferry/view.h>

enum { FERRY_IMPL_NEAR, FERRY_IMPL_FAR }; // The levels of scratch.

// Where a scratch view lies in its team's scratch.
typedef struct {
    int64_t offset;
    int64_t extent[8];
} ferry_impl_scratch;

FERRY_IMPL_API ferry_impl_scratch ferry_impl_launch_scratch(ferry_impl_launch *launch, int level,
                                                            const char *name,
                                                            ferry_impl_view_type type,
                                                            const int64_t *extents);
FERRY_IMPL_API void ferry_impl_launch_team_size(ferry_impl_launch *launch, int64_t size);

#if FERRY_IMPL_GPU_PASS
FERRY_IMPL_INLINE struct ferry_impl_team ferry_impl_league_member(const ferry_impl_work *work) {
    return ferry_impl_team_in_block((int)work->team_size);
}

// A team is a power of two wide, unless it is the whole block.
FERRY_IMPL_INLINE int ferry_impl_teams_below(struct ferry_impl_team team, int threads) {
    return ferry_impl_is_group(team) ? threads >> __builtin_ctz((unsigned)team.size)
                                     : threads >= team.size;
}

FERRY_IMPL_INLINE int64_t ferry_impl_league_rank(struct ferry_impl_team team) {
    return (int64_t)ferry_impl_block() * ferry_impl_teams_below(team, ferry_impl_block_size()) +
           ferry_impl_teams_below(team, ferry_impl_thread());
}

FERRY_IMPL_INLINE int64_t ferry_impl_league_size(struct ferry_impl_team team) {
    return (int64_t)ferry_impl_blocks() * ferry_impl_teams_below(team, ferry_impl_block_size());
}

FERRY_IMPL_INLINE unsigned char *ferry_impl_team_scratch(const ferry_impl_work *work,
                                                         struct ferry_impl_team team,
                                                         ferry_impl_turn turn, int level) {
    (void)turn;
    if (level == FERRY_IMPL_FAR)
        return work->scratch[level] + ferry_impl_league_rank(team) * work->scratch_bytes[level];
    return ferry_impl_shared() + FERRY_IMPL_RESERVED_SHARED +
           ferry_impl_teams_below(team, ferry_impl_thread()) * work->scratch_bytes[level];
}

// A team that goes on to another index waits first, if the two would share scratch.
#define FERRY_IMPL_WALK_LEAGUE(ranges, reducers, scratches)                                      \
    FERRY_IMPL_FOR_HINT for (int64_t ferry_impl_position_ =                                      \
                                 ferry_impl_league_rank(ferry_impl_member_);                     \
                             ferry_impl_position_ < ferry_impl_work_.count;                      \
                             ferry_impl_position_ += ferry_impl_league_size(ferry_impl_member_), \
                             FERRY_IMPL_LENGTH(scratches) > 0 &&                                 \
                                     ferry_impl_position_ < ferry_impl_work_.count               \
                                 ? ferry_impl_team_barrier(ferry_impl_member_)                   \
                                 : (void)0) FERRY_IMPL_SCOPE                                     \
    FERRY_IMPL_AT_POINT(                                                                         \
        ferry_impl_point_at(ferry_impl_position_, ferry_impl_spans_, FERRY_IMPL_LENGTH(ranges)), \
        ranges, reducers, FERRY_IMPL_REDUCER_ENTER)

#else
FERRY_IMPL_INLINE struct ferry_impl_team ferry_impl_league_member(const ferry_impl_work *work) {
    (void)work;
    return ferry_impl_team_of(0, 1);
}

FERRY_IMPL_INLINE unsigned char *ferry_impl_team_scratch(const ferry_impl_work *work,
                                                         struct ferry_impl_team team,
                                                         ferry_impl_turn turn, int level) {
    (void)team;
    return work->scratch[level] + turn.part * work->scratch_bytes[level];
}

#define FERRY_IMPL_WALK_LEAGUE(ranges, reducers, scratches) \
    FERRY_IMPL_WALK(, ranges, reducers, FERRY_IMPL_REDUCER_ENTER)
#endif

// For the fields of FERRY_SCRATCH: (level, name, (view type), (extents)).
#define FERRY_IMPL_SCRATCH_PLACE(n, level, name, ...) \
    FERRY_IMPL_LET(ferry_impl_scratch ferry_impl_scratch_of_##name)
#define FERRY_IMPL_SCRATCH_DESCRIBE(n, level, name, type, extents, ...)                      \
    ferry_impl_scratch_of_##name = ferry_impl_launch_scratch(                                \
        &ferry_impl_launch_, level, #name, FERRY_IMPL_TYPE_OF(*(FERRY_IMPL_UNPACK type *)0), \
        FERRY_IMPL_LIST(int64_t, FERRY_IMPL_UNPACK extents)),
#define FERRY_IMPL_SCRATCH_DECLARE(n, level, name, type, ...)                                  \
    FERRY_IMPL_LET(                                                                            \
        FERRY_IMPL_UNPACK type name = {                                                        \
            .data = (__typeof__(name.data))(void *)(ferry_impl_team_scratch(                   \
                                                        &ferry_impl_work_, ferry_impl_member_, \
                                                        ferry_impl_turn_, level) +             \
                                                    ferry_impl_scratch_of_##name.offset),      \
            .ferry_impl_id = FERRY_IMPL_ID_WRAPPED})                                           \
    FERRY_IMPL_LET(ferry_impl_row_major(name.ferry_impl_axes, FERRY_IMPL_RANK(name),           \
                                        ferry_impl_scratch_of_##name.extent))
#define FERRY_IMPL_SCRATCH_CLAUSE(level, T, name, ...)                           \
    (ferry_scratch, level, name, (FERRY_VIEW(T, FERRY_IMPL_COUNT(__VA_ARGS__))), \
     (FERRY_IMPL_EACH(FERRY_IMPL_AS_INT64, ~, __VA_ARGS__)))

#define FERRY_IMPL_TEAM_SIZE_SET(n, size, ...) \
    ferry_impl_launch_team_size(&ferry_impl_launch_, (int64_t)(size)),

#define FERRY_IMPL_PARALLEL_TEAMS(space, count, ranges, reducers, options, ...)                 \
    FERRY_IMPL_PARALLEL_TEAMS_("FERRY_PARALLEL_TEAMS", space, count, ranges, reducers, options, \
                               FERRY_IMPL_PICK(ferry_team, __VA_ARGS__),                        \
                               FERRY_IMPL_PICK(ferry_team_size, __VA_ARGS__),                   \
                               FERRY_IMPL_PICK(ferry_scratch, __VA_ARGS__))
#define FERRY_IMPL_PARALLEL_TEAMS_(name, space, count, ranges, reducers, options, teams, sizes, \
                                   scratches)                                                   \
    FERRY_IMPL_OPEN_LAUNCH(                                                                     \
        FERRY_IMPL_CHECK_RANGES(name, ranges),                                                  \
        FERRY_IMPL_CHECK_TEAM_LAUNCH(name, space, teams, sizes),                                \
        FERRY_IMPL_CHECK_REDUCERS(name, ranges, reducers),                                      \
        FERRY_IMPL_CHECK_KNOWN(name,                                                            \
                               FERRY_IMPL_LENGTH(ranges) + FERRY_IMPL_LENGTH(reducers) +        \
                                   FERRY_IMPL_LENGTH(options) + 1 + FERRY_IMPL_LENGTH(sizes) +  \
                                   FERRY_IMPL_LENGTH(scratches),                                \
                               count))                                                          \
    FERRY_IMPL_OVER(FERRY_IMPL_SCRATCH_PLACE, scratches)                                        \
    FERRY_IMPL_PLAN(FERRY_IMPL_PATTERN_TEAMS, space, ranges, reducers, options,                 \
                    (FERRY_IMPL_OVER(FERRY_IMPL_TEAM_SIZE_SET, sizes)                           \
                         FERRY_IMPL_OVER(FERRY_IMPL_SCRATCH_DESCRIBE, scratches)(void) 0))      \
    FERRY_IMPL_FORK(FERRY_IMPL_PATTERN_TEAMS)                                                   \
    FERRY_IMPL_LET(const struct ferry_impl_team ferry_impl_member_ =                            \
                       ferry_impl_league_member(&ferry_impl_work_))                             \
    FERRY_IMPL_WITH_REDUCERS(reducers)                                                          \
    FERRY_IMPL_WALK_LEAGUE(ranges, reducers, scratches)                                         \
    FERRY_IMPL_OVER(FERRY_IMPL_SCRATCH_DECLARE, scratches)                                      \
    FERRY_IMPL_OVER(FERRY_IMPL_TEAM_NAME, teams) FERRY_IMPL_END_LAYERS

#define FERRY_IMPL_FUSED(space, count, ranges, reducers, options, ...) \
    FERRY_IMPL_FUSED_("FERRY_FUSED", space, count, options,            \
                      FERRY_IMPL_PICK(ferry_team, __VA_ARGS__),        \
                      FERRY_IMPL_PICK(ferry_team_size, __VA_ARGS__))
#define FERRY_IMPL_FUSED_(name, space, count, options, teams, sizes)                            \
    FERRY_IMPL_OPEN_LAUNCH(                                                                     \
        FERRY_IMPL_CHECK_TEAM_LAUNCH(name, space, teams, sizes),                                \
        FERRY_IMPL_CHECK_KNOWN(name, FERRY_IMPL_LENGTH(options) + 1 + FERRY_IMPL_LENGTH(sizes), \
                               count))                                                          \
    FERRY_IMPL_PLAN(FERRY_IMPL_PATTERN_FUSED, space, (ferry_list), (ferry_list), options,       \
                    (FERRY_IMPL_OVER(FERRY_IMPL_TEAM_SIZE_SET, sizes)(void) 0))                 \
    FERRY_IMPL_FORK(FERRY_IMPL_PATTERN_FUSED)                                                   \
    FERRY_IMPL_LET(const struct ferry_impl_team ferry_impl_member_ =                            \
                       ferry_impl_whole_team(&ferry_impl_work_, ferry_impl_turn_))              \
    FERRY_IMPL_OVER(FERRY_IMPL_TEAM_NAME, teams)                                                \
    FERRY_IMPL_END_LAYERS

#define FERRY_IMPL_CHECK_TEAM_LAUNCH(name, space, teams, sizes)                             \
    FERRY_IMPL_CHECK_SPACE(name, space),                                                    \
        FERRY_IMPL_REQUIRE(FERRY_IMPL_LENGTH(teams) > 0, name " needs a FERRY_TEAM(name)"), \
        FERRY_IMPL_CHECK_TEAM_CLAUSES(name, teams, sizes)

#endif
