// Types, layouts and bounds, and the shapes that are refused.
#include <complex.h>
#include <string.h>

#include "support/support.h"

typedef struct {
    double position[3];
    int32_t charge;
} particle;
FERRY_DEFINE_VIEW(particle);

struct cache_line {
    _Alignas(256) char bytes[256];
};
FERRY_DEFINE_VIEW(struct cache_line);

typedef double real;
FERRY_DEFINE_VIEW(real);

#define SAME_TYPE(a, b) __builtin_types_compatible_p(a, b)
_Static_assert(SAME_TYPE(FERRY_VIEW(real, 2), FERRY_VIEW(double, 2)), "");
_Static_assert(SAME_TYPE(FERRY_VIEW(int64_t, 1), FERRY_VIEW(long signed int, 1)), "");
_Static_assert(SAME_TYPE(FERRY_VIEW(size_t, 8), FERRY_VIEW(unsigned long, 8)), "");
_Static_assert(SAME_TYPE(FERRY_VIEW(const particle, 1), FERRY_VIEW(particle const, 1)), "");
_Static_assert(SAME_TYPE(FERRY_VIEW(double complex, 1), FERRY_VIEW(complex double, 1)), "");
_Static_assert(SAME_TYPE(FERRY_VIEW(const bool, 3), FERRY_VIEW(const _Bool, 3)), "");
_Static_assert(!SAME_TYPE(FERRY_VIEW(const float, 1), FERRY_VIEW(float, 1)), "");
_Static_assert(sizeof(FERRY_VIEW(unsigned long long, 3)) == 8 * (4 + 3 * 3), "no padding");

static void assert_strides(FERRY_VIEW(float, 3) view, int64_t first, int64_t second,
                           int64_t third) {
    assert_int_equal(FERRY_STRIDE(view, 0), first);
    assert_int_equal(FERRY_STRIDE(view, 1), second);
    assert_int_equal(FERRY_STRIDE(view, 2), third);
    assert_ok(FERRY_VIEW_DESTROY(&view));
}

static bool on_device(void) {
    return strcmp(ferry_space_name(space), "host") != 0 &&
           strcmp(ferry_space_name(space), "serial") != 0;
}

static void layouts_set_the_strides(void **state) {
    (void)state;
    FERRY_VIEW(float, 3) view;
    assert_ok(FERRY_VIEW_CREATE(&view, space, "v", 2, 3, 5));
    assert_strides(view, 15, 5, 1);
    const ferry_view_option chosen = FERRY_COLUMN_MAJOR;
    assert_ok(FERRY_VIEW_CREATE(&view, space, "v", 2, 3, 5, chosen));
    assert_strides(view, 1, 2, 6);
    assert_ok(FERRY_VIEW_CREATE(&view, space, "v", 2, 3, 5, FERRY_PADDED(4)));
    assert_strides(view, 24, 8, 1);
    assert_ok(FERRY_VIEW_CREATE(&view, space, "v", 2, 3, 5, FERRY_PADDED(4), FERRY_COLUMN_MAJOR));
    assert_strides(view, 1, 4, 12);
    assert_ok(FERRY_VIEW_CREATE(&view, space, "v", 2, 3, 5, FERRY_STRIDES(-5, 10, 1)));
    assert_ok(FERRY_FILL(view, 1));
    assert_strides(view, -5, 10, 1);
    assert_ok(FERRY_VIEW_CREATE(&view, space, "v", 2, 3, 5, FERRY_PREFERRED_LAYOUT));
    if (on_device())
        assert_strides(view, 1, 2, 6);
    else
        assert_strides(view, 15, 5, 1);
}

static void accessors_describe_the_view(void **state) {
    (void)state;
    char label[] = "halo";
    int rows = 4;
    FERRY_VIEW(double, 2) view;
    assert_ok(FERRY_VIEW_CREATE(&view, space, label, rows++, FERRY_BOUNDS(-1, (size_t)6)));
    label[0] = '?';
    assert_int_equal(rows, 5);
    assert_int_equal(FERRY_VIEW_RANK(view), 2);
    assert_int_equal(FERRY_VIEW_SIZE(view), 28);
    assert_int_equal(FERRY_EXTENT(view, 1), 7);
    assert_int_equal(FERRY_BEGIN(view, 1), -1);
    assert_int_equal(FERRY_END(view, 1), 6);
    assert_ptr_equal(FERRY_VIEW_SPACE(view), space);
    assert_string_equal(FERRY_VIEW_LABEL(FERRY_CONST(view)), "halo");
    assert_ptr_equal(&FERRY_AT(view, 0, -1), view.data);
    assert_ok(FERRY_VIEW_DESTROY(&view));
}

