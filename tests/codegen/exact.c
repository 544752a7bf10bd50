#include "codegen/exact.h"

#include <inttypes.h>

enum { EDGE_VALUES = 16 };

// The first samples pair the edges of each width. The rest have from 1 to 64 random bits.
static uint64_t exact_sample(int64_t n, int position) {
    const uint64_t edges[EDGE_VALUES] = {0,
                                         1,
                                         2,
                                         63,
                                         64,
                                         0x7f,
                                         0x80,
                                         0x7fff,
                                         0x8000,
                                         INT32_MAX,
                                         0x80000000,
                                         UINT32_MAX,
                                         INT64_MAX,
                                         UINT64_C(1) << 63,
                                         UINT64_MAX - 1,
                                         UINT64_MAX};
    if (n < EDGE_VALUES * EDGE_VALUES) return edges[position ? n % EDGE_VALUES : n / EDGE_VALUES];
    uint64_t bits = (uint64_t)(2 * n + position);
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    return n % 2 ? bits : bits >> bits % 64;
}

exact_table exact_arguments(void) {
    exact_table here, there;
    assert_ok(FERRY_VIEW_CREATE(&here, ferry_host_space(), "here", EXACT_SAMPLES, 3));
    assert_ok(FERRY_VIEW_CREATE_LIKE(&there, space, "there", here));
    for (int64_t n = 0; n < EXACT_SAMPLES; n++)
        for (int position = 0; position < 2; position++)
            FERRY_AT(here, n, position) = exact_sample(n, position);
    assert_ok(FERRY_COPY(there, here));
    assert_ok(FERRY_VIEW_DESTROY(&here));
    return there;
}

bool matches_host(exact_table table, uint64_t function(uint64_t, uint64_t), const char *name) {
    exact_table here;
    assert_ok(FERRY_VIEW_CREATE_LIKE(&here, ferry_host_space(), "here", table));
    assert_ok(FERRY_COPY(here, table));
    bool matches = true;
    for (int64_t n = 0; n < EXACT_SAMPLES && matches; n++) {
        const uint64_t a = exact_sample(n, 0), b = exact_sample(n, 1), right = function(a, b);
        matches = FERRY_AT(here, n, 2) == right;
        if (!matches)
            print_message("%s(%#" PRIx64 ", %#" PRIx64 ") gives %#" PRIx64
                          ", and the host %#" PRIx64 "\n",
                          name, a, b, FERRY_AT(here, n, 2), right);
    }
    assert_ok(FERRY_VIEW_DESTROY(&here));
    assert_ok(FERRY_VIEW_DESTROY(&table));
    return matches;
}
