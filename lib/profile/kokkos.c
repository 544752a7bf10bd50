// The Kokkos Tools interface. Its tools expect one thread and strictly nested events, and abort
// otherwise. So they are called under a lock, and all threads' events share one stack.
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#include "backend/backend.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/symbols.h"
#include "profile/tools.h"

enum { KOKKOS_INTERFACE = 20240906, KOKKOS_DEEPEST = 256 };
enum { KOKKOS_SERIAL = 0, KOKKOS_OPENMP = 1, KOKKOS_OPENMP_TARGET = 4 };

typedef struct {
    char name[64];
} kokkos_space;

typedef void kokkos_memory_callback(kokkos_space, const char *, const void *, uint64_t);

// What a tool may ask of the program. Kokkos passes it by value, padded to 32 functions.
typedef struct {
    void (*fence)(uint32_t device);
    void (*padding[31])(void);
} kokkos_actions;

typedef struct {
    void (*provide_actions)(uint32_t count, kokkos_actions actions);
    void (*init)(int sequence, uint64_t version, uint32_t devices, void *device_list);
    void (*finalize)(void);
    // By kind, for kernels and waits.
    void (*begin[FERRY_IMPL_EVENT_WAIT + 1])(const char *name, uint32_t device, uint64_t *id);
    void (*end[FERRY_IMPL_EVENT_WAIT + 1])(uint64_t id);
    void (*push_region)(const char *name);
    void (*pop_region)(void);
    void (*begin_copy)(kokkos_space, const char *, const void *, kokkos_space, const char *,
                       const void *, uint64_t);
    void (*end_copy)(void);
    kokkos_memory_callback *allocate, *deallocate;
} kokkos_callbacks;

typedef struct {
    ferry_impl_event_kind kind;
    uint64_t ticket, id;
    bool has_ended;
} kokkos_frame;

static struct {
    pthread_mutex_t lock; // Recursive, because a tool may call exit().
    atomic_bool is_running;
    kokkos_callbacks call;
    kokkos_frame stack[KOKKOS_DEEPEST];
    int depth;
    uint64_t tickets;
} kokkos_tool = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static void bind_kokkos_callbacks(void *library, kokkos_callbacks *call) {
    FERRY_BIND(library, "kokkosp_init_library", call->init);
    FERRY_BIND(library, "kokkosp_provide_tool_programming_interface", call->provide_actions);
    FERRY_BIND(library, "kokkosp_finalize_library", call->finalize);
    FERRY_BIND(library, "kokkosp_begin_parallel_for", call->begin[FERRY_IMPL_EVENT_FOR]);
    FERRY_BIND(library, "kokkosp_end_parallel_for", call->end[FERRY_IMPL_EVENT_FOR]);
    FERRY_BIND(library, "kokkosp_begin_parallel_reduce", call->begin[FERRY_IMPL_EVENT_REDUCE]);
    FERRY_BIND(library, "kokkosp_end_parallel_reduce", call->end[FERRY_IMPL_EVENT_REDUCE]);
    FERRY_BIND(library, "kokkosp_begin_parallel_scan", call->begin[FERRY_IMPL_EVENT_SCAN]);
    FERRY_BIND(library, "kokkosp_end_parallel_scan", call->end[FERRY_IMPL_EVENT_SCAN]);
    FERRY_BIND(library, "kokkosp_begin_fence", call->begin[FERRY_IMPL_EVENT_WAIT]);
    FERRY_BIND(library, "kokkosp_end_fence", call->end[FERRY_IMPL_EVENT_WAIT]);
    FERRY_BIND(library, "kokkosp_push_profile_region", call->push_region);
    FERRY_BIND(library, "kokkosp_pop_profile_region", call->pop_region);
    FERRY_BIND(library, "kokkosp_begin_deep_copy", call->begin_copy);
    FERRY_BIND(library, "kokkosp_end_deep_copy", call->end_copy);
    FERRY_BIND(library, "kokkosp_allocate_data", call->allocate);
    FERRY_BIND(library, "kokkosp_deallocate_data", call->deallocate);
}

// A tool is told that a kernel has ended only once it has finished, so there is nothing to wait
// for.
static void fence_for_kokkos_tool(uint32_t device) { (void)device; }

ferry_status ferry_impl_kokkos_start(bool *is_loaded) {
    const char *list = ferry_impl_setting("KOKKOS_TOOLS_LIBS");
    char path[PATH_MAX] = "";
    if (list) snprintf(path, sizeof path, "%.*s", (int)strcspn(list, ";"), list);
    *is_loaded = path[0] != '\0';
    if (!*is_loaded) return FERRY_OK;
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "KOKKOS_TOOLS_LIBS: %s; give the full path of a tool's shared library",
                          dlerror());
    pthread_mutex_lock(&kokkos_tool.lock);
    bind_kokkos_callbacks(library, &kokkos_tool.call);
    if (kokkos_tool.call.init) kokkos_tool.call.init(0, KOKKOS_INTERFACE, 0, NULL);
    if (kokkos_tool.call.provide_actions)
        kokkos_tool.call.provide_actions(1, (kokkos_actions){.fence = fence_for_kokkos_tool});
    kokkos_tool.is_running = true;
    pthread_mutex_unlock(&kokkos_tool.lock);
    return FERRY_OK;
}

