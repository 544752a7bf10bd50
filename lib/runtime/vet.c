// Decides which devices can run this process's kernels, before libomptarget finds out by aborting.
#include "runtime/device.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "backend/code/image.h"
#include "backend/openmp/probe.h"
#include "base/environment.h"
#include "base/error.h"

static pthread_mutex_t vetting_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t vetted_load_count;
static ferry_impl_binary *vetted_modules;
static int vetted_module_count;

static ferry_impl_image_target target_of(const ferry_impl_device *device) {
    return (ferry_impl_image_target){device->space.kind, device->facts.architecture, device->driver,
                                     device->ordinal};
}

static ferry_status check_offload_is_enabled(void) {
    const char *policy = ferry_impl_setting("OMP_TARGET_OFFLOAD");
    if (!policy || strcasecmp(policy, "disabled") != 0) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE, "offload is disabled by OMP_TARGET_OFFLOAD; unset it");
}

static ferry_status check_ferry_has_kernels(const ferry_impl_binary *modules, int count,
                                            const ferry_impl_device *device) {
    for (int m = 0; m < count; m++)
        if (modules[m].is_ferry) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "Ferry has no image for %s, as it was built without offload; build it with "
                      "Clang 19 where it finds the GPU's toolkit",
                      device->driver ? device->facts.architecture : "the emulated GPU");
}

static ferry_status check_openmp_has_device(const ferry_impl_device *device) {
    if (device->space.device >= 0) return FERRY_OK;
    const ferry_impl_driver *driver = device->driver;
    void *library = dlopen(driver->unversioned_library, RTLD_LAZY);
    if (!library)
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "libomptarget opens %s, but only %s is installed; make a link of that "
                          "name to it, in a folder on LD_LIBRARY_PATH",
                          driver->unversioned_library, driver->library);
    dlclose(library);
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "libomptarget could not start it; check that no other process holds it or "
                      "all of its memory, and that %s on LD_LIBRARY_PATH is not a toolkit's stub",
                      driver->unversioned_library);
}

static bool is_vetted(const ferry_impl_binary *module) {
    for (int m = 0; m < vetted_module_count; m++)
        if (vetted_modules[m].descriptor == module->descriptor) return true;
    return false;
}

static ferry_status check_device_fits(const ferry_impl_binary *modules, int count,
                                      const ferry_impl_device *device) {
    const ferry_impl_image_target target = target_of(device);
    const ferry_impl_offload_image *image = NULL;
    FERRY_TRY(check_offload_is_enabled());
    FERRY_TRY(check_ferry_has_kernels(modules, count, device));
    // From the last, so that libraries are named before the programs that inherit their flags.
    for (int m = count - 1; m >= 0; m--)
        if (!is_vetted(&modules[m]))
            FERRY_TRY(ferry_impl_choose_image(&modules[m], &target, &image));
    return check_openmp_has_device(device);
}

static const ferry_impl_offload_image *portable_image_for(const ferry_impl_binary *module,
                                                          const ferry_impl_device *device) {
    const ferry_impl_image_target target = target_of(device);
    const ferry_impl_offload_image *image = NULL;
    if (device->problem || ferry_impl_choose_image(module, &target, &image) != FERRY_OK)
        return NULL;
    return ferry_impl_describe_image(image).is_portable ? image : NULL;
}

static void rule_out_architecture(ferry_impl_device_list list, const char *architecture) {
    for (int d = 0; d < list.count; d++)
        if (strcmp(list.devices[d].facts.architecture, architecture) == 0)
            ferry_impl_rule_out(&list.devices[d]);
}

static bool follows_same_architecture(ferry_impl_device_list list, int position) {
    for (int d = 0; d < position; d++)
        if (!list.devices[d].problem && strcmp(list.devices[d].facts.architecture,
                                               list.devices[position].facts.architecture) == 0)
            return true;
    return false;
}

static ferry_status check_room_for_image(const ferry_impl_built_image *built, int position) {
    for (int b = 0; b < position && built[position].sm_number > FERRY_IMPL_NEWEST_SM; b++)
        if (built[b].sm_number > FERRY_IMPL_NEWEST_SM)
            return FERRY_FAIL(FERRY_ERR_SPACE,
                              "a process can use only one architecture after sm_90, and sm_%d came "
                              "first; choose with CUDA_VISIBLE_DEVICES",
                              built[b].sm_number);
    return FERRY_OK;
}

