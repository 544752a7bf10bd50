/** @file
 *  Sorts, scans, selections and rearrangements of views.
 *
 *  Except for the team sorts, each macro is an expression for host code, which returns a
 *  ferry_status when the work has finished, or inside FERRY_ASYNC when it has been queued.
 *  - Outputs come first. Views have rank 1, except in FERRY_TRANSPOSE, and may have any strides.
 *    They must share one space, where the work runs. Each is evaluated once.
 *  - An output may overlap an input. Two outputs must not overlap.
 *  - Scratch is kept for later calls, until ferry_pool_trim() or the last ferry_finalize().
 *  - A macro that takes a reducer, a condition or a comparison, or that searches or finds runs,
 *    expands to a kernel at the call site, so its file needs the flags that loops need.
 *
 *  A `reducer` is a reducer's name, such as `FERRY_SUM`, or `FERRY_REDUCER, join, identity`.
 *  Numbers are ordered by `<`, and every NaN comes after infinity and is equal to other NaNs. */
#ifndef FERRY_IMPL_PUBLIC_ALGORITHMS_H
#define FERRY_IMPL_PUBLIC_ALGORITHMS_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/algorithms/array_scan.h>
#include <ferry/impl/algorithms/compiled.h>
#include <ferry/impl/algorithms/merge_sort.h>
#include <ferry/impl/algorithms/search.h>
#include <ferry/impl/algorithms/segments.h>
#include <ferry/impl/algorithms/select.h>
#include <ferry/impl/algorithms/team_sort.h>

/** @name Sorting
 *  Every sort is stable, and needs scratch for one copy of what it sorts.
 *  @{ */

/** Sorts integers, floats or doubles in ascending order. -0 comes before 0. NaNs come last, in an
 *  order that depends only on their bits. */
#define FERRY_SORT(keys) (FERRY_IMPL_REQUIRE_KEYS(keys), ferry_impl_sort(FERRY_IMPL_OUTPUT(keys)))

/** FERRY_SORT, with each of @p values, of any type, following its key. */
#define FERRY_SORT_BY_KEY(keys, values) \
    (FERRY_IMPL_REQUIRE_KEYS(keys),     \
     ferry_impl_sort_by_key(FERRY_IMPL_OUTPUT(keys), FERRY_IMPL_OUTPUT(values)))

/** Sorts elements of any type. @p less names a function `bool less(const T *a, const T *b)`, which
 *  must be a strict weak order. */
#define FERRY_SORT_WITH(items, less) FERRY_IMPL_MERGE_SORT(items, less)

/** Groups items by bin. `bins[i]` is the bin of item i, counted from 0, and @p starts has one
 *  element more than there are bins. Afterwards @p order lists the items' indices bin by bin, and
 *  bin b is `order[starts[b]]` up to but excluding `order[starts[b + 1]]`.
 *  @retval FERRY_ERR_SHAPE An item's bin does not exist. */
#define FERRY_BIN_SORT(order, starts, bins)                                   \
    (FERRY_IMPL_REQUIRE_COUNTS(order), FERRY_IMPL_REQUIRE_COUNTS(starts),     \
     FERRY_IMPL_REQUIRE_INTEGERS(bins),                                       \
     ferry_impl_bin_sort(FERRY_IMPL_OUTPUT(order), FERRY_IMPL_OUTPUT(starts), \
                         FERRY_IMPL_INPUT(bins)))

/** @}
 *  @name Scans and runs
 *  A run is a sequence of equal adjacent keys. Keys are integers, floats or doubles.
 *  @{ */

/** `FERRY_INCLUSIVE_SCAN(out, in, reducer)` sets `out[i]` to the result over `in[0]` to `in[i]`,
 *  computed in the type of @p out. */
#define FERRY_INCLUSIVE_SCAN(out, in, ...) \
    FERRY_IMPL_ARRAY_SCAN("FERRY_INCLUSIVE_SCAN", true, out, in, __VA_ARGS__)

/** As FERRY_INCLUSIVE_SCAN, but without `in[i]` itself, so `out[0]` is the identity. */
#define FERRY_EXCLUSIVE_SCAN(out, in, ...) \
    FERRY_IMPL_ARRAY_SCAN("FERRY_EXCLUSIVE_SCAN", false, out, in, __VA_ARGS__)

