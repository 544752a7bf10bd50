// Keeping the order of the indices for a join of the user's, which need not commute.
//
// The threads that work in step, a warp or a block, take one stretch of the indices, in rounds. In
// a round each thread takes a few adjacent indices, so that together they still read adjacent
// memory. They then join their values into their first thread, whose next indices follow on.
// The host needs none of this, because each of its threads takes one stretch.
#ifndef FERRY_IMPL_ORDERED_H
#define FERRY_IMPL_ORDERED_H

#include <ferry/impl/collectives.h>

#define FERRY_IMPL_KEEPS_ORDER(x, operation) FERRY_IMPL_OPERATE(_KEEPS_ORDER, x, operation)
#define FERRY_IMPL_ORDER_TERM(n, kind, x, operation, ...) | FERRY_IMPL_KEEPS_ORDER(x, operation)
#define FERRY_IMPL_ANY_KEEPS_ORDER(reducers) (0 FERRY_IMPL_OVER(FERRY_IMPL_ORDER_TERM, reducers))

// The bytes that one fold moves.
#define FERRY_IMPL_FOLDED_TERM(n, kind, x, operation, ...) \
    +FERRY_IMPL_KEEPS_ORDER(x, operation) *                \
        (int64_t)FERRY_IMPL_REDUCER_OF(x).size *FERRY_IMPL_REDUCER_OF(x).length
#define FERRY_IMPL_FOLDED_BYTES(reducers) (0 FERRY_IMPL_OVER(FERRY_IMPL_FOLDED_TERM, reducers))

#if FERRY_IMPL_GPU_PASS
// Ends a round of `width` threads, which are a group of lanes or the block.
FERRY_IMPL_INLINE void ferry_impl_fold(ferry_impl_reducer reducer, int width) {
    void *value = ferry_impl_spare(reducer, 1);
    const bool is_group = width <= ferry_impl_warp_width();
    const bool is_first = (is_group ? ferry_impl_thread() & (width - 1) : ferry_impl_thread()) == 0;
    for (int64_t n = 0; n < reducer.length; n++) {
        void *state = ferry_impl_nth(reducer, reducer.state, n);
        ferry_impl_move(reducer, value, state);
        if (is_group)
            ferry_impl_group_reduce(reducer, value, width, width);
        else
            ferry_impl_block_reduce(reducer, value);
        ferry_impl_move(reducer, state, value);
        if (!is_first) ferry_impl_move(reducer, state, reducer.identity);
    }
}

#define FERRY_IMPL_REDUCER_FOLD(n, kind, x, operation, ...) \
    FERRY_IMPL_KEEPS_ORDER(x, operation)                    \
    ? ferry_impl_fold(FERRY_IMPL_REDUCER_OF(x), ferry_impl_width_) : (void)0,

#define FERRY_IMPL_THEN_FOLD(width, reducers)                                                   \
    FERRY_IMPL_SCOPE FERRY_IMPL_LET(const int ferry_impl_width_ = width) FERRY_IMPL_AFTERWARDS( \
        ferry_impl_width_ > 0 ? (FERRY_IMPL_OVER(FERRY_IMPL_REDUCER_FOLD, reducers)(void) 0)    \
                              : (void)0)

// Layers that fold `width` threads after what follows them, unless `width` is 0. A list with no
// such join gets no layers.
#define FERRY_IMPL_FOLDING(width, reducers)                                                     \
    FERRY_IMPL_SECOND(FERRY_IMPL_OVER(FERRY_IMPL_FOLDING_TERM, reducers) ~, FERRY_IMPL_NOTHING) \
    (width, reducers)
#define FERRY_IMPL_FOLDING_TERM(n, kind, x, operation, ...) \
    FERRY_IMPL_CAT(FERRY_IMPL_FOLDING_, FERRY_IMPL_KEEPS_ORDER(x, operation))
#define FERRY_IMPL_FOLDING_0
#define FERRY_IMPL_FOLDING_1 ~, FERRY_IMPL_THEN_FOLD,

#else
#define FERRY_IMPL_FOLDING(width, reducers)
#endif

#endif
