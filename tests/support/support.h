// What every suite shares. Include it as "support/support.h", and end the file with
//
//     SUITE_MAIN(cmocka_unit_test(first), cmocka_unit_test(second))
#ifndef FERRY_TESTS_SUPPORT_H
#define FERRY_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

#include <ferry.h>

// The space under test, named by FERRY_SPACE.
extern ferry_space space;

// Group set-up and tear-down: they start Ferry, set `space` and print its name, and stop Ferry.
int suite_start(void **state);
int suite_stop(void **state);

// The status of a program that has tested nothing, as CTest and scripts/run-suite know it.
enum { EXIT_SKIPPED = 77 };

// Runs an array of tests, and gives main's status. A first argument selects tests by wildcard.
#define RUN_SUITE(argv, tests, start, stop) \
    run_suite((argv), (tests), sizeof(tests) / sizeof(tests)[0], (start), (stop))
int run_suite(char **argv, const struct CMUnitTest *tests, size_t count, CMFixtureFunction start,
              CMFixtureFunction stop);

// Defines main(), which runs the tests on `space`.
#define SUITE_MAIN(...)                                         \
    int main(int argc, char **argv) {                           \
        (void)argc;                                             \
        const struct CMUnitTest tests[] = {__VA_ARGS__};        \
        return RUN_SUITE(argv, tests, suite_start, suite_stop); \
    }

// Whether the name of `space` starts with `kind`, such as "emulated".
bool space_is(const char *kind);

// Whether a sanitizer slows the program down, or keeps memory of its own.
bool is_sanitized(void);
bool is_under_racecheck(void);

// The only way to skip a test, so that each skip is explained and counted.
#undef skip
#define skip_because(reason) (note_skip(reason), _skip(__FILE__, __LINE__))
void note_skip(const char *reason);

// `#pragma omp target` with these clauses. It skips the test where Clang cannot build that.
#if FERRY_IMPL_HAS_DEVICE_RUNTIME
#define OWN_TARGET_REGION(...) FERRY_IMPL_PRAGMA(omp target __VA_ARGS__)
#else
#define OWN_TARGET_REGION(...) skip_because("Clang lacks OpenMP's device runtime");
#endif

// Fails with ferry_last_error() unless `call` succeeds.
#define assert_ok(call) check_status((call), FERRY_OK, "", #call, __FILE__, __LINE__)

// Fails unless `call` returns `status` and leaves a message that contains `text`.
#define assert_fails(call, status, text) \
    check_status((call), (status), (text), #call, __FILE__, __LINE__)

#define assert_contains(string, text) check_contains((string), (text), __FILE__, __LINE__)

// Records launch errors instead of exiting, until the next assert_launch_failed().
void record_launch_errors(void);

// Fails unless exactly one error was recorded, with this status and a message containing `text`.
#define assert_launch_failed(status, text) check_launch_error((status), (text), __FILE__, __LINE__)

// A generator whose sequence depends only on its seed: `random_state random = {42};`
typedef struct {
    uint64_t seed;
} random_state;

uint64_t random_bits(random_state *random);
int64_t random_between(random_state *random, int64_t least, int64_t greatest);
double random_unit(random_state *random); // In [0, 1).

// Each result lasts until the same function has been called eight more times.
const char *source_path(const char *relative); // In the checkout: "tests/cg/data/small.mtx".
const char *build_path(const char *relative); // In the build folder: "bin/ferry-cg".
const char *shared_data_path(const char *relative); // In ../shared/data; NULL if it is not there.

void check_status(ferry_status actual, ferry_status expected, const char *text, const char *call,
                  const char *file, int line);
void check_contains(const char *string, const char *text, const char *file, int line);
void check_launch_error(ferry_status expected, const char *text, const char *file, int line);

#ifdef __cplusplus
}
#endif

#endif
