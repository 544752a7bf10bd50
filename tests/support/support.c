#include "support/support.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ferry_space space;

int suite_start(void **state) {
    (void)state;
    if (ferry_init(NULL) != FERRY_OK) {
        print_error("ferry_init: %s\n", ferry_last_error());
        return -1;
    }
    space = ferry_default_space();
    print_message("[  SPACE   ] %s\n", ferry_space_name(space));
    return 0;
}

int suite_stop(void **state) {
    (void)state;
    if (!space || ferry_finalize() == FERRY_OK) return 0;
    // CMocka 1.1 leaves a failed group tear-down out of its result.
    print_error("ferry_finalize: %s\n", ferry_last_error());
    exit(EXIT_FAILURE);
}

static size_t skipped;

void note_skip(const char *reason) {
    print_message("Skipped: %s.\n", reason);
    skipped++;
}

int run_suite(char **argv, const struct CMUnitTest *tests, size_t count, CMFixtureFunction start,
              CMFixtureFunction stop) {
    if (argv[1]) cmocka_set_test_filter(argv[1]);
    if (_cmocka_run_group_tests(argv[0], tests, count, start, stop) != 0) return EXIT_FAILURE;
    return skipped == count ? EXIT_SKIPPED : EXIT_SUCCESS;
}

void check_contains(const char *string, const char *text, const char *file, int line) {
    if (string && strstr(string, text)) return;
    print_error("\"%s\" does not contain \"%s\"\n", string ? string : "(null)", text);
    _fail(file, line);
}

void check_status(ferry_status actual, ferry_status expected, const char *text, const char *call,
                  const char *file, int line) {
    if (actual != expected) {
        print_error("%s gave status %d instead of %d: %s\n", call, (int)actual, (int)expected,
                    actual == FERRY_OK ? "it succeeded" : ferry_last_error());
        _fail(file, line);
    }
    check_contains(ferry_last_error(), text, file, line);
}

static struct {
    int count;
    ferry_status status;
    char message[2048];
} recorded;

static void record_error(ferry_status status, const char *message, void *context) {
    (void)context;
    recorded.count++;
    recorded.status = status;
    snprintf(recorded.message, sizeof recorded.message, "%s", message);
}

void record_launch_errors(void) {
    recorded.count = 0;
    ferry_set_error_handler(record_error, NULL);
}

void check_launch_error(ferry_status expected, const char *text, const char *file, int line) {
    ferry_set_error_handler(NULL, NULL);
    if (recorded.count != 1 || recorded.status != expected) {
        print_error(
            "expected one launch error of status %d, but saw %d; the last had status %d: %s\n",
            (int)expected, recorded.count, (int)recorded.status, recorded.message);
        _fail(file, line);
    }
    check_contains(recorded.message, text, file, line);
}

// SplitMix64.
uint64_t random_bits(random_state *random) {
    uint64_t bits = random->seed += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

int64_t random_between(random_state *random, int64_t least, int64_t greatest) {
    const uint64_t choices = (uint64_t)greatest - (uint64_t)least + 1;
    const uint64_t bits = random_bits(random);
    return (int64_t)((uint64_t)least + (choices ? bits % choices : bits));
}

double random_unit(random_state *random) { return (double)(random_bits(random) >> 11) * 0x1p-53; }

enum { PATHS_KEPT = 8 };

typedef struct {
    char paths[PATHS_KEPT][PATH_MAX];
    unsigned next;
} path_ring;

// scripts/run-suite sets `variable`, because the programs may have left the machine that built
// them.
static const char *join_path(path_ring *ring, const char *variable, const char *built_in,
                             const char *folder, const char *relative) {
    const char *root = getenv(variable);
    char *path = ring->paths[ring->next++ % PATHS_KEPT];
    snprintf(path, PATH_MAX, "%s/%s%s", root ? root : built_in, folder, relative);
    return path;
}

const char *source_path(const char *relative) {
    static path_ring ring;
    return join_path(&ring, "FERRY_TEST_SOURCE_DIR", SOURCE_DIR, "", relative);
}

const char *build_path(const char *relative) {
    static path_ring ring;
    return join_path(&ring, "FERRY_TEST_BUILD_DIR", BUILD_DIR, "", relative);
}

const char *shared_data_path(const char *relative) {
    static path_ring ring;
    const char *path =
        join_path(&ring, "FERRY_TEST_SOURCE_DIR", SOURCE_DIR, "../shared/data/", relative);
    return access(path, R_OK) == 0 ? path : NULL;
}

bool space_is(const char *kind) {
    return strncmp(ferry_space_name(space), kind, strlen(kind)) == 0;
}

bool is_sanitized(void) { return BUILT_WITH_SANITIZER || getenv("FERRY_TEST_SANITIZED"); }

bool is_under_racecheck(void) {
    const char *tool = getenv("FERRY_TEST_SANITIZED");
    return tool && strcmp(tool, "racecheck") == 0;
}
