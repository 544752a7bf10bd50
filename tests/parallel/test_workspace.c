// Counts the allocations of the library, which is linked into this program.
#include <stdatomic.h>

#include "memory/memory.h"
#include "support/support.h"

static atomic_int allocations;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names.
ferry_status __real_ferry_impl_allocate(ferry_space where, ferry_impl_memory_kind kind,
                                        size_t bytes, void **memory);
void *__real_calloc(size_t count, size_t size);

ferry_status __wrap_ferry_impl_allocate(ferry_space where, ferry_impl_memory_kind kind,
                                        size_t bytes, void **memory) {
    allocations++;
    return __real_ferry_impl_allocate(where, kind, bytes, memory);
}

void *__wrap_calloc(size_t count, size_t size) {
    allocations++;
    return __real_calloc(count, size);
}
// NOLINTEND(bugprone-reserved-identifier)

static void launch_each_kind(int64_t length) {
    int64_t sum = 0, total = 0, bins[3];
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, length)) {
    }
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, length), FERRY_SUM(sum),
                          FERRY_ARRAY(FERRY_SUM(bins), 3)) {
        sum++;
    }
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, length), FERRY_SUM(total), FERRY_FINAL(final)) {
        total++;
    }
    assert_true(sum == length && total == length);
}

static void a_warmed_up_launch_allocates_nothing(void **state) {
    (void)state;
    launch_each_kind(20000);
    assert_true(allocations > 0);
    allocations = 0;
    for (int round = 0; round < 10; round++) launch_each_kind(20000 >> round % 3);
    assert_int_equal(allocations, 0);
}

SUITE_MAIN(cmocka_unit_test(a_warmed_up_launch_allocates_nothing))
