#include "copy/staging.h"

#include <pthread.h>

#include "base/error.h"
#include "base/space.h"

static struct staging_area {
    pthread_mutex_t lock;
    ferry_space space;
    void *buffers[2]; // By ferry_impl_memory_kind.
} staging_areas[FERRY_IMPL_MAX_SPACES];

static void create_staging_locks(void) {
    for (int index = 0; index < FERRY_IMPL_MAX_SPACES; index++)
        pthread_mutex_init(&staging_areas[index].lock, NULL);
}

void ferry_impl_staging_lock(ferry_space first, ferry_space second) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_staging_locks);
    // In order of index, or two copies in opposite directions could deadlock.
    const bool ordered = first->index < second->index;
    pthread_mutex_lock(&staging_areas[(ordered ? first : second)->index].lock);
    if (first != second) pthread_mutex_lock(&staging_areas[(ordered ? second : first)->index].lock);
}

void ferry_impl_staging_unlock(ferry_space first, ferry_space second) {
    pthread_mutex_unlock(&staging_areas[first->index].lock);
    if (first != second) pthread_mutex_unlock(&staging_areas[second->index].lock);
}

static void release_staging(void) {
    for (int index = 0; index < FERRY_IMPL_MAX_SPACES; index++) {
        struct staging_area *area = &staging_areas[index];
        for (int kind = FERRY_IMPL_RESIDENT; kind <= FERRY_IMPL_PINNED; kind++) {
            ferry_impl_release(area->space, kind, FERRY_IMPL_STAGING_BYTES, area->buffers[kind]);
            area->buffers[kind] = NULL;
        }
    }
}

ferry_status ferry_impl_staging_buffer(ferry_space space, ferry_impl_memory_kind kind,
                                       void **buffer) {
    struct staging_area *area = &staging_areas[space->index];
    if (!area->buffers[kind]) {
        FERRY_TRY(ferry_impl_allocate(space, kind, FERRY_IMPL_STAGING_BYTES, &area->buffers[kind]));
        area->space = space;
        ferry_impl_at_finalize(release_staging);
    }
    *buffer = area->buffers[kind];
    return FERRY_OK;
}
