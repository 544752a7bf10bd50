// Only changes travel, in both directions, and a transfer that fails changes neither side.
#include <string.h>

#include "originals.h"
#include "support/support.h"

enum {
    LARGE = 70001
}; // Enough floats for the path of large arrays, and no whole number of chunks.

typedef struct {
    int step;
    char flags[4];
    unsigned low : 3, high : 3;
    double energy;
    double *x;
    float *y;
} model;

static model *new_model(size_t length) {
    model *made = calloc(1, sizeof *made);
    made->x = calloc(length, sizeof *made->x);
    made->y = calloc(length, sizeof *made->y);
    return made;
}

static void free_model(model *state) {
    free(state->x);
    free(state->y);
    free(state);
}

static double sum_in_copy(const double *x, int64_t length) {
    double sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, length), FERRY_SUM(sum)) {
        sum += x[i];
    }
    return sum;
}

static void a_fetch_keeps_what_the_host_wrote(void **state) {
    (void)state;
    model *m = new_model(8);
    ferry_migration copy;
    assert_ok(FERRY_MIGRATION_CREATE(&copy, space, m));
    model *there = FERRY_MIGRATED(copy, m);
    for (int step = 1; step <= 3; step++) {
        IN_KERNEL { there->energy += 1.5, there->flags[1]++; }
        m->step = step, m->flags[0] = 'h';
        assert_ok(ferry_migration_fetch(copy));
        assert_true(m->step == step && m->energy == 1.5 * step);
        assert_true(m->flags[0] == 'h' && m->flags[1] == step);
    }
    m->energy = -1; // The kernel's change came back already, and does not come again.
    assert_ok(ferry_migration_fetch(copy));
    assert_true(m->energy == -1);
    assert_ok(ferry_migration_destroy(&copy));
    free_model(m);
}

static void changes_to_one_scalar_conflict(void **state) {
    (void)state;
    const char *const paths[] = {"'m->step' was changed both", "'m->x[5]' was changed both",
                                 "'m->x[69000]' or an element soon after it was changed both"};
    for (int fault = 0; fault < 3; fault++) {
        model *m = new_model(fault == 2 ? LARGE : 8);
        const int at = fault == 2 ? 69000 : 5;
        ferry_migration copy;
        assert_ok(FERRY_MIGRATION_CREATE(&copy, space, m));
        model *there = FERRY_MIGRATED(copy, m);
        // The two sides change different bytes of the scalar.
        IN_KERNEL { there->y[0] = 1, there->step = 1, there->x[at] = 0x1p-1074; }
        if (fault == 0) m->step = 256;
        if (fault > 0) m->x[at] = 2;
        m->x[0] = 3;
        assert_fails(ferry_migration_fetch(copy), FERRY_ERR_ARGUMENT, paths[fault]);
        assert_fails(ferry_migration_push(copy), FERRY_ERR_ARGUMENT, paths[fault]);
        assert_true(m->y[0] == 0 && sum_in_copy(FERRY_MIGRATED(copy, m->x), 1) == 0);

        m->step = 1, m->x[at] = 0; // The same change is no conflict, and nor is one that is undone.
        assert_ok(ferry_migration_fetch(copy));
        assert_true(m->y[0] == 1 && m->x[0] == 3 && m->x[at] == 0x1p-1074);
        assert_ok(ferry_migration_destroy(&copy));
        free_model(m);
    }
}

static uint32_t next_random(uint32_t *seed) { return (*seed = *seed * 1664525 + 1013904223) >> 8; }

