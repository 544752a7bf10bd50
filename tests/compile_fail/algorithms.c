#include <ferry.h>

typedef struct {
    int key;
} item;
FERRY_DEFINE_VIEW(item);

int compare(const void *a, const void *b);

ferry_status misuse(FERRY_VIEW(item, 1) items, FERRY_VIEW(const int, 1) fixed,
                    FERRY_VIEW(int, 2) table, FERRY_VIEW(float, 1) reals) {
    (void)items, (void)fixed, (void)table;
#if CASE == 1
    // error: 'items' must hold integers, floats or doubles
    return FERRY_SORT(items);
#elif CASE == 2
    // error: the elements of 'fixed' are const
    return FERRY_SORT(fixed);
#elif CASE == 3
    // error: 'table' must have rank 1
    return FERRY_SORT(table);
#elif CASE == 4
    // error: the comparison must be a function bool(const T *a, const T *b)
    return FERRY_SORT_WITH(items, compare);
#elif CASE == 5
    // error: 'reals' must hold integers
    return FERRY_GATHER(items, items, reals);
#elif CASE == 6
    // error: 'reals' and 'fixed' must have the same type of element
    return FERRY_REVERSE(reals, fixed);
#else
    return FERRY_SORT(reals);
#endif
}
