// libomptarget's x86_64 device allocates with malloc and copies with memcpy, and offers no hooks.
// So its calls of those are pointed here, to learn which memory is its own, and so that
// omp_target_memcpy works on a view's.
#include "backend/emulated/memory.h"

#ifdef FERRY_IMPL_HAVE_EMULATED
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/symbols.h"

enum { MOST_RUNTIME_BLOCKS = 1 << 16 };

// Addresses are kept inverted, or LeakSanitizer would take every block for reachable.
typedef struct {
    uintptr_t inverted;
    size_t bytes;
} runtime_block;

static pthread_mutex_t runtime_blocks_lock = PTHREAD_MUTEX_INITIALIZER;
static runtime_block runtime_blocks[MOST_RUNTIME_BLOCKS]; // In order of address.
static size_t runtime_block_count;
static bool has_lost_runtime_blocks; // Then any address may be in one.

// What libomptarget called before: the C library, a sanitizer, or another copy of Ferry.
static struct {
    void *(*allocate)(size_t);
    void (*release)(void *);
    void *(*copy)(void *, const void *, size_t);
} earlier_heap;

// The number of blocks that start at or before `address`.
static size_t runtime_blocks_up_to(uintptr_t address) {
    size_t low = 0, high = runtime_block_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (~runtime_blocks[middle].inverted <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Replaces the blocks from `first` up to `end` with room for `count`.
static void splice_runtime_blocks(size_t first, size_t end, size_t count) {
    memmove(&runtime_blocks[first + count], &runtime_blocks[end],
            (runtime_block_count - end) * sizeof runtime_blocks[0]);
    runtime_block_count += first + count - end;
}

void *ferry_impl_emulated_malloc(size_t bytes) {
    void *block = earlier_heap.allocate(bytes);
    if (!block || bytes == 0) return block;
    const uintptr_t start = (uintptr_t)block;
    pthread_mutex_lock(&runtime_blocks_lock);
    // Any that lie within it were freed by another library.
    const size_t first = runtime_blocks_up_to(start - 1),
                 end = runtime_blocks_up_to(start + bytes - 1);
    if (runtime_block_count < MOST_RUNTIME_BLOCKS) {
        splice_runtime_blocks(first, end, 1);
        runtime_blocks[first] = (runtime_block){~start, bytes};
    } else {
        has_lost_runtime_blocks = true;
    }
    pthread_mutex_unlock(&runtime_blocks_lock);
    return block;
}

void ferry_impl_emulated_free(void *block) {
    pthread_mutex_lock(&runtime_blocks_lock);
    const size_t end = runtime_blocks_up_to((uintptr_t)block);
    if (end > 0 && ~runtime_blocks[end - 1].inverted == (uintptr_t)block)
        splice_runtime_blocks(end - 1, end, 0);
    pthread_mutex_unlock(&runtime_blocks_lock);
    earlier_heap.release(block);
}

bool ferry_impl_find_runtime_block(const void *address, ferry_impl_extent *block) {
    pthread_mutex_lock(&runtime_blocks_lock);
    const size_t end = runtime_blocks_up_to((uintptr_t)address);
    const runtime_block found = end > 0 ? runtime_blocks[end - 1] : (runtime_block){UINTPTR_MAX, 0};
    *block = has_lost_runtime_blocks
                 ? (ferry_impl_extent){0, UINTPTR_MAX}
                 : (ferry_impl_extent){~found.inverted, ~found.inverted + found.bytes};
    pthread_mutex_unlock(&runtime_blocks_lock);
    return (uintptr_t)address < block->end;
}

static void *copy_for_runtime(void *to, const void *from, size_t bytes) {
    earlier_heap.copy(ferry_impl_emulated_alias(to), ferry_impl_emulated_alias(from), bytes);
    return to;
}

static bool find_in_segments(const struct dl_phdr_info *object, uint32_t type, uintptr_t address,
                             ferry_impl_extent *segment) {
    for (const ElfW(Phdr) *header = object->dlpi_phdr;
         header < object->dlpi_phdr + object->dlpi_phnum; header++) {
        const uintptr_t begin =
            type == PT_TLS ? (uintptr_t)object->dlpi_tls_data : object->dlpi_addr + header->p_vaddr;
        if (header->p_type != type || !begin || address - begin >= header->p_memsz) continue;
        *segment = (ferry_impl_extent){begin, begin + header->p_memsz};
        return true;
    }
    return false;
}

// libomptarget 19 loads each image from a temporary file of this name.
static int search_image(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    ferry_impl_extent *segment = context;
    return strstr(object->dlpi_name, "/tmpfile_") &&
           (find_in_segments(object, PT_LOAD, segment->begin, segment) ||
            find_in_segments(object, PT_TLS, segment->begin, segment));
}

bool ferry_impl_find_image_segment(const void *address, ferry_impl_extent *segment) {
    segment->begin = (uintptr_t)address;
    return dl_iterate_phdr(search_image, segment) != 0;
}

// NOLINTBEGIN(performance-no-int-to-ptr): the loader's records hold addresses as numbers.
static void redirect_import(const struct dl_phdr_info *object, uintptr_t *slot, uintptr_t to,
                            void *earlier) {
    ferry_impl_extent segment;
    // Until its first call, a slot points back into its own library.
    if (!find_in_segments(object, PT_LOAD, *slot, &segment)) memcpy(earlier, slot, sizeof *slot);
    const uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)slot / page_bytes * page_bytes);
    if (mprotect(page, page_bytes, PROT_READ | PROT_WRITE) == 0) *slot = to;
}

