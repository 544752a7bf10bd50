// Containers that were not written for Ferry, and whose pointers do not name their elements' type.
#include <string.h>
#include <sys/queue.h>

#include "originals.h"
#include "support/support.h"

// So that the tables, too, are hidden during the kernels.
#define uthash_malloc(bytes) original(malloc(bytes))
#define uthash_free(block, bytes) discard_original(block)
#include <uthash.h>

enum { USERS = 500 };

typedef struct {
    int id;
    char *name;
    int64_t *score;
    UT_hash_handle by_id, by_name;
} user;

typedef struct {
    user *ids, *names;
} directory;

// Nothing about this call tells the type of what it allocates.
__attribute__((noinline)) static void *allocate(size_t bytes) { return NEW_BYTES(bytes); }

// Writes five letters that depend on `id`.
static void spell(int id, char name[5]) {
    for (int c = 0; c < 5; c++, id /= 7) name[c] = (char)('a' + id % 7);
}

static void *build_directory(void) {
    directory *all = NEW(directory, 1);
    for (int id = 0; id < USERS; id++) {
        user *added = allocate(sizeof *added);
        *added = (user){.id = 3 * id, .name = allocate(6), .score = allocate(sizeof(int64_t))};
        spell(added->id, added->name);
        *added->score = id;
        HASH_ADD(by_id, all->ids, id, sizeof(int), added);
        HASH_ADD_KEYPTR(by_name, all->names, added->name, 5, added);
    }
    return all;
}

static void uthash_tables_are_searched_in_a_kernel(void **state) {
    (void)state;
    const directory *all = build_originals(build_directory);
    user *ids = all->ids, *names = all->names;
    int64_t found = 0, total = 0;
    FERRY_MIGRATE(space, ids, names) {
        WHILE_HIDDEN FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 3 * USERS), FERRY_SUM(found),
                                           FERRY_SUM(total)) {
            const int id = (int)i;
            char name[5];
            user *with_id, *with_name;
            spell(id, name);
            HASH_FIND(by_id, ids, &id, sizeof id, with_id);
            HASH_FIND(by_name, names, name, 5, with_name);
            if (!with_id || with_id != with_name) continue;
            found++;
            total += (*with_id->score)++;
        }
    }
    assert_int_equal(found, USERS);
    assert_int_equal(total, USERS * (USERS - 1) / 2);
    const int id = 30;
    user *tenth;
    HASH_FIND(by_id, ids, &id, sizeof id, tenth);
    assert_true(tenth && *tenth->score == 11);
    free_originals();
}

// As large as two handles, and mostly zero, so that it could pass for an array of them.
typedef struct {
    UT_hash_handle hh;
    int64_t zeros[sizeof(UT_hash_handle) / sizeof(int64_t) - 1];
    int *key;
} doubled;

static void *build_doubled(void) {
    doubled *table = NULL;
    for (int key = 0; key < 20; key++) {
        doubled *added = allocate(sizeof *added);
        added->key = allocate(sizeof key);
        *added->key = key;
        HASH_ADD_KEYPTR(hh, table, added->key, sizeof key, added);
    }
    return table;
}

static void an_element_is_not_mistaken_for_an_array_of_links(void **state) {
    (void)state;
    doubled *table = build_originals(build_doubled);
    int intact = 0;
    FERRY_MIGRATE_READ_ONLY(ferry_host_space(), table) {
        for (const doubled *at = table; at; at = at->hh.next) intact += at->key == at->hh.key;
    }
    assert_int_equal(intact, 20);
    free_originals();
}

// These have one size, and while `weight` is zero, each could be the other.
typedef struct {
    int id;
    double weight;
    UT_hash_handle hh;
} weighted;

typedef struct {
    int id;
    char *label;
    UT_hash_handle hh;
} labelled;

typedef struct {
    weighted *weights;
    labelled *labels;
} twins;

static void *build_twins(void) {
    twins *both = NEW(twins, 1);
    for (int id = 0; id < 100; id++) {
        weighted *one = allocate(sizeof *one);
        labelled *other = allocate(sizeof *other);
        one->id = other->id = id;
        HASH_ADD_INT(both->weights, id, one);
        HASH_ADD_INT(both->labels, id, other);
    }
    return both;
}

static void lookalike_elements_take_their_neighbours_type(void **state) {
    (void)state;
    twins *both = build_originals(build_twins);
    FERRY_MIGRATE(ferry_host_space(), both) {
        for (weighted *at = both->weights; at; at = at->hh.next) at->weight = 0.5;
        for (labelled *at = both->labels; at; at = at->hh.next) at->label = (char *)at;
    }
    for (weighted *at = both->weights; at; at = at->hh.next) assert_true(at->weight == 0.5);
    for (labelled *at = both->labels; at; at = at->hh.next) assert_ptr_equal(at->label, at);
    free_originals();
}

typedef struct item {
    int *value;
    SLIST_ENTRY(item) in_slist;
    LIST_ENTRY(item) in_list;
    STAILQ_ENTRY(item) in_stailq;
    TAILQ_ENTRY(item) in_tailq;
    CIRCLEQ_ENTRY(item) in_circleq;
} item;

TAILQ_HEAD(item_queue, item);

typedef struct {
    SLIST_HEAD(, item) slist;
    LIST_HEAD(, item) list;
    STAILQ_HEAD(, item) stailq;
    struct item_queue tailq;
    CIRCLEQ_HEAD(, item) circleq;
    int sums[5];
} queues;

static queues *heads; // They are on the test's stack.

