// One call of an algorithm: its views, its scratch and its status.
//
// The status sticks. Once a step has failed, later steps do nothing, so a caller need only test it
// before it launches.
#ifndef FERRY_IMPL_ALGORITHMS_CALL_H
#define FERRY_IMPL_ALGORITHMS_CALL_H

#include <ferry/impl/atomic.h>
#include <ferry/team.h>

// A view of rank 1, without its C type. No byte is padding, because launches compare captures.
typedef struct {
    char *data;
    int64_t length;
    int64_t stride; // In bytes.
    int64_t lower;
    ferry_space space;
    uint64_t id;
    int64_t size;
    int32_t alignment, kind;
} ferry_impl_sequence;

enum { FERRY_IMPL_MOST_OUTPUTS = 2 };

typedef struct {
    const char *name;
    ferry_status status;
    ferry_space space; // Where the work runs: the host, until a view with elements has been seen.
    bool has_space, holds_workspace;
    int outputs;
    ferry_impl_sequence output[FERRY_IMPL_MOST_OUTPUTS];
    struct ferry_impl_buffer *buffers;
} ferry_impl_call;

FERRY_IMPL_API ferry_impl_sequence ferry_impl_sequence_of(const void *view,
                                                          ferry_impl_view_type type);

FERRY_IMPL_API ferry_impl_call ferry_impl_call_begin(const char *name);

// Gives back the call's scratch, and returns its status.
FERRY_IMPL_API ferry_status ferry_impl_call_end(ferry_impl_call *call);

// Checks an output, and returns it. Outputs are declared before inputs.
FERRY_IMPL_API ferry_impl_sequence ferry_impl_call_writes(ferry_impl_call *call,
                                                          ferry_impl_sequence output);

// Checks an input. Returns it, or a copy in scratch if an output overlaps it.
FERRY_IMPL_API ferry_impl_sequence ferry_impl_call_reads(ferry_impl_call *call,
                                                         ferry_impl_sequence input);

// As ferry_impl_call_reads, for an algorithm whose output may be the very same elements.
FERRY_IMPL_API ferry_impl_sequence ferry_impl_call_reads_in_place(ferry_impl_call *call,
                                                                  ferry_impl_sequence input);

// These three fail the call unless: the lengths agree; an element of `integers` can hold each index
// of `indexed`, and its end; `output` has room for `count` elements.
FERRY_IMPL_API void ferry_impl_call_matches(ferry_impl_call *call, ferry_impl_sequence a,
                                            ferry_impl_sequence b);
FERRY_IMPL_API void ferry_impl_call_indexes(ferry_impl_call *call, ferry_impl_sequence integers,
                                            ferry_impl_sequence indexed);
FERRY_IMPL_API void ferry_impl_call_holds(ferry_impl_call *call, ferry_impl_sequence output,
                                          int64_t count);

// Ends the call, and sets `*count` to `found` if all went well. `count` was given to the next.
FERRY_IMPL_API ferry_status ferry_impl_call_end_with(ferry_impl_call *call, int64_t *count,
                                                     int64_t found);
FERRY_IMPL_API int64_t *ferry_impl_call_counts(ferry_impl_call *call, int64_t *count);

FERRY_IMPL_INLINE bool ferry_impl_call_has_work(const ferry_impl_call *call, int64_t length) {
    return call->status == FERRY_OK && length > 0;
}

// A clause that names a launch after the call, and hands the call its error.
#define FERRY_IMPL_PART_OF(call) FERRY_IMPL_ON_BEHALF((call)->name, &(call)->status)

FERRY_IMPL_INLINE void *ferry_impl_item_at(ferry_impl_sequence sequence, int64_t position) {
    return sequence.data + position * sequence.stride;
}

// An element's size and alignment, where they are constants of a kernel.
typedef struct {
    size_t size, alignment;
} ferry_impl_form;

FERRY_IMPL_INLINE void ferry_impl_assign(ferry_impl_form form, void *to, const void *from) {
    ferry_impl_move_bytes(to, from, form.size, form.alignment);
}

#define FERRY_IMPL_FORM(T) ((ferry_impl_form){sizeof(T), __alignof__(T)})

// The type of a view's elements, without const.
#define FERRY_IMPL_ITEM(view) FERRY_IMPL_VALUE_TYPE(*(view).data)

#define FERRY_IMPL_INPUT(view)                                                       \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_RANK(view) == 1, "'" #view "' must have rank 1"), \
     ferry_impl_sequence_of(FERRY_IMPL_PASS(view)))
#define FERRY_IMPL_OUTPUT(view) (FERRY_IMPL_REQUIRE_WRITABLE(view), FERRY_IMPL_INPUT(view))

// These declare `name`, for a view of the call ferry_impl_call_.
#define FERRY_IMPL_WRITES(name, view) \
    const ferry_impl_sequence name =  \
        ferry_impl_call_writes(&ferry_impl_call_, FERRY_IMPL_OUTPUT(view))
#define FERRY_IMPL_READS(name, view) \
    const ferry_impl_sequence name = \
        ferry_impl_call_reads(&ferry_impl_call_, FERRY_IMPL_INPUT(view))

#define FERRY_IMPL_HOLDS(view, types) FERRY_IMPL_IS_AMONG(*(view).data, types)
#define FERRY_IMPL_REQUIRE_KEYS(view)                                 \
    FERRY_IMPL_REQUIRE(FERRY_IMPL_HOLDS(view, FERRY_IMPL_REAL_TYPES), \
                       "'" #view "' must hold integers, floats or doubles")
#define FERRY_IMPL_REQUIRE_INTEGERS(view)                                \
    FERRY_IMPL_REQUIRE(FERRY_IMPL_HOLDS(view, FERRY_IMPL_INTEGER_TYPES), \
                       "'" #view "' must hold integers")
#define FERRY_IMPL_REQUIRE_COUNTS(view)                                    \
    FERRY_IMPL_REQUIRE(FERRY_IMPL_HOLDS(view, FERRY_IMPL_ATOMIC_INTEGERS), \
                       "'" #view "' must hold 32-bit or 64-bit integers")
#define FERRY_IMPL_REQUIRE_ALIKE(a, b)                \
    FERRY_IMPL_REQUIRE(FERRY_IMPL_SAME_ELEMENT(a, b), \
                       "'" #a "' and '" #b "' must have the same type of element")

// The clause of a reducer's name, or of `FERRY_REDUCER, join, identity`, for the variable `x`.
#define FERRY_IMPL_REDUCER_FOR(x, ...)                                                  \
    FERRY_IMPL_SECOND(FERRY_IMPL_CAT(FERRY_IMPL_ALONE_, FERRY_IMPL_COUNT(__VA_ARGS__)), \
                      FERRY_IMPL_CUSTOM_FOR)(x, __VA_ARGS__)
#define FERRY_IMPL_ALONE_1 ~, FERRY_IMPL_BUILTIN_FOR
#define FERRY_IMPL_BUILTIN_FOR(x, reducer) reducer(x)
#define FERRY_IMPL_CUSTOM_FOR(x, reducer, ...) reducer(x, __VA_ARGS__)

#endif
