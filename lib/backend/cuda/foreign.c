// Waiting for work that other libraries have given NVIDIA's GPUs.
#include <pthread.h>

#include "backend/cuda/cuda.h"

enum { POINTER_MEMORY_TYPE = 2, MEMORY_OF_HOST = 1 };

static bool has_cuda_driver;

static void look_for_cuda_driver(void) { has_cuda_driver = ferry_impl_cu_bind() == FERRY_OK; }

ferry_status ferry_impl_cu_wait_for_device(ferry_space space) {
    return ferry_impl_cu_status(space, FERRY_IMPL_CU_CALL(space, wait_for_context()),
                                "wait for the GPU");
}

bool ferry_impl_cu_is_captured(const ferry_impl_device_stream *stream) {
    int status = 0;
    return FERRY_IMPL_CU_CALL(stream->space, capture_status(stream->native, &status)) == 0 &&
           status != 0;
}

// The question fails at once if nobody has started the driver.
bool ferry_impl_cu_has_pinned(const void *memory) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_cuda_driver);
    unsigned type = 0;
    return has_cuda_driver &&
           ferry_impl_cu.pointer_attribute(&type, POINTER_MEMORY_TYPE, memory) == 0 &&
           type == MEMORY_OF_HOST;
}

static void wait_if_active(int device) {
    unsigned flags = 0;
    int is_active = 0;
    void *context = NULL;
    if (ferry_impl_cu.context_state(device, &flags, &is_active) != 0 || !is_active ||
        ferry_impl_cu.retain_context(&context, device) != 0)
        return;
    if (ferry_impl_cu.push_context(context) == 0) {
        (void)ferry_impl_cu.wait_for_context();
        ferry_impl_cu.pop_context(&context);
    }
    ferry_impl_cu.release_context(device);
}

// A fault stays in its context, for whoever caused it.
void ferry_impl_cu_wait_for_active_devices(void) {
    int count = 0;
    if (!has_cuda_driver || ferry_impl_cu.device_count(&count) != 0) return;
    for (int device = 0; device < count; device++) wait_if_active(device);
}