/** `FERRY_INCLUSIVE_SCAN_BY_KEY(out, keys, values, reducer)` is a segmented scan: it restarts at
 *  each run of @p keys. */
#define FERRY_INCLUSIVE_SCAN_BY_KEY(out, keys, values, ...)                                      \
    FERRY_IMPL_SCAN_BY_KEY("FERRY_INCLUSIVE_SCAN_BY_KEY", FERRY_IMPL_THROUGH_ELEMENT, out, keys, \
                           values, __VA_ARGS__)

/** The exclusive form of FERRY_INCLUSIVE_SCAN_BY_KEY. */
#define FERRY_EXCLUSIVE_SCAN_BY_KEY(out, keys, values, ...)                                     \
    FERRY_IMPL_SCAN_BY_KEY("FERRY_EXCLUSIVE_SCAN_BY_KEY", FERRY_IMPL_BEFORE_ELEMENT, out, keys, \
                           values, __VA_ARGS__)

/** `FERRY_REDUCE_BY_KEY(run_keys, results, &count, keys, values, reducer)` stores each run's first
 *  key and the result over its values, and sets the int64_t `*count` to the number of runs.
 *  @retval FERRY_ERR_LIMIT An output has fewer elements than there are runs. */
#define FERRY_REDUCE_BY_KEY(run_keys, results, count, keys, values, ...) \
    FERRY_IMPL_REDUCE_BY_KEY(run_keys, results, count, keys, values, __VA_ARGS__)

/** @}
 *  @name Selecting
 *  These keep the elements' order, and set the int64_t `*count` to the number chosen. If @p out
 *  cannot hold them the status is FERRY_ERR_LIMIT. An @p out shorter than @p in costs a second
 *  pass.
 *  @{ */

/** `FERRY_SELECT(out, &count, in, x, condition)` copies the elements for which the condition holds.
 *  The condition is an expression in which @p x is the element. It captures outer variables as a
 *  loop's body does, and may be evaluated more than once for an element. */
#define FERRY_SELECT(out, count, in, x, ...) \
    FERRY_IMPL_SELECT_IF("FERRY_SELECT", false, out, count, in, x, __VA_ARGS__)

/** Copies the elements of @p in whose element of @p flags is not 0. */
#define FERRY_SELECT_FLAGGED(out, count, in, flags) \
    FERRY_IMPL_SELECT_FLAGGED("FERRY_SELECT_FLAGGED", false, out, count, in, flags)

/** FERRY_SELECT, followed in @p out by all the other elements. The views' lengths must agree. */
#define FERRY_PARTITION(out, count, in, x, ...) \
    FERRY_IMPL_SELECT_IF("FERRY_PARTITION", true, out, count, in, x, __VA_ARGS__)

/** FERRY_PARTITION, choosing as FERRY_SELECT_FLAGGED does. */
#define FERRY_PARTITION_FLAGGED(out, count, in, flags) \
    FERRY_IMPL_SELECT_FLAGGED("FERRY_PARTITION_FLAGGED", true, out, count, in, flags)

/** Copies the first of each run of equal integers, floats or doubles. */
#define FERRY_UNIQUE(out, count, in) \
    (FERRY_IMPL_REQUIRE_KEYS(in),    \
     FERRY_IMPL_UNIQUE("FERRY_UNIQUE", out, count, in, FERRY_IMPL_NATURAL(ferry_impl_equal, in)))

/** FERRY_UNIQUE for any type. @p equal names a function `bool equal(const T *a, const T *b)`. */
#define FERRY_UNIQUE_WITH(out, count, in, equal) \
    FERRY_IMPL_UNIQUE("FERRY_UNIQUE_WITH", out, count, in, equal)

/** @}
 *  @name Counting and searching
 *  Counts and positions are 32-bit or 64-bit integers. The status is FERRY_ERR_LIMIT if their type
 *  is too narrow for the input's length.
 *  @{ */

/** Divides the interval from @p lower up to but excluding @p upper into one equal bin for each
 *  element of @p counts, and sets that element to the number of @p samples in the bin. Samples
 *  outside the interval, and NaNs, are left out. Integer samples are binned exactly if the bounds
 *  are whole numbers. */
#define FERRY_HISTOGRAM(counts, samples, lower, upper)                    \
    (FERRY_IMPL_REQUIRE_COUNTS(counts), FERRY_IMPL_REQUIRE_KEYS(samples), \
     ferry_impl_histogram(FERRY_IMPL_OUTPUT(counts), FERRY_IMPL_INPUT(samples), lower, upper))

