#include "touch/variables.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "abi/offload.h"
#include "base/error.h"
#include "stream/current.h"
#include "stream/queue.h"

// It covers all mirrors and slots. No thread waits for a queue while it holds this.
static pthread_mutex_t variables_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static ferry_status list_mirror(ferry_impl_variable_plan *plan, ferry_impl_mirror *mirror,
                                bool is_stale, bool is_written) {
    if (!is_stale && !is_written) return FERRY_OK;
    ferry_impl_mirror_list *entry = plan->mirrors;
    while (entry && entry->mirror != mirror) entry = entry->next;
    if (!entry) {
        entry = malloc(sizeof *entry);
        if (!entry) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
        *entry = (ferry_impl_mirror_list){.next = plan->mirrors, .mirror = mirror};
        plan->mirrors = entry;
    }
    entry->is_stale |= is_stale;
    entry->is_written |= is_written;
    return FERRY_OK;
}

static ferry_status plan_variable(ferry_impl_variable_plan *plan, ferry_impl_variable *variable,
                                  int access) {
    static uint64_t plans;
    if (!variable->table) return FERRY_OK; // The device has its own constant.
    ferry_impl_mirror *mirror = NULL;
    FERRY_TRY(ferry_impl_connect_variable(&plan->code, variable, &mirror));
    // In the user's own region, a marked variable follows OpenMP's rules.
    if (!plan->code.space && !mirror->allocation) return FERRY_OK;
    if (plan->number == 0) plan->number = ++plans;
    const bool is_stale =
        mirror->last_compared != plan->number && ferry_impl_mirror_is_stale(mirror);
    mirror->last_compared = plan->number;
    mirror->was_queued |= plan->is_queued;
    return list_mirror(plan, mirror, is_stale,
                       access & (FERRY_IMPL_WRITES | FERRY_IMPL_ESCAPES) &&
                           !(variable->flags & FERRY_IMPL_IS_CONSTANT));
}

typedef struct {
    ferry_impl_variable_plan *plan;
    ferry_impl_use_visitor *check;
    void *context;
} variable_search;

static ferry_status plan_use(const ferry_impl_use_path *path, void *context) {
    const variable_search *search = context;
    const ferry_impl_use *use = path->use;
    if (use->kind == FERRY_IMPL_USE_ANY_CALL)
        return search->plan->code.space ? ferry_impl_connect_functions(&search->plan->code)
                                        : FERRY_OK;
    if (use->kind == FERRY_IMPL_USE_ROOT)
        return plan_variable(search->plan, use->variable, ferry_impl_access_of(use));
    return search->check ? search->check(path, search->context) : FERRY_OK;
}

ferry_status ferry_impl_plan_variables(ferry_impl_variable_plan *plan, ferry_impl_uses *kernel,
                                       ferry_impl_use_visitor *check, void *context) {
    pthread_mutex_lock(&variables_lock);
    const ferry_status status =
        ferry_impl_visit_uses(kernel, plan_use, &(variable_search){plan, check, context});
    pthread_mutex_unlock(&variables_lock);
    return status;
}

static ferry_status plan_pointer(ferry_impl_variable_plan *plan, const ferry_impl_use *use,
                                 const unsigned char *place) {
    if (use->variable && use->variable->table) {
        ferry_impl_mirror *holder = NULL;
        FERRY_TRY(ferry_impl_connect_variable(&plan->code, use->variable, &holder));
        ferry_impl_mirror_check_pointer(holder, (size_t)(place - use->variable->address));
        holder->last_compared = 0;
        FERRY_TRY(plan_variable(plan, use->variable, FERRY_IMPL_READS));
    }
    const void *pointer = NULL;
    memcpy((void *)&pointer, place, sizeof pointer);
    ferry_impl_variable *target = ferry_impl_find_marked(plan->code.records, pointer);
    return target ? plan_variable(plan, target, ferry_impl_access_of(use)) : FERRY_OK;
}

ferry_status ferry_impl_plan_mapped_pointer(ferry_impl_variable_plan *plan,
                                            const ferry_impl_use *use, const unsigned char *place) {
    pthread_mutex_lock(&variables_lock);
    const ferry_status status = plan_pointer(plan, use, place);
    pthread_mutex_unlock(&variables_lock);
    return status;
}

