#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

enum { ROWS = 37, COLUMNS = 41, N = ROWS * COLUMNS };

typedef FERRY_VIEW(int64_t, 1) vector;

typedef struct {
    int64_t first, second;
} couple;
FERRY_DEFINE_VIEW(couple);

static vector blank(int64_t length) {
    vector made;
    assert_ok(FERRY_VIEW_CREATE(&made, space, "made", length));
    return made;
}

static vector counting(int64_t length, int64_t first) {
    vector made = blank(length);
    FERRY_PARALLEL_STORE(space, made, FERRY_PULL_GENERATE(i, length, first + i));
    return made;
}

// Destroys the view. The result lasts until the next call.
static const int64_t *taken(vector view) {
    static int64_t elements[4 * N];
    vector mine;
    assert_ok(FERRY_VIEW_WRAP(&mine, ferry_host_space(), elements, FERRY_EXTENT(view, 0)));
    assert_ok(FERRY_COPY(mine, view));
    assert_ok(FERRY_VIEW_DESTROY(&view));
    return elements;
}

#define ASSERT_EACH(view, i, expected)                                                    \
    for (int64_t i = 0, length = FERRY_EXTENT(view, 0), *actual = (int64_t *)taken(view); \
         i < length; i++)                                                                 \
    assert_int_equal(actual[i], expected)

static void pull_stages_compose(void **state) {
    (void)state;
    vector a = counting(N, 0), b = counting(N - 10, 5000), out = blank(N - 10);
    int evaluations = 0;
    const int64_t x = 3; // Rules see it, except where their own `x` hides it.
    FERRY_PARALLEL_STORE(
        space, out, a, FERRY_PULL_SLICE(3 + evaluations++, N - 7), FERRY_PULL_REVERSE,
        FERRY_PULL_MAP(v, 0.5 * (double)(x * v)),
        FERRY_PULL_ZIP(FERRY_PIPE(b, FERRY_PULL_MAP(v, v + x)), x, y, (int64_t)(2 * x) - y),
        FERRY_PULL_PERMUTE(i, (i + 100) % (N - 10)));
    assert_int_equal(evaluations, 1);
    ASSERT_EACH(out, i, 3 * (N - 8 - (i + 100) % (N - 10)) - (5003 + (i + 100) % (N - 10)));
    taken(a), taken(b);
}

#define WITH_ITSELF_BACKWARDS(array) \
    array, FERRY_PULL_ZIP(FERRY_PIPE(array, FERRY_PULL_REVERSE), x, y, (couple){x, y})
#define TWICE(stage) stage, stage

static void arrays_and_stages_can_be_named(void **state) {
    (void)state;
    FERRY_VIEW(couple, 1) couples;
    assert_ok(FERRY_VIEW_CREATE(&couples, space, "couples", FERRY_BOUNDS(-5, N - 7)));
    FERRY_PARALLEL_STORE(
        space, couples,
        WITH_ITSELF_BACKWARDS(FERRY_PIPE(FERRY_PULL_GENERATE(i, N, i), TWICE(FERRY_PULL_REVERSE),
                                         FERRY_PULL_SLICE(1, N - 1))));
    int64_t sum = 0, greatest = 0;
    FERRY_PARALLEL_FOLD(space, c, FERRY_PIPE((FERRY_CONST(couples)), FERRY_PULL_SLICE(0, 10)),
                        FERRY_SUM(sum), FERRY_MAX(greatest)) {
        sum += c.first;
        if (c.second > greatest) greatest = c.second;
    }
    assert_int_equal(sum, 55);
    assert_int_equal(greatest, N - 2);
    assert_ok(FERRY_VIEW_DESTROY(&couples));
}

static void rows_and_columns_move(void **state) {
    (void)state;
    vector in = counting(N, 0), out = blank(N), corner = blank(5 * 9);
    FERRY_PARALLEL_STORE(space, FERRY_PIPE(out, FERRY_PULL_SPLIT(ROWS)), in,
                         FERRY_PULL_SPLIT(COLUMNS), FERRY_PULL_REVERSE, FERRY_PULL_TRANSPOSE);
    FERRY_PARALLEL_STORE(space, corner, in, FERRY_PULL_SPLIT(COLUMNS), FERRY_PULL_TILE(2, 2, 16),
                         FERRY_PUSH_CONCAT);
    ASSERT_EACH(out, i, (ROWS - 1 - i % ROWS) * COLUMNS + i / ROWS);
    ASSERT_EACH(corner, i, (32 + i / 9) * COLUMNS + 32 + i % 9);
    taken(in);
}

