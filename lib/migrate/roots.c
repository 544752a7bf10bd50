#include "migrate/roots.h"

#include <stdlib.h>

// The part of a local variable that a pointer to `target` may be indexed over: the array or the one
// member that it leads into. If the variable holds no such thing there, the pointer is a cast.
static region narrow(region whole, c_type *type, uintptr_t address, c_type *target) {
    for (uintptr_t start = whole.start; type && target;) {
        c_type *element = type_without_arrays(type), *inner = NULL;
        if (element == target) return (region){whole.kind, start, type->size, element};
        if (element->size) start += (address - start) / element->size * element->size;
        FOR_EACH(field, &element->members) {
            if (inner || address - start - field->offset >= field->type->size) continue;
            inner = field->type;
            start += field->offset;
        }
        type = inner;
    }
    return whole;
}

// The variable that a root leads into, if it is known only through the root; else its size is 0.
static region local_of(const ferry_impl_root *root, c_type *target) {
    const uintptr_t address = (uintptr_t)root->address;
    region local = {REGION_VARIABLE, address, root->array_bytes, target};
    if (local.size || !region_is_on_stack(address)) return local;
    c_type *type;
    if (stack_find_variable(address, &local, &type)) {
        if (!type) local.element = target && local.size % target->size == 0 ? target : NULL;
        return narrow(local, type, address, target);
    }
    local.size = target && root->object_bytes % target->size == 0 ? root->object_bytes : 0;
    return local;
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
        candidates[r] = local_of(&set->roots[r], target);
        if (candidates[r].size && region_is_on_stack(candidates[r].start))
            set->frames[r] = stack_activation_of(candidates[r].start);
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

ferry_status roots_check_frames(const root_set *set) {
    for (int r = 0; r < set->count; r++)
        if (stack_has_returned(&set->frames[r]))
            return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                              "'%s' points to a local variable of a function that has returned; "
                              "give it memory from malloc instead",
                              set->roots[r].name);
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
