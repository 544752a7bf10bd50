// Brings kernels' changes back to the originals.
#include "migrate/window.h"

static ferry_status check_object(window *view, const replica *copy, const resident *object) {
    if (!replica_original_persists(copy, object))
        return replica_blame_object(copy, object,
                                    "points to memory that was freed or resized during the "
                                    "migration; fetch before that, and call ferry_migration_push "
                                    "after it");
    FERRY_TRY(window_check_conflicts(view, copy, object, TO_HOST));
    if (object->kind == REGION_CONSTANT &&
        (view->bytes ? window_kernels_changed(view, object) : view->plan.source_has_changed))
        return replica_blame_object(copy, object,
                                    "points to a constant, which a kernel changed; give it memory "
                                    "from malloc instead");
    return FERRY_OK;
}

static ferry_status write_back(const window *view) {
    if (part_is_array(view->piece)) return array_plan_run(&view->plan);
    FOR_EACH_OBJECT(object, view) {
        window_prefetch(view, object);
        if (object->is_vacant || !window_kernels_changed(view, object)) continue;
        const merge versions = window_versions(view, object, TO_HOST);
        merge_apply(&versions);
        memcpy(view->piece->baseline + object->offset, versions.source, object->size);
    }
    return FERRY_OK;
}

static ferry_status fetch(window_list *windows, const replica *copy, const place *only) {
    FERRY_TRY(windows_receive(windows, copy, only));
    FOR_EACH(view, windows) {
        FOR_EACH_OBJECT(object, view) {
            window_prefetch(view, object);
            if (!object->is_vacant) FERRY_TRY(check_object(view, copy, object));
        }
    }
    FOR_EACH(view, windows) FERRY_TRY(write_back(view));
    return FERRY_OK;
}

ferry_status replica_fetch(replica *copy, const place *only) {
    window_list windows = {0};
    const ferry_status status = fetch(&windows, copy, only);
    windows_close(&windows);
    return status;
}
