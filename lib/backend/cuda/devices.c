// The CUDA driver API. Its few declarations are spelled here, so that no toolkit is needed.
#include "backend/backend.h"

#include <stdio.h>

#include "base/error.h"
#include "base/symbols.h"

enum {
    CUDA_NO_DEVICE = 100,
    CUDA_WARP_SIZE = 10,
    CUDA_CLOCK_KHZ = 13,
    CUDA_MULTIPROCESSORS = 16,
    CUDA_PCI_BUS = 33,
    CUDA_PCI_DEVICE = 34,
    CUDA_PCI_DOMAIN = 50,
    CUDA_MAJOR = 75,
    CUDA_MINOR = 76,
    CUDA_POINTER_ORDINAL = 9,
    CUDA_FUNCTION_MAX_THREADS = 0,
    CUDA_SCHEDULE_SPIN = 1,
    CUDA_SCHEDULE_MASK = 7,
};

// Each returns 0 on success. A device handle equals its ordinal.
static struct {
    int (*init)(unsigned flags);
    int (*error_text)(int error, const char **text);
    int (*device_count)(int *count);
    int (*name)(char *name, int capacity, int device);
    int (*attribute)(int *value, int attribute, int device);
    int (*total_memory)(size_t *bytes, int device);
    int (*memory_info)(size_t *free_bytes, size_t *total_bytes);
    int (*pointer_attribute)(void *value, int attribute, const void *pointer);
    int (*context_state)(int device, unsigned *flags, int *active);
    int (*set_context_flags)(int device, unsigned flags);
    int (*retain_context)(void **context, int device);
    int (*release_context)(int device);
    int (*push_context)(void *context);
    int (*pop_context)(void **context);
    int (*load_module)(void **module, const void *image);
    int (*unload_module)(void *module);
    int (*find_function)(void **function, void *module, const char *name);
    int (*function_attribute)(int *value, int attribute, void *function);
} cuda_api;

static unsigned cuda_earlier_schedule[FERRY_IMPL_MAX_SPACES];

static bool cuda_bind(void *library) {
    return FERRY_BIND(library, "cuInit", cuda_api.init) &&
           FERRY_BIND(library, "cuGetErrorString", cuda_api.error_text) &&
           FERRY_BIND(library, "cuDeviceGetCount", cuda_api.device_count) &&
           FERRY_BIND(library, "cuDeviceGetName", cuda_api.name) &&
           FERRY_BIND(library, "cuDeviceGetAttribute", cuda_api.attribute) &&
           FERRY_BIND(library, "cuDeviceTotalMem_v2", cuda_api.total_memory) &&
           FERRY_BIND(library, "cuMemGetInfo_v2", cuda_api.memory_info) &&
           FERRY_BIND(library, "cuPointerGetAttribute", cuda_api.pointer_attribute) &&
           FERRY_BIND(library, "cuDevicePrimaryCtxGetState", cuda_api.context_state) &&
           FERRY_BIND(library, "cuDevicePrimaryCtxSetFlags_v2", cuda_api.set_context_flags) &&
           FERRY_BIND(library, "cuDevicePrimaryCtxRetain", cuda_api.retain_context) &&
           FERRY_BIND(library, "cuDevicePrimaryCtxRelease_v2", cuda_api.release_context) &&
           FERRY_BIND(library, "cuCtxPushCurrent_v2", cuda_api.push_context) &&
           FERRY_BIND(library, "cuCtxPopCurrent_v2", cuda_api.pop_context) &&
           FERRY_BIND(library, "cuModuleLoadData", cuda_api.load_module) &&
           FERRY_BIND(library, "cuModuleUnload", cuda_api.unload_module) &&
           FERRY_BIND(library, "cuModuleGetFunction", cuda_api.find_function) &&
           FERRY_BIND(library, "cuFuncGetAttribute", cuda_api.function_attribute);
}

static const char *cuda_error_text(int error) {
    const char *text = NULL;
    return cuda_api.error_text(error, &text) == 0 && text ? text : "unknown error";
}

static ferry_status cuda_start(int *gpu_count) {
    void *library = dlopen(ferry_impl_cuda_driver.library, RTLD_NOW);
    if (!library)
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "the NVIDIA driver is missing (%s); install it, or start the container "
                          "with access to the GPU",
                          dlerror());
    if (!cuda_bind(library))
        return FERRY_FAIL(FERRY_ERR_SPACE, "the NVIDIA driver is too old (%s); update it",
                          dlerror());
    *gpu_count = 0;
    int error = cuda_api.init(0);
    if (!error) error = cuda_api.device_count(gpu_count);
    if (error && error != CUDA_NO_DEVICE)
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "the NVIDIA driver does not start (error %d: %s); check that nvidia-smi "
                          "works",
                          error, cuda_error_text(error));
    return FERRY_OK;
}

