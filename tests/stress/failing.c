#include "stress/failing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "abi/offload.h"
#include "backend/cuda/driver.h"
#include "backend/emulated/memory.h"

enum { MOST_BLOCKS = 1 << 14, MOST_FILES = 256 };

static atomic_bool is_armed, fails_for_good, has_failed;
static _Atomic int64_t allocations_left, mappings_left = INT64_MAX;

static void intercept_cuda_driver(void);

void fail_allocations(int64_t granted, bool stays_full) {
    intercept_cuda_driver();
    allocations_left = granted;
    fails_for_good = stays_full;
    has_failed = false;
    is_armed = true;
}

bool stop_failing(void) {
    is_armed = false;
    return has_failed;
}

void fail_mappings(int64_t granted) { mappings_left = granted < 0 ? INT64_MAX : granted; }

static bool must_fail(void) {
    if (!is_armed) return false;
    const int64_t left = allocations_left--;
    if (left > 0 || (left < 0 && !fails_for_good)) return false;
    errno = ENOMEM;
    return has_failed = true;
}

// Addresses are kept inverted, or LeakSanitizer would take every block for reachable.
static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;
static uintptr_t blocks[MOST_BLOCKS];
static int block_count;

static void *remember(void *block) {
    pthread_mutex_lock(&blocks_lock);
    if (block_count == MOST_BLOCKS) abort();
    if (block) blocks[block_count++] = ~(uintptr_t)block;
    pthread_mutex_unlock(&blocks_lock);
    return block;
}

static void *forget(void *block) {
    pthread_mutex_lock(&blocks_lock);
    int n = block_count - 1;
    while (n >= 0 && blocks[n] != ~(uintptr_t)block) n--;
    if (n >= 0) blocks[n] = blocks[--block_count];
    pthread_mutex_unlock(&blocks_lock);
    return block;
}

int64_t resources_held(void) {
    pthread_mutex_lock(&blocks_lock);
    int64_t count = block_count;
    pthread_mutex_unlock(&blocks_lock);
    for (int file = 0; file < MOST_FILES; file++) count += fcntl(file, F_GETFD) >= 0;
    return count;
}

enum { CUDA_HAS_NO_MEMORY = 2 };
static ferry_impl_cuda_api real_cuda;

static int allocate_by_cuda(int (*allocate)(void **, size_t), void **block, size_t size) {
    const int error = must_fail() ? CUDA_HAS_NO_MEMORY : allocate(block, size);
    if (!error) remember(*block);
    return error;
}

static int allocate_on_gpu(void **block, size_t size) {
    return allocate_by_cuda(real_cuda.allocate, block, size);
}

static int allocate_pinned_for_gpu(void **block, size_t size) {
    return allocate_by_cuda(real_cuda.allocate_host, block, size);
}

static int release_on_gpu(void *block) { return real_cuda.release(forget(block)); }

static int release_pinned_for_gpu(void *block) { return real_cuda.release_host(forget(block)); }

// Does nothing until the library has loaded the driver.
static void intercept_cuda_driver(void) {
    if (real_cuda.allocate || !ferry_impl_cu.allocate) return;
    real_cuda = ferry_impl_cu;
    ferry_impl_cu.allocate = allocate_on_gpu;
    ferry_impl_cu.allocate_host = allocate_pinned_for_gpu;
    ferry_impl_cu.release = release_on_gpu;
    ferry_impl_cu.release_host = release_pinned_for_gpu;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.

// Declares the real function, and opens its replacement. CMakeLists.txt finds the names here.
#define WRAP(name, result, ...)     \
    __typeof__(name) __real_##name; \
    __attribute__((visibility("default"))) result __wrap_##name(__VA_ARGS__)

WRAP(malloc, void *, size_t size) { return must_fail() ? NULL : remember(__real_malloc(size)); }

WRAP(calloc, void *, size_t count, size_t size) {
    return must_fail() ? NULL : remember(__real_calloc(count, size));
}

WRAP(realloc, void *, void *block, size_t size) {
    return must_fail() ? NULL : remember(__real_realloc(forget(block), size));
}

WRAP(reallocarray, void *, void *block, size_t count, size_t size) {
    return must_fail() ? NULL : remember(__real_reallocarray(forget(block), count, size));
}

WRAP(posix_memalign, int, void **block, size_t alignment, size_t size) {
    const int error = must_fail() ? ENOMEM : __real_posix_memalign(block, alignment, size);
    if (!error) remember(*block);
    return error;
}

WRAP(strdup, char *, const char *text) {
    return must_fail() ? NULL : remember(__real_strdup(text));
}

WRAP(vasprintf, int, char **text, const char *format, va_list arguments) {
    const int length = must_fail() ? -1 : __real_vasprintf(text, format, arguments);
    if (length >= 0) remember(*text);
    return length;
}

WRAP(free, void, void *block) { __real_free(forget(block)); }

WRAP(open_memstream, FILE *, char **text, size_t *length) {
    return must_fail() ? NULL : __real_open_memstream(text, length);
}

WRAP(fopen, FILE *, const char *path, const char *mode) {
    return must_fail() ? NULL : __real_fopen(path, mode);
}

WRAP(fdopen, FILE *, int descriptor, const char *mode) {
    return must_fail() ? NULL : __real_fdopen(descriptor, mode);
}

WRAP(opendir, DIR *, const char *path) { return must_fail() ? NULL : __real_opendir(path); }

WRAP(fdopendir, DIR *, int descriptor) { return must_fail() ? NULL : __real_fdopendir(descriptor); }

WRAP(tsearch, void *, const void *key, void **root, int (*compare)(const void *, const void *)) {
    return must_fail() ? NULL : __real_tsearch(key, root, compare);
}

WRAP(pthread_create, int, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*start)(void *), void *argument) {
    return must_fail() ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
}

WRAP(mmap, void *, void *place, size_t size, int protection, int flags, int file, off_t offset) {
    if (mappings_left-- <= 0) return errno = ENOMEM, MAP_FAILED;
    return __real_mmap(place, size, protection, flags, file, offset);
}

#ifdef FERRY_IMPL_HAVE_EMULATED
WRAP(ferry_impl_emulated_allocate, void *, size_t size, int device) {
    return must_fail() ? NULL : remember(__real_ferry_impl_emulated_allocate(size, device));
}

WRAP(ferry_impl_emulated_release, void, void *block, size_t size) {
    __real_ferry_impl_emulated_release(forget(block), size);
}
#endif

static ferry_impl_offload_api real_offload, failing_offload;

static void *allocate_on_device(size_t size, int device) {
    return must_fail() ? NULL : remember(real_offload.allocate(size, device));
}

static void *allocate_pinned(size_t size, int device) {
    return must_fail() ? NULL : remember(real_offload.allocate_pinned(size, device));
}

static void release_on_device(void *block, int device) {
    real_offload.release(forget(block), device);
}

static void release_pinned(void *block, int device) {
    real_offload.release_pinned(forget(block), device);
}

// The first call comes from ferry_init, before there are other threads.
WRAP(ferry_impl_offload, const ferry_impl_offload_api *, void) {
    const ferry_impl_offload_api *offload = __real_ferry_impl_offload();
    if (offload && !real_offload.allocate) {
        real_offload = failing_offload = *offload;
        failing_offload.allocate = allocate_on_device;
        failing_offload.allocate_pinned = allocate_pinned;
        failing_offload.release = release_on_device;
        failing_offload.release_pinned = release_pinned;
    }
    return offload ? &failing_offload : NULL;
}

// NOLINTEND(bugprone-reserved-identifier)
