/** @file
 *  Composable arrays: pipelines that the preprocessor turns into one loop, with no intermediate
 *  arrays.
 *
 *  A pull array is a length and a rule, which is an expression that computes each element. It has
 *  rank 1 or 2, and its indices start at 0. Every view is a pull array. A push array has rank 1,
 *  and runs loops of its own that write each value to its index. A pipeline is an array followed by
 *  up to twelve stages, which apply from left to right.
 *
 *  Arrays exist only in the preprocessor, so name one with a macro, not a variable. Views, lengths
 *  and bounds are evaluated once; a rule is evaluated for each element that is read. */
#ifndef FERRY_IMPL_PUBLIC_PIPELINE_H
#define FERRY_IMPL_PUBLIC_PIPELINE_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/pipe_store.h>

/** @name Arrays
 *  @{ */

/** `FERRY_PIPE(array, stages...)` is the array that a pipeline gives. */
#define FERRY_PIPE(...) FERRY_IMPL_PIPE(__VA_ARGS__, ~)

/** `FERRY_PULL_GENERATE(i, length, rule)`: element `i` is `rule`. */
#define FERRY_PULL_GENERATE(i, length, ...) \
    FERRY_IMPL_PIPE_GENERATE(__COUNTER__, i, length, (__VA_ARGS__))

/** @}
 *  @name Stages that give pull arrays
 *  They take pull arrays. At rank 2, slices and reversal act on whole rows.
 *  @{ */

/** `FERRY_PULL_MAP(x, rule)` replaces each element `x` by `rule`, which may have another type. */
#define FERRY_PULL_MAP(x, ...) (FERRY_IMPL_PIPE_MAP, x, (__VA_ARGS__))

/** `FERRY_PULL_ZIP(other, x, y, rule)` replaces each element `x` by `rule`, where `y` is the same
 *  element of @p other, which must have the same shape. */
#define FERRY_PULL_ZIP(other, x, y, ...) \
    (FERRY_IMPL_PIPE_ZIP, FERRY_IMPL_PIPE_OPERAND(other), x, y, (__VA_ARGS__))

/** The elements in reverse order. */
#define FERRY_PULL_REVERSE (FERRY_IMPL_PIPE_REVERSE, ~)

/** The elements from @p begin up to, but not including, @p end. */
#define FERRY_PULL_SLICE(begin, end) (FERRY_IMPL_PIPE_SLICE, begin, end)

/** `FERRY_PULL_PERMUTE(i, from)`: element `i` is the old element `from`. Like any index, that is
 *  checked under -DFERRY_CHECKED. */
#define FERRY_PULL_PERMUTE(i, ...) (FERRY_IMPL_PIPE_PERMUTE, i, (__VA_ARGS__))

/** From rank 1 to rank 2: rows of @p columns elements, which must divide the length. */
#define FERRY_PULL_SPLIT(columns) (FERRY_IMPL_PIPE_SPLIT, columns)

/** From rank 2 to rank 1: one row. */
#define FERRY_PULL_ROW(row) (FERRY_IMPL_PIPE_ROW, row)

/** At rank 2, exchanges rows and columns. */
#define FERRY_PULL_TRANSPOSE (FERRY_IMPL_PIPE_TRANSPOSE, ~)

/** At rank 2, one square of a grid of @p side by @p side tiles. Those at the edges are cut short.
 */
#define FERRY_PULL_TILE(row, column, side) (FERRY_IMPL_PIPE_TILE, row, column, side)

/** @}
 *  @name Stages that give push arrays
 *  Only FERRY_PUSH_APPEND can follow them.
 *  @{ */

/** The array, and then @p other. Both have rank 1, and either may be a push array. */
#define FERRY_PUSH_APPEND(other) (FERRY_IMPL_PIPE_APPEND, FERRY_IMPL_PIPE_OPERAND(other))

