// FERRY_PRINTF, in a program that has no checked file.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "others.h"
#include "support/support.h"

static FILE *captured;
static int saved_output, saved_errors;

static void start_capture(void) {
    fflush(NULL);
    captured = tmpfile();
    if (!captured) abort();
    saved_output = dup(STDOUT_FILENO);
    saved_errors = dup(STDERR_FILENO);
    if (saved_output < 0 || saved_errors < 0) abort();
    dup2(fileno(captured), STDOUT_FILENO);
    dup2(fileno(captured), STDERR_FILENO);
}

static const char *end_capture(void) {
    static char text[4 << 20];
    fflush(NULL);
    dup2(saved_output, STDOUT_FILENO);
    dup2(saved_errors, STDERR_FILENO);
    close(saved_output);
    close(saved_errors);
    assert_int_equal(fseek(captured, 0, SEEK_SET), 0);
    text[fread(text, 1, sizeof text - 1, captured)] = '\0';
    fclose(captured);
    return text;
}

#define EACH_CONVERSION(print)                                                                     \
    print("plain 100%%\n");                                                                        \
    print("%d %u %hhd %hx %c %" PRId64 " %zu %#llo\n", -1, 4000000000U, (signed char)-3,           \
          (unsigned short)0xbeef, 'x', INT64_MIN + i, sizeof i, 8ULL);                             \
    print("%g %.3f %+12.4e %a %f\n", 0.1, 2.5F, -1e300, 0.75, __builtin_inf());                    \
    print("[%s] [%-6s] [%.2s] [%.*s] [%*d] [%*d] [%05d]\n", "text", "ab", "xyz", 2, letters, 4, 7, \
          -4, 7, 42);                                                                              \
    print("%p %p\n", (void *)16, NULL)

static void conversions_match_the_hosts(void **state) {
    (void)state;
    const char letters[2] = {'h', 'i'};
    char expected[512];
    start_capture();
    for (int64_t i = 3; i < 4; i++) {
        EACH_CONVERSION(printf);
    }
    snprintf(expected, sizeof expected, "%.500s", end_capture());
    start_capture();
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 3, 4)) {
        EACH_CONVERSION(FERRY_PRINTF);
    }
    assert_string_equal(end_capture(), expected);
}

static void print_index(int64_t index, int calls) {
    FERRY_PRINTF("index %6" PRId64 " of a launch that has a good deal to say, %d\n", index,
                 ++calls);
}

static const char *print_indices(int64_t count) {
    start_capture();
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, count)) {
        print_index(i, 0);
    }
    return end_capture();
}

static int whole_lines(const char *text) {
    int count = 0;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        count += end - text == 55 && text[0] == 'i' && end[-1] == '1';
    return count;
}

static void every_index_prints_one_whole_line(void **state) {
    (void)state;
    const char *text = print_indices(1000);
    assert_int_equal(whole_lines(text), 1000);
    assert_contains(text, "index    999 of");
}

static void output_that_overflows_is_accounted_for(void **state) {
    (void)state;
    const char *text = print_indices(20000);
    const char *note = strstr(text, "ferry: ");
    if (note) assert_contains(note, "of a launch's 20000 FERRY_PRINTF calls");
    assert_int_equal(whole_lines(text) + (note ? strtol(note + 7, NULL, 10) : 0), 20000);
    assert_int_equal(whole_lines(print_indices(3)), 3);
}

static void a_shared_library_prints_too(void **state) {
    (void)state;
    start_capture();
    print_from_library(space);
    assert_string_equal(end_capture(), "from the library\n");
}

SUITE_MAIN(cmocka_unit_test(conversions_match_the_hosts),
           cmocka_unit_test(every_index_prints_one_whole_line),
           cmocka_unit_test(output_that_overflows_is_accounted_for),
           cmocka_unit_test(a_shared_library_prints_too))
