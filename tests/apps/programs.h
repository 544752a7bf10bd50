// Helpers for testing the programs as their users see them.
#ifndef FERRY_TESTS_PROGRAMS_H
#define FERRY_TESTS_PROGRAMS_H

#include <math.h>

#include "support/support.h"

typedef struct {
    int status;
    char out[16384], err[4096];
} program_result;

// Runs a command line such as "ferry-cg --poisson 4" through the shell, which tries bin/ first.
// A path that starts with "../" is taken from there too.
// The result lasts until the next call. A crash fails the test.
__attribute__((format(printf, 1, 2))) const program_result *run_program(const char *format, ...);

// The number that follows `"key": ` in the output of a run.
double json_number(const program_result *result, const char *key);

// Replaces the content of this process's scratch file, and returns its path.
const char *scratch_file(const void *content, size_t size);
const char *scratch_text(const char *text);

#define assert_succeeded(result) check_exit((result), 0, "", __FILE__, __LINE__)

// Fails unless the program exited with status 1, and `text` is in its standard error.
#define assert_refused(result, text) check_exit((result), 1, (text), __FILE__, __LINE__)

#define assert_within(actual, expected, tolerance) \
    check_within((actual), (expected), (tolerance), __FILE__, __LINE__)

void check_exit(const program_result *result, int status, const char *text, const char *file,
                int line);
void check_within(double actual, double expected, double tolerance, const char *file, int line);

#endif
