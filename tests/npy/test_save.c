// Saving: the same bytes as NumPy (see make_fixtures.py), and never at the old file's expense.
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "files.h"

typedef struct {
    char letters[3];
} word;
FERRY_DEFINE_VIEW(word);

static void assert_same_as(const char *path, const char *fixture_name) {
    const small_file saved = read_small_file(path);
    const small_file expected = read_small_file(fixture(fixture_name));
    assert_int_equal(saved.length, expected.length);
    assert_memory_equal(saved.bytes, expected.bytes, sizeof saved.bytes);
}

// The options give the layout from which it is saved.
#define ASSERT_SAVES(T, rank, fixture_name, ...)                                       \
    do {                                                                               \
        FERRY_VIEW(T, rank) loaded, view;                                              \
        assert_ok(FERRY_NPY_LOAD(&loaded, ferry_host_space(), fixture(fixture_name))); \
        assert_ok(FERRY_VIEW_CREATE_LIKE(&view, space, "v", loaded, __VA_ARGS__));     \
        assert_ok(FERRY_COPY(view, loaded));                                           \
        assert_ok(FERRY_NPY_SAVE("saved.npy", view));                                  \
        assert_same_as("saved.npy", fixture_name);                                     \
        assert_ok(FERRY_VIEW_DESTROY(&view) | FERRY_VIEW_DESTROY(&loaded));            \
    } while (0)

static void saved_files_equal_numpys(void **state) {
    (void)state;
    ASSERT_SAVES(double, 2, "f8", FERRY_ROW_MAJOR);
    ASSERT_SAVES(double, 2, "f8", FERRY_COLUMN_MAJOR, FERRY_PADDED(4));
    ASSERT_SAVES(double, 2, "f8", FERRY_STRIDES(-1, 5));
    ASSERT_SAVES(double, 2, "empty", FERRY_COLUMN_MAJOR);
    ASSERT_SAVES(int32_t, 2, "i4_fortran", FERRY_COLUMN_MAJOR);
    ASSERT_SAVES(bool, 1, "b1", FERRY_COLUMN_MAJOR);
    ASSERT_SAVES(word, 1, "raw", FERRY_ROW_MAJOR);
    assert_int_equal(remove_files(), 1);
}

static void a_file_of_several_pieces_comes_back(void **state) {
    (void)state;
    enum { ROWS = 701, COLUMNS = 809 };
    FERRY_VIEW(int64_t, 2) host, view;
    FERRY_VIEW(int32_t, 2) loaded;
    assert_ok(FERRY_VIEW_CREATE(&host, ferry_host_space(), "h", ROWS, COLUMNS, FERRY_COLUMN_MAJOR));
    for (int i = 0; i < ROWS * COLUMNS; i++) host.data[i] = i;
    assert_ok(FERRY_VIEW_CREATE_LIKE(&view, space, "view", host));
    assert_ok(FERRY_COPY(view, host));
    assert_ok(FERRY_NPY_SAVE("large.npy", view));
    assert_ok(FERRY_NPY_LOAD(&loaded, space, "large.npy"));
    assert_ok(FERRY_FILL(host, -1));
    assert_ok(FERRY_COPY(host, loaded));
    int wrong = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++) wrong += host.data[i] != i;
    assert_int_equal(wrong, 0);
    assert_ok(FERRY_VIEW_DESTROY(&host) | FERRY_VIEW_DESTROY(&view) | FERRY_VIEW_DESTROY(&loaded));
}

// Saves over "old.npy" with room for only part of it. The signal comes in mid-write.
static ferry_status save_without_room(void (*on_signal)(int)) {
    static double values[4096];
    FERRY_VIEW(double, 1) view;
    assert_ok(FERRY_VIEW_WRAP(&view, ferry_host_space(), values, 4096));
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, on_signal);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, usual.rlim_max}), 0);
    const ferry_status status = FERRY_NPY_SAVE("old.npy", view);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return status;
}

static void kill_self(int signal_number) {
    (void)signal_number;
    raise(SIGKILL);
}

static void a_full_disk_or_a_kill_leaves_the_old_file(void **state) {
    (void)state;
    const small_file old = read_small_file(fixture("f8"));
    write_small_file("old.npy", &old);
    assert_fails(save_without_room(SIG_IGN), FERRY_ERR_IO, "make room");
    assert_same_as("old.npy", "f8");
    assert_int_equal(remove_files(), 1);

    write_small_file("old.npy", &old);
    const pid_t child = fork();
    if (child == 0) _exit(save_without_room(kill_self));
    int outcome = 0;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_true(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGKILL);
    assert_same_as("old.npy", "f8");
}

static void links_and_permissions_survive(void **state) {
    (void)state;
    FERRY_VIEW(bool, 1) view;
    assert_ok(FERRY_NPY_LOAD(&view, space, fixture("b1")));
    assert_int_equal(symlink("real.npy", "link.npy"), 0);
    assert_ok(FERRY_NPY_SAVE("link.npy", view));
    assert_int_equal(chmod("real.npy", 0604), 0);
    assert_ok(FERRY_NPY_SAVE("./link.npy", view));
    assert_same_as("real.npy", "b1");
    struct stat about;
    assert_true(lstat("link.npy", &about) == 0 && S_ISLNK(about.st_mode));
    assert_true(stat("real.npy", &about) == 0 && (about.st_mode & 0777) == 0604);

    assert_fails(FERRY_NPY_SAVE("absent/x.npy", view), FERRY_ERR_IO, "'absent/x.npy': No such");
    assert_fails(FERRY_NPY_SAVE(".", view), FERRY_ERR_IO, "directory");
    assert_int_equal(remove_files(), 2);
    assert_ok(FERRY_VIEW_DESTROY(&view));
}

static void a_pipe_carries_a_view(void **state) {
    (void)state;
    FERRY_VIEW(bool, 1) sent, received;
    assert_ok(FERRY_NPY_LOAD(&sent, space, fixture("b1")));
    int ends[2];
    char paths[2][32];
    assert_int_equal(pipe(ends), 0);
    for (int end = 0; end < 2; end++)
        snprintf(paths[end], sizeof paths[end], "/dev/fd/%d", ends[end]);
    assert_ok(FERRY_NPY_SAVE(paths[1], sent));
    assert_ok(FERRY_NPY_LOAD(&received, ferry_host_space(), paths[0]));
    assert_memory_equal(received.data, "\1\0\1", 3);
    close(ends[0]);
    close(ends[1]);
    assert_ok(FERRY_VIEW_DESTROY(&sent) | FERRY_VIEW_DESTROY(&received));
}

SUITE_MAIN(TEST_IN_FOLDER(saved_files_equal_numpys),
           TEST_IN_FOLDER(a_file_of_several_pieces_comes_back),
           TEST_IN_FOLDER(a_full_disk_or_a_kill_leaves_the_old_file),
           TEST_IN_FOLDER(links_and_permissions_survive), cmocka_unit_test(a_pipe_carries_a_view))