/** Elements from the array and from @p other in turn. Both are pull arrays of one length. */
#define FERRY_PUSH_INTERLEAVE(other) (FERRY_IMPL_PIPE_INTERLEAVE, FERRY_IMPL_PIPE_OPERAND(other))

/** The rows of a pull array of rank 2, one after another. */
#define FERRY_PUSH_CONCAT (FERRY_IMPL_PIPE_CONCAT, ~)

/** @}
 *  @name Running a pipeline
 *  If shapes do not match, a launch calls the error handler. Inside a team, a mismatch stops the
 *  program.
 *  @{ */

/** `FERRY_PARALLEL_STORE(space, destination, pipeline...);` is one launch. @p destination has the
 *  pipeline's shape. It is a view or, for a pull array, a FERRY_PIPE that only selects or
 *  rearranges a view's elements. The pipeline may read the destination: it sees the old elements,
 *  at the cost of a temporary view. */
#define FERRY_PARALLEL_STORE(space, destination, ...)                                        \
    FERRY_IMPL_PIPE_RUN(FERRY_IMPL_PIPE_LAUNCH, space, FERRY_IMPL_PIPE_OPERAND(destination), \
                        FERRY_IMPL_PIPE_OPERAND(FERRY_PIPE(__VA_ARGS__)))

/** `FERRY_PARALLEL_FOLD(space, x, array, reducers...)` is FERRY_PARALLEL_REDUCE over a pull array
 *  of rank 1: its body runs for each element `x`. */
#define FERRY_PARALLEL_FOLD(space, x, array, ...) \
    FERRY_IMPL_PIPE_RUN(FERRY_IMPL_PIPE_FOLD, space, x, FERRY_IMPL_PIPE_OPERAND(array), __VA_ARGS__)

/** `FERRY_TEAM_STORE(team, destination, pipeline...);` is FERRY_PARALLEL_STORE within a team. No
 *  barrier follows it. Its elements are written in any order, so none may overwrite what another
 *  reads. */
#define FERRY_TEAM_STORE(team, destination, ...)                                                \
    FERRY_IMPL_PIPE_RUN(FERRY_IMPL_PIPE_TEAM_STORE, team, FERRY_IMPL_PIPE_OPERAND(destination), \
                        FERRY_IMPL_PIPE_OPERAND(FERRY_PIPE(__VA_ARGS__)))

/** `FERRY_TEAM_FORCE(team, storage, pipeline...)` stores a pipeline between two barriers, and gives
 *  a view of the result. @p storage is a view that is at least as large, and that the whole team
 *  can reach: a FERRY_THREAD_SCRATCH, a FERRY_SCRATCH, or a view in the space's memory. */
#define FERRY_TEAM_FORCE(team, storage, ...)                  \
    FERRY_IMPL_PIPE_RUN(FERRY_IMPL_PIPE_FORCE, team, storage, \
                        FERRY_IMPL_PIPE_OPERAND(FERRY_PIPE(__VA_ARGS__)))

/** `FERRY_THREAD_SCRATCH(T, name, extents...);` declares `name`, an uninitialised row-major view
 *  that is private to the thread. The extents must be constants. If it is indexed only by
 *  constants, it is kept in registers. */
#define FERRY_THREAD_SCRATCH(T, name, ...)                                                        \
    T ferry_impl_elements_of_##name[1 FERRY_IMPL_EACH(FERRY_IMPL_PIPE_TIMES, ~, __VA_ARGS__)];    \
    FERRY_VIEW(T, FERRY_IMPL_COUNT(__VA_ARGS__)) name = {.data = ferry_impl_elements_of_##name,   \
                                                         .ferry_impl_id = FERRY_IMPL_ID_WRAPPED}; \
    ferry_impl_row_major(                                                                         \
        name.ferry_impl_axes, FERRY_IMPL_RANK(name),                                              \
        FERRY_IMPL_LIST(int64_t, FERRY_IMPL_EACH(FERRY_IMPL_AS_INT64, ~, __VA_ARGS__)))

/** @} */

#endif
