// A reducer as the kernels see it, and the three kinds of reducer clause.
//
// The algorithms are written once, for values of any size. They are always inlined, so a reducer's
// size and join are constants by the time that code is generated.
#ifndef FERRY_IMPL_REDUCER_H
#define FERRY_IMPL_REDUCER_H

#include <ferry/impl/clauses.h>
#include <ferry/impl/joins.h>
#include <ferry/impl/walk.h>

enum { FERRY_IMPL_SPARES = 5 };

// One thread's copy of a reducer.
typedef struct {
    void *state; // For an array, its first element.
    const void *identity;
    void *spare; // Room for FERRY_IMPL_SPARES values.
    size_t size, alignment;
    ferry_impl_join *join;
    bool is_array;
    int64_t length;
} ferry_impl_reducer;

// The user's variables that receive a reducer's result.
typedef struct {
    void *variable;
    size_t size; // Of the variable, or of one element of an array.
    int locations;
    // Fastest range first. An array here would keep the whole struct out of a GPU's registers.
    int64_t *const *location;
    bool is_exact; // The state is a ferry_exact_sum, which a double variable takes rounded.
} ferry_impl_outputs;

FERRY_IMPL_INLINE void *ferry_impl_nth(ferry_impl_reducer reducer, const void *values, int64_t n) {
    return (unsigned char *)values + n * (int64_t)reducer.size;
}

FERRY_IMPL_INLINE void *ferry_impl_spare(ferry_impl_reducer reducer, int n) {
    return ferry_impl_nth(reducer, reducer.spare, n);
}

// Unless it is told the alignment, a GPU would copy a byte at a time.
FERRY_IMPL_INLINE void ferry_impl_move_bytes(void *to, const void *from, size_t size,
                                             size_t alignment) {
    if (alignment >= 8)
        __builtin_memcpy(__builtin_assume_aligned(to, 8), __builtin_assume_aligned(from, 8), size);
    else if (alignment >= 4)
        __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), size);
    else
        __builtin_memcpy(to, from, size);
}

FERRY_IMPL_INLINE void ferry_impl_move(ferry_impl_reducer reducer, void *to, const void *from) {
    ferry_impl_move_bytes(to, from, reducer.size, reducer.alignment);
}

// A user's join takes typed pointers, and is called here through untyped ones.
#if defined(__clang__)
__attribute__((no_sanitize("function")))
#endif
FERRY_IMPL_INLINE void
ferry_impl_apply(ferry_impl_join *join, void *left, const void *right) {
    join(left, right);
}

// Sets `value` to the join of `earlier` and `value`. Overwrites `earlier`.
FERRY_IMPL_INLINE void ferry_impl_prepend(ferry_impl_reducer reducer, void *earlier, void *value) {
    ferry_impl_apply(reducer.join, earlier, value);
    ferry_impl_move(reducer, value, earlier);
}

// The element of an array reducer, as a reducer of its own.
FERRY_IMPL_INLINE ferry_impl_reducer ferry_impl_element(ferry_impl_reducer reducer, int64_t n) {
    reducer.state = ferry_impl_nth(reducer, reducer.state, n);
    return reducer;
}

FERRY_IMPL_INLINE ferry_impl_reducer ferry_impl_cleared(ferry_impl_reducer reducer) {
    for (int64_t n = 0; n < reducer.length; n++)
        ferry_impl_move(reducer, ferry_impl_nth(reducer, reducer.state, n), reducer.identity);
    return reducer;
}

// LLVM 19 inlines a join only if it sees an indirect call turn direct, and it misses the calls that
// unrolling copies, which in a scan may be all of them. This call changes nothing, and stays put.
FERRY_IMPL_INLINE void ferry_impl_reveal_join(ferry_impl_reducer reducer) {
    ferry_impl_apply(reducer.join, reducer.state, reducer.identity);
}

FERRY_IMPL_INLINE ferry_impl_located ferry_impl_locate(const void *value, size_t size,
                                                       int64_t position) {
    ferry_impl_located located = {0, position};
    __builtin_memcpy(&located.value, value, size);
    return located;
}