// Waits for the kernels that may use the listed mirrors, unless a stream keeps the copies after
// them.
static void await_mirrors(const ferry_impl_variable_plan *plan) {
    bool were_queued = false;
    pthread_mutex_lock(&variables_lock);
    for (const ferry_impl_mirror_list *entry = plan->mirrors; entry; entry = entry->next)
        were_queued |= entry->mirror->was_queued;
    pthread_mutex_unlock(&variables_lock);
    if (!plan->code.space) ferry_impl_await_unqueued_work();
    if (were_queued) ferry_impl_queues_settle();
}

static void drop_mirror(ferry_impl_mirror_list **place) {
    ferry_impl_mirror_list *entry = *place;
    *place = entry->next;
    free(entry);
}

ferry_status ferry_impl_send_variables(ferry_impl_variable_plan *plan) {
    if (!plan->mirrors) return FERRY_OK;
    await_mirrors(plan);
    ferry_status status = FERRY_OK;
    pthread_mutex_lock(&variables_lock);
    for (ferry_impl_mirror_list **place = &plan->mirrors; *place && status == FERRY_OK;) {
        if ((*place)->is_stale) status = ferry_impl_mirror_send((*place)->mirror, plan->code.space);
        if ((*place)->is_written)
            place = &(*place)->next;
        else
            drop_mirror(place);
    }
    pthread_mutex_unlock(&variables_lock);
    return status;
}

ferry_status ferry_impl_fetch_variables(ferry_impl_variable_plan *plan) {
    await_mirrors(plan);
    ferry_status status = FERRY_OK;
    pthread_mutex_lock(&variables_lock);
    for (; plan->mirrors; drop_mirror(&plan->mirrors))
        if (status == FERRY_OK && plan->mirrors->is_written)
            status = ferry_impl_mirror_fetch(plan->mirrors->mirror, plan->code.space);
    pthread_mutex_unlock(&variables_lock);
    return status;
}

void ferry_impl_abandon_variables(ferry_impl_variable_plan *plan) {
    pthread_mutex_lock(&variables_lock);
    for (; plan->mirrors; drop_mirror(&plan->mirrors))
        if (plan->mirrors->is_written && plan->mirrors->mirror->allocation)
            plan->mirrors->mirror->has_value = false;
    pthread_mutex_unlock(&variables_lock);
}

// The number of the device that a construct of the user's runs on, or -1 for the host.
static int device_of_construct(int64_t device) {
    const ferry_impl_offload_api *offload = ferry_impl_offload();
    if (device < 0) device = omp_get_default_device();
    return offload && device < offload->device_count() ? (int)device : -1;
}

static void serve_region(int64_t device, ferry_impl_uses *uses,
                         ferry_status (*copy)(ferry_impl_variable_plan *)) {
    ferry_impl_variable_plan plan = {
        .code = {uses->records, device_of_construct(device), NULL, NULL}};
    if (plan.code.device < 0) return;
    ferry_status status = ferry_impl_plan_variables(&plan, uses, NULL, NULL);
    if (status == FERRY_OK) status = copy(&plan);
    while (plan.mirrors) drop_mirror(&plan.mirrors);
    if (status != FERRY_OK) ferry_impl_raise(status);
}

void ferry_impl_touch_region_begin(int64_t device, ferry_impl_uses *uses) {
    serve_region(device, uses, ferry_impl_send_variables);
}

void ferry_impl_touch_region_end(int64_t device, ferry_impl_uses *uses) {
    serve_region(device, uses, ferry_impl_fetch_variables);
}

void ferry_impl_touch_updated(ferry_impl_records *records, int64_t device, int32_t count,
                              void *const *addresses, const int64_t *sizes) {
    const int number = device_of_construct(device);
    ferry_status status = FERRY_OK;
    pthread_mutex_lock(&variables_lock);
    for (int32_t n = 0; n < count && number >= 0 && status == FERRY_OK; n++) {
        const ferry_impl_variable *variable = ferry_impl_find_marked(records, addresses[n]);
        if (!variable || !ferry_impl_offload()->mapped_pointer(addresses[n], number)) continue;
        ferry_impl_mirror *mirror = NULL;
        status = ferry_impl_mirror_of(records, variable, number, &mirror);
        if (status == FERRY_OK)
            ferry_impl_mirror_accept(mirror,
                                     (size_t)((unsigned char *)addresses[n] - variable->address),
                                     (size_t)sizes[n]);
    }
    pthread_mutex_unlock(&variables_lock);
    if (status != FERRY_OK) ferry_impl_raise(status);
}