// In each round, every element is changed by the host, by a kernel or by neither.
static void interleave(int64_t length, uint32_t *seed) {
    model *m = new_model(length), *expected = new_model(length);
    ferry_migration copy;
    assert_ok(FERRY_MIGRATION_CREATE(&copy, space, m));
    const model *there = FERRY_MIGRATED(copy, m);
    for (int round = 1; round <= 6; round++) {
        const int64_t period = round % 2 ? 2 + round / 2 : 3 + next_random(seed) % 900;
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, length)) {
            if (i % period == 0) there->x[i] += (double)i, there->y[i] += 1;
        }
        double sum = 0;
        for (int64_t i = 0; i < length; i++) {
            const bool by_host = i % period == 1 && next_random(seed) % 4;
            if (by_host) m->x[i] -= 2, m->y[i] += 4, expected->x[i] -= 2, expected->y[i] += 4;
            if (i % period == 0) expected->x[i] += (double)i, expected->y[i] += 1;
            sum += expected->x[i];
        }
        if (round % 3 == 0) assert_ok(ferry_migration_push(copy));
        assert_ok(FERRY_MIGRATION_FETCH(copy, m->x + length / 2));
        assert_memory_equal(m->x, expected->x, length * sizeof *m->x);
        assert_ok(FERRY_MIGRATION_PUSH(copy, m->x));
        assert_true(sum_in_copy(FERRY_MIGRATED(copy, m->x), length) == sum);
        assert_ok(FERRY_MIGRATION_PUSH(copy, m->y));
        assert_ok(ferry_migration_fetch(copy));
        assert_memory_equal(m->y, expected->y, length * sizeof *m->y);
    }
    assert_ok(ferry_migration_destroy(&copy));
    free_model(m);
    free_model(expected);
}

static void both_sides_may_change_neighbouring_elements(void **state) {
    (void)state;
    uint32_t seed = 1;
    interleave(100, &seed);
    interleave(LARGE, &seed);
}

static void an_array_longer_than_the_buffers_moves_whole(void **state) {
    (void)state;
    enum { LENGTH = 1200003 };
    model *m = new_model(LENGTH);
    for (int i = 0; i < LENGTH; i++) m->x[i] = i;
    FERRY_MIGRATE(space, m) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, LENGTH)) {
            m->y[i] = (float)m->x[i]++;
        }
    }
    int wrong = 0;
    for (int i = 0; i < LENGTH; i++) wrong += m->x[i] != i + 1 || m->y[i] != (float)i;
    assert_int_equal(wrong, 0);
    free_model(m);
}

static void one_allocation_moves_alone(void **state) {
    (void)state;
    model *m = new_model(8);
    double *first = m->x, *other = calloc(8, sizeof *other);
    ferry_migration copy;
    assert_ok(FERRY_MIGRATION_CREATE(&copy, space, m, other));
    model *there = FERRY_MIGRATED(copy, m);
    m->x = other + 1, other[1] = 5;
    assert_ok(FERRY_MIGRATION_PUSH(copy, &m->x));
    IN_KERNEL { there->energy = 1 + *there->x++, there->y[0] = 1; }
    assert_ok(FERRY_MIGRATION_FETCH(copy, m));
    assert_true(m->energy == 1 && m->x == other + 2 && m->y[0] == 0);

    m->x = malloc(8 * sizeof *m->x);
    assert_fails(FERRY_MIGRATION_PUSH(copy, m), FERRY_ERR_ARGUMENT, "'m->x' points to memory that");
    assert_fails(FERRY_MIGRATION_PUSH(copy, m->x), FERRY_ERR_ARGUMENT, "ferry_migration_push");
    assert_fails(FERRY_MIGRATION_FETCH(copy, there), FERRY_ERR_ARGUMENT, "'there' points into the");
    assert_ok(ferry_migration_destroy(&copy));
    free(first);
    free(other);
    free_model(m);
}

