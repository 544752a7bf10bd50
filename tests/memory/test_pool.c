// Allocation hooks and the pool.
#include "support/support.h"

// An allocator that counts, and has `room` bytes to give.
typedef struct {
    size_t room;
    int allocations, releases;
} budget;

static void *allocate_within(ferry_space where, size_t bytes, bool pinned, void *context) {
    budget *limits = context;
    if (bytes > limits->room) return NULL;
    limits->room -= bytes;
    limits->allocations++;
    return ferry_default_allocator().allocate(where, bytes, pinned, NULL);
}

static void release_within(ferry_space where, void *memory, size_t bytes, bool pinned,
                           void *context) {
    budget *limits = context;
    limits->room += bytes;
    limits->releases++;
    ferry_default_allocator().release(where, memory, bytes, pinned, NULL);
}

static budget counts;

static void use_budget(size_t room, size_t pool_limit) {
    assert_ok(ferry_pool_set_limit(space, 0));
    counts = (budget){.room = room};
    assert_ok(ferry_space_set_allocator(space, &(ferry_allocator){.allocate = allocate_within,
                                                                  .release = release_within,
                                                                  .context = &counts}));
    assert_ok(ferry_pool_set_limit(space, pool_limit));
}

static ferry_memory_usage usage(void) {
    ferry_memory_usage result;
    assert_ok(ferry_space_memory_usage(space, &result));
    return result;
}

static void create_and_destroy(int64_t bytes) {
    FERRY_VIEW(char, 1) view;
    assert_ok(FERRY_VIEW_CREATE(&view, space, "temporary", bytes, FERRY_UNINITIALIZED));
    assert_ok(FERRY_VIEW_DESTROY(&view));
}

static void a_time_loop_allocates_once_and_still_gets_zeros(void **state) {
    (void)state;
    use_budget(SIZE_MAX, SIZE_MAX);
    int values[100];
    FERRY_VIEW(int, 1) view, host;
    for (int step = 0; step < 10; step++) {
        assert_ok(FERRY_VIEW_CREATE(&view, space, "step", 100 - step));
        assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), values, 100 - step));
        assert_ok(FERRY_COPY(host, view));
        assert_memory_equal(values, (int[100]){0}, (size_t)(100 - step) * sizeof(int));
        assert_ok(FERRY_FILL(view, 7));
        assert_int_equal(usage().in_use, 400);
        assert_ok(FERRY_VIEW_DESTROY(&view));
    }
    assert_int_equal(counts.allocations, 1);
    assert_int_equal(usage().pooled, 400);
    assert_int_equal(usage().peak, 400);
    assert_ok(ferry_pool_trim(space));
    assert_int_equal(counts.releases, 1);
    assert_int_equal(usage().in_use + usage().pooled, 0);
}

static void the_pool_keeps_to_its_limit(void **state) {
    (void)state;
    use_budget(SIZE_MAX, 1000);
    create_and_destroy(600);
    create_and_destroy(100);
    create_and_destroy(2000);
    assert_int_equal(usage().pooled, 700);
    create_and_destroy(800);
    assert_int_equal(usage().pooled, 900);
    assert_ok(ferry_pool_set_limit(space, 0));
    assert_int_equal(counts.releases, 4);

    use_budget(SIZE_MAX, SIZE_MAX);
    for (int64_t bytes = 1; bytes <= 600; bytes++) create_and_destroy(bytes);
    assert_ok(ferry_pool_trim(space));
    assert_int_equal(counts.releases, 600);
}

static void pinned_memory_is_not_mixed_with_other(void **state) {
    (void)state;
    use_budget(SIZE_MAX, SIZE_MAX);
    create_and_destroy(64);
    FERRY_VIEW(char, 1) pinned;
    assert_ok(FERRY_VIEW_CREATE(&pinned, space, "pinned", 64, FERRY_PINNED));
    assert_int_equal(counts.allocations, 2);
    assert_ok(FERRY_VIEW_DESTROY(&pinned));
}

static void a_full_space_empties_the_pool_before_it_fails(void **state) {
    (void)state;
    use_budget(1000, SIZE_MAX);
    create_and_destroy(600);
    FERRY_VIEW(char, 1) view, other = {0};
    assert_ok(FERRY_VIEW_CREATE(&view, space, "fits", 900));
    assert_fails(FERRY_VIEW_CREATE(&other, space, "extra", 200), FERRY_ERR_NOMEM,
                 "view 'extra' of 200 elements: your allocator");
    assert_null(other.data);
    assert_fails(FERRY_VIEW_RESIZE(&view, 901), FERRY_ERR_NOMEM, "'fits'");
    assert_int_equal(FERRY_VIEW_SIZE(view), 900);
    FERRY_PAIR(char, 1) pair = {0};
    assert_fails(FERRY_PAIR_CREATE(&pair, space, "pair", 200), FERRY_ERR_NOMEM, "'pair'");
    assert_ok(FERRY_VIEW_DESTROY(&view));
    ferry_memory_usage host;
    assert_ok(ferry_space_memory_usage(ferry_host_space(), &host));
    assert_int_equal(host.in_use, 0);
}

static void memory_returns_to_the_allocator_that_made_it(void **state) {
    use_budget(1000, SIZE_MAX);
    FERRY_VIEW(char, 1) view;
    assert_ok(FERRY_VIEW_CREATE(&view, space, "early", 10));
    assert_ok(ferry_space_set_allocator(space, NULL));
    assert_ok(FERRY_VIEW_DESTROY(&view));
    assert_int_equal(counts.room, 1000);
    assert_fails(ferry_space_set_allocator(space, &(ferry_allocator){.allocate = allocate_within}),
                 FERRY_ERR_ARGUMENT, "set both");

    use_budget(1000, SIZE_MAX);
    create_and_destroy(10);
    assert_int_equal(suite_stop(state), 0);
    assert_int_equal(counts.room, 1000);
    assert_int_equal(suite_start(state), 0);
    create_and_destroy(2000);
}

SUITE_MAIN(cmocka_unit_test(a_time_loop_allocates_once_and_still_gets_zeros),
           cmocka_unit_test(the_pool_keeps_to_its_limit),
           cmocka_unit_test(pinned_memory_is_not_mixed_with_other),
           cmocka_unit_test(a_full_space_empties_the_pool_before_it_fails),
           cmocka_unit_test(memory_returns_to_the_allocator_that_made_it))
