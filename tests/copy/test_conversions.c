// FERRY_COPY between element types: the same values whichever side converts.
#include <complex.h>
#include <float.h>
#include <math.h>

#include "support/support.h"

#define LIST(...) {__VA_ARGS__}

// Converts on the way to the space, within it, and on the way back.
#define ASSERT_CONVERTS(From, from_values, To, to_values)                                          \
    do {                                                                                           \
        From given[] = LIST from_values;                                                           \
        const To expected[] = LIST to_values;                                                      \
        for (int route = 0; route < 3; route++) {                                                  \
            const int64_t count = sizeof given / sizeof *given;                                    \
            FERRY_VIEW(From, 1) host, from;                                                        \
            FERRY_VIEW(To, 1) to, result;                                                          \
            assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), given, count));                   \
            assert_ok(                                                                             \
                FERRY_VIEW_CREATE(&from, route == 0 ? ferry_host_space() : space, "from", count)); \
            assert_ok(                                                                             \
                FERRY_VIEW_CREATE(&to, route == 2 ? ferry_host_space() : space, "to", count));     \
            assert_ok(FERRY_VIEW_CREATE(&result, ferry_host_space(), "result", count));            \
            assert_ok(FERRY_COPY(from, host) | FERRY_COPY(to, from) | FERRY_COPY(result, to));     \
            for (int64_t i = 0; i < count; i++) assert_true(FERRY_AT(result, i) == expected[i]);   \
            assert_ok(FERRY_VIEW_DESTROY(&from) | FERRY_VIEW_DESTROY(&to) |                        \
                      FERRY_VIEW_DESTROY(&result));                                                \
        }                                                                                          \
    } while (0)

static void integers_truncate_and_clamp(void **state) {
    (void)state;
    ASSERT_CONVERTS(double, (2.9, -2.9, 1e10, -1e10, NAN, INFINITY, -INFINITY), int32_t,
                    (2, -2, INT32_MAX, INT32_MIN, 0, INT32_MAX, INT32_MIN));
    ASSERT_CONVERTS(double, (0x1p63, -0x1p63, 0x1p63 - 1024), int64_t,
                    (INT64_MAX, INT64_MIN, INT64_MAX - 1023));
    ASSERT_CONVERTS(float, (-0.5F, -3, 0x1p63F, 0x1p64F, NAN), uint64_t,
                    (0, 0, UINT64_C(1) << 63, UINT64_MAX, 0));
    ASSERT_CONVERTS(int16_t, (-1, 255, 256), uint8_t, (0, 255, 255));
    ASSERT_CONVERTS(int8_t, (-128, 127), int64_t, (-128, 127));
    ASSERT_CONVERTS(int64_t, (INT64_MIN, -5, INT64_MAX), int32_t, (INT32_MIN, -5, INT32_MAX));
    ASSERT_CONVERTS(uint64_t, (7, UINT64_MAX), int16_t, (7, INT16_MAX));
}

static void floats_round_once(void **state) {
    (void)state;
    ASSERT_CONVERTS(double, (0.1, 1e300, -1e300, 1e-300, 0x1p-140), float,
                    (0.1F, INFINITY, -INFINITY, 0, 0x1p-140F));
    ASSERT_CONVERTS(float, (0.1F, FLT_MAX), double, (0.1F, FLT_MAX));
    // Through double, this would round to the tie and then down.
    ASSERT_CONVERTS(int64_t, ((INT64_C(1) << 60) + (INT64_C(1) << 36) + 1), float,
                    (0x1p60F + 0x1p37F));
    ASSERT_CONVERTS(uint64_t, (UINT64_MAX), double, (0x1p64));
}

static void booleans_and_complex_numbers(void **state) {
    (void)state;
    ASSERT_CONVERTS(double, (0, -0.0, 0.25, NAN), bool, (false, false, true, true));
    ASSERT_CONVERTS(int, (0, 256), bool, (false, true));
    ASSERT_CONVERTS(bool, (false, true), float, (0, 1));
    ASSERT_CONVERTS(int, (-3), double complex, (-3));
    ASSERT_CONVERTS(double complex, (1 + 0.1 * I), float complex, (1 + 0.1F * I));
}

static void long_doubles_convert_though_gpus_lack_them(void **state) {
    (void)state;
    ASSERT_CONVERTS(long double, (0x1p62L + 1, -2.5L, 1e30L, -1e30L, NAN), int64_t,
                    ((INT64_C(1) << 62) + 1, -2, INT64_MAX, INT64_MIN, 0));
    ASSERT_CONVERTS(int64_t, (INT64_MAX), long double, (0x1p63L - 1));
    ASSERT_CONVERTS(long double complex, (0.1L - 2 * I), double complex, (0.1 - 2 * I));
}

static void a_large_copy_changes_type_and_layout_at_once(void **state) {
    (void)state;
    enum { ROWS = 1031, COLUMNS = 1033 };
    FERRY_VIEW(double, 2) host;
    FERRY_VIEW(float, 2) narrow;
    assert_ok(FERRY_VIEW_CREATE(&host, ferry_host_space(), "host", ROWS, COLUMNS));
    assert_ok(FERRY_VIEW_CREATE(&narrow, space, "narrow", ROWS, COLUMNS, FERRY_COLUMN_MAJOR));
    for (int i = 0; i < ROWS * COLUMNS; i++) host.data[i] = i + 0.1;
    assert_ok(FERRY_COPY(narrow, host));
    assert_ok(FERRY_FILL(host, -1));
    assert_ok(FERRY_COPY(host, narrow));
    int wrong = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++) wrong += host.data[i] != (float)(i + 0.1);
    assert_int_equal(wrong, 0);
    assert_ok(FERRY_VIEW_DESTROY(&narrow));
    assert_ok(FERRY_VIEW_DESTROY(&host));
}

SUITE_MAIN(cmocka_unit_test(integers_truncate_and_clamp), cmocka_unit_test(floats_round_once),
           cmocka_unit_test(booleans_and_complex_numbers),
           cmocka_unit_test(long_doubles_convert_though_gpus_lack_them),
           cmocka_unit_test(a_large_copy_changes_type_and_layout_at_once))
