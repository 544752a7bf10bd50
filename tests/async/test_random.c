// Random programs, on several threads, give what a plain model gives, with and without the blocks.
#include <pthread.h>
#include <string.h>

#include "async/numbers.h"

enum { VIEWS = 3, QUEUES = 2, THREADS = 3, OPERATIONS = 40, DEEPEST_BLOCK = 3 };

typedef struct {
    random_state random;
    bool uses_blocks;
    numbers view[VIEWS], host, pinned, one;
    int64_t model[VIEWS][LENGTH];
    ferry_queue queue[QUEUES];
    int left, failures;
    uint64_t seen; // A hash of all that the host has read.
} program;

static int64_t pick(program *self, int64_t count) {
    return random_between(&self->random, 0, count - 1);
}

static void expect(program *self, bool holds) { self->failures += !holds; }
static void attempt(program *self, ferry_status status) { expect(self, status == FERRY_OK); }

static void see(program *self, int64_t actual, int64_t expected) {
    expect(self, actual == expected);
    self->seen = self->seen * 31 + (uint64_t)actual;
}

static int64_t model_sum(const int64_t *model) {
    int64_t sum = 0;
    for (int i = 0; i < LENGTH; i++) sum += model[i];
    return sum;
}

static void step_both(program *self, ferry_queue queue, int to, int from) {
    const int64_t count = pick(self, 2) ? LENGTH : pick(self, LENGTH), amount = pick(self, 3);
    step(queue, self->view[to], self->view[from], count, amount);
    for (int i = 0; i < count; i++) self->model[to][i] = stepped(self->model[from][i], amount);
}

static void add_own_sum(program *self, int to, int from) {
    const numbers target = self->view[to], source = self->view[from], one = self->one;
    const int64_t table[4] = {1, 2, pick(self, 3), 4}, expected = model_sum(self->model[from]);
    int64_t sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, LENGTH), FERRY_SUM(sum), FERRY_INTO(sum, one)) {
        sum += FERRY_AT(source, i);
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, LENGTH)) {
        FERRY_AT(target, i) = (FERRY_AT(one, 0) + i * table[i % 4]) % MODULUS;
    }
    for (int i = 0; i < LENGTH; i++) self->model[to][i] = (expected + i * table[i % 4]) % MODULUS;
}

static void scan_and_shift(program *self, int which) {
    const numbers view = self->view[which];
    int64_t *model = self->model[which];
    attempt(self, FERRY_INCLUSIVE_SCAN(view, view, FERRY_MAX));
    numbers tail = {0}, head = {0};
    attempt(self, FERRY_SUBVIEW(&tail, view, FERRY_SLICE(1, LENGTH)));
    attempt(self, FERRY_SUBVIEW(&head, view, FERRY_SLICE(0, LENGTH - 1)));
    attempt(self, FERRY_COPY(tail, head));
    for (int i = 1; i < LENGTH; i++) model[i] = model[i] > model[i - 1] ? model[i] : model[i - 1];
    memmove(model + 1, model, (LENGTH - 1) * sizeof *model);
}

static void replace_view(program *self, int which) {
    numbers fresh = {0};
    attempt(self, FERRY_VIEW_CREATE(&fresh, space, "fresh", LENGTH));
    attempt(self, FERRY_COPY(fresh, self->view[which]));
    attempt(self, FERRY_VIEW_DESTROY(&self->view[which]));
    self->view[which] = fresh;
}

static void pass_through_host(program *self, int to, int from) {
    const numbers host = pick(self, 2) ? self->host : self->pinned;
    const int64_t place = pick(self, LENGTH);
    attempt(self, FERRY_COPY(host, self->view[from]));
    see(self, FERRY_AT(host, place), self->model[from][place]);
    memmove(self->model[to], self->model[from], sizeof self->model[to]);
    self->model[to][place] = FERRY_AT(host, place) = 77;
    attempt(self, FERRY_COPY(self->view[to], host));
    memset(host.data, 0, sizeof self->model[to]);
}

static void pass_through_queues(program *self, int to, int from) {
    const numbers host = pick(self, 2) ? self->host : self->pinned;
    step_both(self, self->queue[0], to, from);
    attempt(self, ferry_queue_after(self->queue[1], ferry_queue_event(self->queue[0])));
    attempt(self, FERRY_COPY(host, self->view[to], FERRY_QUEUE(self->queue[1])));
    const int64_t expected = self->model[to][0];
    step_both(self, self->queue[1], from, to);
    attempt(self, pick(self, 2) ? ferry_queue_wait(self->queue[1])
                                : ferry_event_wait(ferry_queue_event(self->queue[1])));
    see(self, FERRY_AT(host, 0), expected);
}

