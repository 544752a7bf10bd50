#include "launch/workspace.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/space.h"
#include "launch/kernel.h"
#include "memory/memory.h"

enum { SMALLEST_BUFFER = 4096, GENEROUS_BELOW = 1 << 20 };

static pthread_mutex_t idle_workspaces_lock = PTHREAD_MUTEX_INITIALIZER;
static ferry_impl_workspace *idle_workspaces[FERRY_IMPL_MAX_SPACES];
static _Thread_local struct {
    ferry_impl_workspace *workspace;
    bool is_lent;
} held_by_thread;

static ferry_impl_memory_kind kind_for_use(ferry_impl_buffer_use use) {
    return use == FERRY_IMPL_RESULTS ? FERRY_IMPL_PINNED : FERRY_IMPL_RESIDENT;
}

void ferry_impl_workspace_discard(ferry_impl_workspace *workspace, ferry_impl_buffer_use use) {
    ferry_impl_release(workspace->space, kind_for_use(use), workspace->buffer[use].bytes,
                       workspace->buffer[use].memory);
    workspace->buffer[use].memory = NULL;
    workspace->buffer[use].bytes = 0;
}

static void free_idle_workspaces(void) {
    pthread_mutex_lock(&idle_workspaces_lock);
    for (int space = 0; space < FERRY_IMPL_MAX_SPACES; space++) {
        while (idle_workspaces[space]) {
            ferry_impl_workspace *workspace = idle_workspaces[space];
            idle_workspaces[space] = workspace->next;
            for (int use = 0; use < FERRY_IMPL_BUFFER_COUNT; use++)
                ferry_impl_workspace_discard(workspace, (ferry_impl_buffer_use)use);
            free(workspace->arguments);
            free(workspace);
        }
    }
    pthread_mutex_unlock(&idle_workspaces_lock);
}

bool ferry_impl_workspaces_trim(ferry_space space) {
    bool had_any = false;
    pthread_mutex_lock(&idle_workspaces_lock);
    for (ferry_impl_workspace *idle = idle_workspaces[space->index]; idle; idle = idle->next)
        for (int use = 0; use < FERRY_IMPL_BUFFER_COUNT; use++) {
            if (idle->buffer[use].bytes <= GENEROUS_BELOW) continue;
            ferry_impl_workspace_discard(idle, (ferry_impl_buffer_use)use);
            had_any = true;
        }
    pthread_mutex_unlock(&idle_workspaces_lock);
    return had_any;
}

ferry_status ferry_impl_workspace_borrow(ferry_space space, ferry_impl_workspace **workspace) {
    *workspace = held_by_thread.workspace;
    if (*workspace && (*workspace)->space == space && !held_by_thread.is_lent) {
        held_by_thread.is_lent = true;
        return FERRY_OK;
    }

    pthread_mutex_lock(&idle_workspaces_lock);
    *workspace = idle_workspaces[space->index];
    if (*workspace) idle_workspaces[space->index] = (*workspace)->next;
    pthread_mutex_unlock(&idle_workspaces_lock);
    if (*workspace) return FERRY_OK;

    *workspace = calloc(1, sizeof **workspace);
    if (!*workspace) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    (*workspace)->space = space;
    ferry_impl_at_finalize(free_idle_workspaces);
    return FERRY_OK;
}

void ferry_impl_workspace_return(ferry_impl_workspace *workspace) {
    if (workspace == held_by_thread.workspace) {
        held_by_thread.is_lent = false;
        return;
    }

    pthread_mutex_lock(&idle_workspaces_lock);
    workspace->next = idle_workspaces[workspace->space->index];
    idle_workspaces[workspace->space->index] = workspace;
    pthread_mutex_unlock(&idle_workspaces_lock);
}

static ferry_status zero_buffer(ferry_space space, void *memory, size_t bytes) {
    void *zeros = calloc(1, bytes);
    if (!zeros) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    const ferry_status status =
        ferry_impl_transfer(space, memory, ferry_host_space(), zeros, bytes);
    free(zeros);
    return status;
}

static ferry_status grow_buffer(ferry_impl_workspace *workspace, ferry_impl_buffer_use use,
                                size_t needed) {
    size_t bytes = SMALLEST_BUFFER;
    while (bytes < needed && bytes < GENEROUS_BELOW) bytes *= 2;
    if (bytes < needed) bytes = needed;

    ferry_impl_workspace_discard(workspace, use);
    FERRY_TRY(ferry_impl_allocate(workspace->space, kind_for_use(use), bytes,
                                  &workspace->buffer[use].memory));
    workspace->buffer[use].bytes = bytes;
    if (use != FERRY_IMPL_COUNTERS && use != FERRY_IMPL_SCAN_STATUS) return FERRY_OK;
    const ferry_status status = zero_buffer(workspace->space, workspace->buffer[use].memory, bytes);
    if (status != FERRY_OK) ferry_impl_workspace_discard(workspace, use);
    return status;
}

ferry_status ferry_impl_workspace_reserve(ferry_impl_workspace *workspace,
                                          ferry_impl_buffer_use use, size_t bytes, void **memory) {
    if (bytes > workspace->buffer[use].bytes) FERRY_TRY(grow_buffer(workspace, use, bytes));
    *memory = workspace->buffer[use].memory;
    return FERRY_OK;
}

static ferry_status reserve_small_buffers(ferry_impl_workspace *workspace) {
    void *memory = NULL;
    FERRY_TRY(ferry_impl_workspace_reserve(workspace, FERRY_IMPL_WORKING, 1, &memory));
    FERRY_TRY(ferry_impl_workspace_reserve(workspace, FERRY_IMPL_RESULTS, 1, &memory));
    if (!ferry_impl_is_device(workspace->space)) return FERRY_OK;
    FERRY_TRY(ferry_impl_workspace_reserve(workspace, FERRY_IMPL_COUNTERS,
                                           sizeof(ferry_impl_counters), &memory));
    return ferry_impl_reserve_argument_cache(workspace);
}

ferry_status ferry_impl_workspace_hold(ferry_space space, bool *is_held) {
    ferry_impl_workspace *workspace = NULL;
    *is_held = false;
    if (held_by_thread.workspace) return FERRY_OK;
    FERRY_TRY(ferry_impl_workspace_borrow(space, &workspace));
    held_by_thread.workspace = workspace;
    *is_held = true;
    return reserve_small_buffers(workspace);
}

void ferry_impl_workspace_let_go(void) {
    ferry_impl_workspace *workspace = held_by_thread.workspace;
    held_by_thread.workspace = NULL;
    ferry_impl_workspace_return(workspace);
}