static void a_push_follows_reallocation(void **state) {
    (void)state;
    model *m = new_model(1);
    ferry_migration copy;
    assert_ok(FERRY_MIGRATION_CREATE(&copy, space, m));
    model *there = FERRY_MIGRATED(copy, m);
    const int64_t lengths[] = {2, 3, LARGE, LARGE + 1, 5};
    for (int n = 0; n < 5; n++) {
        const int64_t length = lengths[n];
        double *resized = realloc(m->x, length * sizeof *m->x);
        assert_non_null(resized);
        m->x = resized;
        for (int64_t i = 0; i < length; i++) m->x[i] = 1;
        assert_fails(ferry_migration_fetch(copy), FERRY_ERR_ARGUMENT, "freed or resized");
        assert_ok(ferry_migration_push(copy));
        assert_ptr_equal(FERRY_MIGRATED(copy, m), there);
        IN_KERNEL { there->energy += there->x[length - 1]++; }
        assert_ok(FERRY_MIGRATION_FETCH(copy, m->x));
        assert_true(m->x[length - 1] == 2);
    }
    assert_ok(ferry_migration_fetch(copy));
    assert_true(m->energy == 5);
    assert_in_range(ferry_migration_bytes(copy), 1, 1000);

    IN_KERNEL { there->x[0] = 7; }
    free(m->x);
    m->x = calloc(5, sizeof *m->x); // Most likely at the same address.
    assert_fails(ferry_migration_push(copy), FERRY_ERR_ARGUMENT, "fetch them first");
    assert_fails(ferry_migration_fetch(copy), FERRY_ERR_ARGUMENT, "freed or resized");
    assert_true(m->x[0] == 0);
    assert_ok(ferry_migration_destroy(&copy));
    free_model(m);
}

typedef struct node {
    int value;
    struct node *next;
} node;

static void free_list(node *first) {
    for (node *next; first; first = next) next = first->next, free(first);
}

static node *prepend(node *first, int value) {
    node *added = malloc(sizeof *added);
    *added = (node){value, first};
    return added;
}

// Each step keeps one new node for good, and replaces a hundred.
static void the_copy_reuses_the_places_of_freed_objects(void **state) {
    (void)state;
    node *lists[2] = {NULL, NULL};
    ferry_migration copy;
    assert_ok(FERRY_MIGRATION_CREATE(&copy, space, lists));
    node **there = FERRY_MIGRATED(copy, lists);
    for (int step = 1; step <= 30; step++) {
        free_list(lists[1]);
        lists[0] = prepend(lists[0], 0), lists[1] = NULL;
        for (int n = 0; n < 100; n++) lists[1] = prepend(lists[1], step);
        assert_ok(ferry_migration_push(copy));
        IN_KERNEL {
            for (const node *at = there[1]; at; at = at->next) there[0]->value += at->value;
        }
    }
    assert_in_range(ferry_migration_bytes(copy), 1, 300 * (sizeof(node) + 8));
    assert_ok(ferry_migration_fetch(copy));
    int step = 30;
    for (const node *at = lists[0]; at; at = at->next) assert_int_equal(at->value, 100 * step--);
    assert_ok(ferry_migration_destroy(&copy));
    free_list(lists[0]);
    free_list(lists[1]);
}

static void a_node_that_the_host_unlinked_stays_in_the_copy(void **state) {
    (void)state;
    node *last = prepend(NULL, 3), *middle = prepend(last, 2), *first = prepend(middle, 1);
    ferry_migration copy;
    assert_ok(FERRY_MIGRATION_CREATE(&copy, space, first));
    node *there = FERRY_MIGRATED(copy, first), *unlinked = FERRY_MIGRATED(copy, middle);
    first->next = NULL;
    free(last);
    assert_ok(ferry_migration_push(copy));
    IN_KERNEL { there->next = unlinked, unlinked->value = 20; }
    middle->next = NULL;
    assert_ok(ferry_migration_push(copy));
    assert_ok(ferry_migration_fetch(copy));
    assert_true(first->next == middle && middle->value == 20 && !middle->next);
    assert_ok(ferry_migration_destroy(&copy));
    free_list(first);
}

typedef struct {
    enum { NUMBER, LINK } kind;
    union {
        int64_t number;
        node *link;
    };
} tagged;

