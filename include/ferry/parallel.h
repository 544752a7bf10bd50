/** @file
 *  Parallel loops.
 *
 *  Each macro takes a space and then clauses, in any order, and is followed by its body.
 *  - The body captures outer variables by value. It may use them as temporaries, but with Clang a
 *    write that would be lost is a compile error.
 *  - `continue` ends the current index. `break` and `return` cannot leave the loop.
 *  - The loop has finished when its statement ends, except inside FERRY_ASYNC or FERRY_BATCH.
 *  - Errors go to the error handler; see ferry_set_error_handler(). */
#ifndef FERRY_IMPL_PUBLIC_PARALLEL_H
#define FERRY_IMPL_PUBLIC_PARALLEL_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/parallel.h>
#include <ferry/reducers.h>

/** `FERRY_PARALLEL_FOR(space, ranges...)` runs its body once for each index, in any order. */
#define FERRY_PARALLEL_FOR(...) FERRY_IMPL_WITH_CLAUSES(FERRY_IMPL_PARALLEL_FOR, __VA_ARGS__, )

/** `FERRY_PARALLEL_REDUCE(space, ranges..., reducers...)` is a parallel loop with reductions. In
 *  the body, each reducer's variable is a private partial result, to be updated with the reducer's
 *  own operation. Afterwards the variable holds the whole result. */
#define FERRY_PARALLEL_REDUCE(...) \
    FERRY_IMPL_WITH_CLAUSES(FERRY_IMPL_PARALLEL_REDUCE, __VA_ARGS__, )

/** `FERRY_PARALLEL_SCAN(space, range, reducer, FERRY_FINAL(final))` computes running results. The
 *  body runs up to twice for each index, and must update the variable the same way each time. In
 *  the one pass where `final` is true, the variable starts as the result over all earlier indices:
 *  store it before the update for an exclusive scan, or after for an inclusive one. Write to memory
 *  only in that pass. Afterwards the variable holds the total. */
#define FERRY_PARALLEL_SCAN(...) FERRY_IMPL_WITH_CLAUSES(FERRY_IMPL_PARALLEL_SCAN, __VA_ARGS__, )

/** `FERRY_RANGE(index, begin, end)` declares `const int64_t index`, which takes each value from
 *  `begin` up to but excluding `end`. `FERRY_RANGE(index, begin, end, step)` takes a positive step.
 *  The arguments are converted to int64_t and evaluated once, so they cannot use another range's
 *  index. A loop takes up to six ranges; the last varies fastest. */
#define FERRY_RANGE(index, begin, ...) \
    FERRY_IMPL_CAT(FERRY_IMPL_RANGE_OF_, FERRY_IMPL_COUNT(__VA_ARGS__))(index, begin, __VA_ARGS__)

/** Declares `const bool name`, which is true in a scan's final pass. */
#define FERRY_FINAL(name) (ferry_final, name)

/** Names the launch in messages and profiles. */
#define FERRY_LABEL(text) (ferry_option, (ferry_impl_launch_.label = (text)))

/** A tuning hint. A GPU gives @p count indices to each thread, or in FERRY_PARALLEL_TEAMS to each
 *  team. A host loop of at most @p count indices runs on the calling thread alone. */
#define FERRY_GRAIN_SIZE(count)                                                \
    (ferry_option, (ferry_impl_launch_.indices_per_thread = (int64_t)(count)), \
     FERRY_IMPL_GRAIN_TERM(count))

/** Functions between FERRY_BEGIN_DEVICE_CODE and FERRY_END_DEVICE_CODE are also compiled for every
 *  GPU. A function that a loop body calls needs them only if it is defined in another source file,
 *  or is called through a pointer. A file-scope variable does not need them: device code sees the
 *  value that the host last wrote. */
#if defined(_OPENMP) && defined(__clang__)
#define FERRY_BEGIN_DEVICE_CODE _Pragma("omp begin declare target")
#define FERRY_END_DEVICE_CODE _Pragma("omp end declare target")
#else
#define FERRY_BEGIN_DEVICE_CODE
#define FERRY_END_DEVICE_CODE /**< See FERRY_BEGIN_DEVICE_CODE. */
#endif

#endif
