// The code of docs/migration.md.
#include <ferry.h>
#include <ferry/migrate.h>

#include "check.h"

enum { n = 20, steps = 200 };

typedef struct node {
    int key;
    struct node *left, *right;
} node;

typedef struct {
    int key;
    node *found;
} query;

// A search tree of the keys from `low` up to `high`.
static node *plant(int low, int high) {
    if (low >= high) return NULL;
    node *root = malloc(sizeof *root);
    if (!root) abort();
    const int middle = (low + high) / 2;
    *root = (node){middle, plant(low, middle), plant(middle + 1, high)};
    return root;
}

static void fell(node *tree) {
    if (!tree) return;
    fell(tree->left);
    fell(tree->right);
    free(tree);
}

static void search(ferry_space space, node *tree) {
    query queries[n];
    for (int i = 0; i < n; i++) queries[i] = (query){.key = i};

    FERRY_MIGRATE(space, tree, queries) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
            const int key = queries[i].key;
            node *at = tree;
            while (at && at->key != key) at = key < at->key ? at->left : at->right;
            queries[i].found = at;
        }
    }

    EXPECT(queries[tree->key].found == tree && queries[n - 1].found == NULL);
    for (int i = 0; i < n - 1; i++) EXPECT(queries[i].found && queries[i].found->key == i);
}

static void advance(ferry_space space, node *tree) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(side, 0, 2)) {
        (side ? tree->right : tree->left)->key++;
    }
}

static void keep_resident(ferry_space space, node *tree) {
    const int first_key = tree->left->key;

    ferry_migration resident;
    check(FERRY_MIGRATION_CREATE(&resident, space, tree));
    node *there = FERRY_MIGRATED(resident, tree);
    for (int step = 1; step <= steps; step++) {
        advance(space, there);
        if (step % 100 == 0) check(ferry_migration_fetch(resident));
    }
    check(ferry_migration_destroy(&resident));

    EXPECT(tree->left->key == first_key + steps);
}

int main(void) {
    check(ferry_init(NULL));
    node *tree = plant(0, n - 1);
    search(ferry_default_space(), tree);
    keep_resident(ferry_default_space(), tree);
    fell(tree);
    check(ferry_finalize());
}
