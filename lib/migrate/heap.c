// The table is indexed by address, so recording a block is one store, without a lock.
//
// Level 0 has an entry for each 32 bytes, in which at most one block starts. Each further level has
// granules 64 times as wide, and lists the starts of the blocks that are at least one granule long.
// So the block around an address starts at most 64 entries earlier, on one of the levels.
#include "migrate/heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <ferry/impl/compiler.h>

enum {
    ADDRESS_BITS = 48,
    GRANULE_BITS = 5,
    LEVEL_BITS = 6,
    LEVELS = 7,
    LEAF_BITS = 22,
    ZONE_BITS = 30,
    LARGE = 1 << (GRANULE_BITS + LEVEL_BITS), // The least size on level 1.
};

// An entry of level 0, from its low bits up: a heap_state, whether heap_watch() has seen the block,
// the start's place in the granule, the size up to LARGE, and the call site. The entry after a
// large block's holds its whole size.
enum {
    STATE_MASK = 3,
    HOLDS_SIZE = 3,
    IS_WATCHED = 4,
    PLACE_MASK = 0x18,
    SIZE_SHIFT = 5,
    SIZE_MASK = 2 * LARGE - 1,
    SITE_SHIFT = 17,
};

typedef _Atomic uint64_t table_entry;

typedef struct {
    uint32_t word; // See heap_block_index().
    uint32_t epoch; // In which the block was first watched.
} block_metadata;

// Only the pages that are written take memory.
typedef struct {
    table_entry entries[1 << LEAF_BITS];
    block_metadata metadata[1 << LEAF_BITS];
} table_leaf;

static table_leaf *_Atomic leaves[1 << (ADDRESS_BITS - GRANULE_BITS + 1 - LEAF_BITS)];
static _Atomic bool had_large_block[1 << (ADDRESS_BITS - ZONE_BITS)]; // For each zone.
static _Atomic size_t largest_size;
static _Thread_local int pause_depth __attribute__((tls_model("initial-exec")));

static inline int granule_bits(int level) { return GRANULE_BITS + LEVEL_BITS * level; }

// A leading one keeps the levels' keys apart.
static inline uint64_t key_of(uintptr_t address, int level) {
    const uint64_t top = UINT64_C(1) << ADDRESS_BITS;
    return ((address & (top - 1)) | top) >> granule_bits(level);
}

static inline table_leaf *leaf_of(uint64_t key) {
    return atomic_load_explicit(&leaves[key >> LEAF_BITS], memory_order_acquire);
}

static inline size_t index_in_leaf(uint64_t key) { return key & ((1 << LEAF_BITS) - 1); }

static inline table_entry *existing_entry(uint64_t key) {
    table_leaf *leaf = leaf_of(key);
    return leaf ? &leaf->entries[index_in_leaf(key)] : NULL;
}

static inline uint64_t read_entry(uint64_t key) {
    table_entry *entry = existing_entry(key);
    return entry ? atomic_load_explicit(entry, memory_order_relaxed) : 0;
}

