#include "touch/uses.h"

#include "base/error.h"

enum {
    DEEPEST_PASSED_CALL = 8, // Through other files.
    UNKNOWN_ACCESS = FERRY_IMPL_READS | FERRY_IMPL_ESCAPES,
};

static bool covers_offset(const ferry_impl_use *use, int64_t offset) {
    const int64_t distance = offset - use->offset;
    return distance == 0 || (distance > 0 && use->stride > 0 && distance % use->stride == 0);
}

// What a function of another file does through its parameter, or through the pointer at `offset`
// in the struct that the parameter leads to.
static int access_by_callee(const ferry_impl_uses *callee, int parameter, int64_t offset,
                            int depth) {
    int access = 0;
    for (int64_t n = 0; n < callee->count; n++) {
        const ferry_impl_use *use = &callee->list[n];
        if (use->variable || use->root != parameter) continue;
        const bool is_passed = use->access == FERRY_IMPL_PASSES;
        if (use->kind != FERRY_IMPL_USE_ROOT) {
            if (offset >= 0 && covers_offset(use, offset))
                access |= is_passed ? UNKNOWN_ACCESS : use->access;
        } else if (is_passed && use->callee && depth < DEEPEST_PASSED_CALL) {
            access |= access_by_callee(use->callee, use->parameter, offset, depth + 1);
        } else if (offset < 0) {
            access |= is_passed ? UNKNOWN_ACCESS : use->access;
        }
    }
    return access;
}

// Of a function without a record, it is assumed that it reads a pointer or view that it is given,
// and leaves those in a larger struct alone.
int ferry_impl_access_of(const ferry_impl_use *use) {
    if (use->access != FERRY_IMPL_PASSES) return use->access;
    if (use->callee) return access_by_callee(use->callee, use->parameter, use->callee_offset, 0);
    const bool is_whole_view = use->kind == FERRY_IMPL_USE_VIEW && use->callee_offset == 0;
    return use->callee_offset < 0 || is_whole_view ? UNKNOWN_ACCESS : 0;
}

typedef struct {
    ferry_impl_use_visitor *visit;
    void *context;
    uint64_t number;
} use_search;

static ferry_status search_uses(ferry_impl_uses *uses, const ferry_impl_use_path *call,
                                const use_search *search) {
    if (!uses || !uses->reaches_program || uses->last_search == search->number) return FERRY_OK;
    uses->last_search = search->number;
    ferry_impl_use_path path = {uses, uses->list, call};
    for (; path.use < uses->list + uses->count; path.use++) {
        const bool is_any_call = path.use->kind == FERRY_IMPL_USE_ANY_CALL;
        if (path.use->variable || is_any_call) FERRY_TRY(search->visit(&path, search->context));
        if (path.use->kind == FERRY_IMPL_USE_CALL)
            FERRY_TRY(search_uses(path.use->callee, &path, search));
        for (const ferry_impl_device_function *const *function = uses->records->first_function;
             is_any_call && function < uses->records->end_function; function++)
            FERRY_TRY(search_uses((*function)->uses, &path, search));
    }
    return FERRY_OK;
}

ferry_status ferry_impl_visit_uses(ferry_impl_uses *kernel, ferry_impl_use_visitor *visit,
                                   void *context) {
    static uint64_t searches;
    return search_uses(kernel, NULL, &(use_search){visit, context, ++searches});
}

int64_t ferry_impl_bytes_of(const ferry_impl_variable *variable) {
    return variable->defined_bytes ? *variable->defined_bytes : variable->bytes;
}

ferry_impl_variable *ferry_impl_find_marked(const ferry_impl_records *records,
                                            const void *address) {
    ferry_impl_variable *found = NULL;
    for (ferry_impl_variable *const *next = records->first_variable; next < records->end_variable;
         next++) {
        const uintptr_t offset = (uintptr_t)address - (uintptr_t)(*next)->address;
        if (!((*next)->flags & FERRY_IMPL_IS_MARKED) ||
            (offset > 0 && offset >= (uintptr_t)ferry_impl_bytes_of(*next)))
            continue;
        if (!found || (*next)->flags & FERRY_IMPL_HAS_INITIAL) found = *next;
    }
    return found;
}