static void indices_are_widened_and_evaluated_once(void **state) {
    (void)state;
    int values[] = {0, 1, 2, 3, 4, 5};
    FERRY_VIEW(int, 2) view;
    assert_ok(FERRY_VIEW_WRAP(&view, ferry_host_space(), values + 3, FERRY_BOUNDS(-2, 0), 3,
                              FERRY_STRIDES(-3, 1)));
    unsigned column = 1;
    assert_int_equal(FERRY_AT(view, -1, column++), 1);
    assert_int_equal(column, 2);
    assert_int_equal(FERRY_AT(view, (signed char)-2, FERRY_AT(view, -1, (int[]){2}[0])), 5);
}

static void assign_in_kernel(FERRY_VIEW(particle, 2) to, FERRY_VIEW(const int32_t, 1) charges) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, -1, 2), FERRY_RANGE(j, 5, 7)) {
        FERRY_AT(to, i, j).position[1] += (double)(10 * i + j);
        FERRY_AT(to, i, j).charge += FERRY_AT(charges, i + 1);
    }
}

static void kernels_see_zeroed_structs_bounds_and_pinned_memory(void **state) {
    (void)state;
    FERRY_VIEW(int32_t, 1) charges;
    FERRY_VIEW(particle, 2) particles, mirror;
    assert_ok(FERRY_VIEW_CREATE(&charges, ferry_host_space(), "charges", 3, FERRY_PINNED));
    for (int i = 0; i < 3; i++) FERRY_AT(charges, i) = 7 + i;
    assert_ok(FERRY_VIEW_CREATE(&particles, space, "particles", FERRY_BOUNDS(-1, 2),
                                FERRY_BOUNDS(5, 7), FERRY_COLUMN_MAJOR, FERRY_PADDED(8)));
    assign_in_kernel(particles, FERRY_CONST(charges));

    assert_ok(FERRY_VIEW_CREATE_LIKE(&mirror, ferry_host_space(), "mirror", particles));
    assert_int_equal(FERRY_STRIDE(mirror, 1), 3);
    assert_ok(FERRY_COPY(mirror, particles));
    for (int i = -1; i < 2; i++)
        for (int j = 5; j < 7; j++) {
            assert_true(FERRY_AT(mirror, i, j).position[0] == 0);
            assert_true(FERRY_AT(mirror, i, j).position[1] == 10 * i + j);
            assert_int_equal(FERRY_AT(mirror, i, j).charge, 8 + i);
        }
    assert_ok(FERRY_VIEW_DESTROY(&mirror));
    assert_ok(
        FERRY_VIEW_CREATE_LIKE(&mirror, space, "m", particles, FERRY_ROW_MAJOR, FERRY_PINNED));
    assert_int_equal(FERRY_STRIDE(mirror, 1), 1);
    assert_int_equal(FERRY_AT(mirror, 1, 6).charge, 0);
    assert_ok(FERRY_VIEW_DESTROY(&mirror));
    assert_ok(FERRY_VIEW_DESTROY(&particles));
    assert_ok(FERRY_VIEW_DESTROY(&charges));
}

static void over_aligned_elements_are_aligned(void **state) {
    (void)state;
    FERRY_VIEW(struct cache_line, 1) views[4];
    for (int v = 0; v < 4; v++) {
        assert_ok(FERRY_VIEW_CREATE(&views[v], space, "lines", v + 1));
        assert_int_equal((uintptr_t)views[v].data % 256, 0);
    }
    for (int v = 0; v < 4; v++) assert_ok(FERRY_VIEW_DESTROY(&views[v]));
}

static void sizes_are_64_bit(void **state) {
    (void)state;
    char byte = 0;
    FERRY_VIEW(char, 8) view;
    assert_ok(FERRY_VIEW_WRAP(&view, ferry_host_space(), &byte, 16, 16, 16, 16, 16, 16, 16, 16));
    assert_int_equal(FERRY_VIEW_SIZE(view), 4294967296);
    assert_int_equal(FERRY_IMPL_AT_OFFSET(view, 15, 15, 15, 15, 15, 15, 15, 15), 4294967295);
}

