#include <complex.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

typedef struct {
    uint8_t red, green;
} colour;
FERRY_DEFINE_VIEW(colour);

static char printed[1 << 18];

static FILE *open_printed(void) { return fmemopen(printed, sizeof printed, "w"); }

// Everything after the heading.
static const char *close_printed(FILE *stream) {
    fclose(stream);
    return strchr(printed, '\n') + 1;
}

#define ASSERT_PRINTS(T, expected, options, ...)                                                 \
    do {                                                                                         \
        T values[] = {__VA_ARGS__};                                                              \
        FERRY_VIEW(T, 1) host, view;                                                             \
        assert_ok(                                                                               \
            FERRY_VIEW_WRAP(&host, ferry_host_space(), values, sizeof values / sizeof *values)); \
        assert_ok(FERRY_VIEW_CREATE_LIKE(&view, space, "v", host));                              \
        assert_ok(FERRY_COPY(view, host));                                                       \
        FILE *stream = open_printed();                                                           \
        assert_ok(FERRY_VIEW_PRINT_WITH(stream, view, options));                                 \
        assert_string_equal(close_printed(stream), expected "\n");                               \
        assert_ok(FERRY_VIEW_DESTROY(&view));                                                    \
    } while (0)

static void print_colour(FILE *stream, const void *element, void *prefix) {
    fprintf(stream, "%s%d", (const char *)prefix, ((const colour *)element)->green);
}

static void every_kind_of_element_prints(void **state) {
    (void)state;
    ASSERT_PRINTS(double, "[0.1, 0.30000000000000004, -inf, nan, 1e+100]", NULL, 0.1, 0.1 + 0.2,
                  -INFINITY, NAN, 1e100);
    ASSERT_PRINTS(float, "[0.1, 16777216]", NULL, 0.1F, 16777216);
    ASSERT_PRINTS(int8_t, "[-128, 127]", NULL, -128, 127);
    ASSERT_PRINTS(uint64_t, "[18446744073709551615]", NULL, UINT64_MAX);
    ASSERT_PRINTS(bool, "[true, false]", NULL, true, false);
    ASSERT_PRINTS(double complex, "[1-2.5i, 3+0i]", NULL, 1 - 2.5 * I, 3);
    ASSERT_PRINTS(colour, "[<01ff>, <0a00>]", NULL, {1, 255}, {10, 0});
    const ferry_print_options custom = {.print_element = print_colour, .context = "g"};
    ASSERT_PRINTS(colour, "[g255, g0]", &custom, {1, 255}, {10, 0});
    ASSERT_PRINTS(int, "[0, 1, 2, ..., 4, 5, 6]", &(ferry_print_options){.limit = 6}, 0, 1, 2, 3, 4,
                  5, 6);
}

static void axes_nest_and_the_heading_gives_the_bounds(void **state) {
    (void)state;
    int values[] = {0, 1, 2, 3, 4, 5, 6, 7};
    FERRY_VIEW(int, 3) view;
    assert_ok(FERRY_VIEW_WRAP(&view, ferry_host_space(), values, 2, FERRY_BOUNDS(-1, 1), 2,
                              FERRY_COLUMN_MAJOR));
    FILE *stream = open_printed();
    assert_ok(FERRY_VIEW_PRINT(stream, view));
    assert_ok(FERRY_VIEW_PRINT(stream, (FERRY_VIEW(int, 2)){0}));
    fclose(stream);
    assert_string_equal(printed, "(wrapped): 2 x [-1, 1) x 2 on host\n"
                                 "[[[0, 4],\n  [2, 6]],\n\n [[1, 5],\n  [3, 7]]]\n"
                                 "(empty): 0 x 0\n[]\n");
}

static void a_large_view_is_abridged_unless_asked(void **state) {
    (void)state;
    FERRY_VIEW(double, 2) view;
    assert_ok(FERRY_VIEW_CREATE(&view, space, "large", 2, 10000));
    FILE *stream = open_printed();
    assert_ok(FERRY_VIEW_PRINT(stream, view));
    assert_string_equal(close_printed(stream),
                        "[[0, 0, 0, ..., 0, 0, 0],\n [0, 0, 0, ..., 0, 0, 0]]\n");
    stream = open_printed();
    assert_ok(FERRY_VIEW_PRINT_WITH(stream, view, &(ferry_print_options){.limit = INT64_MAX}));
    assert_int_equal(strlen(close_printed(stream)), 2 * 3 * 10000 + strlen("[,\n ]\n"));

    stream = fopen("/dev/full", "w");
    assert_fails(FERRY_VIEW_PRINT(stream, view), FERRY_ERR_IO, "'large'");
    if (stream) fclose(stream);
    assert_ok(FERRY_VIEW_DESTROY(&view));
}

static void the_locale_does_not_change_numbers(void **state) {
    (void)state;
    char folder[] = "/tmp/ferry-test-XXXXXX", command[128];
    assert_non_null(mkdtemp(folder));
    snprintf(command, sizeof command, "localedef -i de_DE -f ISO-8859-1 %s/comma", folder);
    setenv("LOCPATH", folder, 1);
    const bool has_locale = system(command) == 0 && setlocale(LC_NUMERIC, "comma");
    snprintf(command, sizeof command, "rm -r %s", folder);
    assert_int_equal(system(command), 0);
    if (!has_locale) skip_because("it needs the package `locales`");
    assert_string_equal(localeconv()->decimal_point, ",");
    ASSERT_PRINTS(double, "[0.1, -2.5e-30]", NULL, 0.1, -2.5e-30);
    setlocale(LC_NUMERIC, "C");
}

SUITE_MAIN(cmocka_unit_test(every_kind_of_element_prints),
           cmocka_unit_test(axes_nest_and_the_heading_gives_the_bounds),
           cmocka_unit_test(a_large_view_is_abridged_unless_asked),
           cmocka_unit_test(the_locale_does_not_change_numbers))
