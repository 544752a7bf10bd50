#include "view/registry.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ferry/pair.h>

#include "base/error.h"

// An id holds a slot number, from 1, in its low half, and the slot's generation above that.
enum { GENERATION_SHIFT = 32, GENERATION_MASK = (1 << 28) - 1, FIRST_SLOT_COUNT = 64 };

typedef struct {
    ferry_impl_allocation allocation;
    char *label; // Outlives the view until the slot is reused, to name it in errors.
    uint32_t generation;
    uint32_t next_free;
    bool live;
    uint64_t host_id; // On a pair's device view, if that is an allocation of its own.
    uint64_t device_id; // Likewise, on its host view.
} registry_slot;

static struct {
    pthread_mutex_t lock;
    registry_slot *slots;
    uint32_t capacity, used;
    uint32_t first_free; // A slot number, or 0.
    _Atomic uint64_t version, removals;
} view_registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

// Launches read each slot's state from these, which never move: its id, or 0 if it is free, with a
// bit above for each stale side. Table n has the slots from 2^n up to 2^(n + 1).
enum { STALE_SHIFT = 60, STATIC_STATES = 1024 };
static _Atomic uint64_t first_slot_states[STATIC_STATES];
static _Atomic(_Atomic uint64_t *) slot_state_tables[32];

// NULL if the slot has never been taken.
static _Atomic uint64_t *state_of_slot(uint32_t number) {
    if (number < STATIC_STATES) return &first_slot_states[number];
    const int power = 31 - __builtin_clz(number);
    _Atomic uint64_t *table = slot_state_tables[power];
    return table ? &table[number - (UINT32_C(1) << power)] : NULL;
}

static bool make_slot_state(uint32_t number) {
    if (!state_of_slot(number))
        slot_state_tables[31 - __builtin_clz(number)] = calloc(number, sizeof(uint64_t));
    return state_of_slot(number) != NULL;
}

static ferry_impl_view_state view_state_of_slot(uint32_t number);

static void publish_slot(uint32_t number) {
    const ferry_impl_view_state view_state = view_state_of_slot(number);
    *state_of_slot(number) = view_state.id | (uint64_t)view_state.is_stale[0] << STALE_SHIFT |
                             (uint64_t)view_state.is_stale[1] << (STALE_SHIFT + 1);
}

ferry_impl_fault_kind ferry_impl_registry_judge(uint64_t id) {
    if (!ferry_impl_is_registered(id)) return FERRY_IMPL_NO_FAULT;
    const _Atomic uint64_t *place = state_of_slot((uint32_t)id);
    const uint64_t state = place ? *place : 0;
    return ferry_impl_judge_id(
        id, (ferry_impl_view_state){state & ~FERRY_IMPL_ID_FLAGS,
                                    {state >> STALE_SHIFT & 1, state >> (STALE_SHIFT + 1) & 1}});
}

// NULL once the slot has passed to another view.
static registry_slot *slot_of(uint64_t id) {
    const uint32_t number = (uint32_t)id;
    if (number == 0 || number > view_registry.used) return NULL;
    registry_slot *slot = &view_registry.slots[number - 1];
    return slot->generation == ((id >> GENERATION_SHIFT) & GENERATION_MASK) ? slot : NULL;
}

// Returns 0 when there is no memory.
static uint32_t take_slot(void) {
    const uint32_t reused = view_registry.first_free;
    if (reused) {
        view_registry.first_free = view_registry.slots[reused - 1].next_free;
        return reused;
    }
    if (view_registry.used == view_registry.capacity) {
        const uint32_t capacity = view_registry.used ? 2 * view_registry.used : FIRST_SLOT_COUNT;
        registry_slot *slots =
            capacity ? realloc(view_registry.slots, capacity * sizeof *slots) : NULL;
        if (!slots) return 0;
        view_registry.slots = slots;
        view_registry.capacity = capacity;
    }
    if (!make_slot_state(view_registry.used + 1)) return 0;
    view_registry.slots[view_registry.used] = (registry_slot){0};
    return ++view_registry.used;
}

ferry_status ferry_impl_registry_add(const ferry_impl_allocation *allocation, const char *label,
                                     uint64_t *id) {
    char *own_label = strdup(label);
    pthread_mutex_lock(&view_registry.lock);
    const uint32_t number = own_label ? take_slot() : 0;
    if (number) {
        registry_slot *slot = &view_registry.slots[number - 1];
        const uint32_t generation = (slot->generation + 1) & GENERATION_MASK;
        free(slot->label);
        *slot = (registry_slot){*allocation, own_label, generation, 0, true, 0, 0};
        publish_slot(number);
        view_registry.version++;
        *id = (uint64_t)generation << GENERATION_SHIFT | number;
    }
    pthread_mutex_unlock(&view_registry.lock);
    if (number) return FERRY_OK;
    free(own_label);
    return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left to record view '%s'", label);
}

// On success the registry is left locked.
static ferry_status lock_live_slot(uint64_t id, registry_slot **slot) {
    pthread_mutex_lock(&view_registry.lock);
    *slot = slot_of(id);
    if (*slot && (*slot)->live) return FERRY_OK;
    if (*slot)
        ferry_impl_set_error("view '%s' was already destroyed or resized through a copy of it; "
                             "stop using its other copies and subviews",
                             (*slot)->label);
    else
        ferry_impl_set_error("the view was never created, or was already destroyed or resized "
                             "through a copy of it; make it with FERRY_VIEW_CREATE");
    pthread_mutex_unlock(&view_registry.lock);
    return FERRY_ERR_ARGUMENT;
}

