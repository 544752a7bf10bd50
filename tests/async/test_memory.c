// Work that is left running, and the graphs that are kept, hold a bounded amount of memory.
#include <malloc.h>

#include "async/numbers.h"

typedef struct {
    int64_t on_host, on_device, allocations;
} holdings;

static holdings measure(void) {
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    const struct mallinfo2 heap = mallinfo2();
    return (holdings){(int64_t)(heap.uordblks + heap.hblkhd),
                      info.is_gpu ? (int64_t)(info.total_memory - info.free_memory) : 0,
                      (int64_t)ferry_counters_read().allocations};
}

// Batches of 40 lengths, which is more than are kept as graphs, each with arguments that change.
static void launch_many(numbers data, ferry_queue queue, int64_t launches) {
    for (int64_t round = 0; launches > 0; round++) {
        const int64_t length = 3 + round / 3 % 40;
        FERRY_BATCH(space) {
            for (int n = 0; n < length; n++) step(NULL, data, data, 1, round);
        }
        for (int n = 0; n < 4; n++) step(NULL, data, data, 1, round);
        step(queue, data, data, 1, round);
        (void)ferry_queue_event(queue);
        launches -= length + 5;
        if (round % 64 == 0) assert_ok(ferry_queue_wait(queue));
    }
}

static void memory_is_flat_over_many_launches(void **state) {
    (void)state;
    enum { SLACK = 2 << 20 };
    if (is_sanitized()) skip_because("a sanitizer keeps memory of its own");
    const int64_t launches = space_is("emulated") ? 4000 : 1000000;
    numbers data = make(space, 1);
    ferry_queue queue = NULL;
    assert_ok(ferry_queue_create(&queue));
    FERRY_ASYNC(space) {
        launch_many(data, queue, launches / 4);
        const holdings before = measure();
        launch_many(data, queue, launches);
        const holdings after = measure();
        print_message("%lld launches added %lld bytes on the host and %lld on the device.\n",
                      (long long)launches, (long long)(after.on_host - before.on_host),
                      (long long)(after.on_device - before.on_device));
        assert_true(after.on_host - before.on_host < SLACK);
        assert_true(after.on_device - before.on_device <= SLACK);
        assert_int_equal(after.allocations, before.allocations);
    }
    assert_ok(ferry_queue_destroy(&queue));
    destroy(&data);
}

SUITE_MAIN(cmocka_unit_test(memory_is_flat_over_many_launches))
