// Views of integers, and the launches that the tests of this folder make on them.
#ifndef FERRY_TESTS_ASYNC_NUMBERS_H
#define FERRY_TESTS_ASYNC_NUMBERS_H

#include "support/support.h"

typedef FERRY_VIEW(int64_t, 1) numbers;

enum { LENGTH = 300, MODULUS = 1000003 };

static inline numbers make(ferry_space where, int64_t length) {
    numbers view = {0};
    assert_ok(FERRY_VIEW_CREATE(&view, where, "numbers", length));
    return view;
}

static inline void destroy(numbers *view) { assert_ok(FERRY_VIEW_DESTROY(view)); }

static inline bool has_streams(void) { return space_is("nvidia") || space_is("emulated"); }

static inline int64_t stepped(int64_t value, int64_t amount) {
    return (value * 3 + amount) % MODULUS;
}

static inline void step(ferry_queue queue, numbers to, numbers from, int64_t count,
                        int64_t amount) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, count), FERRY_QUEUE(queue), FERRY_LABEL("step")) {
        FERRY_AT(to, i) = stepped(FERRY_AT(from, i), amount);
    }
}

static inline int64_t sum_of(numbers view) {
    int64_t sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, FERRY_EXTENT(view, 0)), FERRY_SUM(sum)) {
        sum += FERRY_AT(view, i);
    }
    return sum;
}

// The kernel sets word 1 of pinned memory once the host has set word 0. The address is an integer,
// which hides it from Ferry, so a launch that was waited for would never end.
static inline void pass_gate(ferry_queue queue, numbers gate) {
    const uintptr_t address = ~(uintptr_t)gate.data;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1), FERRY_QUEUE(queue)) {
        volatile int64_t *words = (volatile int64_t *)~address; // NOLINT(performance-no-int-to-ptr)
        while (!words[0]) {
        }
        words[1] = 1;
    }
}

static inline numbers make_gate(void) {
    numbers gate = {0};
    assert_ok(FERRY_VIEW_CREATE(&gate, space, "gate", 2, FERRY_PINNED));
    return gate;
}

static inline void open_gate(numbers gate) { __atomic_store_n(gate.data, 1, __ATOMIC_RELEASE); }

#endif