// A module can be registered again only once, so this builds for every GPU at the same time.
static ferry_status build_portable_module(const ferry_impl_binary *module,
                                          ferry_impl_device_list list) {
    ferry_status status = FERRY_OK;
    ferry_impl_built_image built[FERRY_IMPL_MAX_SPACES];
    int count = 0;
    for (int d = 0; d < list.count && status != FERRY_ERR_NOMEM; d++) {
        const ferry_impl_offload_image *image = portable_image_for(module, &list.devices[d]);
        if (!image || follows_same_architecture(list, d)) continue;
        const ferry_impl_image_target target = target_of(&list.devices[d]);
        built[count].source = image;
        built[count].sm_number = ferry_impl_sm_number(target.architecture);
        status = check_room_for_image(built, count);
        if (status == FERRY_OK) status = ferry_impl_build_image(image, &target, &built[count].code);
        if (status == FERRY_OK)
            count++;
        else if (status != FERRY_ERR_NOMEM)
            rule_out_architecture(list, target.architecture);
    }
    if (status != FERRY_ERR_NOMEM &&
        (count == 0 || ferry_impl_substitute_images(module, built, count) == FERRY_OK))
        return FERRY_OK;
    while (count > 0) free(built[--count].code.data);
    return FERRY_ERR_NOMEM;
}

// The IR is left to libomptarget when the module's variables already live on a device, or when its
// own registration, which would undo ours, may be yet to come.
static ferry_status prepare_portable_module(const ferry_impl_binary *module,
                                            ferry_impl_device_list list) {
    bool is_portable = false;
    bool is_in_use = false;
    for (int d = 0; d < list.count; d++) {
        if (!portable_image_for(module, &list.devices[d])) continue;
        is_portable = true;
        is_in_use |= ferry_impl_module_is_in_use(module, list.devices[d].space.device);
    }
    if (!is_portable) return FERRY_OK;
    if (!is_in_use && !ferry_impl_in_library_constructor())
        return build_portable_module(module, list);
    for (int d = 0; d < list.count; d++) {
        const ferry_impl_image_target target = target_of(&list.devices[d]);
        if (portable_image_for(module, &list.devices[d]) &&
            ferry_impl_check_runtime_compiler(&target) != FERRY_OK)
            ferry_impl_rule_out(&list.devices[d]);
    }
    return FERRY_OK;
}

static ferry_status vet_new_modules(void) {
    FERRY_TRY(ferry_impl_match_devices());
    const ferry_impl_device_list list = ferry_impl_survey_devices();
    if (list.count == 0) return FERRY_OK;
    ferry_impl_binary *modules = NULL;
    int count = 0, vetted = 0;
    FERRY_TRY(ferry_impl_list_modules(&modules, &count));
    for (int d = 0; d < list.count; d++) {
        ferry_impl_device *device = &list.devices[d];
        if (!device->problem && check_device_fits(modules, count, device) != FERRY_OK)
            ferry_impl_rule_out(device);
    }
    ferry_status status = FERRY_OK;
    for (int m = 0; m < count; m++) {
        const bool is_new = !is_vetted(&modules[m]);
        if (is_new && status == FERRY_OK) status = prepare_portable_module(&modules[m], list);
        if (!is_new || status == FERRY_OK) modules[vetted++] = modules[m];
    }
    free(vetted_modules);
    vetted_modules = modules;
    vetted_module_count = vetted;
    return status;
}

ferry_status ferry_impl_vet_modules(void) {
    if (ferry_impl_load_count() == vetted_load_count) return FERRY_OK;
    ferry_impl_survey_devices(); // It loads the drivers, which the count must include.
    pthread_mutex_lock(&vetting_lock);
    const uint64_t load_count = ferry_impl_load_count();
    const ferry_status status = load_count != vetted_load_count ? vet_new_modules() : FERRY_OK;
    if (status == FERRY_OK) vetted_load_count = load_count;
    pthread_mutex_unlock(&vetting_lock);
    return status;
}

ferry_status ferry_impl_confirm_device(ferry_impl_device *device) {
    FERRY_TRY(ferry_impl_vet_modules());
    pthread_mutex_lock(&vetting_lock);
    if (!device->problem && !device->is_probed &&
        ferry_impl_run_probe(device->space.device, device->space.kind) != FERRY_OK)
        ferry_impl_rule_out(device);
    device->is_probed = true;
    pthread_mutex_unlock(&vetting_lock);
    return device->problem ? FERRY_FAIL(FERRY_ERR_SPACE, "%s", device->problem) : FERRY_OK;
}
