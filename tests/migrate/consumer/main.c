// Prints "migrated" if a list's copy is whole and apart from the original.
#include <stdlib.h>

#include <ferry.h>
#include <ferry/migrate.h>

typedef struct node {
    int value;
    void *next;
} node;

int main(void) {
    if (ferry_init(&(ferry_config){.space = "host"}) != FERRY_OK) return 1;
    node *last = calloc(1, sizeof *last);
    node middle = {0, last}, first = {0, &middle}, *list = &first, *second = &middle;
    bool apart = false;
    FERRY_MIGRATE(ferry_host_space(), list, second) {
        node *copy = ((node *)list->next)->next;
        apart = copy != last;
        copy->value = 7;
    }
    puts(apart && last->value == 7 ? "migrated" : "wrong");
    free(last);
    return ferry_finalize() != FERRY_OK;
}