static void bad_shapes_are_refused_and_change_nothing(void **state) {
    (void)state;
    const int64_t big = INT64_C(1) << 32;
    FERRY_VIEW(double, 2) view = {0};
#define REFUSED(status, text, ...) \
    assert_fails(FERRY_VIEW_CREATE(&view, space, "bad", __VA_ARGS__), status, text)
    REFUSED(FERRY_ERR_ARGUMENT, "axis 1 of view 'bad' has extent -1", 3, -1);
    REFUSED(FERRY_ERR_ARGUMENT, "bounds [4, 2)", FERRY_BOUNDS(4, 2), 1);
    REFUSED(FERRY_ERR_LIMIT, "4294967296 x 4294967296", big, big);
    REFUSED(FERRY_ERR_LIMIT, "overflows", big, big / 8);
    REFUSED(FERRY_ERR_LIMIT, "overflows", FERRY_BOUNDS(INT64_MIN, INT64_MAX), 1);
    REFUSED(FERRY_ERR_LIMIT, "overflows", FERRY_BOUNDS(INT64_MAX - 2, INT64_MAX), 4);
    REFUSED(FERRY_ERR_LIMIT, "overflows", 2, 3, FERRY_STRIDES(INT64_MIN, 1));
    REFUSED(FERRY_ERR_LIMIT, "overflows", big, big, FERRY_STRIDES(0, 0));
    REFUSED(FERRY_ERR_LIMIT, "overflows", 2, 3, FERRY_PADDED(INT64_MAX));
    REFUSED(FERRY_ERR_ARGUMENT, "padded to 0", 2, 3, FERRY_PADDED(0));
    REFUSED(FERRY_ERR_ARGUMENT, "two layouts", 2, 3, FERRY_ROW_MAJOR, FERRY_COLUMN_MAJOR);
    REFUSED(FERRY_ERR_ARGUMENT, "two layouts", 2, 3, FERRY_PADDED(4), FERRY_STRIDES(3, 1));
    REFUSED(FERRY_ERR_ARGUMENT, "one stride for each axis", 2, 3, FERRY_STRIDES(1));
    assert_fails(FERRY_VIEW_CREATE(&view, NULL, "bad", 1, 1), FERRY_ERR_ARGUMENT, "NULL");
    assert_fails(FERRY_VIEW_WRAP(&view, space, NULL, 1, 1), FERRY_ERR_ARGUMENT, "NULL");
    double pair[2];
    assert_fails(FERRY_VIEW_WRAP(&view, space, (void *)((char *)pair + 1), 1, 1),
                 FERRY_ERR_ARGUMENT, "aligned to 8");
    assert_fails(FERRY_VIEW_WRAP(&view, space, pair, 1, 1, FERRY_PINNED), FERRY_ERR_ARGUMENT,
                 "pin");
    assert_null(view.data);
    assert_int_equal(FERRY_VIEW_SIZE(view), 0);
}

static void an_empty_option_hides_no_other(void **state) {
    (void)state;
    const ferry_view_option none = {0};
    FERRY_VIEW(int, 2) view, like;
    assert_ok(FERRY_VIEW_CREATE(&view, space, "view", 3, 5, none, FERRY_COLUMN_MAJOR));
    assert_int_equal(FERRY_STRIDE(view, 1), 3);
    assert_ok(
        FERRY_VIEW_CREATE_LIKE(&like, space, "like", view, none, none, none, FERRY_PADDED(4)));
    assert_int_equal(FERRY_STRIDE(like, 1), 4);
    assert_ok(FERRY_VIEW_DESTROY(&view));
    assert_ok(FERRY_VIEW_DESTROY(&like));
}

SUITE_MAIN(cmocka_unit_test(an_empty_option_hides_no_other),
           cmocka_unit_test(layouts_set_the_strides), cmocka_unit_test(accessors_describe_the_view),
           cmocka_unit_test(indices_are_widened_and_evaluated_once),
           cmocka_unit_test(kernels_see_zeroed_structs_bounds_and_pinned_memory),
           cmocka_unit_test(over_aligned_elements_are_aligned), cmocka_unit_test(sizes_are_64_bit),
           cmocka_unit_test(bad_shapes_are_refused_and_change_nothing))