static void a_push_reads_the_tags_of_unions(void **state) {
    (void)state;
    node *target = prepend(NULL, 9);
    tagged values[2] = {{NUMBER, {.number = 4}}, {LINK, {.link = target}}};
    assert_ok(FERRY_FIELD_WHEN(tagged, link, kind, LINK));
    ferry_migration copy;
    assert_ok(FERRY_MIGRATION_CREATE(&copy, space, values));
    tagged *there = FERRY_MIGRATED(copy, values);
    for (int link = 0; link < 2; link++) {
        values[link].kind = LINK, values[link].link = target;
        values[!link].kind = NUMBER, values[!link].number = 1;
        assert_ok(link ? ferry_migration_push(copy) : FERRY_MIGRATION_PUSH(copy, values));
        IN_KERNEL { there[!link].number += there[link].link->value++; }
        assert_ok(ferry_migration_fetch(copy));
        assert_true(values[!link].number == 10 + link && values[link].link == target);
    }
    assert_ok(ferry_migration_destroy(&copy));
    free(target);
}

__attribute__((noinline)) static void set_values(node *nodes, int first, int end) {
    FERRY_MIGRATE(space, nodes) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, first, end)) {
            nodes[i].value = 1;
        }
    }
}

__attribute__((noinline)) static void double_all(double *numbers, int count) {
    FERRY_MIGRATE(space, numbers) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, count)) {
            numbers[i] *= 2;
        }
    }
}

static void a_local_array_moves_whole_through_a_parameter(void **state) {
    (void)state;
    node nodes[4] = {{0}}, grid[2][3] = {{{0}}};
    double numbers[3] = {1, 2, 3};
    set_values(nodes + 1, -1, 3);
    set_values(grid[1], 0, 3);
    double_all(numbers, 3);
    assert_int_equal(nodes[0].value + nodes[1].value + nodes[2].value + nodes[3].value, 4);
    assert_true(grid[0][2].value == 0 && grid[1][2].value == 1 && numbers[2] == 6);
}

static void a_variable_length_array_moves_whole_or_is_refused(void **state) {
    (void)state;
    volatile int length = 4;
    node nodes[length];
    memset(nodes, 0, sizeof nodes);
    node *volatile hidden = nodes;
    ferry_migration copy = NULL;
    if (FERRY_MIGRATION_CREATE(&copy, space, hidden) == FERRY_OK)
        assert_true(ferry_migration_bytes(copy) >= sizeof nodes);
    else
        assert_contains(ferry_last_error(), "'hidden' points to untracked memory on the stack");
    assert_ok(ferry_migration_destroy(&copy));
}

__attribute__((noinline)) static void migrate_a_local(ferry_migration *copy) {
    int local[64] = {0};
    assert_ok(FERRY_MIGRATION_CREATE(copy, space, local));
}

__attribute__((weak, visibility("default"))) void *__asan_get_current_fake_stack(void);

static void a_local_of_a_finished_call_is_not_written(void **state) {
    (void)state;
    if (__asan_get_current_fake_stack) skip_because("AddressSanitizer reports this fault itself");
    ferry_migration copy;
    migrate_a_local(&copy);
    assert_fails(ferry_migration_fetch(copy), FERRY_ERR_ARGUMENT, "'local' points to a local");
    assert_ok(ferry_migration_destroy(&copy));
}

SUITE_MAIN(cmocka_unit_test(a_fetch_keeps_what_the_host_wrote),
           cmocka_unit_test(changes_to_one_scalar_conflict),
           cmocka_unit_test(both_sides_may_change_neighbouring_elements),
           cmocka_unit_test(an_array_longer_than_the_buffers_moves_whole),
           cmocka_unit_test(one_allocation_moves_alone),
           cmocka_unit_test(a_push_follows_reallocation),
           cmocka_unit_test(the_copy_reuses_the_places_of_freed_objects),
           cmocka_unit_test(a_node_that_the_host_unlinked_stays_in_the_copy),
           cmocka_unit_test(a_push_reads_the_tags_of_unions),
           cmocka_unit_test(a_local_array_moves_whole_through_a_parameter),
           cmocka_unit_test(a_variable_length_array_moves_whole_or_is_refused),
           cmocka_unit_test(a_local_of_a_finished_call_is_not_written))
