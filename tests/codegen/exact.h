// Tests that a function of two integers gives the same on the space under test as on the host.
#ifndef FERRY_TESTS_EXACT_H
#define FERRY_TESTS_EXACT_H

#include "support/support.h"

enum { EXACT_SAMPLES = 2048 };

typedef FERRY_VIEW(uint64_t, 2) exact_table; // Two arguments and a result in each row.

exact_table exact_arguments(void);

// Destroys `table`. Returns whether all of its results are the host's, and prints the first that is
// not.
bool matches_host(exact_table table, uint64_t function(uint64_t, uint64_t), const char *name);

// Defines the test `name`. Its body follows, and returns a uint64_t for the uint64_t `a` and `b`.
#define EXACT_TEST(name)                                                                       \
    static uint64_t name##_body(uint64_t a, uint64_t b);                                       \
    static void name(void **state) {                                                           \
        (void)state;                                                                           \
        const exact_table table = exact_arguments();                                           \
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, EXACT_SAMPLES)) {                          \
            FERRY_AT(table, i, 2) = name##_body(FERRY_AT(table, i, 0), FERRY_AT(table, i, 1)); \
        }                                                                                      \
        assert_true(matches_host(table, name##_body, #name));                                  \
    }                                                                                          \
    static uint64_t name##_body(uint64_t a, uint64_t b)

static inline uint64_t mix(uint64_t sum, uint64_t value) {
    return (sum ^ sum >> 31) * UINT64_C(0x9e3779b97f4a7c15) + value;
}

static inline uint64_t bits_of(double value) {
    const union {
        double value;
        uint64_t bits;
    } both = {value};
    return both.bits;
}

#endif
