// Moving a search tree of separately allocated nodes, beside mapping it node by node.
#include <omp.h>
#include <stdlib.h>

#include <ferry/migrate.h>

#include "bench/bench.h"

typedef struct node {
    double key, value;
    struct node *left, *right;
} node;

typedef struct {
    ferry_space space;
    int64_t count;
    node *root;
    const node *copy; // In the space, made by either side.
    ferry_migration migration;
    bool is_mapped;
} tree;

// Keys arrive in random order, so a node's children lie anywhere in the heap.
static node *grow_tree(int64_t count) {
    node *root = NULL;
    for (int64_t n = 0; n < count; n++) {
        node *added = app_allocate(1, sizeof *added), **place = &root;
        *added = (node){.key = bench_noise(n), .value = bench_weight(n)};
        while (*place) place = added->key < (*place)->key ? &(*place)->left : &(*place)->right;
        *place = added;
    }
    return root;
}

static void free_tree(node *root) {
    if (!root) return;
    free_tree(root->left);
    free_tree(root->right);
    free(root);
}

static void migrate(void *data) {
    tree *moved = data;
    app_check(FERRY_MIGRATION_CREATE(&moved->migration, moved->space, moved->root));
    moved->copy = FERRY_MIGRATED(moved->migration, moved->root);
}

static void migrate_and_fetch(void *data) {
    migrate(data);
    app_check(ferry_migration_fetch(((tree *)data)->migration));
}

// Mapping a child through its parent's pointer also attaches it to the parent's copy.
static void map_children(node *parent) {
    if (parent->left) {
#pragma omp target enter data map(to : parent->left[0 : 1])
        map_children(parent->left);
    }
    if (parent->right) {
#pragma omp target enter data map(to : parent->right[0 : 1])
        map_children(parent->right);
    }
}

static void map_each_node(void *data) {
    tree *moved = data;
    node *root = moved->root;
    ferry_space_info info;
    app_check(ferry_space_query(moved->space, &info));
    omp_set_default_device(info.openmp_device);
#pragma omp target enter data map(to : root[0 : 1])
    map_children(root);
#pragma omp target data use_device_ptr(root)
    moved->copy = root;
    moved->is_mapped = true;
}

static void unmap(node *root) {
    if (!root) return;
    unmap(root->left);
    unmap(root->right);
#pragma omp target exit data map(delete : root[0 : 1])
}

static void discard_copy(void *data) {
    tree *moved = data;
    app_check(ferry_migration_destroy(&moved->migration));
    if (moved->is_mapped) unmap(moved->root);
    moved->is_mapped = false;
}

static double look_up_every_key(void *data) {
    const tree *moved = data;
    const node *root = moved->copy;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(moved->space, FERRY_RANGE(n, 0, moved->count), FERRY_SUM(sum)) {
        const double key = bench_noise(n);
        const node *at = root;
        while (at && at->key != key) at = key < at->key ? at->left : at->right;
        if (at) sum += at->value;
    }
    return sum;
}

static void compare(ferry_space space, int64_t count, const char *name, const char *round_trip) {
    tree moved = {.space = space, .count = count, .root = grow_tree(count)};
    bench_case comparison = {round_trip,
                             &moved,
                             migrate_and_fetch,
                             .reset = discard_copy,
                             .resets_every_run = true,
                             .digest = look_up_every_key};
    bench_compare(&comparison);
    comparison.name = name;
    comparison.ferry = migrate;
    comparison.nvidia = (bench_baseline){"map by node", map_each_node};
    comparison.baseline_runs_once = true;
    bench_compare(&comparison);
    discard_copy(&moved);
    free_tree(moved.root);
}

BENCH_TOPIC(tree, bench) {
    const int64_t scale = bench->quick ? 10 : 1000;
    compare(bench->space, 100 * scale, "100k-there", "100k-both-ways");
    compare(bench->space, 1000 * scale, "1M-there", "1M-both-ways");
}
