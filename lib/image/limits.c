// How large a block of one kernel may be. Clang 19 drops the launch bounds of a bare kernel, so its
// registers decide, and libomptarget aborts on a block that is too large.
#include <pthread.h>
#include <stdlib.h>

#include <ferry/impl/work.h>

#include "image/image.h"
#include "space/device.h"

typedef struct known_limit {
    struct known_limit *earlier;
    const void *kernel;
    ferry_space space;
    int threads;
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

static int ask_driver_for_limit(const ferry_impl_device *device, const void *kernel) {
    ferry_impl_module *modules = NULL;
    int count = 0, threads = 0;
    if (ferry_impl_list_modules(&modules, &count) != FERRY_OK) return 0;
    for (int m = 0; m < count && threads == 0; m++) {
        const char *name = name_of_kernel(&modules[m], kernel);
        const void *code = name ? machine_code(&modules[m], device) : NULL;
        if (code) threads = device->driver->block_limit(device->ordinal, code, name);
    }
    free(modules);
    return threads;
}

int ferry_impl_block_limit(ferry_space space, const void *kernel) {
    const ferry_impl_device *device = ferry_impl_device_of(space);
    if (!device->driver || !device->driver->block_limit) return FERRY_IMPL_MAX_BLOCK;

    pthread_mutex_lock(&known_limits_lock);
    known_limit *known = known_limits;
    while (known && (known->kernel != kernel || known->space != space)) known = known->earlier;
    const int threads = known ? known->threads : ask_driver_for_limit(device, kernel);
    if (!known && (known = malloc(sizeof *known))) {
        *known = (known_limit){known_limits, kernel, space, threads};
        known_limits = known;
    }
    pthread_mutex_unlock(&known_limits_lock);
    return threads;
}
