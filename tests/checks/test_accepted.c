// Bodies that the checks accept although they write to captured variables, or use C's atomics.
#include <stdatomic.h>
#include <string.h>

#include "support/support.h"

enum { COUNT = 5000, WIDTH = 12 };

typedef struct {
    int64_t low, high;
} bounds;

__attribute__((noinline)) static bool find_bounds(int64_t i, bounds *found) {
    if (i % 3 == 0) return false;
    *found = (bounds){i, 3 * i};
    return true;
}

static void temporaries_belong_to_one_index(void **state) {
    (void)state;
    int64_t work[WIDTH] = {0}, copy[WIDTH], wrong;
    bounds found = {0};
    int k = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, COUNT), FERRY_SUM(wrong)) {
        for (k = 0; k < WIDTH; k++) work[(k + i) % WIDTH] = i;
        memcpy(copy, work, sizeof copy);
        wrong += copy[i * 7 % WIDTH] != i;
        if (find_bounds(i, &found)) wrong += found.high - found.low != 2 * i;
    }
    assert_int_equal(wrong, 0);
}

static void c11_atomics_work_in_a_view(void **state) {
    (void)state;
    FERRY_VIEW(int, 1) words;
    assert_ok(FERRY_VIEW_CREATE(&words, space, "words", 3));
    _Atomic int *const word = (_Atomic int *)words.data;
    _Atomic int step = 2;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, COUNT)) {
        word[0] += step;
        int seen = atomic_load(&word[1]);
        while (seen < i && !atomic_compare_exchange_weak(&word[1], &seen, (int)i)) {}
        atomic_thread_fence(memory_order_seq_cst);
        word[2] = 7;
    }
    int sum, greatest, stored;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1), FERRY_SUM(sum), FERRY_SUM(greatest),
                          FERRY_SUM(stored)) {
        sum += word[0], greatest += word[1], stored += word[2];
    }
    assert_int_equal(sum, 2 * COUNT);
    assert_int_equal(greatest, COUNT - 1);
    assert_int_equal(stored, 7);
    assert_ok(FERRY_VIEW_DESTROY(&words));
}

SUITE_MAIN(cmocka_unit_test(temporaries_belong_to_one_index),
           cmocka_unit_test(c11_atomics_work_in_a_view))
