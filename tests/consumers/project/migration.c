// Uses an optional component, which needs flags of its own.
#include <ferry.h>
#include <ferry/migrate.h>

#include <omp.h>
#include <stdlib.h>

typedef struct node {
    struct node *next;
    int offloaded;
} node;

int main(void) {
    if (ferry_init(NULL) != FERRY_OK) return fprintf(stderr, "%s\n", ferry_last_error()), 1;
    ferry_space space = ferry_default_space();
    node *list = calloc(2, sizeof *list);
    if (!list) return 1;
    list->next = &list[1];

    FERRY_MIGRATE(space, list) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1)) {
            list[i].next->offloaded = !omp_is_initial_device();
        }
    }
    printf("ran on %s, %s\n", ferry_space_name(space),
           list[1].offloaded ? "offloaded" : "in place");
    free(list);
    return ferry_finalize() != FERRY_OK;
}
