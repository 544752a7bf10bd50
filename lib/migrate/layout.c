#include "migrate/layout.h"

#include <stdlib.h>

typedef struct {
    ferry_impl_mark request;
    c_type *owner, *content;
} mark;

static ARRAY_OF(mark) marks;

uint64_t sibling_read(const sibling *field, const char *slot_address) {
    uint64_t value = 0; // Every space that Ferry serves is little-endian.
    memcpy(&value, slot_address + field->distance, field->size);
    return value;
}

bool tag_matches(const sibling *tag, const char *slot_address) {
    for (; tag; tag = tag->next)
        if (sibling_read(tag, slot_address) != tag->value) return false;
    return true;
}

// Appends the slots of as many `type` as fit into `bytes`, starting at `offset`.
static ferry_status append_slots(slot_list *list, c_type *type, size_t offset, size_t bytes) {
    const slot_list *inner;
    type = type_without_arrays(type);
    FERRY_TRY(layout_slots(type, &inner));
    if (inner->count == 0) return FERRY_OK;
    for (size_t at = 0; at + type->size <= bytes; at += type->size) {
        FOR_EACH(original, inner) {
            slot moved = *original;
            moved.offset += offset + at;
            FERRY_TRY(APPEND(list, moved));
        }
    }
    return FERRY_OK;
}

static int compare_slots(const void *left, const void *right) {
    const size_t a = ((const slot *)left)->offset, b = ((const slot *)right)->offset;
    return (a > b) - (a < b);
}

// Merges the slots that a union's members have at each offset. They agree only if all have one.
static void merge_union_slots(slot_list *list, size_t member_count) {
    if (list->count) qsort(list->items, list->count, sizeof *list->items, compare_slots);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        slot merged = list->items[first];
        for (; end < list->count && list->items[end].offset == merged.offset; end++) {
            const slot *other = &list->items[end];
            if (other->kind != merged.kind || other->tag) merged.kind = SLOT_AMBIGUOUS;
            if (other->target != merged.target) merged.target = NULL;
            if (other->length != merged.length) merged.length = NULL;
        }
        if (end - first != member_count) merged.kind = SLOT_AMBIGUOUS;
        merged.tag = NULL;
        list->items[kept++] = merged;
    }
    list->count = kept;
}

static ferry_status list_unmarked_slots(slot_list *list, c_type *type) {
    c_type *target;
    switch (type->kind) {
    case TYPE_POINTER:
        FERRY_TRY(type_target(type, &target));
        return APPEND(list, (slot){.kind = SLOT_POINTER, .target = target});
    case TYPE_FUNCTION_POINTER:
        return APPEND(list, (slot){.kind = SLOT_FUNCTION});
    case TYPE_VIEW:
        return APPEND(list, (slot){.kind = SLOT_VIEW});
    default:
        FOR_EACH(field, &type->members)
            FERRY_TRY(append_slots(list, field->type, field->offset, field->type->size));
        if (type->kind == TYPE_UNION) merge_union_slots(list, type->members.count);
        return FERRY_OK;
    }
}

static bool covers(const mark *marked, const slot *pointer) {
    return pointer->offset - marked->request.offset < marked->request.size;
}

// Points `*field` to the mark's integer, ahead of any that it already had.
static ferry_status attach_integer(const mark *marked, const slot *pointer, const sibling **field) {
    const ferry_impl_mark *request = &marked->request;
    const uint64_t mask = UINT64_MAX >> (64 - 8 * request->integer_size);
    sibling *added = allocate_forever(sizeof *added);
    if (!added) return out_of_memory();
    *added = (sibling){(ptrdiff_t)request->integer_offset - (ptrdiff_t)pointer->offset,
                       request->integer_size, (uint64_t)request->tag_value & mask, *field};
    *field = added;
    return FERRY_OK;
}

