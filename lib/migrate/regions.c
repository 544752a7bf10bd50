#include "migrate/regions.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "migrate/heap.h"

static void *registered; // A search tree of regions.

static int compare_ranges(const void *left, const void *right) {
    const region *a = left, *b = right;
    return (a->start >= b->start + b->size) - (b->start >= a->start + a->size);
}

static region *find_registered(uintptr_t start, size_t size) {
    region **found =
        (region **)tfind(&(region){.start = start, .size = size}, &registered, compare_ranges);
    return found ? *found : NULL;
}

static bool find_variable(uintptr_t address, region *found) {
    Dwarf_Die die;
    c_type *type;
    uintptr_t start;
    if (!debug_info_variable(address, &start, &die) || type_of(&die, &type) != FERRY_OK || !type ||
        address - start >= type->size)
        return false;
    const region_kind kind =
        debug_info_segment(address)->writable ? REGION_VARIABLE : REGION_CONSTANT;
    *found = (region){kind, start, type->size, type_without_arrays(type)};
    return true;
}

// Finds the object outside the heap that holds the byte at `address`.
static bool find_declared(const region_list *locals, uintptr_t address, region *found) {
    FOR_EACH(local, locals)
        if (address - local->start < local->size) return *found = *local, true;
    const region *known = find_registered(address, 1);
    if (known) return *found = *known, true;
    return find_variable(address, found);
}

// Takes the whole string around `address`, so that pointers into one literal keep their distance.
// The byte before a literal may be a sanitizer's red zone.
__attribute__((no_sanitize("address"))) static bool find_literal(uintptr_t address, c_type *target,
                                                                 region *found) {
    const segment *part = debug_info_segment(address);
    if (!part || part->writable || (target ? !type_is_char(target) : part->executable))
        return false;
    const volatile char *start = (const char *)address, *end = start;
    region neighbour;
    while ((uintptr_t)start > part->start && start[-1] &&
           !find_variable((uintptr_t)start - 1, &neighbour))
        start--;
    while ((uintptr_t)end < part->end && *end) end++;
    *found = (region){REGION_CONSTANT, (uintptr_t)start, (size_t)(end - start) + 1, NULL};
    return (uintptr_t)end < part->end;
}

static bool starts_with(const region *object, c_type *target) {
    return !object->element || type_holds(object->element, 0, target);
}

region region_find(const region_list *locals, uintptr_t address, c_type *target) {
    heap_block block;
    const heap_state state = heap_find(address, &block);
    if (state == HEAP_LIVE) return (region){REGION_HEAP, block.start, block.size, NULL};

    region found, before;
    if (find_declared(locals, address, &found)) {
        const bool ends_another = address == found.start && target &&
                                  !starts_with(&found, target) &&
                                  find_declared(locals, address - 1, &before) && before.element &&
                                  type_matches(before.element, target);
        return ends_another ? before : found;
    }
    if (find_literal(address, target, &found) || find_declared(locals, address - 1, &found))
        return found;
    return (region){.kind = state == HEAP_FREED ? REGION_FREED : REGION_UNKNOWN};
}

bool region_is_address(const region_list *locals, uintptr_t word) {
    enum { LEAST_ADDRESS = 1 << 16, ADDRESS_BITS = 48 };
    return word >= LEAST_ADDRESS && word >> ADDRESS_BITS == 0 &&
           (region_find(locals, word, NULL).kind != REGION_UNKNOWN || region_is_on_stack(word));
}

// AddressSanitizer moves local variables to a stack of its own.
#define WEAK __attribute__((weak, visibility("default")))
WEAK void *__asan_get_current_fake_stack(void);
WEAK void *__asan_addr_is_in_fake_stack(void *stack, void *address, void **begin, void **end);

bool region_is_on_stack(uintptr_t address) {
    static _Thread_local void *lowest;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    // Without a stack limit, the range that is reported reaches down to the heap.
    if (address >= (uintptr_t)__builtin_frame_address(0) && address - (uintptr_t)lowest < size)
        return true;
    return __asan_addr_is_in_fake_stack &&
           __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), (void *)address, NULL,
                                        NULL);
}

bool region_persists(region_kind kind, uintptr_t start, size_t size, uint32_t epoch) {
    heap_block block;
    if (kind == REGION_HEAP)
        return heap_find(start, &block) == HEAP_LIVE && block.start == start &&
               block.size == size && heap_is_watched_since(start, epoch);
    if (kind != REGION_REGISTERED) return true;
    const region *known = find_registered(start, size);
    return known && known->start == start && known->size == size;
}

ferry_status region_register(uintptr_t start, size_t size) {
    heap_block block;
    if (start == 0 || size == 0 || size > UINTPTR_MAX - start)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "cannot register %zu bytes at %p; give a valid range",
                          size, (void *)start);
    if (heap_find(start, &block) == HEAP_LIVE)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "%p came from malloc, so it is tracked already; do not register it",
                          (void *)start);
    const region *earlier = find_registered(start, size);
    if (earlier)
        return FERRY_FAIL(
            FERRY_ERR_ARGUMENT,
            "the range at %p overlaps the one registered at %p; unregister that first",
            (void *)start, (void *)earlier->start);
    region *added = malloc(sizeof *added);
    if (!added) return out_of_memory();
    *added = (region){REGION_REGISTERED, start, size, NULL};
    if (tsearch(added, &registered, compare_ranges)) return FERRY_OK;
    free(added);
    return out_of_memory();
}

ferry_status region_unregister(uintptr_t start) {
    region *known = find_registered(start, 1);
    if (!known || known->start != start)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "%p is not registered; pass the pointer that ferry_migrate_register got",
                          (void *)start);
    tdelete(known, &registered, compare_ranges);
    free(known);
    return FERRY_OK;
}
