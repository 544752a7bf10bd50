// Queues as streams.
#include "async/numbers.h"

static void a_wrapped_stream_is_in_order_with_its_other_work(void **state) {
    (void)state;
    ferry_queue owner = NULL, wrapper = NULL;
    void *stream = NULL;
    assert_ok(ferry_queue_create(&owner));
    if (!has_streams()) {
        assert_fails(ferry_queue_stream(owner, space, &stream), FERRY_ERR_SPACE, "has no streams");
        assert_fails(ferry_queue_wrap(&wrapper, space, NULL), FERRY_ERR_SPACE, "has no streams");
        assert_ok(ferry_queue_destroy(&owner));
        return;
    }
    numbers data = make(space, LENGTH), host = make(ferry_host_space(), LENGTH), gate = make_gate();
    step(owner, data, data, LENGTH, 1);
    assert_ok(ferry_queue_stream(owner, space, &stream));
    assert_ok(ferry_queue_wrap(&wrapper, space, stream));
    step(wrapper, data, data, LENGTH, 2);
    pass_gate(owner, gate);
    step(wrapper, data, data, LENGTH, 3);
    step(owner, data, data, LENGTH, 4);
    open_gate(gate);
    assert_ok(ferry_event_wait(ferry_queue_event(wrapper)));
    assert_int_equal(FERRY_AT(gate, 1), 1);
    // This needs the host, and so ends in the call.
    assert_ok(FERRY_COPY(host, data, FERRY_QUEUE(wrapper)));
    assert_int_equal(FERRY_AT(host, 0), stepped(stepped(stepped(1, 2), 3), 4));
    assert_ok(ferry_queue_destroy(&wrapper));
    assert_ok(ferry_queue_destroy(&owner));
    destroy(&data), destroy(&host), destroy(&gate);
}

static void streams_follow_each_other_without_the_host(void **state) {
    (void)state;
    if (!has_streams()) skip_because("the space has no streams");
    ferry_queue first = NULL, second = NULL;
    numbers data = make(space, LENGTH), gate = make_gate(), pinned = {0};
    assert_ok(FERRY_VIEW_CREATE(&pinned, space, "pinned", LENGTH, FERRY_PINNED));
    assert_ok(ferry_queue_create(&first));
    assert_ok(ferry_queue_create(&second));
    FERRY_ASYNC(space) {
        pass_gate(NULL, gate);
        step(NULL, data, data, LENGTH, 1);
        step(first, data, data, LENGTH, 2);
        assert_ok(ferry_queue_after(second, ferry_queue_event(first)));
        step(second, data, data, LENGTH, 3);
        assert_ok(FERRY_COPY(pinned, data, FERRY_QUEUE(second)));
        const ferry_event copied = ferry_queue_event(second);
        const bool was_reached = ferry_event_reached(copied);
        open_gate(gate);
        assert_false(was_reached);
        while (!ferry_event_reached(copied)) continue;
        assert_int_equal(FERRY_AT(pinned, LENGTH - 1), stepped(stepped(1, 2), 3));
    }
    assert_ok(ferry_queue_destroy(&first));
    assert_ok(ferry_queue_destroy(&second));
    destroy(&data), destroy(&gate), destroy(&pinned);
}

static void old_events_outlast_many_newer_ones(void **state) {
    (void)state;
    ferry_queue queue = NULL;
    numbers data = make(space, 1);
    assert_ok(ferry_queue_create(&queue));
    step(queue, data, data, 1, 0);
    const ferry_event oldest = ferry_queue_event(queue);
    int64_t expected = 0;
    for (int n = 0; n < 1100; n++) {
        step(queue, data, data, 1, n);
        expected = stepped(expected, n);
        (void)ferry_queue_event(queue);
    }
    assert_true(ferry_event_reached(oldest));
    assert_ok(ferry_queue_destroy(&queue));
    assert_int_equal(sum_of(data), expected);
    destroy(&data);
}

SUITE_MAIN(cmocka_unit_test(a_wrapped_stream_is_in_order_with_its_other_work),
           cmocka_unit_test(streams_follow_each_other_without_the_host),
           cmocka_unit_test(old_events_outlast_many_newer_ones))
