// What cannot move is refused with its path, and marks let it through.
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "originals.h"
#include "support/support.h"

#define assert_refused(root, text)                                                             \
    do {                                                                                       \
        ferry_migration refused = NULL;                                                        \
        assert_fails(FERRY_MIGRATION_CREATE(&refused, space, root), FERRY_ERR_ARGUMENT, text); \
        assert_null(refused);                                                                  \
    } while (0)

#define assert_accepted(root)                                      \
    do {                                                           \
        ferry_migration accepted;                                  \
        assert_ok(FERRY_MIGRATION_CREATE(&accepted, space, root)); \
        assert_ok(ferry_migration_fetch(accepted));                \
        assert_ok(ferry_migration_destroy(&accepted));             \
    } while (0)

typedef struct {
    double volume;
    int *owner;
} cell;

typedef struct grid {
    cell *cells;
    struct {
        int *sides[2][2];
    } border;
    struct grid *coarser;
} grid;

// The address of a block that was freed, hidden from the compiler's warnings.
static int *dangling(void) {
    int *volatile block = malloc(5 * sizeof(int));
    free(block);
    return block; // NOLINT(clang-analyzer-unix.Malloc)
}

static void freed_and_untracked_memory_is_named(void **state) {
    (void)state;
    grid *mesh = calloc(1, sizeof *mesh);
    mesh->cells = calloc(5, sizeof(cell));
    mesh->cells[3].owner = dangling();
    assert_refused(mesh, "'mesh->cells[3].owner' points to freed memory");
    mesh->cells[3].owner = NULL;

    int *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mesh->border.sides[1][0] = mapped + 5;
    assert_refused(mesh, "'mesh->border.sides[1][0]' points to untracked memory");
    assert_ok(ferry_migrate_register(mapped, 4096));
    assert_fails(ferry_migrate_register(mapped + 1, 8), FERRY_ERR_ARGUMENT, "overlaps");
    assert_accepted(mesh);
    assert_ok(ferry_migrate_unregister(mapped));
    assert_fails(ferry_migrate_unregister(mapped), FERRY_ERR_ARGUMENT, "is not registered");
    assert_fails(ferry_migrate_register(mesh, 8), FERRY_ERR_ARGUMENT, "tracked already");
    assert_refused(mesh, "untracked");
    munmap(mapped, 4096);

    int local[4] = {0};
    mesh->border.sides[1][0] = local;
    assert_refused(mesh, "'mesh->border.sides[1][0]' points to untracked memory on the stack");
    free(mesh->cells);
    free(mesh);
}

static void every_refused_field_is_listed_once(void **state) {
    (void)state;
    struct {
        cell *cells;
        void (*on_start)(void), (*on_end)(void);
    } *solver = calloc(1, sizeof *solver);
    solver->on_start = solver->on_end = abort;
    solver->cells = calloc(100, sizeof(cell));
    int *freed = dangling();
    for (int c = 0; c < 100; c++) solver->cells[c].owner = freed;
    assert_refused(solver, "'solver->on_start' is a function pointer");
    assert_contains(ferry_last_error(), "The same holds for 'solver->on_end'");
    assert_contains(ferry_last_error(), "'solver->cells[0].owner' points to freed memory");
    assert_null(strstr(ferry_last_error(), "cells[1]"));
    free(solver->cells);
    free(solver);
}

static void a_long_path_is_shortened(void **state) {
    (void)state;
    grid *mesh = calloc(1, sizeof *mesh), *last = mesh;
    for (int level = 0; level < 100; level++) last = last->coarser = calloc(1, sizeof *last);
    last->cells = (cell *)dangling();
    assert_refused(mesh, "->coarser->(86 more)->coarser");
    assert_contains(ferry_last_error(), "'mesh->coarser");
    assert_contains(ferry_last_error(), "->coarser->cells' points to freed");
    for (; mesh; mesh = last) last = mesh->coarser, free(mesh);
}

typedef struct {
    int (*compare)(const char *, const char *);
    pthread_mutex_t lock;
} sorter;

static void a_function_pointer_needs_a_mark_unless_it_is_null(void **state) {
    (void)state;
    sorter local = {NULL, PTHREAD_MUTEX_INITIALIZER}, *order = &local;
    assert_accepted(order);
    order->compare = strcmp;
    assert_refused(order, "'order->compare' is a function pointer");
    assert_ok(FERRY_FIELD_SKIP(sorter, compare));
    assert_accepted(order);
    assert_true(order->compare == strcmp);
    assert_fails(FERRY_FIELD_AS(sorter, compare, grid), FERRY_ERR_ARGUMENT, "cannot hold");
}

typedef struct {
    enum { NUMBER = -1, TEXT, CELL } kind;
    union {
        uintptr_t number;
        char *text;
        cell *part;
    } as;
} variant;