FERRY_IMPL_INLINE void ferry_impl_offer(ferry_impl_reducer reducer, ferry_impl_located candidate) {
    ferry_impl_apply(reducer.join, reducer.state, &candidate);
}

// The index, in one range, of the extreme that a ferry_impl_located holds.
FERRY_IMPL_INLINE int64_t ferry_impl_location(const void *state, const ferry_impl_span *span,
                                              int rank, int axis) {
    const int64_t position = ((const ferry_impl_located *)state)->position;
    if (position < 0) return INT64_MIN;
    return span[axis].begin +
           ferry_impl_point_at(position, span, rank).offset[axis] * span[axis].step;
}

// Sets the user's variables from a reducer's state.
FERRY_IMPL_INLINE void ferry_impl_unpack(ferry_impl_outputs outputs, const void *state,
                                         const ferry_impl_span *span) {
    __builtin_memcpy(outputs.variable, state, outputs.size);
    for (int axis = 0; axis < outputs.locations; axis++)
        *outputs.location[axis] = ferry_impl_location(state, span, outputs.locations, axis);
}

// Refuses a member or an element as a reducer's variable. With Clang, the plug-in watches this
// macro.
#if defined(__clang__)
#define FERRY_IMPL_CHECK_NAME(x)
#else
#define FERRY_IMPL_CHECK_NAME(x)                                        \
    FERRY_IMPL_REQUIRE(__builtin_strcspn(#x, ".-[*(") == sizeof #x - 1, \
                       "a reducer needs a plain variable, and '" #x "' is not one"),
#endif

// A reducer clause has the fields (kind, variable, operation, extra). A kind gives these macros,
// each of which takes (slot, variable, operation, extra):
//   _CHECK     compile-time checks, each followed by a comma
//   _OUTPUTS   the initialiser of a ferry_impl_outputs
//   _SHAPE     the state's size, its join, whether it is an array, and its length
//   _DECLARE   layers that hide the variable behind a private copy, and declare its reducer
//   _ENTER     run before each index of a reduction, followed by a comma
//   _TRIP      in place of _ENTER in the loop of FERRY_PARALLEL_REDUCE, which counts its trips
//   _RESUME    run before each index of a scan, once the state holds the prefix
//   _LEAVE     run after each index
// Its _HINT is empty, or `~, pragma,` to replace the hint of that loop.
// Its _STEP(name) is the function that does `deposit`, `conclude` or `team_conclude` for it.
#define FERRY_IMPL_REDUCER_CHECK(slot, kind, x, operation, extra, ...) \
    FERRY_IMPL_CHECK_NAME(x) kind##_CHECK(slot, x, operation, extra)
#define FERRY_IMPL_REDUCER_ENTER(slot, kind, x, operation, extra, ...) \
    kind##_ENTER(slot, x, operation, extra)
#define FERRY_IMPL_REDUCER_TRIP(slot, kind, x, operation, extra, ...) \
    kind##_TRIP(slot, x, operation, extra)
#define FERRY_IMPL_REDUCER_HINT(slot, kind, ...) kind##_HINT
#define FERRY_IMPL_HINT_FOR(reducers)                                       \
    FERRY_IMPL_SECOND(FERRY_IMPL_OVER(FERRY_IMPL_REDUCER_HINT, reducers) ~, \
                      FERRY_IMPL_REDUCE_HINT FERRY_IMPL_INDEPENDENT)
#define FERRY_IMPL_REDUCER_RESUME(slot, kind, x, operation, extra, ...) \
    kind##_RESUME(slot, x, operation, extra)
#define FERRY_IMPL_REDUCER_LEAVE(slot, kind, x, operation, extra, ...) \
    kind##_LEAVE(slot, x, operation, extra)
#define FERRY_IMPL_REDUCER_OF(x) ferry_impl_reducer_of_##x

// Declares the reducer of `x`, for a state at `address` that starts as ferry_impl_identity_of_x.
#define FERRY_IMPL_DECLARE_REDUCER(x, type, address, join, is_array, length)                    \
    FERRY_IMPL_LET(type ferry_impl_spare_of_##x[FERRY_IMPL_SPARES])                             \
    FERRY_IMPL_LET(                                                                             \
        const ferry_impl_reducer FERRY_IMPL_REDUCER_OF(x) = ferry_impl_cleared(                 \
            (ferry_impl_reducer){address, &ferry_impl_identity_of_##x, ferry_impl_spare_of_##x, \
                                 sizeof(type), __alignof__(type), join, is_array, length}))

// A plain value: the variable is the state.
#define FERRY_IMPL_PLAIN_CHECK(slot, x, operation, extra) FERRY_IMPL_OPERATE(_CHECK, x, operation),
#define FERRY_IMPL_PLAIN_OUTPUTS(slot, x, operation, extra) {.variable = &x, .size = sizeof x}
#define FERRY_IMPL_PLAIN_SHAPE(slot, x, operation, extra) \
    sizeof x, FERRY_IMPL_OPERATE(_JOIN, x, operation), false, 1
#define FERRY_IMPL_PLAIN_DECLARE(slot, x, operation, ...)                                          \
    FERRY_IMPL_LET(                                                                                \
        __typeof__(x) ferry_impl_identity_of_##x = FERRY_IMPL_OPERATE(_IDENTITY, x, operation), x) \
    FERRY_IMPL_DECLARE_REDUCER(x, __typeof__(x), &x, FERRY_IMPL_OPERATE(_JOIN, x, operation),      \
                               false, 1)
#define FERRY_IMPL_PLAIN_ENTER(...)
#define FERRY_IMPL_PLAIN_RESUME(...)
#define FERRY_IMPL_PLAIN_LEAVE(...)
#define FERRY_IMPL_PLAIN_TRIP FERRY_IMPL_PLAIN_ENTER
#define FERRY_IMPL_PLAIN_HINT
#define FERRY_IMPL_PLAIN_STEP(name) ferry_impl_##name

// An array: `extra` is its length. _DECLARE also takes this thread's storage and the length.
#define FERRY_IMPL_ARRAY_CHECK(slot, x, operation, length) \
    FERRY_IMPL_OPERATE(_CHECK, x[0], operation),           \
        FERRY_IMPL_REQUIRE(FERRY_IMPL_IS_INDEX(length),    \
                           "the length of '" #x "' must be an integer"),
#define FERRY_IMPL_ARRAY_OUTPUTS(slot, x, operation, length) {.variable = x, .size = sizeof x[0]}
#define FERRY_IMPL_ARRAY_SHAPE(slot, x, operation, length) \
    sizeof x[0], FERRY_IMPL_OPERATE(_JOIN, x[0], operation), true, (int64_t)(length)
#define FERRY_IMPL_ARRAY_DECLARE(slot, x, operation, extra, storage, length)                       \
    FERRY_IMPL_LET(__typeof__(x[0]) ferry_impl_identity_of_##x =                                   \
                       FERRY_IMPL_OPERATE(_IDENTITY, x[0], operation),                             \
                       *const x = (__typeof__(ferry_impl_identity_of_##x) *)(storage))             \
    FERRY_IMPL_DECLARE_REDUCER(x, __typeof__(x[0]), x, FERRY_IMPL_OPERATE(_JOIN, x[0], operation), \
                               true, length)
#define FERRY_IMPL_ARRAY_ENTER(...)
#define FERRY_IMPL_ARRAY_RESUME(...) \
    FERRY_IMPL_REQUIRE(0, "a scan cannot take a FERRY_ARRAY; use a struct"),
#define FERRY_IMPL_ARRAY_LEAVE(...)
#define FERRY_IMPL_ARRAY_TRIP FERRY_IMPL_ARRAY_ENTER
#define FERRY_IMPL_ARRAY_HINT ~, FERRY_IMPL_REDUCE_HINT, // A thread's indices share its array.
#define FERRY_IMPL_ARRAY_STEP(name) ferry_impl_##name

// An extreme with its location: `extra` is the tuple of location variables. Ferry compares after
// each index, so the answer does not depend on how the body breaks ties. Each index of a reduction
// starts from the identity, which frees a thread to visit its indices in any order.
#define FERRY_IMPL_LOCATED_CHECK(slot, x, operation, where) \
    FERRY_IMPL_OPERATE(_CHECK, x, operation),               \
        FERRY_IMPL_EACH_LOCATION(FERRY_IMPL_LOCATION_CHECK, where)
#define FERRY_IMPL_LOCATED_OUTPUTS(slot, x, operation, where) \
    {.variable = &x,                                          \
     .size = sizeof x,                                        \
     .locations = FERRY_IMPL_COUNT where,                     \
     .location = FERRY_IMPL_SCALARS_BACKWARDS(                \
         int64_t *, FERRY_IMPL_COUNT where,                   \
         FERRY_IMPL_EACH_LOCATION(FERRY_IMPL_LOCATION_ADDRESS, where))}
#define FERRY_IMPL_LOCATED_SHAPE(slot, x, operation, where) \
    sizeof(ferry_impl_located), FERRY_IMPL_OPERATE(_JOIN, x, operation), false, 1
#define FERRY_IMPL_LOCATED_DECLARE(slot, x, operation, where, ...)                \
    FERRY_IMPL_LET(__typeof__(x) x = FERRY_IMPL_OPERATE(_IDENTITY, x, operation)) \
    FERRY_IMPL_EACH_LOCATION(FERRY_IMPL_LOCATION_DECLARE, where)                  \
    FERRY_IMPL_LET(ferry_impl_located ferry_impl_identity_of_##x =                \
                       ferry_impl_locate(&x, sizeof x, -1),                       \
                   ferry_impl_best_of_##x)                                        \
    FERRY_IMPL_DECLARE_REDUCER(x, ferry_impl_located, &ferry_impl_best_of_##x,    \
                               FERRY_IMPL_OPERATE(_JOIN, x, operation), false, 1)
#define FERRY_IMPL_LOCATED_ENTER(slot, x, operation, where) \
    x = FERRY_IMPL_OPERATE(_IDENTITY, x, operation),
#define FERRY_IMPL_LOCATED_RESUME(slot, x, operation, where)                                     \
    ferry_impl_unpack((ferry_impl_outputs)FERRY_IMPL_LOCATED_OUTPUTS(slot, x, operation, where), \
                      &ferry_impl_best_of_##x, ferry_impl_spans_),
#define FERRY_IMPL_LOCATED_LEAVE(slot, x, operation, where)                            \
    ferry_impl_offer(                                                                  \
        FERRY_IMPL_REDUCER_OF(x),                                                      \
        ferry_impl_locate(&x, sizeof x,                                                \
                          ferry_impl_position_of(ferry_impl_point_, ferry_impl_spans_, \
                                                 FERRY_IMPL_COUNT where))),
#define FERRY_IMPL_LOCATED_TRIP FERRY_IMPL_LOCATED_ENTER
#define FERRY_IMPL_LOCATED_HINT
#define FERRY_IMPL_LOCATED_STEP(name) ferry_impl_##name

#define FERRY_IMPL_LOCATION_CHECK(axis, where)              \
    FERRY_IMPL_REQUIRE(FERRY_IMPL_HAS_TYPE(where, int64_t), \
                       "the location '" #where "' must be an int64_t"),
#define FERRY_IMPL_LOCATION_ADDRESS(axis, where) FERRY_IMPL_ITEM_AT(axis) & where,
#define FERRY_IMPL_LOCATION_DECLARE(axis, where) \
    FERRY_IMPL_LET(FERRY_IMPL_UNUSED int64_t where = INT64_MIN)

// FERRY_IMPL_EACH is busy with the clauses here, and a macro cannot expand inside itself.
#define FERRY_IMPL_EACH_LOCATION(f, where)                                                      \
    FERRY_IMPL_EACH_LOCATION_(FERRY_IMPL_CAT(FERRY_IMPL_LOCATIONS_, FERRY_IMPL_COUNT where), f, \
                              FERRY_IMPL_UNPACK where)
#define FERRY_IMPL_EACH_LOCATION_(each, ...) each(__VA_ARGS__)
#define FERRY_IMPL_LOCATIONS_1(f, where) f(0, where)
#define FERRY_IMPL_LOCATIONS_2(f, where, ...) f(1, where) FERRY_IMPL_LOCATIONS_1(f, __VA_ARGS__)
#define FERRY_IMPL_LOCATIONS_3(f, where, ...) f(2, where) FERRY_IMPL_LOCATIONS_2(f, __VA_ARGS__)
#define FERRY_IMPL_LOCATIONS_4(f, where, ...) f(3, where) FERRY_IMPL_LOCATIONS_3(f, __VA_ARGS__)
#define FERRY_IMPL_LOCATIONS_5(f, where, ...) f(4, where) FERRY_IMPL_LOCATIONS_4(f, __VA_ARGS__)
#define FERRY_IMPL_LOCATIONS_6(f, where, ...) f(5, where) FERRY_IMPL_LOCATIONS_5(f, __VA_ARGS__)

// The clauses of the built-in reducers.
#define FERRY_IMPL_NUMERIC(x, stem, identity)                                  \
    (ferry_reducer, FERRY_IMPL_PLAIN, x,                                       \
     (FERRY_IMPL_BUILTIN, stem, FERRY_IMPL_NUMBER_TYPES, identity,             \
      "a sum or product needs an integer, float, double or complex variable"), \
     ~)
#define FERRY_IMPL_ORDERED(kind, x, stem, identity, extra)                \
    (ferry_reducer, kind, x,                                              \
     (FERRY_IMPL_BUILTIN, stem, FERRY_IMPL_REAL_TYPES, identity,          \
      "a minimum or maximum needs an integer, float or double variable"), \
     extra)
#define FERRY_IMPL_INTEGRAL(x, stem, identity)                          \
    (ferry_reducer, FERRY_IMPL_PLAIN, x,                                \
     (FERRY_IMPL_BUILTIN, stem, FERRY_IMPL_INTEGER_TYPES, identity,     \
      "a logical or bitwise reducer needs a bool or integer variable"), \
     ~)
#define FERRY_IMPL_AS_ARRAY(...) FERRY_IMPL_AS_ARRAY_(__VA_ARGS__)
#define FERRY_IMPL_AS_ARRAY_(length, role, kind, x, operation, extra) \
    (role, kind##_ARRAY_KIND, x, operation, length)
#define FERRY_IMPL_PLAIN_ARRAY_KIND FERRY_IMPL_ARRAY

// A mask with bit n set if the reducer names n locations.
#define FERRY_IMPL_PLAIN_LOCATIONS(extra) 0
#define FERRY_IMPL_ARRAY_LOCATIONS(extra) 0
#define FERRY_IMPL_LOCATED_LOCATIONS(where) (1 << FERRY_IMPL_COUNT where)
#define FERRY_IMPL_REDUCER_LOCATIONS(slot, kind, x, operation, extra, ...) | kind##_LOCATIONS(extra)

#define FERRY_IMPL_CHECK_REDUCERS(name, ranges, reducers)                                 \
    FERRY_IMPL_REQUIRE(FERRY_IMPL_LENGTH(reducers) <= FERRY_IMPL_MAX_REDUCERS,            \
                       name " takes at most twelve reducers; put more in a struct"),      \
        FERRY_IMPL_REQUIRE(                                                               \
            ((0 FERRY_IMPL_OVER(FERRY_IMPL_REDUCER_LOCATIONS, reducers)) &                \
             ~(1 << FERRY_IMPL_LENGTH(ranges))) == 0,                                     \
            "FERRY_MIN_LOC and FERRY_MAX_LOC need one location variable for each range"), \
        FERRY_IMPL_OVER(FERRY_IMPL_REDUCER_CHECK, reducers)(void) 0

#endif
