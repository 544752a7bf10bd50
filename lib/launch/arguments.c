// A cache, in device memory, of the captured structs that kernels read from memory: all of them
// without the plug-in, and otherwise the tables that a body indexes.
//
// libomptarget sends captured structs ahead of every kernel, which is a third of the cost of a
// small launch. A time loop captures the same views and ranges step after step, so they can stay on
// the device. Kernels only read these copies. Scalars travel in the launch itself and may change.
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "launch/kernel.h"
#include "memory/memory.h"

enum {
    CACHE_SETS = 32,
    CACHE_WAYS = 4,
    ENTRY_BYTES = 4096,
    ARGUMENT_ALIGNMENT = 16,
    LARGEST_PACKED_ARGUMENT = 1024, // libomptarget gives a larger one an allocation of its own.
    // An upload of our own has to wait, so it costs more than one of libomptarget's.
    SIGHTINGS_BEFORE_UPLOAD = 3,
};

typedef struct {
    uint64_t hash, last_used;
    size_t bytes;
    int sightings;
    bool uploaded;
} cache_entry;

struct ferry_impl_argument_cache {
    uint64_t clock;
    cache_entry entry[CACHE_SETS * CACHE_WAYS];
    unsigned char contents[CACHE_SETS * CACHE_WAYS][ENTRY_BYTES];
};

static size_t padded_size(const ferry_impl_kernel_args *arguments, uint32_t n) {
    return ((size_t)arguments->sizes[n] + ARGUMENT_ALIGNMENT - 1) / ARGUMENT_ALIGNMENT *
           ARGUMENT_ALIGNMENT;
}

// Returns the bytes packed, or 0 if they do not fit.
static size_t pack_aggregates(const ferry_impl_kernel_args *arguments, unsigned char *packed) {
    size_t bytes = 0;
    for (uint32_t n = 0; n < arguments->count; n++) {
        if (!ferry_impl_is_aggregate(arguments, n)) continue;
        const size_t size = (size_t)arguments->sizes[n], padded = padded_size(arguments, n);
        if (padded > ENTRY_BYTES - bytes) return 0;
        memcpy(packed + bytes, arguments->pointers[n], size);
        memset(packed + bytes + size, 0, padded - size);
        bytes += padded;
    }
    return bytes;
}

static uint64_t hash_packed(const unsigned char *packed, size_t bytes) {
    uint64_t hash = bytes;
    for (size_t at = 0; at < bytes; at += ARGUMENT_ALIGNMENT) {
        uint64_t words[2];
        memcpy(words, packed + at, sizeof words);
        hash = (hash ^ words[0]) * UINT64_C(0x9e3779b97f4a7c15) + words[1];
        hash ^= hash >> 29;
    }
    return hash * UINT64_C(0x9e3779b97f4a7c15);
}

// Finds the entry that holds `packed`, or else gives it the least recently used of its set.
static size_t find_cache_entry(struct ferry_impl_argument_cache *cache, const unsigned char *packed,
                               size_t bytes) {
    const uint64_t hash = hash_packed(packed, bytes);
    const size_t first = (hash >> 32) % CACHE_SETS * CACHE_WAYS;
    size_t oldest = first;
    for (size_t n = first; n < first + CACHE_WAYS; n++) {
        const cache_entry *entry = &cache->entry[n];
        if (entry->hash == hash && entry->bytes == bytes &&
            memcmp(cache->contents[n], packed, bytes) == 0)
            return n;
        if (entry->last_used < cache->entry[oldest].last_used) oldest = n;
    }
    cache->entry[oldest] = (cache_entry){.hash = hash, .bytes = bytes};
    memcpy(cache->contents[oldest], packed, bytes);
    return oldest;
}

ferry_status ferry_impl_reserve_argument_cache(ferry_impl_workspace *workspace) {
    if (!workspace->arguments) workspace->arguments = calloc(1, sizeof *workspace->arguments);
    if (!workspace->arguments) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    void *memory = NULL;
    return ferry_impl_workspace_reserve(workspace, FERRY_IMPL_ARGUMENTS,
                                        sizeof workspace->arguments->contents, &memory);
}

// The device's copy of `packed`, or NULL if it has none. libomptarget allocates room for what it
// sends, and aborts if it cannot, so a device that is nearly full gets a copy at first sight.
static unsigned char *cached_copy(ferry_impl_workspace *workspace, const unsigned char *packed,
                                  size_t bytes) {
    struct ferry_impl_argument_cache *cache = workspace->arguments;
    void *memory = workspace->buffer[FERRY_IMPL_ARGUMENTS].memory;
    const size_t n = find_cache_entry(cache, packed, bytes);
    cache_entry *entry = &cache->entry[n];
    unsigned char *copy = (unsigned char *)memory + n * ENTRY_BYTES;
    entry->last_used = ++cache->clock;
    if (!entry->uploaded && (++entry->sightings >= SIGHTINGS_BEFORE_UPLOAD ||
                             ferry_impl_is_nearly_full(workspace->space)))
        entry->uploaded = ferry_impl_transfer(workspace->space, copy, ferry_host_space(), packed,
                                              bytes) == FERRY_OK;
    return entry->uploaded ? copy : NULL;
}

void ferry_impl_reuse_arguments(ferry_impl_workspace *workspace, ferry_impl_kernel_args *arguments,
                                ferry_impl_argument_lists *lists) {
    if (arguments->count > FERRY_IMPL_MOST_PARAMETERS) return;
    unsigned char packed[ENTRY_BYTES];
    const size_t bytes = pack_aggregates(arguments, packed);
    unsigned char *copy = bytes > 0 ? cached_copy(workspace, packed, bytes) : NULL;
    if (!copy) return;

    for (uint32_t n = 0; n < arguments->count; n++) {
        ferry_impl_copy_argument(lists, arguments, n);
        if (!ferry_impl_is_aggregate(arguments, n)) continue;
        const size_t size = padded_size(arguments, n);
        ferry_impl_set_literal(lists, n, copy);
        copy += size;
    }
    ferry_impl_use_lists(arguments, lists, arguments->count);
}

// libomptarget 19 packs these end to end, and misjudges the padding after one of uneven size.
static bool needs_padding(const ferry_impl_kernel_args *arguments, uint32_t n) {
    return ferry_impl_is_aggregate(arguments, n) && arguments->sizes[n] < LARGEST_PACKED_ARGUMENT &&
           arguments->sizes[n] % ARGUMENT_ALIGNMENT != 0;
}

size_t ferry_impl_bytes_to_pad(const ferry_impl_kernel_args *arguments) {
    size_t bytes = 0;
    if (arguments->count > FERRY_IMPL_MOST_PARAMETERS) return 0;
    for (uint32_t n = 0; n < arguments->count; n++)
        if (needs_padding(arguments, n)) bytes += padded_size(arguments, n);
    return bytes;
}

void ferry_impl_pad_arguments(ferry_impl_kernel_args *arguments, ferry_impl_argument_lists *lists,
                              unsigned char *room) {
    for (uint32_t n = 0; n < arguments->count; n++) {
        ferry_impl_copy_argument(lists, arguments, n);
        if (!needs_padding(arguments, n)) continue;
        const size_t size = (size_t)arguments->sizes[n], padded = padded_size(arguments, n);
        memcpy(room, arguments->pointers[n], size);
        memset(room + size, 0, padded - size);
        lists->bases[n] = lists->pointers[n] = room;
        lists->sizes[n] = (int64_t)padded;
        room += padded;
    }
    ferry_impl_use_lists(arguments, lists, arguments->count);
}
