// A GPU that really has no memory left.
#include "stress/tasks.h"

enum { MOST_BLOCKS = 1 << 14, LEAST_BLOCK = 256 };

typedef FERRY_VIEW(char, 1) block;

static block blocks[MOST_BLOCKS];
static int block_count;

static size_t free_memory(void) {
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    // Linux promises the host more memory than it has, and then kills a process.
    if (!info.is_gpu || is_sanitized()) skip_because("only a bare GPU can safely be filled");
    return info.free_memory;
}

static void fill_device(void) {
    for (int64_t bytes = INT64_C(1) << 36; bytes >= LEAST_BLOCK && block_count < MOST_BLOCKS;) {
        const ferry_status status =
            FERRY_VIEW_CREATE(&blocks[block_count], space, "ballast", bytes, FERRY_UNINITIALIZED);
        if (status != FERRY_OK) assert_fails(status, FERRY_ERR_NOMEM, "has no room");
        if (status != FERRY_OK) bytes /= 4;
        block_count += status == FERRY_OK;
    }
    assert_true(block_count < MOST_BLOCKS);
}

static void empty_device(void) {
    while (block_count > 0) assert_ok(FERRY_VIEW_DESTROY(&blocks[--block_count]));
    assert_ok(ferry_pool_trim(space));
}

// Returns the number of tasks that were refused.
static int run_tasks_without_room(void) {
    static task_data data[TASK_COUNT];
    int refusals = 0;
    for (int t = 0; t < TASK_COUNT; t++) assert_ok(task_data_create(&data[t], space, 1));
    const uint64_t untouched = task_data_digest(&data[0]);
    fill_device();
    for (int t = 0; t < TASK_COUNT; t++) {
        const ferry_status status = tasks[t].run(&data[t]);
        if (status != FERRY_OK) assert_fails(status, FERRY_ERR_NOMEM, "has no room");
        refusals += status != FERRY_OK;
        if (task_data_digest(&data[t]) !=
            (status == FERRY_OK ? expected_outcome(&tasks[t], 1) : untouched))
            fail_msg("'%s' gave status %d and the wrong data", tasks[t].name, status);
    }
    empty_device();
    for (int t = 0; t < TASK_COUNT; t++) task_data_destroy(&data[t]);
    print_message("%d of %d tasks were refused\n", refusals, TASK_COUNT);
    return refusals;
}

static void run_tasks_with_room(void) {
    for (int t = 0; t < TASK_COUNT; t++)
        assert_int_equal(task_outcome(&tasks[t], space, 1), expected_outcome(&tasks[t], 1));
}

static size_t restart(void) {
    assert_ok(ferry_finalize());
    assert_ok(ferry_init(NULL));
    return free_memory();
}

static void work_is_refused_and_later_goes_on(void **state) {
    (void)state;
    (void)free_memory();
    keep_launch_errors();
    const int refused_when_cold = run_tasks_without_room();
    run_tasks_with_room();
    const size_t room = restart();
    run_tasks_with_room();
    assert_true(run_tasks_without_room() < refused_when_cold);
    run_tasks_with_room();
    // libomptarget keeps small blocks, and the driver's pages for them.
    assert_true(restart() + (8 << 20) >= room);
}

SUITE_MAIN(cmocka_unit_test(work_is_refused_and_later_goes_on))
