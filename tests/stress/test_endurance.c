// Long runs, whose memory must not grow.
#include <dirent.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "stress/tasks.h"

// Less than a byte for each of a million launches. malloc and libomptarget keep some for
// themselves.
enum { HEAP_SLACK = 768 << 10, RESIDENT_SLACK = 8 << 20, QUEUE_SLACK = 8 << 20 };

typedef struct {
    int64_t heap, resident, device, threads, files;
} footprint;

static int64_t count_entries(const char *folder) {
    int64_t count = 0;
    DIR *listing = opendir(folder);
    assert_non_null(listing);
    while (listing && readdir(listing)) count++;
    if (listing) closedir(listing);
    return count;
}

static int64_t resident_bytes(void) {
    char text[128] = "", *rest = NULL;
    FILE *file = fopen("/proc/self/statm", "re");
    const bool is_read = file && fgets(text, sizeof text, file);
    assert_true(file && fclose(file) == 0 && is_read);
    (void)strtoll(text, &rest, 10);
    return strtoll(rest, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static footprint measure_footprint(void) {
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    const struct mallinfo2 heap = mallinfo2();
    return (footprint){.heap = (int64_t)(heap.uordblks + heap.hblkhd),
                       .resident = resident_bytes(),
                       .device = info.is_gpu ? (int64_t)(info.total_memory - info.free_memory) : 0,
                       .threads = count_entries("/proc/self/task"),
                       .files = count_entries("/proc/self/fd")};
}

// The kernel may list a thread for a moment after it was joined.
static void assert_no_growth(footprint before, int64_t slack) {
    const footprint now = measure_footprint();
    print_message("growth: heap %lld, resident %lld, device %lld bytes\n",
                  (long long)(now.heap - before.heap), (long long)(now.resident - before.resident),
                  (long long)(now.device - before.device));
    assert_true(now.threads <= before.threads + 4);
    assert_true(now.files <= before.files);
    if (is_sanitized()) return; // A sanitizer keeps freed memory, and looks for leaks itself.
    assert_true(now.heap - before.heap <= slack);
    assert_true(now.resident - before.resident <= slack + RESIDENT_SLACK);
    assert_true(now.device <= before.device);
}

static int64_t scaled(int64_t count) {
    if (space_is("emulated")) return count / 1000;
    return is_sanitized() ? count / 100 : count;
}

// One index needs only one of the host's threads. Waking them all each time would take too long.
static int64_t indices = 1;

static void add_one(integers counter, int64_t first, ferry_queue queue) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, first, first + indices), FERRY_QUEUE(queue)) {
        if (i == first) FERRY_AT(counter, 0)++;
    }
}

static int64_t read_counter(integers counter) {
    int64_t count = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, indices), FERRY_SUM(count)) {
        if (i == 0) count += FERRY_AT(counter, 0);
    }
    return count;
}

static int64_t scan_counter(integers counter) {
    int64_t total = 0;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, indices), FERRY_SUM(total), FERRY_FINAL(final)) {
        if (i == 0) total += FERRY_AT(counter, 0);
    }
    return total;
}

// Ten launches a step. One has a range that never recurs, which no cache may keep for good.
static void run_steps(integers counter, int64_t begin, int64_t end) {
    for (int64_t step = begin; step < end; step++) {
        indices = step % 32 == 0 ? 100 : 1;
        for (int n = 0; n < 8; n++) add_one(counter, n == 0 ? step : 0, NULL);
        assert_int_equal(read_counter(counter), 8 * (step + 1));
        assert_int_equal(scan_counter(counter), 8 * (step + 1));
    }
}

static void a_million_launches_take_no_memory(void **state) {
    (void)state;
    const int64_t steps = scaled(100000), warm = steps / 100;
    integers counter;
    assert_ok(FERRY_VIEW_CREATE(&counter, space, "counter", 1));
    run_steps(counter, 0, warm);
    const footprint before = measure_footprint();
    const ferry_counters earlier = ferry_counters_read();
    run_steps(counter, warm, warm + steps);
    assert_int_equal(ferry_counters_read().launches - earlier.launches, 10 * steps);
    assert_int_equal(ferry_counters_read().allocations, earlier.allocations);
    assert_no_growth(before, HEAP_SLACK);
    assert_ok(FERRY_VIEW_DESTROY(&counter));
}

static void a_queue_that_is_never_waited_for_stays_short(void **state) {
    (void)state;
    const int64_t launches = is_sanitized() ? 1500 : space_is("emulated") ? 6000 : 50000;
    integers counter;
    ferry_queue queue = NULL;
    assert_ok(FERRY_VIEW_CREATE(&counter, space, "counter", 1));
    assert_ok(ferry_queue_create(&queue));
    const footprint before = measure_footprint();
    for (int64_t n = 0; n < launches; n++) add_one(counter, 0, queue);
    assert_no_growth(before, QUEUE_SLACK);
    assert_ok(ferry_queue_destroy(&queue));
    assert_int_equal(read_counter(counter), launches);
    assert_ok(FERRY_VIEW_DESTROY(&counter));
}

// Each session does one task, and leaves a queue for ferry_finalize to destroy.
static void run_sessions(int count) {
    for (int session = 0; session < count; session++) {
        const task *which = &tasks[session % TASK_COUNT];
        ferry_queue forgotten = NULL;
        assert_ok(ferry_queue_create(&forgotten));
        assert_int_equal(task_outcome(which, space, 1), expected_outcome(which, 1));
        assert_ok(ferry_finalize());
        assert_ok(ferry_init(NULL));
        assert_ptr_equal(ferry_default_space(), space);
    }
}

static void a_hundred_sessions_leave_nothing_behind(void **state) {
    (void)state;
    if (!is_sanitized()) run_sessions(TASK_COUNT);
    const footprint before = measure_footprint();
    run_sessions(is_sanitized() || space_is("emulated") ? TASK_COUNT : 100);
    assert_no_growth(before, HEAP_SLACK);
}

SUITE_MAIN(cmocka_unit_test(a_million_launches_take_no_memory),
           cmocka_unit_test(a_queue_that_is_never_waited_for_stays_short),
           cmocka_unit_test(a_hundred_sessions_leave_nothing_behind))
