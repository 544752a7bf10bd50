// A fresh working folder and cache for each test.
#ifndef FERRY_TESTS_WORKSHOP_H
#define FERRY_TESTS_WORKSHOP_H

#include <ftw.h>
#include <sys/stat.h>

#include "space/scene.h"

static char workshop[32];

static inline int enter_workshop(void **state) {
    clear_scene(state);
    unsetenv("FERRY_CC");
    snprintf(workshop, sizeof workshop, "/tmp/ferry-test-XXXXXX");
    return !mkdtemp(workshop) || chdir(workshop) || mkdir("tmp", 0700) ||
           setenv("TMPDIR", "tmp", 1) || setenv("FERRY_CACHE_DIR", "cache", 1);
}

static inline int remove_entry(const char *path, const struct stat *facts, int kind,
                               struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

// Fails if any temporary file was left behind.
static inline int leave_workshop(void **state) {
    (void)state;
    const int is_littered = rmdir("tmp");
    return chdir("/") || nftw(workshop, remove_entry, 8, FTW_DEPTH | FTW_PHYS) || is_littered;
}

static inline void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    const bool is_written = file && fputs(text, file) >= 0;
    assert_true(file && fclose(file) == 0 && is_written);
}

static inline void hide_compiler(void) { setenv("FERRY_CC", "./no-compiler", 1); }

#define workshop_test(test) cmocka_unit_test_setup_teardown(test, enter_workshop, leave_workshop)

// Like SUITE_MAIN, and skips on a machine that the tests were only copied to.
#define WORKSHOP_MAIN(...)                                                                       \
    int main(int argc, char **argv) {                                                            \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                         \
        (void)argc;                                                                              \
        if (access(COMPILER, X_OK) == 0) return RUN_SUITE(argv, tests, suite_start, suite_stop); \
        note_skip("this machine has no compiler");                                               \
        return EXIT_SKIPPED;                                                                     \
    }

#endif