static ferry_status replace_slots(slot_list *list, const mark *marked) {
    const bool conditional = marked->request.kind == FERRY_IMPL_MARK_WHEN;
    size_t kept = 0;
    FOR_EACH(pointer, list)
        if (!covers(marked, pointer) || (conditional && pointer->tag))
            list->items[kept++] = *pointer;
    list->count = kept;
    if (!marked->content) return FERRY_OK;
    FERRY_TRY(append_slots(list, marked->content, marked->request.offset, marked->request.size));
    for (size_t s = kept; conditional && s < list->count; s++)
        FERRY_TRY(attach_integer(marked, &list->items[s], &list->items[s].tag));
    return FERRY_OK;
}

static ferry_status apply_marks(slot_list *list, const c_type *type) {
    FOR_EACH(marked, &marks)
        if (marked->owner == type && marked->request.kind != FERRY_IMPL_MARK_LENGTH)
            FERRY_TRY(replace_slots(list, marked));
    FOR_EACH(marked, &marks) {
        if (marked->owner != type || marked->request.kind != FERRY_IMPL_MARK_LENGTH) continue;
        FOR_EACH(pointer, list)
            if (covers(marked, pointer))
                FERRY_TRY(attach_integer(marked, pointer, &pointer->length));
    }
    return FERRY_OK;
}

ferry_status layout_slots(c_type *type, const slot_list **slots) {
    enum { NOT_BUILT = -1 };
    if (!type->layout) {
        type->layout = allocate_forever(sizeof *type->layout);
        if (!type->layout) return out_of_memory();
        type->layout->marks_applied = NOT_BUILT;
    }
    layout *cached = type->layout;
    *slots = &cached->slots;
    if (cached->marks_applied == marks.count) return FERRY_OK;
    cached->marks_applied = NOT_BUILT;
    cached->slots.count = 0;
    FERRY_TRY(list_unmarked_slots(&cached->slots, type));
    FERRY_TRY(apply_marks(&cached->slots, type));
    if (memory_ran_out) return out_of_memory();
    cached->marks_applied = marks.count;
    return FERRY_OK;
}

ferry_status layout_has_slots(c_type *type, bool *has_slots) {
    const slot_list *slots;
    FERRY_TRY(layout_slots(type, &slots));
    if (slots->count == 0 && type->tail) FERRY_TRY(layout_slots(type->tail, &slots));
    *has_slots = slots->count > 0;
    return FERRY_OK;
}

static bool same_mark(const mark *a, const mark *b) {
    const ferry_impl_mark *x = &a->request, *y = &b->request;
    return a->owner == b->owner && a->content == b->content && x->kind == y->kind &&
           x->offset == y->offset && x->size == y->size && x->integer_offset == y->integer_offset &&
           x->tag_value == y->tag_value;
}

static ferry_status check_mark(const mark *added) {
    const ferry_impl_mark *request = &added->request;
    const c_type *content = added->content;
    if (!added->owner || request->integer_size > sizeof(uint64_t))
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "cannot mark '%s': its struct is not supported",
                          request->name);
    if (request->kind == FERRY_IMPL_MARK_LENGTH && request->size != WORD)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "FERRY_FIELD_LENGTH needs a pointer; '%s' is not one",
                          request->name);
    if (request->content && (!content || !content->size || content->size > request->size))
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "cannot mark '%s': its %zu bytes cannot hold that type; for a pointer, "
                          "give the pointer's type, with its '*'",
                          request->name, request->size);
    return FERRY_OK;
}

ferry_status layout_add_mark(const ferry_impl_mark *request) {
    mark added = {.request = *request};
    FERRY_TRY(type_of_witness(request->owner, &added.owner));
    if (request->content) FERRY_TRY(type_of_witness(request->content, &added.content));
    FERRY_TRY(check_mark(&added));
    FOR_EACH(earlier, &marks)
        if (same_mark(earlier, &added)) return FERRY_OK;
    return APPEND(&marks, added);
}
