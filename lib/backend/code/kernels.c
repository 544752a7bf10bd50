#include "backend/code/kernels.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include <ferry/impl/work.h>

#include "backend/code/image.h"
#include "base/error.h"
#include "memory/memory.h"
#include "runtime/device.h"

enum { KERNEL_BUCKETS = 509, LIMIT_NOT_ASKED = -1 };

typedef struct known_kernel {
    const ferry_impl_offload_entry *entry;
    struct known_kernel *earlier;
    ferry_space space;
    ferry_impl_binary module;
    const ferry_impl_offload_image *image;
    atomic_int block_limit;
    atomic_bool has_sought_metadata;
    ferry_impl_metadata metadata;
} known_kernel;

// Kept for good, like the modules, so a launch reads the lists without the lock.
static _Atomic(known_kernel *) known_kernels[KERNEL_BUCKETS];
static pthread_mutex_t known_kernels_lock = PTHREAD_MUTEX_INITIALIZER;

static _Atomic(known_kernel *) *bucket_of_kernel(const void *address) {
    return &known_kernels[(uintptr_t)address % KERNEL_BUCKETS];
}

static known_kernel *find_known_kernel(ferry_space space, const void *address) {
    known_kernel *known = *bucket_of_kernel(address);
    while (known && (known->entry->address != address || known->space != space))
        known = known->earlier;
    return known;
}

static bool is_new_kernel(ferry_space space, const ferry_impl_offload_entry *entry) {
    return entry->size == 0 && entry->address && !find_known_kernel(space, entry->address);
}

static ferry_status add_kernels_of(const ferry_impl_binary *module, ferry_space space) {
    const ferry_impl_offload_entry *first = module->descriptor->first_entry;
    const ferry_impl_offload_entry *end = module->descriptor->end_entry;
    size_t count = 0;
    for (const ferry_impl_offload_entry *entry = first; entry < end; entry++)
        count += is_new_kernel(space, entry);
    const ferry_impl_device *device = ferry_impl_device_of(space);
    const ferry_impl_image_target target = {space->kind, device->facts.architecture, device->driver,
                                            device->ordinal};
    const ferry_impl_offload_image *image = NULL;
    if (count == 0 || ferry_impl_choose_image(module, &target, &image) != FERRY_OK) return FERRY_OK;

    known_kernel *next = malloc(count * sizeof *next);
    if (!next) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    for (const ferry_impl_offload_entry *entry = first; entry < end; entry++) {
        if (!is_new_kernel(space, entry)) continue;
        *next = (known_kernel){entry, *bucket_of_kernel(entry->address), space, *module,
                               image, .block_limit = LIMIT_NOT_ASKED};
        *bucket_of_kernel(entry->address) = next++;
    }
    return FERRY_OK; // NOLINT(clang-analyzer-unix.Malloc): `count` is not 0, so a list holds it.
}

// All kernels get their records at once, so that an algorithm of several launches cannot run out of
// memory halfway. `*known` is NULL for a kernel in no image, which libomptarget will report.
static ferry_status know_kernel(ferry_space space, const void *address, known_kernel **known) {
    if ((*known = find_known_kernel(space, address))) return FERRY_OK;
    ferry_impl_binary *modules = NULL;
    int count = 0;
    FERRY_TRY(ferry_impl_list_modules(&modules, &count));
    ferry_status status = FERRY_OK;
    pthread_mutex_lock(&known_kernels_lock);
    for (int m = 0; m < count && status == FERRY_OK; m++)
        status = add_kernels_of(&modules[m], space);
    pthread_mutex_unlock(&known_kernels_lock);
    free(modules);
    *known = find_known_kernel(space, address);
    return status;
}

static ferry_status seek_metadata(known_kernel *kernel) {
    ferry_status status = FERRY_OK;
    pthread_mutex_lock(&known_kernels_lock);
    if (!kernel->has_sought_metadata)
        status =
            ferry_impl_find_metadata(kernel->image->begin, ferry_impl_image_size(kernel->image),
                                     kernel->entry->name, &kernel->metadata);
    kernel->has_sought_metadata = status == FERRY_OK;
    pthread_mutex_unlock(&known_kernels_lock);
    return status;
}

ferry_status ferry_impl_kernel_metadata(ferry_space space, const void *kernel,
                                        const ferry_impl_metadata **metadata) {
    known_kernel *known = NULL;
    FERRY_TRY(know_kernel(space, kernel, &known));
    if (known && !known->has_sought_metadata) FERRY_TRY(seek_metadata(known));
    *metadata = known && known->metadata.overlap > 0 ? &known->metadata : NULL;
    return FERRY_OK;
}

// NULL if libomptarget compiles the module's portable IR itself.
static const void *machine_code_of(const known_kernel *kernel, const ferry_impl_device *device) {
    if (!ferry_impl_describe_image(kernel->image).is_portable) return kernel->image->begin;
    return ferry_impl_substituted_code(&kernel->module,
                                       ferry_impl_sm_number(device->facts.architecture));
}

ferry_status ferry_impl_block_limit(ferry_space space, const void *kernel, uint32_t *threads) {
    const ferry_impl_device *device = ferry_impl_device_of(space);
    *threads = FERRY_IMPL_MAX_BLOCK;
    if (!device->driver || !device->driver->block_limit) return FERRY_OK;
    known_kernel *known = NULL;
    FERRY_TRY(know_kernel(space, kernel, &known));
    if (!known) return FERRY_OK;
    if (known->block_limit == LIMIT_NOT_ASKED) {
        const void *code = machine_code_of(known, device);
        const int limit =
            code ? device->driver->block_limit(device->ordinal, code, known->entry->name) : 0;
        // To answer, the driver loads the code a second time.
        if (code && limit == 0 && ferry_impl_is_nearly_full(space))
            return FERRY_FAIL(FERRY_ERR_NOMEM,
                              "space '%s' has no room to examine its code; destroy some views",
                              space->name);
        known->block_limit = limit;
    }
    *threads = (uint32_t)known->block_limit;
    return FERRY_OK;
}