static uintptr_t dynamic_entry(const ElfW(Dyn) * entry, ElfW(Sxword) tag) {
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
    return entry->d_un.d_ptr;
}

static void redirect_imports(const struct dl_phdr_info *object, const ElfW(Dyn) * dynamic,
                             ElfW(Sxword) table_tag, ElfW(Sxword) size_tag) {
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic_entry(dynamic, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(dynamic, DT_STRTAB);
    const ElfW(Rela) *table = (const ElfW(Rela) *)dynamic_entry(dynamic, table_tag);
    for (size_t n = 0; n < dynamic_entry(dynamic, size_tag) / sizeof *table; n++) {
        const char *name = names + symbols[ELF64_R_SYM(table[n].r_info)].st_name;
        uintptr_t *slot = (uintptr_t *)(object->dlpi_addr + table[n].r_offset);
        if (strcmp(name, "malloc") == 0)
            redirect_import(object, slot, (uintptr_t)ferry_impl_emulated_malloc,
                            (void *)&earlier_heap.allocate);
        if (strcmp(name, "free") == 0)
            redirect_import(object, slot, (uintptr_t)ferry_impl_emulated_free,
                            (void *)&earlier_heap.release);
        if (strcmp(name, "memcpy") == 0)
            redirect_import(object, slot, (uintptr_t)copy_for_runtime, (void *)&earlier_heap.copy);
    }
}

static int watch_runtime(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size, (void)context;
    if (!strstr(object->dlpi_name, "libomptarget.so")) return 0;
    for (int n = 0; n < object->dlpi_phnum; n++) {
        if (object->dlpi_phdr[n].p_type != PT_DYNAMIC) continue;
        const ElfW(Dyn) *dynamic =
            (const ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[n].p_vaddr);
        redirect_imports(object, dynamic, DT_JMPREL, DT_PLTRELSZ);
        redirect_imports(object, dynamic, DT_RELA, DT_RELASZ);
    }
    return 1;
}
// NOLINTEND(performance-no-int-to-ptr)

// At once, because a program may allocate on a device before it starts Ferry.
__attribute__((constructor)) static void watch_runtime_heap(void) {
    FERRY_BIND(RTLD_DEFAULT, "malloc", earlier_heap.allocate);
    FERRY_BIND(RTLD_DEFAULT, "free", earlier_heap.release);
    FERRY_BIND(RTLD_DEFAULT, "memcpy", earlier_heap.copy);
    dl_iterate_phdr(watch_runtime, NULL);
}
#endif