// If the table cannot grow, the block stays unknown, and a migration that reaches it is refused.
static void write_entry(uint64_t key, uint64_t value) {
    if (!existing_entry(key)) {
        table_leaf *absent = NULL;
        table_leaf *leaf = mmap(NULL, sizeof *leaf, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (leaf == MAP_FAILED) return;
        if (!atomic_compare_exchange_strong(&leaves[key >> LEAF_BITS], &absent, leaf))
            munmap(leaf, sizeof *leaf);
    }
    atomic_store_explicit(existing_entry(key), value, memory_order_relaxed);
}

static inline uint64_t live_entry(uintptr_t start, size_t size, const void *site) {
    return HEAP_LIVE | (start & PLACE_MASK) | size << SIZE_SHIFT | (uintptr_t)site << SITE_SHIFT;
}

// Entries of the upper levels are never cleared: level 0 says whether they still hold.
static void record_large(uintptr_t start, size_t size) {
    int level = 1;
    while (level + 1 < LEVELS && size >> granule_bits(level + 1)) level++;
    write_entry(key_of(start, level), start);
    write_entry(key_of(start, 0) + 1, HOLDS_SIZE | size << SIZE_SHIFT);
    const uintptr_t end = start + size;
    for (uintptr_t zone = start >> ZONE_BITS; zone <= end >> ZONE_BITS && !(end >> ADDRESS_BITS);
         zone++)
        if (!had_large_block[zone]) had_large_block[zone] = true;
    size_t largest = atomic_load_explicit(&largest_size, memory_order_relaxed);
    while (size > largest && !atomic_compare_exchange_weak(&largest_size, &largest, size)) continue;
}

__attribute__((noinline)) static void *record_slowly(void *block, size_t size, const void *site) {
    if (!block || pause_depth) return block;
    const uintptr_t start = (uintptr_t)block;
    if (size >= LARGE) record_large(start, size);
    write_entry(key_of(start, 0), live_entry(start, size < LARGE ? size : LARGE, site));
    return block;
}

static inline void *record(void *block, size_t size, const void *site) {
    table_entry *entry = existing_entry(key_of((uintptr_t)block, 0));
    if (__builtin_expect(!entry || !block || size >= LARGE || pause_depth, 0))
        return record_slowly(block, size, site);
    atomic_store_explicit(entry, live_entry((uintptr_t)block, size, site), memory_order_relaxed);
    return block;
}

// Precedes the release, after which another thread may be given the address. Returns the old entry.
static inline uint64_t record_freed(const void *block) {
    table_entry *entry = existing_entry(key_of((uintptr_t)block, 0));
    if (!entry) return 0;
    const uint64_t old = atomic_load_explicit(entry, memory_order_relaxed);
    if ((old & STATE_MASK) == HEAP_LIVE)
        atomic_store_explicit(entry, old - HEAP_LIVE + HEAP_FREED, memory_order_relaxed);
    return old;
}

// The state of the block that starts in the granule of `near`, if it holds or ends at `address`.
static inline heap_state examine(uintptr_t near, uintptr_t address, heap_block *block) {
    const uint64_t key = key_of(near, 0), entry = read_entry(key);
    const int state = entry & STATE_MASK;
    if (state != HEAP_LIVE && state != HEAP_FREED) return HEAP_UNKNOWN;
    block->start = (near >> GRANULE_BITS << GRANULE_BITS) + (entry & PLACE_MASK);
    block->size = entry >> SIZE_SHIFT & SIZE_MASK;
    if (block->size == LARGE) {
        const uint64_t next = read_entry(key + 1);
        if ((next & STATE_MASK) == HOLDS_SIZE) block->size = next >> SIZE_SHIFT;
    }
    return address - block->start <= block->size ? (heap_state)state : HEAP_UNKNOWN;
}

static heap_state find_on_level(uintptr_t address, int level, heap_block *block) {
    const uintptr_t width = (uintptr_t)1 << granule_bits(level);
    size_t reach = width << LEVEL_BITS;
    if (level > 0) {
        const size_t largest = atomic_load_explicit(&largest_size, memory_order_relaxed);
        if (largest < width) return HEAP_UNKNOWN;
        if (largest < reach) reach = largest;
    }
    heap_state found = HEAP_UNKNOWN;
    for (uintptr_t back = 0; back <= reach + width && back <= address; back += width) {
        const uintptr_t near = level ? read_entry(key_of(address - back, level)) : address - back;
        const heap_state state = near ? examine(near, address, block) : HEAP_UNKNOWN;
        if (state == HEAP_LIVE) return state;
        if (state == HEAP_FREED) found = state;
    }
    return found;
}

heap_state heap_find(uintptr_t address, heap_block *block) {
    if (address >> ADDRESS_BITS) return HEAP_UNKNOWN;
    if (examine(address, address, block) == HEAP_LIVE) return HEAP_LIVE;

    // Most words of unknown type lie far from any heap.
    if (!had_large_block[address >> ZONE_BITS] && !leaf_of(key_of(address, 0)) &&
        !leaf_of(key_of(address - LARGE, 0)))
        return HEAP_UNKNOWN;

    // Pointers into a few large arrays are common, and would each take the longest search.
    enum { RECENT = 4 };
    static _Thread_local uintptr_t recent[RECENT];
    static _Thread_local unsigned replaced;
    for (int r = 0; r < RECENT; r++)
        if (examine(recent[r], address, block) == HEAP_LIVE) return HEAP_LIVE;

    heap_state found = HEAP_UNKNOWN;
    for (int level = 0; level < LEVELS && found != HEAP_LIVE; level++) {
        const heap_state state = find_on_level(address, level, block);
        if (state == HEAP_LIVE && level > 0) recent[replaced++ % RECENT] = block->start;
        if (state != HEAP_UNKNOWN) found = state;
    }
    return found;
}

static block_metadata *metadata_of(uintptr_t start) {
    const uint64_t key = key_of(start, 0);
    return &leaf_of(key)->metadata[index_in_leaf(key)];
}

uint32_t *heap_block_index(uintptr_t start) { return &metadata_of(start)->word; }

static uint32_t present_epoch;

uint32_t heap_next_epoch(void) { return ++present_epoch; }

// A new block's entry replaces the old one, and with it the flag.
void heap_watch(uintptr_t start) {
    table_entry *entry = existing_entry(key_of(start, 0));
    const uint64_t old = atomic_load_explicit(entry, memory_order_relaxed);
    if (old & IS_WATCHED) return;
    atomic_store_explicit(entry, old | IS_WATCHED, memory_order_relaxed);
    metadata_of(start)->epoch = present_epoch;
}

bool heap_is_watched_since(uintptr_t start, uint32_t epoch) {
    return read_entry(key_of(start, 0)) & IS_WATCHED && metadata_of(start)->epoch <= epoch;
}

void heap_prefetch(uintptr_t address) {
    const uint64_t key = key_of(address, 0);
    const table_leaf *leaf = leaf_of(key);
    if (!leaf) return;
    __builtin_prefetch((const void *)&leaf->entries[index_in_leaf(key)]);
    __builtin_prefetch(&leaf->metadata[index_in_leaf(key)]);
}

void heap_pause(void) { pause_depth++; }
void heap_resume(void) { pause_depth--; }

bool heap_is_tracked(void) {
    void *(*volatile allocate)(size_t) = malloc; // Not the wrapper below, unless that is in force.
    void (*volatile release)(void *) = free;
    static _Atomic bool tracked;
    if (tracked) return true;
    enum { SELDOM_USED_SIZE = 1016 }; // The probe should not revive a block that the user freed.
    heap_block block;
    void *probe = allocate(SELDOM_USED_SIZE);
    tracked = probe && heap_find((uintptr_t)probe, &block) == HEAP_LIVE;
    release(probe);
    return tracked;
}

// AddressSanitizer's allocator takes precedence over the wrappers, and reports through hooks
// instead. The other sanitizers' would too, but they put several blocks into one granule.

#define WEAK __attribute__((weak, visibility("default")))
WEAK int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                                   void (*)(const volatile void *));
WEAK size_t __asan_get_alloc_stack(void *address, void **trace, size_t size, int *thread);