static void push_arrays_join(void **state) {
    (void)state;
    for (int64_t n = 0; n <= N; n += N) {
        vector a = counting(n, 0), b = counting(n, 5000), whole = blank(3 * n + 2), out;
        assert_ok(
            FERRY_VIEW_WRAP(&out, space, whole.data + 3 * n + 1, 3 * n + 2, FERRY_STRIDES(-1)));
        FERRY_PARALLEL_STORE(space, out, FERRY_PULL_GENERATE(i, 2, -1 - i),
                             FERRY_PUSH_APPEND(FERRY_PIPE(a, FERRY_PUSH_INTERLEAVE(b))),
                             FERRY_PUSH_APPEND(a));
        const int64_t *backwards = taken(whole) + 3 * n + 1;
        assert_true(backwards[0] == -1 && backwards[-1] == -2);
        for (int64_t i = 0; i < n; i++) {
            assert_int_equal(backwards[-2 - 2 * i], i);
            assert_int_equal(backwards[-3 - 2 * i], 5000 + i);
            assert_int_equal(backwards[-2 - 2 * n - i], i);
        }
        taken(a), taken(b);
    }
}

// Each step reads what other threads wrote in the one before.
static void rotate_twice(ferry_team team, vector out, vector in, vector storage, vector spare) {
    const int64_t n = FERRY_EXTENT(in, 0);
    vector once =
        FERRY_TEAM_FORCE(team, spare, FERRY_TEAM_FORCE(team, storage, in, FERRY_PULL_REVERSE),
                         FERRY_PULL_REVERSE, FERRY_PULL_PERMUTE(i, (i + 1) % n));
    vector twice = FERRY_TEAM_FORCE(team, storage, once, FERRY_PULL_SLICE(1, n),
                                    FERRY_PUSH_APPEND(FERRY_PIPE(once, FERRY_PULL_SLICE(0, 1))));
    FERRY_TEAM_STORE(team, FERRY_PIPE(out, FERRY_PULL_REVERSE), twice, FERRY_PULL_REVERSE);
}

static void forces_at_every_level(void **state) {
    (void)state;
    vector in = counting(N, 0);
    for (int threads = 16; threads <= 256; threads *= 16) {
        vector out = blank(N);
        FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(k, 0, 1), FERRY_TEAM(team),
                             FERRY_TEAM_SIZE(threads), FERRY_SCRATCH(int64_t, near, N + 3),
                             FERRY_GLOBAL_SCRATCH(int64_t, far, N)) {
            rotate_twice(team, out, in, near, far);
        }
        ASSERT_EACH(out, i, (i + 2) % N);
    }
    vector out = blank(N), spare = blank(N), storage;
    assert_ok(FERRY_VIEW_CREATE(&storage, space, "storage", FERRY_BOUNDS(7, N + 9)));
    FERRY_FUSED(space, FERRY_TEAM(all)) {
        rotate_twice(all, out, in, storage, spare);
    }
    ASSERT_EACH(out, i, (i + 2) % N);
    taken(in), taken(spare), taken(storage);
}

static void forced_views_count_from_zero(void **state) {
    (void)state;
    FERRY_THREAD_SCRATCH(int, room, 4, 4);
    FERRY_VIEW(int, 2) kept =
        FERRY_TEAM_FORCE(ferry_thread_team(), room, FERRY_PULL_GENERATE(i, 6, (int)i),
                         FERRY_PULL_SPLIT(3), FERRY_PULL_TRANSPOSE);
    assert_true(FERRY_EXTENT(kept, 0) == 3 && FERRY_EXTENT(kept, 1) == 2);
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the team has set them.
    assert_true(FERRY_AT(kept, 0, 1) == 3 && FERRY_AT(kept, 2, 0) == 2);
}

typedef struct {
    int64_t length, end, columns, row, tile, zipped, interleaved;
    const char *message;
} mistake;

static void shapes_that_do_not_fit_write_nothing(void **state) {
    (void)state;
    const mistake mistakes[] = {
        {-1, 12, 4, 0, 0, 4, 4, "FERRY_PULL_GENERATE cannot have length -1"},
        {12, 13, 4, 0, 0, 4, 4, "FERRY_PULL_SLICE(0, 13) needs 0 <= begin <= end <= 12"},
        {12, 12, 5, 0, 0, 4, 4, "FERRY_PULL_SPLIT(5) cannot cut 12 elements"},
        {12, 12, 0, 0, 0, 4, 4, "FERRY_PULL_SPLIT(0)"},
        {12, 12, 4, 0, 1, 4, 4, "FERRY_PULL_TILE(1, 0, 4) lies outside"},
        {12, 12, 4, 3, 0, 4, 4, "FERRY_PULL_ROW(3) lies outside an array of 3 rows"},
        {12, 12, 4, 0, 0, 5, 4, "FERRY_PULL_ZIP has arrays of 4 x 1 and 5 x 1"},
        {12, 12, 4, 0, 0, 4, 3, "FERRY_PUSH_INTERLEAVE has arrays of 4 and 3"},
        {12, 12, 4, 0, 0, 4, 4, "the destination has 9 x 1 elements, but the pipeline gives 8 x 1"},
    };
    vector out = blank(9);
    for (const mistake *m = mistakes; m < mistakes + sizeof mistakes / sizeof *m; m++) {
        record_launch_errors();
        FERRY_PARALLEL_STORE(space, out, FERRY_PULL_GENERATE(i, m->length, 1),
                             FERRY_PULL_SLICE(0, m->end), FERRY_PULL_SPLIT(m->columns),
                             FERRY_PULL_TILE(m->tile, 0, 4), FERRY_PULL_ROW(m->row),
                             FERRY_PULL_ZIP(FERRY_PULL_GENERATE(i, m->zipped, 1), x, y, x + y),
                             FERRY_PUSH_INTERLEAVE(FERRY_PULL_GENERATE(i, m->interleaved, 1)));
        assert_launch_failed(FERRY_ERR_SHAPE, m->message);
    }
    ASSERT_EACH(out, i, 0);
}

