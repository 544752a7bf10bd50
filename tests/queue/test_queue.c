#include "support/support.h"

typedef FERRY_VIEW(int64_t, 1) numbers;

enum { LENGTH = 3000 };

static numbers make(ferry_space where, int64_t length) {
    numbers view = {0};
    assert_ok(FERRY_VIEW_CREATE(&view, where, "numbers", length));
    return view;
}

static void destroy(numbers *view) { assert_ok(FERRY_VIEW_DESTROY(view)); }

// The struct is captured by value, and is gone before the kernel runs.
static void scale_and_add(ferry_queue queue, numbers data, int64_t scale, int64_t amount) {
    const struct {
        int64_t scale;
    } captured = {scale};
    FERRY_PARALLEL_FOR(space, FERRY_QUEUE(queue), FERRY_RANGE(i, 0, LENGTH)) {
        FERRY_AT(data, i) = (FERRY_AT(data, i) * captured.scale + amount) % 1000003;
    }
}

static void runs_launches_and_copies_in_order(void **state) {
    (void)state;
    ferry_queue queue = NULL;
    numbers data = make(space, LENGTH), host = make(ferry_host_space(), LENGTH);
    assert_ok(ferry_queue_create(&queue));
    assert_ok(FERRY_FILL(host, 7));
    assert_ok(FERRY_COPY(data, host, FERRY_QUEUE(queue)));
    int64_t expected = 7;
    for (int step = 0; step < 100; step++) {
        scale_and_add(queue, data, step + 2, step);
        expected = (expected * (step + 2) + step) % 1000003;
    }
    assert_ok(FERRY_COPY(host, data, FERRY_QUEUE(queue)));
    assert_ok(ferry_queue_wait(queue));
    for (int i = 0; i < LENGTH; i++) assert_int_equal(FERRY_AT(host, i), expected);

    scale_and_add(NULL, data, 0, 5);
    assert_ok(FERRY_COPY(host, data, FERRY_QUEUE(NULL)));
    assert_int_equal(FERRY_AT(host, LENGTH - 1), 5);
    scale_and_add(queue, data, 1, 1);
    const ferry_event last = ferry_queue_event(queue);
    destroy(&data);
    assert_true(ferry_event_reached(last));
    destroy(&host);
    assert_ok(ferry_queue_destroy(&queue));
    assert_null(queue);
    assert_ok(ferry_event_wait(last));
}

// The kernel cannot end until the caller, after the launch, opens the gate.
static void returns_before_the_work_is_done_and_orders_queues_by_events(void **state) {
    (void)state;
    if (space_is("host") || space_is("serial")) skip_because("the host runs queued work at once");
    ferry_queue first = NULL, second = NULL;
    numbers gate = {0}, data = make(space, LENGTH), host = make(ferry_host_space(), LENGTH);
    assert_ok(FERRY_VIEW_CREATE(&gate, space, "gate", 1, FERRY_PINNED));
    assert_ok(ferry_queue_create(&first));
    assert_ok(ferry_queue_create(&second));
    volatile int64_t *is_open = gate.data;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1), FERRY_QUEUE(first)) {
        while (!*is_open) {
        }
        FERRY_AT(data, 0) = 20;
    }
    const ferry_event written = ferry_queue_event(first);
    assert_ok(ferry_queue_after(second, written));
    scale_and_add(second, data, 2, 2);
    assert_ok(FERRY_COPY(host, data, FERRY_QUEUE(second)));
    const ferry_event copied = ferry_queue_event(second);
    const bool was_reached = ferry_event_reached(written) || ferry_event_reached(copied);
    *is_open = 1;
    assert_false(was_reached);
    assert_ok(ferry_event_wait(copied));
    assert_true(FERRY_AT(host, 0) == 42 && FERRY_AT(host, 1) == 2);
    assert_ok(ferry_queue_destroy(&first));
    assert_ok(ferry_queue_destroy(&second));
    destroy(&gate), destroy(&data), destroy(&host);
}

static void queues_every_kind_of_launch(void **state) {
    (void)state;
    ferry_queue queue = NULL;
    numbers data = make(space, LENGTH), last = make(space, 1);
    numbers top = make(ferry_host_space(), 1), place = make(ferry_host_space(), 1);
    int64_t total = 0, peak = 0, where = 0;
    assert_ok(ferry_queue_create(&queue));
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, LENGTH), FERRY_SUM(total), FERRY_INTO(total, last),
                        FERRY_FINAL(final), FERRY_QUEUE(queue)) {
        if (final) FERRY_AT(data, i) = total;
        total += 2;
    }
    FERRY_FUSED(space, FERRY_TEAM(all), FERRY_QUEUE(queue)) {
        FERRY_TEAM_ONCE(all) {
            FERRY_AT(data, 77) += FERRY_AT(last, 0);
        }
    }
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 100), FERRY_TEAM(team), FERRY_TEAM_SIZE(2),
                         FERRY_MAX_LOC(peak, where), FERRY_INTO(peak, top),
                         FERRY_INTO(where, place), FERRY_QUEUE(queue)) {
        peak = FERRY_AT(data, i);
    }
    assert_ok(ferry_queue_destroy(&queue));
    assert_int_equal(FERRY_AT(top, 0), 2 * 77 + 2 * LENGTH);
    assert_int_equal(FERRY_AT(place, 0), 77);
    destroy(&data), destroy(&last), destroy(&top), destroy(&place);
}

static void errors_surface_at_the_wait_and_stop_later_work(void **state) {
    (void)state;
    ferry_queue queue = NULL, follower = NULL;
    numbers data = make(space, LENGTH), host = make(ferry_host_space(), LENGTH),
            small = make(space, 5);
    assert_ok(ferry_queue_create(&queue));
    assert_ok(ferry_queue_create(&follower));
    scale_and_add(queue, data, 0, 1);
    const ferry_event before = ferry_queue_event(queue);
    assert_ok(FERRY_COPY(small, data, FERRY_QUEUE(queue)));
    scale_and_add(queue, data, 0, 2);
    assert_ok(ferry_queue_after(follower, ferry_queue_event(queue)));
    assert_ok(ferry_event_wait(before));
    assert_fails(ferry_queue_wait(follower), FERRY_ERR_SHAPE, "cannot copy");
    assert_fails(ferry_queue_wait(queue), FERRY_ERR_SHAPE, "cannot copy");
    assert_ok(FERRY_COPY(host, data, FERRY_QUEUE(queue)));
    assert_ok(ferry_queue_wait(queue));
    assert_int_equal(FERRY_AT(host, 0), 1);

    int64_t sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1), FERRY_SUM(sum), FERRY_QUEUE(queue)) {
        sum++;
    }
    ferry_queue stale = queue;
    assert_fails(ferry_queue_destroy(&queue), FERRY_ERR_ARGUMENT, "'sum' needs a FERRY_INTO");
    assert_fails(ferry_queue_wait(stale), FERRY_ERR_ARGUMENT, "has been destroyed");
    record_launch_errors();
    scale_and_add(stale, data, 0, 3);
    assert_launch_failed(FERRY_ERR_ARGUMENT, "has been destroyed");
    assert_ok(ferry_queue_destroy(&follower));
    destroy(&data), destroy(&host), destroy(&small);
}

SUITE_MAIN(cmocka_unit_test(runs_launches_and_copies_in_order),
           cmocka_unit_test(returns_before_the_work_is_done_and_orders_queues_by_events),
           cmocka_unit_test(queues_every_kind_of_launch),
           cmocka_unit_test(errors_surface_at_the_wait_and_stop_later_work))