/** For each of @p values, stores the index of the first element of @p sorted that is not less than
 *  it, or else the end of @p sorted. */
#define FERRY_LOWER_BOUND(positions, sorted, values) \
    FERRY_IMPL_SEARCH_NUMBERS("FERRY_LOWER_BOUND", false, positions, sorted, values)

/** As FERRY_LOWER_BOUND, for the first element that is greater. */
#define FERRY_UPPER_BOUND(positions, sorted, values) \
    FERRY_IMPL_SEARCH_NUMBERS("FERRY_UPPER_BOUND", true, positions, sorted, values)

/** FERRY_LOWER_BOUND for a view that is sorted by @p less, as in FERRY_SORT_WITH. */
#define FERRY_LOWER_BOUND_WITH(positions, sorted, values, less) \
    FERRY_IMPL_SEARCH("FERRY_LOWER_BOUND_WITH", false, positions, sorted, values, less)

/** FERRY_UPPER_BOUND for a view that is sorted by @p less, as in FERRY_SORT_WITH. */
#define FERRY_UPPER_BOUND_WITH(positions, sorted, values, less) \
    FERRY_IMPL_SEARCH("FERRY_UPPER_BOUND_WITH", true, positions, sorted, values, less)

/** @}
 *  @name Rearranging
 *  The elements may have any type, which @p out and @p in must share.
 *  @{ */

/** Sets `out[i]` to `in[indices[i]]`.
 *  @retval FERRY_ERR_SHAPE An index lies outside @p in. */
#define FERRY_GATHER(out, in, indices)                                        \
    (FERRY_IMPL_REQUIRE_ALIKE(out, in), FERRY_IMPL_REQUIRE_INTEGERS(indices), \
     ferry_impl_gather(FERRY_IMPL_OUTPUT(out), FERRY_IMPL_INPUT(in), FERRY_IMPL_INPUT(indices)))

/** Sets `out[indices[i]]` to `in[i]`. If an index repeats, its element gets one of the values. A
 *  struct or a complex number may then get parts of several.
 *  @retval FERRY_ERR_SHAPE An index lies outside @p out. */
#define FERRY_SCATTER(out, in, indices)                                       \
    (FERRY_IMPL_REQUIRE_ALIKE(out, in), FERRY_IMPL_REQUIRE_INTEGERS(indices), \
     ferry_impl_scatter(FERRY_IMPL_OUTPUT(out), FERRY_IMPL_INPUT(in), FERRY_IMPL_INPUT(indices)))

/** Copies @p in to @p out, last element first. */
#define FERRY_REVERSE(out, in)          \
    (FERRY_IMPL_REQUIRE_ALIKE(out, in), \
     ferry_impl_reverse(FERRY_IMPL_OUTPUT(out), FERRY_IMPL_INPUT(in)))

/** Sets `out[j][i]` to `in[i][j]`, for views of rank 2. */
#define FERRY_TRANSPOSE(out, in)                                               \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_RANK(out) == 2 && FERRY_IMPL_RANK(in) == 2, \
                        "FERRY_TRANSPOSE needs views of rank 2"),              \
     FERRY_IMPL_REQUIRE_ALIKE(out, in), FERRY_IMPL_REQUIRE_WRITABLE(out),      \
     ferry_impl_transpose(FERRY_IMPL_PASS(out), FERRY_IMPL_PASS(in)))

/** @} */

/** @name Inside a team
 *  Unlike the macros above, these belong in a kernel, and return nothing. All the threads of the
 *  team call them with the same views. They begin and end with a barrier, and need no scratch.
 *  @{ */

/** Sorts a short view in place, in the order of FERRY_SORT. The team may be of any size, or be
 *  ferry_thread_team(). */
#define FERRY_TEAM_SORT(team, keys) FERRY_IMPL_TEAM_SORT(team, keys, (ferry_impl_items){0})

/** FERRY_TEAM_SORT, with each of @p values, of any type, following its key. It is not stable, but
 *  equal keys end in the same order for every team and space. Views of different lengths stop the
 *  program with a message. */
#define FERRY_TEAM_SORT_BY_KEY(team, keys, values) \
    FERRY_IMPL_TEAM_SORT(team, keys, FERRY_IMPL_ITEMS(values))

/** @} */

#endif