ferry_status ferry_impl_registry_find(uint64_t id, ferry_impl_allocation *allocation) {
    registry_slot *slot = NULL;
    FERRY_TRY(lock_live_slot(id, &slot));
    if (allocation) *allocation = slot->allocation;
    pthread_mutex_unlock(&view_registry.lock);
    return FERRY_OK;
}

ferry_status ferry_impl_registry_remove(uint64_t id, ferry_impl_allocation *allocation) {
    registry_slot *slot = NULL;
    FERRY_TRY(lock_live_slot(id, &slot));
    *allocation = slot->allocation;
    slot->live = false;
    publish_slot((uint32_t)id);
    view_registry.version++;
    view_registry.removals++;
    slot->next_free = view_registry.first_free;
    view_registry.first_free = (uint32_t)id;
    pthread_mutex_unlock(&view_registry.lock);
    return FERRY_OK;
}

ferry_status ferry_impl_registry_mark(uint64_t id, unsigned clear, unsigned set, unsigned *sides) {
    registry_slot *slot = NULL;
    FERRY_TRY(lock_live_slot(id, &slot));
    *sides = (slot->allocation.changed_sides & ~clear) | set;
    view_registry.version += *sides != slot->allocation.changed_sides;
    slot->allocation.changed_sides = *sides;
    publish_slot((uint32_t)id);
    if (slot->device_id) publish_slot((uint32_t)slot->device_id);
    pthread_mutex_unlock(&view_registry.lock);
    return FERRY_OK;
}

const char *ferry_impl_view_label(uint64_t id) {
    if (!ferry_impl_is_registered(id)) return id & FERRY_IMPL_ID_WRAPPED ? "(wrapped)" : "(empty)";
    pthread_mutex_lock(&view_registry.lock);
    const registry_slot *slot = slot_of(id);
    const char *label = slot && slot->live ? slot->label : "(destroyed)";
    pthread_mutex_unlock(&view_registry.lock);
    return label;
}

void ferry_impl_registry_pair(uint64_t host_id, uint64_t device_id) {
    pthread_mutex_lock(&view_registry.lock);
    registry_slot *slot = slot_of(device_id);
    registry_slot *host = slot_of(host_id);
    if (slot) slot->host_id = host_id;
    if (slot && host) host->device_id = device_id;
    pthread_mutex_unlock(&view_registry.lock);
}

uint64_t ferry_impl_registry_version(void) { return view_registry.version; }
uint64_t ferry_impl_registry_removals(void) { return view_registry.removals; }

static ferry_impl_view_state view_state_of_slot(uint32_t number) {
    if (number == 0 || number > view_registry.used) return (ferry_impl_view_state){0};
    const registry_slot *slot = &view_registry.slots[number - 1];
    if (!slot->live) return (ferry_impl_view_state){0};
    const registry_slot *keeper = slot->host_id ? slot_of(slot->host_id) : slot;
    const unsigned changed = keeper ? keeper->allocation.changed_sides : 0;
    return (ferry_impl_view_state){
        (uint64_t)slot->generation << GENERATION_SHIFT | number,
        {changed & 1U << FERRY_DEVICE_SIDE, changed & 1U << FERRY_HOST_SIDE}};
}

ferry_impl_view_state ferry_impl_registry_view_state(uint64_t id) {
    pthread_mutex_lock(&view_registry.lock);
    const ferry_impl_view_state view_state = view_state_of_slot((uint32_t)id);
    pthread_mutex_unlock(&view_registry.lock);
    return view_state;
}

ferry_impl_view_state *ferry_impl_registry_view_states(size_t *count) {
    pthread_mutex_lock(&view_registry.lock);
    *count = view_registry.used;
    ferry_impl_view_state *table = calloc(*count + 1, sizeof *table);
    for (uint32_t n = 0; table && n < *count; n++) table[n] = view_state_of_slot(n + 1);
    pthread_mutex_unlock(&view_registry.lock);
    return table;
}

bool ferry_impl_registry_last_label(uint64_t id, char *label, size_t room) {
    pthread_mutex_lock(&view_registry.lock);
    const registry_slot *slot = slot_of(id);
    if (slot) snprintf(label, room, "%s", slot->label);
    pthread_mutex_unlock(&view_registry.lock);
    return slot != NULL;
}

uint64_t ferry_impl_registry_id_at(const void *address) {
    uint64_t id = 0;
    pthread_mutex_lock(&view_registry.lock);
    for (uint32_t n = 0; n < view_registry.used && !id; n++) {
        const registry_slot *slot = &view_registry.slots[n];
        const ferry_impl_memory_block *block = &slot->allocation.block;
        if (slot->live && (uintptr_t)address - (uintptr_t)block->memory < block->bytes)
            id = (uint64_t)slot->generation << GENERATION_SHIFT | (n + 1);
    }
    pthread_mutex_unlock(&view_registry.lock);
    return id;
}

size_t ferry_impl_registry_live_labels(char *list, size_t room) {
    size_t count = 0, length = 0;
    pthread_mutex_lock(&view_registry.lock);
    for (uint32_t n = 0; n < view_registry.used; n++) {
        const registry_slot *slot = &view_registry.slots[n];
        if (!slot->live || slot->host_id) continue;
        if (length < room)
            length += (size_t)snprintf(list + length, room - length, "%s'%s'", count ? ", " : "",
                                       slot->label);
        count++;
    }
    pthread_mutex_unlock(&view_registry.lock);
    if (length >= room) memcpy(list + room - sizeof "...", "...", sizeof "...");
    return count;
}
