// How large a block of one kernel may be. Clang 19 drops the launch bounds of a bare kernel, so its
// registers decide, and libomptarget aborts on a block that is too large.
#include <pthread.h>
#include <stdlib.h>

#include <ferry/impl/work.h>

#include "image/image.h"
#include "memory/memory.h"
#include "runtime/error.h"
#include "space/device.h"

typedef struct known_limit {
    struct known_limit *earlier;
    const void *kernel;
    ferry_space space;
    uint32_t threads;
} known_limit;

static pthread_mutex_t known_limits_lock = PTHREAD_MUTEX_INITIALIZER;
static known_limit *known_limits; // Kept for good, like the modules.

static const char *name_of_kernel(const ferry_impl_module *module, const void *kernel) {
    for (const ferry_impl_offload_entry *entry = module->descriptor->first_entry;
         entry < module->descriptor->end_entry; entry++)
        if (entry->address == kernel) return entry->name;
    return NULL;
}

// NULL if libomptarget compiles the module's portable IR itself.
static const void *machine_code(const ferry_impl_module *module, const ferry_impl_device *device) {
    const ferry_impl_image_target target = {device->space.kind, device->facts.architecture,
                                            device->driver, device->ordinal};
    const ferry_impl_offload_image *image = NULL;
    if (ferry_impl_choose_image(module, &target, &image) != FERRY_OK) return NULL;
    if (!ferry_impl_describe_image(image).is_portable) return image->begin;
    return ferry_impl_substituted_code(module, ferry_impl_sm_number(target.architecture));
}

static ferry_status ask_driver_for_limit(const ferry_impl_device *device, const void *kernel,
                                         uint32_t *threads) {
    ferry_impl_module *modules = NULL;
    int count = 0;
    bool has_asked = false;
    FERRY_TRY(ferry_impl_list_modules(&modules, &count));
    for (int m = 0; m < count && *threads == 0; m++) {
        const char *name = name_of_kernel(&modules[m], kernel);
        const void *code = name ? machine_code(&modules[m], device) : NULL;
        if (code) *threads = (uint32_t)device->driver->block_limit(device->ordinal, code, name);
        has_asked |= code != NULL;
    }
    free(modules);
    // To answer, the driver loads the code a second time.
    if (has_asked && *threads == 0 && ferry_impl_is_nearly_full(&device->space))
        return FERRY_FAIL(FERRY_ERR_NOMEM,
                          "space '%s' has no room to examine its code; destroy some views",
                          device->space.name);
    return FERRY_OK;
}

ferry_status ferry_impl_block_limit(ferry_space space, const void *kernel, uint32_t *threads) {
    const ferry_impl_device *device = ferry_impl_device_of(space);
    *threads = FERRY_IMPL_MAX_BLOCK;
    if (!device->driver || !device->driver->block_limit) return FERRY_OK;
    pthread_mutex_lock(&known_limits_lock);
    known_limit *known = known_limits;
    while (known && (known->kernel != kernel || known->space != space)) known = known->earlier;
    *threads = known ? known->threads : 0;
    const ferry_status status = known ? FERRY_OK : ask_driver_for_limit(device, kernel, threads);
    if (status == FERRY_OK && !known && (known = malloc(sizeof *known))) {
        *known = (known_limit){known_limits, kernel, space, *threads};
        known_limits = known;
    }
    pthread_mutex_unlock(&known_limits_lock);
    return status;
}
