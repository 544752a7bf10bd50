#include <ferry/migrate.h>

typedef struct node {
    struct node *next;
    double weight;
} node;

void migrate(ferry_space space, node *list, node single) {
    (void)single;
#if CASE == 1
    // error: the root 'single' is not a pointer or an array
    FERRY_MIGRATE(space, single) {
    }
#elif CASE == 2
    // error: const-qualified
    FERRY_MIGRATE(space, list) {
        list = NULL;
    }
#elif CASE == 3
    // error: the field 'weight' is not an integer
    FERRY_FIELD_LENGTH(node, next, weight);
#else
    FERRY_MIGRATE(space, list) {
    }
#endif
}