static void on_sanitized_malloc(const volatile void *block, size_t size) {
    record((void *)block, size, NULL);
}

static void on_sanitized_free(const volatile void *block) { record_freed((const void *)block); }

__attribute__((constructor)) static void install_sanitizer_hooks(void) {
    if (__asan_get_alloc_stack && __sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(on_sanitized_malloc, on_sanitized_free);
}

uintptr_t heap_call_site(uintptr_t start) {
    if (__asan_get_alloc_stack) {
        void *trace[2];
        int thread;
        return __asan_get_alloc_stack((void *)start, trace, 2, &thread) == 2 ? (uintptr_t)trace[1]
                                                                             : 0;
    }
    const uintptr_t return_address = read_entry(key_of(start, 0)) >> SITE_SHIFT;
    return return_address ? return_address - 1 : 0;
}

// The wrappers. They serve the whole process, so they also see what strdup and getline allocate.

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

#define CALLER __builtin_return_address(0)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
FERRY_IMPL_API void *malloc(size_t size) { return record(__libc_malloc(size), size, CALLER); }

FERRY_IMPL_API void *calloc(size_t count, size_t size) {
    return record(__libc_calloc(count, size), count * size, CALLER);
}

FERRY_IMPL_API void free(void *block) {
    record_freed(block);
    __libc_free(block);
}

static void *resize(void *block, size_t size, const void *site) {
    const uint64_t key = key_of((uintptr_t)block, 0), old = record_freed(block);
    void *resized = __libc_realloc(block, size);
    if (!resized && size && old) write_entry(key, old);
    record(resized, size, site);
    if (resized == block && old & IS_WATCHED) write_entry(key, read_entry(key) | IS_WATCHED);
    return resized;
}

FERRY_IMPL_API void *realloc(void *block, size_t size) { return resize(block, size, CALLER); }

FERRY_IMPL_API void *reallocarray(void *block, size_t count, size_t size) {
    size_t bytes;
    return resize(block, __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes, CALLER);
}

FERRY_IMPL_API void *memalign(size_t alignment, size_t size) {
    return record(__libc_memalign(alignment, size), size, CALLER);
}

FERRY_IMPL_API void *aligned_alloc(size_t alignment, size_t size) {
    return record(__libc_memalign(alignment, size), size, CALLER);
}

FERRY_IMPL_API int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1))) return EINVAL;
    void *block = record(__libc_memalign(alignment, size), size, CALLER);
    if (!block) return ENOMEM;
    *result = block;
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
