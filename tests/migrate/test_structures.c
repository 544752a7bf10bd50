// Each shape of data arrives whole, and comes back with its changes.
#include <string.h>

#include "originals.h"
#include "shapes.h"
#include "support/support.h"

typedef struct node {
    int64_t key;
    struct node *left, *right;
} node;

static void *build_ring(void) {
    node *first = NEW(node, 1), *shared = NEW(node, 1), *last = first;
    shared->key = 100;
    for (int key = 1; key < 5; key++) {
        last->left = shared;
        last = last->right = NEW(node, 1);
        last->key = key;
    }
    last->left = shared;
    return last->right = first;
}

static void cycles_and_shared_nodes_keep_their_shape_and_can_be_relinked(void **state) {
    (void)state;
    node *ring = build_originals(build_ring), *second = ring->right, *third = second->right;
    FERRY_MIGRATE(space, ring) {
        WHILE_HIDDEN IN_KERNEL {
            node *at = ring;
            do at->left->key++;
            while ((at = at->right) != ring);
            node *removed = ring->right;
            ring->right = removed->right;
            removed->right = NULL;
            removed->left = ring;
        }
    }
    assert_int_equal(ring->left->key, 105);
    assert_ptr_equal(ring->right, third);
    assert_ptr_equal(second->left, ring);
    assert_null(second->right);
    free_originals();
}

static void a_long_list_needs_no_deep_stack(void **state) {
    (void)state;
    enum { LENGTH = 200000 };
    node *list = NULL;
    for (int key = 0; key < LENGTH; key++) {
        node *added = malloc(sizeof *added);
        *added = (node){key, NULL, list};
        list = added;
    }
    FERRY_MIGRATE(space, list) {
        IN_KERNEL {
            for (const node *at = list->right; at; at = at->right) list->key += at->key;
        }
    }
    assert_int_equal(list->key, (int64_t)LENGTH * (LENGTH - 1) / 2);
    for (node *next; list; list = next) next = list->right, free(list);
}

typedef struct {
    int count;
    node *nodes[];
} bundle;

typedef struct {
    int **rows; // Row r holds r ones.
    char *name;
    const char *literal, *literal_end;
    bundle *flexible;
    double *begin, *middle, *end;
    int64_t *key_of_node;
    void *untyped;
    uintptr_t lookalike;
    double sums[6];
} medley;

static void *build_medley(void) {
    medley *all = NEW(medley, 1);
    all->rows = NEW(int *, 4);
    for (int r = 0; r < 4; r++) {
        all->rows[r] = NEW(int, r);
        for (int c = 0; c < r; c++) all->rows[r][c] = 1;
    }
    all->name = original(strdup("ferry"));
    all->literal = "literal";
    all->literal_end = all->literal + 7;
    all->flexible = NEW_BYTES(sizeof(bundle) + 3 * sizeof(node *));
    for (int n = 0; n < 3; n++) {
        all->flexible->nodes[all->flexible->count++] = NEW(node, 1);
        all->flexible->nodes[n]->key = 10 + n;
    }
    all->begin = NEW(double, 1000);
    all->middle = all->begin + 600, all->end = all->begin + 1000;
    all->key_of_node = &all->flexible->nodes[1]->key;
    all->untyped = NEW(float, 3);
    all->lookalike = (uintptr_t)all->name;
    return all;
}

static void arrays_strings_and_inner_pointers_arrive(void **state) {
    (void)state;
    medley *all = build_originals(build_medley);
    const uintptr_t lookalike = all->lookalike;
    FERRY_MIGRATE(space, all) {
        WHILE_HIDDEN IN_KERNEL {
            for (int r = 0; r < 4; r++)
                for (int c = 0; c < r; c++) all->sums[0] += all->rows[r][c];
            for (char *c = all->name; *c; c++) *c -= 'a' - 'A';
            for (const char *c = all->literal; c != all->literal_end; c++)
                all->sums[1] += *c == 'l';
            *all->key_of_node = 50;
            for (int n = 0; n < all->flexible->count; n++)
                all->sums[2] += all->flexible->nodes[n]->key;
            for (double *x = all->middle; x != all->end; x++) *x = 2;
            all->middle = all->end;
            all->sums[3] = all->end - all->begin;
            ((float *)all->untyped)[2] = 7;
            all->sums[4] = all->lookalike == lookalike;
        }
    }
    assert_memory_equal(all->sums, ((double[]){6, 2, 72, 1000, 1}), 5 * sizeof(double));
    assert_string_equal(all->name, "FERRY");
    assert_true(all->begin[599] == 0 && all->begin[600] == 2 && all->begin[999] == 2);
    assert_ptr_equal(all->middle, all->begin + 1000);
    assert_true(((float *)all->untyped)[2] == 7);
    assert_int_equal(all->lookalike, (uintptr_t)all->name);
    free_originals();
}

typedef struct {
    int rows;
    double **row; // The row pointers and the rows follow this header.
} matrix;

typedef struct __attribute__((packed)) {
    char flag;
    int *value;
} packed_pair;

typedef struct {
    _Alignas(64) double lanes[8];
} aligned_lanes;

typedef struct {
    matrix *in_one_block;
    packed_pair *packed;
    aligned_lanes *aligned;
    node *in_storage, *pool_node, *flagged, *single, *single_end;
    int64_t results[4];
} oddities;

static _Alignas(node) char storage[100];