static void run_block(program *self, int depth);

// NOLINTNEXTLINE(misc-no-recursion)
static void run_operation(program *self, int depth) {
    const int to = (int)pick(self, VIEWS), from = (int)pick(self, VIEWS);
    switch (pick(self, 12)) {
    case 0:
        add_own_sum(self, to, from);
        break;
    case 1:
        scan_and_shift(self, to);
        break;
    case 2:
        replace_view(self, to);
        break;
    case 3:
        pass_through_host(self, to, from);
        break;
    case 4:
        pass_through_queues(self, to, from);
        break;
    case 5:
        see(self, sum_of(self->view[to]), model_sum(self->model[to]));
        break;
    case 6:
        attempt(self, FERRY_FILL(self->view[to], from));
        for (int i = 0; i < LENGTH; i++) self->model[to][i] = from;
        break;
    case 7:
    case 8:
        if (depth < DEEPEST_BLOCK) run_block(self, depth + 1);
        break;
    default:
        for (int n = 0; n < 3; n++) step_both(self, NULL, to, from);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void run_operations(program *self, int64_t count, int depth) {
    while (count-- > 0 && self->left-- > 0) run_operation(self, depth);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void run_block(program *self, int depth) {
    const bool is_batch = pick(self, 2);
    const int64_t count = 1 + pick(self, 8);
    if (!self->uses_blocks) {
        run_operations(self, count, depth);
    } else if (is_batch) {
        FERRY_BATCH(space) { run_operations(self, count, depth); }
    } else {
        FERRY_ASYNC(space) { run_operations(self, count, depth); }
    }
}

static void *run_program(void *argument) {
    program *self = argument;
    while (self->left > 0) run_block(self, 0);
    for (int v = 0; v < VIEWS; v++) see(self, sum_of(self->view[v]), model_sum(self->model[v]));
    return NULL;
}

static void open_program(program *self, uint64_t seed, bool uses_blocks) {
    *self = (program){.random = {seed}, .uses_blocks = uses_blocks, .left = OPERATIONS};
    for (int v = 0; v < VIEWS; v++) self->view[v] = make(space, LENGTH);
    for (int q = 0; q < QUEUES; q++) assert_ok(ferry_queue_create(&self->queue[q]));
    self->host = make(ferry_host_space(), LENGTH);
    self->one = make(space, 1);
    assert_ok(FERRY_VIEW_CREATE(&self->pinned, space, "pinned", LENGTH, FERRY_PINNED));
}

static void close_program(program *self) {
    for (int v = 0; v < VIEWS; v++) destroy(&self->view[v]);
    for (int q = 0; q < QUEUES; q++) assert_ok(ferry_queue_destroy(&self->queue[q]));
    destroy(&self->host), destroy(&self->pinned), destroy(&self->one);
}

// Returns a hash of what the threads saw.
static uint64_t run_together(uint64_t seed, bool uses_blocks) {
    static program programs[THREADS];
    pthread_t threads[THREADS];
    uint64_t seen = 0;
    for (int t = 0; t < THREADS; t++) open_program(&programs[t], seed * THREADS + t, uses_blocks);
    for (int t = 0; t < THREADS; t++)
        assert_int_equal(pthread_create(&threads[t], NULL, run_program, &programs[t]), 0);
    for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
    for (int t = 0; t < THREADS; t++) {
        if (programs[t].failures)
            fail_msg("seed %d, thread %d, %s blocks", (int)seed, t,
                     uses_blocks ? "with" : "without");
        seen = seen * 31 + programs[t].seen;
        close_program(&programs[t]);
    }
    return seen;
}

static void the_blocks_change_no_result(void **state) {
    (void)state;
    const uint64_t seeds = is_sanitized() ? 2 : space_is("nvidia") ? 30 : 6;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        assert_ok(ferry_pool_set_limit(space, seed % 2 ? 0 : 1 << 20));
        assert_int_equal(run_together(seed, true), run_together(seed, false));
    }
}

SUITE_MAIN(cmocka_unit_test(the_blocks_change_no_result))