static void a_union_follows_its_tag_both_ways(void **state) {
    (void)state;
    char text[] = "ab";
    cell *part = calloc(1, sizeof *part);
    part->owner = calloc(1, sizeof(int));
    variant values[] = {
        {NUMBER, {.number = (uintptr_t)part}}, {TEXT, {.text = text}}, {CELL, {.part = part}}};
    assert_refused(values, "'values[0].as.text' is in a union");

    assert_ok(FERRY_FIELD_WHEN(variant, as.text, kind, TEXT));
    assert_ok(FERRY_FIELD_WHEN(variant, as.part, kind, CELL));
    FERRY_MIGRATE(space, values, text) {
        IN_KERNEL {
            *values[2].as.part->owner = (unsigned char)values[1].as.text[1];
            const variant first = values[0];
            values[0] = values[2];
            values[2] = first;
        }
    }
    assert_ptr_equal(values[0].as.part, part);
    assert_ptr_equal(values[1].as.text, text);
    assert_int_equal(values[2].as.number, (uintptr_t)part);
    assert_int_equal(*part->owner, 'b');
    free(part->owner);
    free(part);
}

typedef struct {
    cell *items;
    int count;
} cell_vector;

static void spare_capacity_needs_a_length_and_can_be_filled(void **state) {
    (void)state;
    cell_vector local = {malloc(4 * sizeof(cell)), 1}, *vector = &local;
    memset(local.items, 0x5A, 4 * sizeof(cell));
    local.items[0].owner = calloc(1, sizeof(int));
    assert_refused(vector, "'vector->items[1].owner' points to untracked memory");
    assert_ok(FERRY_FIELD_LENGTH(cell_vector, items, count));
    FERRY_MIGRATE(space, vector) {
        IN_KERNEL { vector->items[vector->count++] = vector->items[0]; }
    }
    assert_ptr_equal(local.items[1].owner, local.items[0].owner);
    local.count = 5;
    assert_refused(vector, "'vector->items' points to fewer elements");
    free(local.items[0].owner);
    free(local.items);
}

typedef struct {
    int changed;
    cell *cells;
    char *label;
    union {
        int64_t number;
        cell *pointer;
    };
} record;

static void a_bad_change_leaves_the_originals_as_they_were(void **state) {
    (void)state;
    const char *const messages[] = {"'data->cells[1].owner' was set to an address outside",
                                    "'data->label' points to a constant",
                                    "'data->pointer' is in a union, and was set"};
    record local = {.cells = calloc(2, sizeof(cell)), .label = "constant"}, *data = &local;
    for (int fault = 0; fault < 3; fault++) {
        record_launch_errors();
        FERRY_MIGRATE(space, data) {
            IN_KERNEL {
                data->changed = data->cells[0].volume = 1;
                if (fault == 0) data->cells[1].owner = (int *)(uintptr_t)4096;
                if (fault == 1) data->label[0] = 'C';
                if (fault == 2) data->pointer = data->cells;
            }
        }
        assert_launch_failed(FERRY_ERR_ARGUMENT, messages[fault]);
        assert_true(!local.changed && local.cells[0].volume == 0 && !local.cells[1].owner);
    }

    record_launch_errors();
    FERRY_MIGRATE(space, data) {
        free(local.cells);
    }
    assert_launch_failed(FERRY_ERR_ARGUMENT, "'data->cells' points to memory that was freed");
}

static void a_refused_block_is_skipped(void **state) {
    (void)state;
    int *numbers = dangling();
    record_launch_errors();
    FERRY_MIGRATE(space, numbers) {
        fail();
    }
    assert_launch_failed(FERRY_ERR_ARGUMENT, "test_refusals.c:");
    record_launch_errors();
    FERRY_MIGRATE(NULL, numbers) {
        fail();
    }
    assert_launch_failed(FERRY_ERR_ARGUMENT, "NULL");
}

static void a_view_must_be_in_reach_of_the_space(void **state) {
    (void)state;
    struct {
        FERRY_VIEW(int, 1) counts;
    } local, *holder = &local;
    assert_ok(FERRY_VIEW_CREATE(&local.counts, ferry_host_space(), "counts", 3));
    if (space == ferry_host_space() || strcmp(ferry_space_name(space), "serial") == 0)
        assert_accepted(holder);
    else
        assert_refused(holder, "'holder->counts' is a view in another space");
    assert_ok(FERRY_VIEW_DESTROY(&local.counts));
}

SUITE_MAIN(cmocka_unit_test(freed_and_untracked_memory_is_named),
           cmocka_unit_test(every_refused_field_is_listed_once),
           cmocka_unit_test(a_long_path_is_shortened),
           cmocka_unit_test(a_function_pointer_needs_a_mark_unless_it_is_null),
           cmocka_unit_test(a_union_follows_its_tag_both_ways),
           cmocka_unit_test(spare_capacity_needs_a_length_and_can_be_filled),
           cmocka_unit_test(a_bad_change_leaves_the_originals_as_they_were),
           cmocka_unit_test(a_refused_block_is_skipped),
           cmocka_unit_test(a_view_must_be_in_reach_of_the_space))