static void a_team_stops_when_its_storage_is_too_small(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        signal(SIGABRT, SIG_DFL);
        FERRY_THREAD_SCRATCH(int, room, 4);
        FERRY_TEAM_FORCE(ferry_thread_team(), room, FERRY_PULL_GENERATE(i, 5, 1));
        _exit(0);
    }
    close(ends[1]);
    char message[512] = "";
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(read(ends[0], message, sizeof message - 1) > 0);
    close(ends[0]);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_contains(message, "test_stages.c:");
    assert_contains(message, "FERRY_TEAM_FORCE has storage for 4 x 1 elements, and needs 5 x 1");
}

static void a_store_may_read_its_own_destination(void **state) {
    (void)state;
    vector x = counting(N, 0);
    FERRY_PARALLEL_STORE(space, x, x, FERRY_PULL_REVERSE);
    ASSERT_EACH(x, i, N - 1 - i);

    x = counting(N, 0);
    FERRY_PARALLEL_STORE(space, FERRY_PIPE(x, FERRY_PULL_SLICE(1, N)), x,
                         FERRY_PULL_SLICE(0, N - 1));
    ASSERT_EACH(x, i, i ? i - 1 : 0);

    x = counting(N, 0);
    FERRY_PARALLEL_STORE(space, FERRY_PIPE(x, FERRY_PULL_REVERSE), x, FERRY_PULL_MAP(v, 2 * v));
    ASSERT_EACH(x, i, 2 * (N - 1 - i));

    x = counting(N, 0);
    FERRY_PARALLEL_STORE(space, x, x, FERRY_PULL_SPLIT(COLUMNS), FERRY_PULL_TRANSPOSE,
                         FERRY_PUSH_CONCAT);
    ASSERT_EACH(x, i, i % ROWS * COLUMNS + i / ROWS);

    x = counting(N, 0);
    vector earlier, later;
    assert_ok(FERRY_SUBVIEW(&earlier, x, FERRY_SLICE(0, N - 1)));
    assert_ok(FERRY_SUBVIEW(&later, x, FERRY_SLICE(1, N)));
    FERRY_PARALLEL_STORE(space, later, earlier, FERRY_PULL_ZIP(later, a, b, a + b));
    ASSERT_EACH(x, i, i ? 2 * i - 1 : 0);
}

static void only_a_store_that_moves_its_elements_needs_a_temporary(void **state) {
    (void)state;
    vector x = counting(100 * N, 0), y = counting(100 * N, 0);
    ferry_memory_usage before, after;
    assert_ok(ferry_space_memory_usage(space, &before));
    FERRY_PARALLEL_STORE(space, x, x,
                         FERRY_PULL_ZIP(FERRY_PIPE(y, FERRY_PULL_REVERSE), a, b, a + b));
    assert_ok(ferry_space_memory_usage(space, &after));
    assert_int_equal(after.peak, before.peak);
    FERRY_PARALLEL_STORE(space, x, x, FERRY_PULL_REVERSE);
    assert_ok(ferry_space_memory_usage(space, &after));
    assert_true(after.peak > before.peak && after.in_use == before.in_use);
    assert_ok(FERRY_VIEW_DESTROY(&x));
    assert_ok(FERRY_VIEW_DESTROY(&y));
}

SUITE_MAIN(cmocka_unit_test(pull_stages_compose), cmocka_unit_test(arrays_and_stages_can_be_named),
           cmocka_unit_test(rows_and_columns_move), cmocka_unit_test(push_arrays_join),
           cmocka_unit_test(forces_at_every_level), cmocka_unit_test(forced_views_count_from_zero),
           cmocka_unit_test(shapes_that_do_not_fit_write_nothing),
           cmocka_unit_test(a_team_stops_when_its_storage_is_too_small),
           cmocka_unit_test(a_store_may_read_its_own_destination),
           cmocka_unit_test(only_a_store_that_moves_its_elements_needs_a_temporary))
