// The allocations behind created views. A view holds only an id, so that it stays small, and so
// that a stale copy of it can be recognised.
#ifndef FERRY_LIB_VIEW_REGISTRY_H
#define FERRY_LIB_VIEW_REGISTRY_H

#include <ferry/impl/checked.h>

#include "memory/pool.h"
#include "view/shape.h"

typedef struct {
    ferry_impl_memory_block block; // Its memory is NULL for an empty view.
    ferry_impl_layout layout; // For resizing.
    bool is_borrowed; // The host side of a pair that wraps the caller's memory. It has no block.
    unsigned changed_sides; // On a pair's host view: a bit for each ferry_side.
} ferry_impl_allocation;

// Copies both arguments.
ferry_status ferry_impl_registry_add(const ferry_impl_allocation *allocation, const char *label,
                                     uint64_t *id);

// Fails if the allocation has been removed. `allocation` may be NULL.
ferry_status ferry_impl_registry_find(uint64_t id, ferry_impl_allocation *allocation);

// Finds and forgets in one step, so that of two racing threads one gets the memory.
ferry_status ferry_impl_registry_remove(uint64_t id, ferry_impl_allocation *allocation);

// Clears and then sets bits of `changed_sides` in one step, and gives the result.
ferry_status ferry_impl_registry_mark(uint64_t id, unsigned clear, unsigned set, unsigned *sides);

// Records that two allocations are the sides of a pair.
void ferry_impl_registry_pair(uint64_t host_id, uint64_t device_id);

// Counts that need no lock: of all changes, and of removals alone.
uint64_t ferry_impl_registry_version(void);
uint64_t ferry_impl_registry_removals(void);

// The state of the slot that `id` names, and of all slots. The caller frees the table.
ferry_impl_view_state ferry_impl_registry_view_state(uint64_t id);
ferry_impl_view_state *ferry_impl_registry_view_states(size_t *count);

// Whether the view has been destroyed, or is the stale side of a pair. It takes no lock.
ferry_impl_fault_kind ferry_impl_registry_judge(uint64_t id);

// The live view whose memory holds `address`, or 0.
uint64_t ferry_impl_registry_id_at(const void *address);

// Copies the label, even of a destroyed view. False if it is not known.
bool ferry_impl_registry_last_label(uint64_t id, char *label, size_t room);

// Counts the live views, and lists as many as fit.
size_t ferry_impl_registry_live_labels(char *list, size_t room);

// False for empty and wrapped views, and their subviews.
static inline bool ferry_impl_is_registered(uint64_t id) { return (uint32_t)id != 0; }

#endif