static int cuda_attribute(int ordinal, int attribute) {
    int value = 0;
    return cuda_api.attribute(&value, attribute, ordinal) == 0 ? value : 0;
}

static void cuda_describe(int ordinal, ferry_impl_gpu_facts *facts) {
    cuda_api.name(facts->model, sizeof facts->model, ordinal);
    cuda_api.total_memory(&facts->memory, ordinal);
    snprintf(facts->architecture, sizeof facts->architecture, "sm_%d%d",
             cuda_attribute(ordinal, CUDA_MAJOR), cuda_attribute(ordinal, CUDA_MINOR));
    snprintf(facts->pci, sizeof facts->pci, "%04x:%02x:%02x.0",
             (unsigned)cuda_attribute(ordinal, CUDA_PCI_DOMAIN),
             (unsigned char)cuda_attribute(ordinal, CUDA_PCI_BUS),
             (unsigned char)cuda_attribute(ordinal, CUDA_PCI_DEVICE));
    facts->multiprocessors = cuda_attribute(ordinal, CUDA_MULTIPROCESSORS);
    facts->warp_width = cuda_attribute(ordinal, CUDA_WARP_SIZE);
    facts->clock_mhz = cuda_attribute(ordinal, CUDA_CLOCK_KHZ) / 1000;
}

static int cuda_owner_of(const void *memory) {
    int ordinal = -1;
    return cuda_api.pointer_attribute(&ordinal, CUDA_POINTER_ORDINAL, memory) == 0 ? ordinal : -1;
}

static int cuda_enter_context(int ordinal) {
    void *context = NULL;
    int error = cuda_api.retain_context(&context, ordinal);
    if (error) return error;
    error = cuda_api.push_context(context);
    if (error) cuda_api.release_context(ordinal);
    return error;
}

static void cuda_leave_context(int ordinal) {
    void *context = NULL;
    cuda_api.pop_context(&context);
    cuda_api.release_context(ordinal);
}

static size_t cuda_free_memory(int ordinal) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    if (cuda_enter_context(ordinal) != 0) return 0;
    cuda_api.memory_info(&free_bytes, &total_bytes);
    cuda_leave_context(ordinal);
    return free_bytes;
}

// libomptarget asks for blocking synchronisation, which makes up most of a small launch's time.
static void cuda_set_spin(int ordinal, bool spin) {
    unsigned flags = 0;
    int active = 0;
    if (cuda_api.context_state(ordinal, &flags, &active) != 0) return;
    if (spin) cuda_earlier_schedule[ordinal] = flags & CUDA_SCHEDULE_MASK;
    const unsigned schedule = spin ? CUDA_SCHEDULE_SPIN : cuda_earlier_schedule[ordinal];
    // The state may hold flags that the driver sets by itself and refuses to be given.
    if (cuda_api.set_context_flags(ordinal, (flags & ~(unsigned)CUDA_SCHEDULE_MASK) | schedule))
        cuda_api.set_context_flags(ordinal, schedule);
}

static ferry_status cuda_try_image(int ordinal, const void *image) {
    void *module = NULL;
    int error = cuda_enter_context(ordinal);
    if (!error) {
        error = cuda_api.load_module(&module, image);
        if (!error) cuda_api.unload_module(module);
        cuda_leave_context(ordinal);
    }
    if (error)
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "the NVIDIA driver rejects the code (error %d: %s); update the driver, "
                          "or use a CUDA toolkit that is no newer than it",
                          error, cuda_error_text(error));
    return FERRY_OK;
}

// libomptarget does not share its handles, so this loads the image a second time.
static int cuda_block_limit(int ordinal, const void *image, const char *kernel) {
    void *module = NULL, *function = NULL;
    int threads = 0;
    if (cuda_enter_context(ordinal) != 0) return 0;
    if (cuda_api.load_module(&module, image) == 0) {
        if (cuda_api.find_function(&function, module, kernel) == 0)
            cuda_api.function_attribute(&threads, CUDA_FUNCTION_MAX_THREADS, function);
        cuda_api.unload_module(module);
    }
    cuda_leave_context(ordinal);
    return threads;
}

const ferry_impl_driver ferry_impl_cuda_driver = {
    .kind = FERRY_IMPL_NVIDIA,
    .vendor = "nvidia",
    .library = "libcuda.so.1",
    .unversioned_library = "libcuda.so",
    .visibility_variable = "CUDA_VISIBLE_DEVICES",
    .start = cuda_start,
    .describe = cuda_describe,
    .owner_of = cuda_owner_of,
    .free_memory = cuda_free_memory,
    .set_spin = cuda_set_spin,
    .try_image = cuda_try_image,
    .block_limit = cuda_block_limit,
};
