#include "migrate/window.h"

#include <stdlib.h>

#include "migrate/heap.h"

ferry_status window_open(window_list *windows, part *piece, resident *object) {
    const size_t origin = object ? object->offset / WORD * WORD : 0;
    const size_t end = object ? object->offset + object->size : piece->size;
    FERRY_TRY(APPEND(windows, (window){.piece = piece,
                                       .first = object ? object : piece->objects,
                                       .end = object ? object + 1 : piece->objects + piece->count,
                                       .origin = origin,
                                       .size = end - origin}));
    if (part_is_array(piece)) return FERRY_OK;
    window *view = &windows->items[windows->count - 1];
    view->bytes = buffer_resize(NULL, 0, view->size);
    view->roles = calloc(view->size / WORD + 1, 1);
    if (!view->bytes || !view->roles) return out_of_memory();
    if (piece->roles) memcpy(view->roles, piece->roles + origin / WORD, words_in(view->size));
    return FERRY_OK;
}

void windows_close(window_list *windows) {
    FOR_EACH(view, windows) {
        buffer_free(view->bytes, view->size);
        free(view->roles);
        free(view->plan.changes);
        free(view->tagged.items);
    }
    free(windows->items);
}

// Several members of a union may share a word, so all are cleared before any is set.
void window_read_tags(window *view, const tagged_list *tagged) {
    FOR_EACH(pointer, tagged)
        if (pointer->offset - view->origin < view->size)
            set_role(view->roles, pointer->offset - view->origin, ROLE_DATA);
    FOR_EACH(pointer, tagged) {
        const size_t at = pointer->offset - view->origin;
        if (at < view->size && tag_matches(pointer->tag, view->bytes + at))
            set_role(view->roles, at, ROLE_POINTER);
    }
}

static ferry_status translate_to_host(window *view, const replica *copy, const resident *object) {
    FOR_EACH_POINTER(at, view, object) {
        const word_role role = role_at(view->roles, at);
        const uintptr_t value = load_word(view->bytes + at);
        if (value == 0) continue;
        const uintptr_t original = replica_to_host(copy, value);
        const size_t offset = view->origin + at - object->offset;
        if (role == ROLE_POINTER && !original)
            return replica_blame_pointer(
                copy, object, offset,
                "was set to an address outside the migrated data; store only NULL or addresses "
                "within it, or mark the field with FERRY_FIELD_SKIP");
        if (role == ROLE_AMBIGUOUS && original)
            return replica_blame_pointer(
                copy, object, offset,
                "is in a union, and was set to what may be a pointer; say whether it is one with "
                "FERRY_FIELD_WHEN, FERRY_FIELD_AS or FERRY_FIELD_SKIP");
        if (original) store_word(view->bytes + at, original);
    }
    return FERRY_OK;
}

static ferry_status receive(window_list *windows, const replica *copy, part *piece,
                            resident *only) {
    FERRY_TRY(window_open(windows, piece, only));
    if (part_is_array(piece)) return FERRY_OK;
    window *view = &windows->items[windows->count - 1];
    FERRY_TRY(part_download(piece, view->origin, view->bytes, view->size));
    window_read_tags(view, &piece->tagged);
    FOR_EACH_OBJECT(object, view)
    if (!object->is_vacant) FERRY_TRY(translate_to_host(view, copy, object));
    return FERRY_OK;
}

ferry_status windows_receive(window_list *windows, const replica *copy, const place *only) {
    if (only) return receive(windows, copy, only->owner, only->object);
    FOR_EACH(piece, &copy->parts) FERRY_TRY(receive(windows, copy, *piece, NULL));
    return FERRY_OK;
}

merge window_versions(const window *view, const resident *object, direction way) {
    char *host = (char *)(uintptr_t)object->host, *received = window_bytes(view, object);
    return (merge){.object = object,
                   .size = object->size,
                   .baseline = view->piece->baseline + object->offset,
                   .source = way == TO_HOST ? received : host,
                   .target = way == TO_HOST ? host : received};
}

bool window_kernels_changed(const window *view, const resident *object) {
    return memcmp(window_bytes(view, object), view->piece->baseline + object->offset,
                  object->size) != 0;
}

ferry_status window_check_conflicts(window *view, const replica *copy, const resident *object,
                                    direction way) {
    if (part_is_array(view->piece)) {
        FERRY_TRY(array_plan_make(&view->plan, view->piece, way));
        if (!view->plan.has_conflict) return FERRY_OK;
        return replica_blame_value(copy, object, view->plan.conflict,
                                   view->plan.conflict_is_exact
                                       ? MERGE_CONFLICT
                                       : "or an element soon after it " MERGE_CONFLICT);
    }
    const merge versions = window_versions(view, object, way);
    size_t offset;
    if (!merge_find_conflict(&versions, &offset)) return FERRY_OK;
    return replica_blame_value(copy, object, offset, MERGE_CONFLICT);
}

void window_prefetch(const window *view, const resident *object) {
    enum { AHEAD = 16 };
    if (view->end - object <= AHEAD) return;
    __builtin_prefetch((const void *)(uintptr_t)object[AHEAD].host);
    heap_prefetch(object[AHEAD].host);
}
