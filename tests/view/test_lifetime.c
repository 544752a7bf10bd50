// Destroying and resizing.
#include <pthread.h>

#include "support/support.h"

static void a_stale_copy_is_an_error(void **state) {
    (void)state;
    FERRY_VIEW(int, 1) view, other;
    assert_ok(FERRY_VIEW_CREATE(&view, space, "twice", 4));
    FERRY_VIEW(int, 1) copy = view;
    assert_ok(FERRY_VIEW_DESTROY(&view));
    assert_null(view.data);
    assert_ok(FERRY_VIEW_DESTROY(&view));
    assert_fails(FERRY_VIEW_DESTROY(&copy), FERRY_ERR_ARGUMENT, "'twice' was already destroyed");
    assert_fails(FERRY_FILL(copy, 1), FERRY_ERR_ARGUMENT, "'twice' was already destroyed");

    assert_ok(FERRY_VIEW_CREATE(&other, space, "takes its place", 4));
    assert_fails(FERRY_VIEW_DESTROY(&copy), FERRY_ERR_ARGUMENT, "already destroyed");
    assert_fails(FERRY_COPY(other, copy), FERRY_ERR_ARGUMENT, "already destroyed");
    assert_string_equal(FERRY_VIEW_LABEL(copy), "(destroyed)");
    assert_ok(FERRY_VIEW_DESTROY(&other));
}

static void only_the_owner_frees_or_resizes(void **state) {
    (void)state;
    FERRY_VIEW(int, 1) whole, part, wrapped;
    assert_ok(FERRY_VIEW_CREATE(&whole, space, "whole", 4));
    assert_ok(FERRY_SUBVIEW(&part, whole, FERRY_ALL));
    assert_fails(FERRY_VIEW_DESTROY(&part), FERRY_ERR_ARGUMENT, "subview of 'whole'");
    assert_fails(FERRY_VIEW_RESIZE(&part, 9), FERRY_ERR_ARGUMENT, "subview of 'whole'");
    assert_ok(FERRY_VIEW_WRAP(&wrapped, space, whole.data, 4));
    assert_fails(FERRY_VIEW_RESIZE(&wrapped, 9), FERRY_ERR_ARGUMENT, "owns no memory");
    assert_ok(FERRY_VIEW_DESTROY(&wrapped));
    assert_ok(FERRY_FILL(part, 3));
    assert_ok(FERRY_VIEW_DESTROY(&whole));
}

static void destroying_after_the_last_finalize_names_the_view(void **state) {
    FERRY_VIEW(double, 1) late;
    assert_ok(FERRY_VIEW_CREATE(&late, space, "late", 100));
    assert_int_equal(suite_stop(state), 0);
    assert_fails(FERRY_VIEW_DESTROY(&late), FERRY_ERR_STATE, "view 'late'");
    assert_fails(FERRY_FILL(late, 1), FERRY_ERR_STATE, "ferry_init");
    assert_int_equal(suite_start(state), 0);
    assert_ok(FERRY_FILL(late, 1));
    assert_ok(FERRY_VIEW_DESTROY(&late));
}

static void empty_views_work(void **state) {
    (void)state;
    FERRY_VIEW(double, 2) empty, never_made = {0};
    assert_ok(FERRY_VIEW_CREATE(&empty, space, "empty", 0, 0));
    assert_ok(FERRY_FILL(empty, 1));
    assert_ok(FERRY_COPY(empty, never_made));
    assert_ok(FERRY_VIEW_RESIZE(&empty, 2, 2));
    assert_ptr_equal(FERRY_VIEW_SPACE(empty), space);
    assert_ok(FERRY_VIEW_RESIZE(&empty, 5, 0));
    assert_int_equal(FERRY_VIEW_SIZE(empty), 0);
    assert_ok(FERRY_VIEW_DESTROY(&empty));
    assert_ok(FERRY_VIEW_DESTROY(&never_made));
}

static void resizing_keeps_shared_indices_and_zeroes_the_rest(void **state) {
    (void)state;
    int before[2][3] = {{1, 2, 3}, {4, 5, 6}};
    int after[4][2];
    FERRY_VIEW(int, 2) view, host;
    assert_ok(FERRY_VIEW_CREATE(&view, space, "grid", 2, 3, FERRY_COLUMN_MAJOR, FERRY_PADDED(8),
                                FERRY_UNINITIALIZED));
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), &before[0][0], 2, 3));
    assert_ok(FERRY_COPY(view, host));
    assert_fails(FERRY_VIEW_RESIZE(&view, -1, 3), FERRY_ERR_ARGUMENT, "'grid'");
    assert_ok(FERRY_VIEW_RESIZE(&view, FERRY_BOUNDS(-1, 3), FERRY_BOUNDS(1, 3)));
    assert_string_equal(FERRY_VIEW_LABEL(view), "grid");
    assert_int_equal(FERRY_STRIDE(view, 1), 8);
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), &after[0][0], 4, 2));
    assert_ok(FERRY_COPY(host, view));
    const int right[] = {0, 0, 2, 3, 5, 6, 0, 0};
    assert_memory_equal(after, right, sizeof after);
    assert_ok(FERRY_VIEW_DESTROY(&view));
}

// Strided, so that the threads compete for the staging buffers.
static bool round_trip_works(int value) {
    int sent[64], received[64] = {0};
    for (int i = 0; i < 64; i++) sent[i] = value + i;
    FERRY_VIEW(int, 1) view = {0}, from, to;
    return !FERRY_VIEW_CREATE(&view, space, "mine", 32) &&
           !FERRY_VIEW_WRAP(&from, ferry_host_space(), sent, 32, FERRY_STRIDES(2)) &&
           !FERRY_VIEW_WRAP(&to, ferry_host_space(), received, 32, FERRY_STRIDES(2)) &&
           !FERRY_COPY(view, from) && !FERRY_COPY(to, view) && !FERRY_VIEW_DESTROY(&view) &&
           received[0] == value && received[62] == value + 62;
}

static void *make_round_trips(void *seed) {
    for (int trip = 0; trip < 50; trip++)
        if (!round_trip_works(*(int *)seed + trip)) return NULL;
    return seed;
}

static void threads_create_copy_and_destroy_at_once(void **state) {
    (void)state;
    int seeds[] = {1000, 2000, 3000, 4000};
    pthread_t threads[4];
    for (int t = 0; t < 4; t++)
        assert_int_equal(pthread_create(&threads[t], NULL, make_round_trips, &seeds[t]), 0);
    void *results[4];
    for (int t = 0; t < 4; t++) pthread_join(threads[t], &results[t]);
    for (int t = 0; t < 4; t++) assert_non_null(results[t]);
}

SUITE_MAIN(cmocka_unit_test(a_stale_copy_is_an_error),
           cmocka_unit_test(only_the_owner_frees_or_resizes),
           cmocka_unit_test(destroying_after_the_last_finalize_names_the_view),
           cmocka_unit_test(empty_views_work),
           cmocka_unit_test(resizing_keeps_shared_indices_and_zeroes_the_rest),
           cmocka_unit_test(threads_create_copy_and_destroy_at_once))