static void *fill_queues(void) {
    STAILQ_INIT(&heads->stailq);
    TAILQ_INIT(&heads->tailq);
    CIRCLEQ_INIT(&heads->circleq);
    for (int value = 1; value <= 10; value++) {
        item *added = NEW(item, 1);
        added->value = NEW(int, 1);
        *added->value = value;
        SLIST_INSERT_HEAD(&heads->slist, added, in_slist);
        LIST_INSERT_HEAD(&heads->list, added, in_list);
        STAILQ_INSERT_TAIL(&heads->stailq, added, in_stailq);
        TAILQ_INSERT_TAIL(&heads->tailq, added, in_tailq);
        CIRCLEQ_INSERT_TAIL(&heads->circleq, added, in_circleq);
    }
    return heads;
}

static void sum_and_rotate(queues *all) {
    item *at;
    SLIST_FOREACH(at, &all->slist, in_slist) all->sums[0] += *at->value;
    LIST_FOREACH(at, &all->list, in_list) all->sums[1] += *at->value;
    STAILQ_FOREACH(at, &all->stailq, in_stailq) all->sums[2] += *at->value;
    TAILQ_FOREACH_REVERSE(at, &all->tailq, item_queue, in_tailq) all->sums[3] += *at->value;
    CIRCLEQ_FOREACH(at, &all->circleq, in_circleq) all->sums[4] += *at->value;
    at = TAILQ_FIRST(&all->tailq);
    TAILQ_REMOVE(&all->tailq, at, in_tailq);
    TAILQ_INSERT_TAIL(&all->tailq, at, in_tailq);
}

static void sys_queue_lists_are_searched_and_edited_in_a_kernel(void **state) {
    (void)state;
    queues local = {0}, *all = heads = &local;
    build_originals(fill_queues);
    heads = NULL;
    FERRY_MIGRATE(space, all) {
        WHILE_HIDDEN IN_KERNEL { sum_and_rotate(all); }
    }
    assert_memory_equal(local.sums, ((int[]){55, 55, 55, 55, 55}), sizeof local.sums);
    assert_int_equal(*TAILQ_FIRST(&local.tailq)->value, 2);
    assert_int_equal(*TAILQ_LAST(&local.tailq, item_queue)->value, 1);
    assert_ptr_equal(TAILQ_FIRST(&local.tailq)->in_tailq.tqe_prev, &local.tailq.tqh_first);
    free_originals();
}

typedef struct chain {
    struct chain *next;
} chain;

typedef struct {
    int64_t weight;
    chain link;
    int *load;
} wagon;

typedef struct {
    int kind;
} shape;

typedef struct {
    shape base;
    int *corners;
} polygon;

typedef struct {
    char *name;
    int age;
} person;

typedef struct {
    chain wagons; // Leads to the middle of each wagon.
    shape *base;
    void *payload;
    int results[3];
} indirect;

static void *build_indirect(void) {
    indirect *all = NEW(indirect, 1);
    for (int w = 1; w <= 3; w++) {
        wagon *added = allocate(sizeof *added);
        *added = (wagon){1000, all->wagons, allocate(sizeof(int))};
        *added->load = w;
        all->wagons.next = &added->link;
    }
    polygon *square = allocate(sizeof *square);
    *square = (polygon){{1}, allocate(sizeof(int))};
    *square->corners = 4;
    all->base = &square->base;
    person *someone = NEW(person, 1);
    *someone = (person){original(strdup("Q")), 30};
    all->payload = someone;
    return all;
}

static void objects_are_whole_when_pointers_name_only_a_part(void **state) {
    (void)state;
    indirect *all = build_originals(build_indirect);
    FERRY_MIGRATE(space, all) {
        WHILE_HIDDEN IN_KERNEL {
            for (chain *at = all->wagons.next; at; at = at->next) {
                const wagon *whole = (wagon *)((char *)at - offsetof(wagon, link));
                all->results[0] += *whole->load;
            }
            all->results[1] = *((polygon *)all->base)->corners;
            all->results[2] = (unsigned char)((person *)all->payload)->name[0];
        }
    }
    assert_memory_equal(all->results, ((int[]){6, 4, 'Q'}), sizeof all->results);
    free_originals();
}

typedef struct {
    void *content;
} box;

static void an_object_of_unknown_type_may_not_hide_pointers(void **state) {
    (void)state;
    box outer = {allocate(sizeof(person))}, *root = &outer;
    *(person *)outer.content = (person){allocate(2), 30};
    ferry_migration copy;
    assert_fails(FERRY_MIGRATION_CREATE(&copy, space, root), FERRY_ERR_ARGUMENT,
                 "'root->content' points into an object whose type is unknown");
    assert_ok(FERRY_FIELD_AS(box, content, person *));
    assert_ok(FERRY_MIGRATION_CREATE(&copy, space, root));
    assert_non_null(FERRY_MIGRATED(copy, ((person *)outer.content)->name));
    assert_ok(ferry_migration_destroy(&copy));
    free_originals();
}

SUITE_MAIN(cmocka_unit_test(uthash_tables_are_searched_in_a_kernel),
           cmocka_unit_test(an_element_is_not_mistaken_for_an_array_of_links),
           cmocka_unit_test(lookalike_elements_take_their_neighbours_type),
           cmocka_unit_test(sys_queue_lists_are_searched_and_edited_in_a_kernel),
           cmocka_unit_test(objects_are_whole_when_pointers_name_only_a_part),
           cmocka_unit_test(an_object_of_unknown_type_may_not_hide_pointers))