static void *build_oddities(void) {
    oddities *odd = NEW(oddities, 1);
    matrix *m = odd->in_one_block =
        NEW_BYTES(sizeof *m + 2 * sizeof(double *) + 6 * sizeof(double));
    *m = (matrix){2, (double **)(m + 1)};
    for (int r = 0; r < 2; r++) m->row[r] = (double *)(m->row + 2) + 3 * r;
    m->row[0][1] = 1.5;
    odd->packed = NEW(packed_pair, 2);
    odd->packed[1].value = NEW(int, 1);
    odd->aligned = original(aligned_alloc(64, sizeof(aligned_lanes)));
    node *pool = NEW(node, 10);
    pool[0].left = NEW(node, 1);
    pool[0].left->key = 9;
    odd->pool_node = &pool[7];
    node *flagged = NEW(node, 1);
    flagged->right = pool[0].left;
    odd->flagged = (node *)((uintptr_t)flagged | 1);
    odd->in_storage = (node *)(storage + 8);
    odd->in_storage->left = pool[0].left;
    odd->single = odd->single_end = NEW(node, 1);
    return odd;
}

static void unusual_layouts_arrive(void **state) {
    (void)state;
    oddities *odd = build_originals(build_oddities);
    FERRY_MIGRATE(space, odd) {
        WHILE_HIDDEN IN_KERNEL {
            odd->in_one_block->row[1][1] = 2 * odd->in_one_block->row[0][1];
            *odd->packed[1].value = 4;
            odd->packed[0].value = odd->packed[1].value;
            odd->results[0] = (uintptr_t)odd->aligned % 64;
            odd->results[1] = odd->pool_node[-7].left->key;
            const node *unflagged = (node *)((uintptr_t)odd->flagged - 1);
            odd->results[2] = unflagged->right->key;
            odd->results[3] = odd->in_storage->left->key;
            odd->single_end++;
        }
    }
    assert_true(odd->in_one_block->row[1][1] == 3);
    assert_int_equal(*odd->packed[0].value, 4);
    assert_memory_equal(odd->results, ((int64_t[]){0, 9, 9, 9}), sizeof odd->results);
    assert_ptr_equal(odd->single_end, odd->single + 1);
    free_originals();
}

// A struct keeps two arrays side by side, as a linker or a compiler may.
static struct {
    double first[4], second[4];
} touching;
static node sentinel = {42, &sentinel, NULL};
static const char *const colours[] = {"red", "green"};

typedef struct {
    node *head;
    const char *const *names;
    double *first_end;
    int64_t result;
} anchor;

static void roots_on_the_stack_and_globals_arrive(void **state) {
    (void)state;
    node nodes[2] = {{1, &sentinel, &nodes[1]}, {2, NULL, NULL}};
    anchor local = {nodes, colours, touching.first + 4, 0}, *root = &local;
    FERRY_MIGRATE(space, root, nodes) {
        sentinel.key = -1; // The kernel must not see this, and the fetch must not undo it.
        IN_KERNEL {
            root->result += root->head->left->left->key + root->names[1][0];
            root->first_end[-1] = root->first_end[0] = 8;
            nodes[1].left = root->head;
        }
    }
    assert_int_equal(local.result, 42 + 'g');
    assert_true(touching.first[3] == 8 && touching.second[0] == 8);
    assert_ptr_equal(nodes[1].left, &nodes[0]);
    assert_int_equal(sentinel.key, -1);
}

static void the_end_of_an_array_survives_a_neighbour(void **state) {
    (void)state;
    double rows[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    struct {
        double *end;
    } range = {rows[0] + 4}, *root = &range;
    ferry_migration copy;
    assert_ok(FERRY_MIGRATION_CREATE(&copy, ferry_host_space(), rows[1], root, rows[0]));
    const double *end = FERRY_MIGRATED(copy, root)->end;
    assert_ptr_equal(end, FERRY_MIGRATED(copy, rows[0]) + 4);
    assert_true(end[-1] == 4 && end[0] == 5);
    assert_ok(ferry_migration_destroy(&copy));
}

static void a_type_may_be_completed_in_another_file(void **state) {
    (void)state;
    const outline *shape = build_originals(build_outline);
    double sum = 0;
    FERRY_MIGRATE_READ_ONLY(space, shape) {
        WHILE_HIDDEN sum = sum_of_coordinates(shape);
    }
    assert_true(sum == 21);
    free_originals();
}

static void a_view_in_a_struct_stays_where_it_is(void **state) {
    (void)state;
    struct {
        FERRY_VIEW(int, 1) counts;
        ferry_space home;
        int seen;
    } holder = {.home = space}, *root = &holder;
    assert_ok(FERRY_VIEW_CREATE(&holder.counts, space, "counts", 3));
    for (int round = 0; round < 2; round++) {
        FERRY_MIGRATE(space, root) {
            IN_KERNEL { root->seen = FERRY_AT(root->counts, 2) += 5; }
        }
    }
    assert_int_equal(holder.seen, 10);
    assert_ok(FERRY_VIEW_DESTROY(&holder.counts));
}

SUITE_MAIN(cmocka_unit_test(cycles_and_shared_nodes_keep_their_shape_and_can_be_relinked),
           cmocka_unit_test(a_long_list_needs_no_deep_stack),
           cmocka_unit_test(arrays_strings_and_inner_pointers_arrive),
           cmocka_unit_test(unusual_layouts_arrive),
           cmocka_unit_test(roots_on_the_stack_and_globals_arrive),
           cmocka_unit_test(the_end_of_an_array_survives_a_neighbour),
           cmocka_unit_test(a_type_may_be_completed_in_another_file),
           cmocka_unit_test(a_view_in_a_struct_stays_where_it_is))