// The lock is held if this returns true.
static bool lock_kokkos_tool(void) {
    if (!kokkos_tool.is_running) return false;
    pthread_mutex_lock(&kokkos_tool.lock);
    if (kokkos_tool.is_running) return true;
    pthread_mutex_unlock(&kokkos_tool.lock);
    return false;
}

static kokkos_space kokkos_space_of(ferry_space space) {
    return ferry_impl_is_device(space) ? (kokkos_space){"OpenMPTargetSpace"}
                                       : (kokkos_space){"Host"};
}

static uint32_t kokkos_device_of(ferry_space space) {
    if (ferry_impl_is_device(space))
        return KOKKOS_OPENMP_TARGET << 24 | (uint32_t)space->device << 17;
    return (space->backend->is_serial ? KOKKOS_SERIAL : KOKKOS_OPENMP) << 24;
}

static void begin_kokkos_frame(const ferry_impl_event *event, uint64_t *id) {
    const kokkos_callbacks *call = &kokkos_tool.call;
    const ferry_impl_storage to = event->subject, from = event->source;
    if (event->kind == FERRY_IMPL_EVENT_REGION) {
        if (call->push_region) call->push_region(to.label);
    } else if (event->kind == FERRY_IMPL_EVENT_COPY) {
        if (call->begin_copy)
            call->begin_copy(kokkos_space_of(to.space), to.label, to.memory,
                             kokkos_space_of(from.space), from.label, from.memory, event->bytes);
    } else if (call->begin[event->kind]) {
        call->begin[event->kind](to.label, kokkos_device_of(to.space), id);
    }
}

static void end_top_kokkos_frame(void) {
    const kokkos_callbacks *call = &kokkos_tool.call;
    const kokkos_frame frame = kokkos_tool.stack[--kokkos_tool.depth];
    if (frame.kind == FERRY_IMPL_EVENT_REGION) {
        if (call->pop_region) call->pop_region();
    } else if (frame.kind == FERRY_IMPL_EVENT_COPY) {
        if (call->end_copy) call->end_copy();
    } else if (call->end[frame.kind]) {
        call->end[frame.kind](frame.id);
    }
}

// Some tools keep one current kernel, so a kernel or wait that is still open ends where the next
// event begins.
static void end_open_kokkos_kernel(void) {
    while (kokkos_tool.depth > 0) {
        const ferry_impl_event_kind kind = kokkos_tool.stack[kokkos_tool.depth - 1].kind;
        if (kind == FERRY_IMPL_EVENT_REGION || kind == FERRY_IMPL_EVENT_COPY) return;
        end_top_kokkos_frame();
    }
}

uint64_t ferry_impl_kokkos_begin(const ferry_impl_event *event) {
    if (!lock_kokkos_tool()) return 0;
    // A wait is mostly for the kernel that is running, and must not cut it short.
    if (event->kind != FERRY_IMPL_EVENT_WAIT) end_open_kokkos_kernel();
    kokkos_frame frame = {.kind = event->kind};
    if (kokkos_tool.depth < KOKKOS_DEEPEST) {
        frame.ticket = ++kokkos_tool.tickets;
        begin_kokkos_frame(event, &frame.id);
        kokkos_tool.stack[kokkos_tool.depth++] = frame;
    }
    pthread_mutex_unlock(&kokkos_tool.lock);
    return frame.ticket;
}

// Other threads may have begun events since. Those end now too, up to the innermost open region,
// for which the rest wait.
void ferry_impl_kokkos_end(uint64_t ticket) {
    if (!lock_kokkos_tool()) return;
    kokkos_frame *stack = kokkos_tool.stack;
    bool is_above = false;
    for (int level = 0; level < kokkos_tool.depth; level++) {
        const bool is_own = stack[level].ticket == ticket;
        stack[level].has_ended |=
            is_own || (is_above && stack[level].kind != FERRY_IMPL_EVENT_REGION);
        is_above |= is_own;
    }
    while (kokkos_tool.depth > 0 && stack[kokkos_tool.depth - 1].has_ended) end_top_kokkos_frame();
    pthread_mutex_unlock(&kokkos_tool.lock);
}

void ferry_impl_kokkos_memory(ferry_impl_storage storage, uint64_t bytes, bool is_acquired) {
    if (!lock_kokkos_tool()) return;
    kokkos_memory_callback *tell =
        is_acquired ? kokkos_tool.call.allocate : kokkos_tool.call.deallocate;
    if (tell) tell(kokkos_space_of(storage.space), storage.label, storage.memory, bytes);
    pthread_mutex_unlock(&kokkos_tool.lock);
}

void ferry_impl_kokkos_stop(void) {
    if (!lock_kokkos_tool()) return;
    kokkos_tool.is_running = false;
    while (kokkos_tool.depth > 0) end_top_kokkos_frame();
    if (kokkos_tool.call.finalize) kokkos_tool.call.finalize();
    pthread_mutex_unlock(&kokkos_tool.lock);
}
