// The code of docs/architecture.md. It uses private names, so unlike the examples it may change.
#include "support/support.h"

enum { n = 1000 };

static void number_by_hand(FERRY_VIEW(int64_t, 1) x) {
    ferry_impl_launch ferry_impl_launch_;
    ferry_impl_work work;
    const ferry_impl_site site = {FERRY_IMPL_PATTERN_FOR, 1, __LINE__, __FILE__};
    const ferry_impl_span range = ferry_impl_span_of(0, n, 1);

    ferry_impl_launch_open(&ferry_impl_launch_, site, space);
    if (ferry_impl_launch_begin(&ferry_impl_launch_, &work, &range)) {
#pragma omp parallel num_threads(ferry_impl_launch_.threads)
        for (ferry_impl_chunk ferry_impl_chunk_ = ferry_impl_first_chunk(&ferry_impl_launch_);
             ferry_impl_chunk_.part < ferry_impl_chunk_.parts;
             ferry_impl_next_chunk(&ferry_impl_chunk_, FERRY_IMPL_PATTERN_FOR))
            FERRY_IMPL_TARGET {
                (void)&work, (void)&ferry_impl_chunk_;
                const ferry_impl_walk start =
                    ferry_impl_walk_start(&work, 1, FERRY_IMPL_LOOPING, ferry_impl_chunk_);
                FERRY_IMPL_WALK_RUNS(walk, start, &work, 1)
                for (ferry_impl_trip trip = 0; trip < walk.trips; trip++) {
                    const int64_t i = work.span[0].begin + ferry_impl_walk_offset(&walk, 0, trip);
                    FERRY_AT(x, i) = 6 * i;
                    ferry_impl_walk_advance(&walk, 1);
                }
            }
        ferry_impl_launch_end(&ferry_impl_launch_);
    }
}

static void number_by_macro(FERRY_VIEW(int64_t, 1) x) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        FERRY_AT(x, i) = 6 * i;
    }
}

FERRY_IMPL_INLINE uint64_t ferry_impl_gcd(uint64_t a, uint64_t b) {
    while (b != 0) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

#define FERRY_IMPL_DEFINE_GCD(unused, type, name, ...) \
    FERRY_IMPL_DEFINE_JOIN(gcd, type, name, ferry_impl_gcd(a, b))
FERRY_IMPL_INTEGER_TYPES(FERRY_IMPL_DEFINE_GCD, ~)

#define FERRY_GCD(variable) FERRY_IMPL_INTEGRAL(variable, ferry_impl_join_gcd, FERRY_IMPL_ZERO)

static ferry_status ferry_impl_rotate(ferry_impl_sequence out, ferry_impl_sequence in) {
    ferry_impl_call call = ferry_impl_call_begin("FERRY_ROTATE");
    ferry_impl_call_writes(&call, out);
    ferry_impl_call_matches(&call, out, in);
    const ferry_impl_sequence from = ferry_impl_call_reads(&call, in);
    if (ferry_impl_call_has_work(&call, out.length)) {
        FERRY_PARALLEL_FOR(call.space, FERRY_RANGE(i, 0, out.length), FERRY_IMPL_PART_OF(&call)) {
            const char *source = ferry_impl_item_at(from, (i + 1) % out.length);
            char *target = ferry_impl_item_at(out, i);
            for (int64_t byte = 0; byte < out.size; byte++) target[byte] = source[byte];
        }
    }
    return ferry_impl_call_end(&call);
}

#define FERRY_ROTATE(out, in)           \
    (FERRY_IMPL_REQUIRE_ALIKE(out, in), \
     ferry_impl_rotate(FERRY_IMPL_OUTPUT(out), FERRY_IMPL_INPUT(in)))

// Checks that element i is 6 * (i + shift), wrapping round, and destroys the view.
static void expect_numbered(FERRY_VIEW(int64_t, 1) x, int shift) {
    int64_t values[n] = {0};
    FERRY_VIEW(int64_t, 1) mirror;
    assert_ok(FERRY_VIEW_WRAP(&mirror, ferry_host_space(), values, n));
    assert_ok(FERRY_COPY(mirror, x));
    for (int i = 0; i < n; i++) assert_int_equal(values[i], 6 * ((i + shift) % n));
    assert_ok(FERRY_VIEW_DESTROY(&x));
}

static FERRY_VIEW(int64_t, 1) numbered(void (*number)(FERRY_VIEW(int64_t, 1))) {
    FERRY_VIEW(int64_t, 1) x;
    assert_ok(FERRY_VIEW_CREATE(&x, space, "x", n));
    number(x);
    return x;
}

static void the_expansion_does_what_the_macro_does(void **state) {
    (void)state;
    expect_numbered(numbered(number_by_macro), 0);
    expect_numbered(numbered(number_by_hand), 0);
}

static void the_new_reducer_works(void **state) {
    (void)state;
    int64_t divisor = 0;
    // Each element alone is a greater divisor, so the joins have to find this one.
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 2, n), FERRY_GCD(divisor)) {
        divisor = (int64_t)ferry_impl_gcd(divisor, 6 * i);
    }
    assert_int_equal(divisor, 6);
}

static void the_new_pattern_works_in_place_and_checks_lengths(void **state) {
    (void)state;
    FERRY_VIEW(int64_t, 1) x = numbered(number_by_macro), half = {0};
    assert_ok(FERRY_SUBVIEW(&half, x, FERRY_SLICE(0, n / 2)));
    assert_fails(FERRY_ROTATE(half, x), FERRY_ERR_SHAPE, "FERRY_ROTATE");
    assert_ok(FERRY_ROTATE(x, x));
    expect_numbered(x, 1);
}

SUITE_MAIN(cmocka_unit_test(the_expansion_does_what_the_macro_does),
           cmocka_unit_test(the_new_reducer_works),
           cmocka_unit_test(the_new_pattern_works_in_place_and_checks_lengths))
