#include "migrate/roots.h"

#include <stdlib.h>

// An array's size is known anywhere. A pointer to the stack is taken to lead to one struct; to
// anything else it more likely leads to an array, whose length cannot be learnt.
static size_t local_size(const ferry_impl_root *root, const c_type *target) {
    if (root->array_bytes) return root->array_bytes;
    return target && type_is_aggregate(target) && region_is_on_stack((uintptr_t)root->address)
               ? target->size
               : 0;
}

static int larger_first(const void *left, const void *right) {
    const size_t a = ((const region *)left)->size, b = ((const region *)right)->size;
    return (a < b) - (a > b);
}

ferry_status roots_resolve(root_set *set) {
    region candidates[MAX_ROOTS];
    for (int r = 0; r < set->count; r++) {
        c_type *target;
        FERRY_TRY(type_of_witness(set->roots[r].witness, &target));
        target = type_without_arrays(target);
        set->targets[r] = target = target && target->size ? target : NULL;
        candidates[r] = (region){REGION_VARIABLE, (uintptr_t)set->roots[r].address,
                                 local_size(&set->roots[r], target), target};
    }
    // One root may lie inside another.
    qsort(candidates, set->count, sizeof *candidates, larger_first);
    for (const region *local = candidates; local < candidates + set->count && local->size;
         local++) {
        const region known = region_find(&set->locals, local->start, NULL);
        if (!region_exists(&known) || local->start == known.start + known.size)
            FERRY_TRY(APPEND(&set->locals, *local));
    }
    return FERRY_OK;
}

static int lower_first(const void *left, const void *right) {
    const uintptr_t a = ((const region *)left)->start, b = ((const region *)right)->start;
    return (a > b) - (a < b);
}

static ferry_status list_variables(const root_set *set, const image *packed,
                                   region_list *variables) {
    FOR_EACH(object, &packed->blocks) {
        if (object->kind == REGION_HEAP) continue;
        const region found = region_find(&set->locals, object->host, NULL);
        if (found.element) FERRY_TRY(APPEND(variables, found));
    }
    if (variables->count) qsort(variables->items, variables->count, sizeof(region), lower_first);
    return FERRY_OK;
}

static ferry_status join_variables(root_set *set, const region_list *variables, bool *joined) {
    for (size_t first = 0, end; first < variables->count; first = end) {
        region run = variables->items[first];
        for (end = first + 1; end < variables->count; end++) {
            const region *next = &variables->items[end];
            if (next->start != run.start + run.size || next->kind != run.kind ||
                !type_matches(next->element, run.element))
                break;
            run.size += next->size;
        }
        if (end - first == 1) continue;
        FERRY_TRY(APPEND(&set->locals, run));
        *joined = true;
    }
    if (*joined) qsort(set->locals.items, set->locals.count, sizeof(region), larger_first);
    return FERRY_OK;
}

ferry_status roots_join_neighbours(root_set *set, const image *packed, bool *joined) {
    region_list variables = {0};
    *joined = false;
    ferry_status status = list_variables(set, packed, &variables);
    if (status == FERRY_OK) status = join_variables(set, &variables, joined);
    free(variables.items);
    return status;
}
