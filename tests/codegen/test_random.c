// Random bodies from generate.py give the same bits as on the host without optimisation.
#include <stdio.h>

#include "support/support.h"

#ifndef BODIES
#define BODIES "bodies_1.h"
#endif
#include BODIES

FERRY_DEFINE_VIEW(row);
typedef FERRY_VIEW(row, 1) table;

enum { ROWS = 256 };

// Often a small number, or one at the edge of a type with this many bits.
static u64 sample_integer(random_state *random, int bits) {
    const u64 near = (u64)random_between(random, -2, 2);
    switch (random_between(random, 0, 5)) {
    case 0:
        return near;
    case 1:
        return (UINT64_C(1) << (bits - 1)) - near % 2;
    case 2:
        return (UINT64_C(1) << random_between(random, 0, bits - 1)) + near;
    case 3:
        return (u64)random_between(random, -70, 70);
    default:
        return random_bits(random);
    }
}

static f64 sample_real(random_state *random) {
    const f64 edges[] = {0.0, -0.0, 0x1p-140, -0x1p-1060, 3e38, INFINITY, -INFINITY, NAN};
    switch (random_between(random, 0, 7)) {
    case 0:
        return edges[random_between(random, 0, 7)];
    case 1:
    case 2:
        return (f64)random_between(random, -9, 9) / 2;
    default:
        return ldexp(random_unit(random) - 0.5, (int)random_between(random, -4, 66));
    }
}

static void fill_row(random_state *random, row *in) {
    for (int k = 0; k < LANES; k++) {
        in->f64[k] = sample_real(random), in->f32[k] = (f32)sample_real(random);
        in->i64[k] = (i64)sample_integer(random, 64), in->u64[k] = sample_integer(random, 64);
        in->i32[k] = (i32)sample_integer(random, 32), in->u32[k] = (u32)sample_integer(random, 32);
        in->i16[k] = (i16)sample_integer(random, 16), in->u16[k] = (u16)sample_integer(random, 16);
        in->i8[k] = (i8)sample_integer(random, 8), in->u8[k] = (u8)sample_integer(random, 8);
    }
}

// The offset of the first byte that differs, or -1. All NaNs are alike.
static int first_difference(row a, row b) {
    for (int k = 0; k < LANES; k++) {
        if (isnan(a.f64[k]) && isnan(b.f64[k])) a.f64[k] = b.f64[k] = 0;
        if (isnan(a.f32[k]) && isnan(b.f32[k])) a.f32[k] = b.f32[k] = 0;
    }
    for (int at = 0; at < (int)sizeof a; at++)
        if (((const u8 *)&a)[at] != ((const u8 *)&b)[at]) return at;
    return -1;
}

#define LAUNCH_IF_IN(group)                                               \
    if (body / GROUP_SIZE == group) {                                     \
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, ROWS)) {              \
            FERRY_AT(out, i) = (row){0};                                  \
            run_group_##group(body, &FERRY_AT(in, i), &FERRY_AT(out, i)); \
        }                                                                 \
    }

static void launch_body(int body, table in, table out) { EACH_GROUP(LAUNCH_IF_IN) }

static bool body_matches(int body, table in, table got) {
    for (int n = 0; n < ROWS; n++) {
        row right = {0};
        run_reference(body, &FERRY_AT(in, n), &right);
        const int at = first_difference(FERRY_AT(got, n), right);
        if (at < 0) continue;
        print_message("body_%d of %s differs in row %d, at byte %d: %#x, where the host has %#x\n",
                      body, BODIES, n, at, ((const u8 *)&FERRY_AT(got, n))[at],
                      ((const u8 *)&right)[at]);
        return false;
    }
    return true;
}

static void random_bodies_match_the_host(void **state) {
    (void)state;
    table in, got, in_there, out_there;
    assert_ok(FERRY_VIEW_CREATE(&in, ferry_host_space(), "in", ROWS));
    assert_ok(FERRY_VIEW_CREATE(&got, ferry_host_space(), "got", ROWS));
    assert_ok(FERRY_VIEW_CREATE(&in_there, space, "in there", ROWS));
    assert_ok(FERRY_VIEW_CREATE(&out_there, space, "out there", ROWS));
    random_state random = {1};
    for (int n = 0; n < ROWS; n++) fill_row(&random, &FERRY_AT(in, n));
    assert_ok(FERRY_COPY(in_there, in));
    int failures = 0;
    for (int body = 0; body < BODY_COUNT; body++) {
        launch_body(body, in_there, out_there);
        assert_ok(FERRY_COPY(got, out_there));
        failures += !body_matches(body, in, got);
    }
    print_message("%d of %d bodies match\n", BODY_COUNT - failures, BODY_COUNT);
    assert_ok(FERRY_VIEW_DESTROY(&out_there));
    assert_ok(FERRY_VIEW_DESTROY(&in_there));
    assert_ok(FERRY_VIEW_DESTROY(&got));
    assert_ok(FERRY_VIEW_DESTROY(&in));
    assert_int_equal(failures, 0);
}

SUITE_MAIN(cmocka_unit_test(random_bodies_match_the_host))
