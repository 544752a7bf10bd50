#include "backend/cuda/driver.h"

#include "base/error.h"
#include "base/symbols.h"

enum {
    CUDA_NO_DEVICE = 100,
    CUDA_ILLEGAL_ADDRESS = 700,
    CUDA_OUT_OF_RESOURCES = 701,
    CUDA_ASSERTION = 710,
    CUDA_STACK_ERROR = 714,
    CUDA_LAUNCH_FAILED = 719,
    CUDA_COOPERATIVE_TOO_LARGE = 720,
};

ferry_impl_cuda_api ferry_impl_cu;
static _Atomic(void *) cuda_contexts[FERRY_IMPL_MAX_SPACES];

#define CUDA_FUNCTION(member, name) {name, offsetof(ferry_impl_cuda_api, member)}
static const struct {
    const char *name;
    size_t offset;
} cuda_functions[] = {
    CUDA_FUNCTION(init, "cuInit"),
    CUDA_FUNCTION(error_text, "cuGetErrorString"),
    CUDA_FUNCTION(device_count, "cuDeviceGetCount"),
    CUDA_FUNCTION(name, "cuDeviceGetName"),
    CUDA_FUNCTION(attribute, "cuDeviceGetAttribute"),
    CUDA_FUNCTION(total_memory, "cuDeviceTotalMem_v2"),
    CUDA_FUNCTION(memory_info, "cuMemGetInfo_v2"),
    CUDA_FUNCTION(pointer_attribute, "cuPointerGetAttribute"),
    CUDA_FUNCTION(context_state, "cuDevicePrimaryCtxGetState"),
    CUDA_FUNCTION(set_context_flags, "cuDevicePrimaryCtxSetFlags_v2"),
    CUDA_FUNCTION(retain_context, "cuDevicePrimaryCtxRetain"),
    CUDA_FUNCTION(release_context, "cuDevicePrimaryCtxRelease_v2"),
    CUDA_FUNCTION(wait_for_context, "cuCtxSynchronize"),
    CUDA_FUNCTION(current_context, "cuCtxGetCurrent"),
    CUDA_FUNCTION(push_context, "cuCtxPushCurrent_v2"),
    CUDA_FUNCTION(pop_context, "cuCtxPopCurrent_v2"),
    CUDA_FUNCTION(get_limit, "cuCtxGetLimit"),
    CUDA_FUNCTION(set_limit, "cuCtxSetLimit"),
    CUDA_FUNCTION(allocate, "cuMemAlloc_v2"),
    CUDA_FUNCTION(release, "cuMemFree_v2"),
    CUDA_FUNCTION(allocate_host, "cuMemAllocHost_v2"),
    CUDA_FUNCTION(release_host, "cuMemFreeHost"),
    CUDA_FUNCTION(copy_rows, "cuMemcpy2DAsync_v2"),
    CUDA_FUNCTION(copy, "cuMemcpyAsync"),
    CUDA_FUNCTION(fill, "cuMemsetD8Async"),
    CUDA_FUNCTION(load_module, "cuModuleLoadData"),
    CUDA_FUNCTION(unload_module, "cuModuleUnload"),
    CUDA_FUNCTION(find_function, "cuModuleGetFunction"),
    CUDA_FUNCTION(find_variable, "cuModuleGetGlobal_v2"),
    CUDA_FUNCTION(function_attribute, "cuFuncGetAttribute"),
    CUDA_FUNCTION(set_function_attribute, "cuFuncSetAttribute"),
    CUDA_FUNCTION(resident_blocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor"),
    CUDA_FUNCTION(launch, "cuLaunchKernelEx"),
    CUDA_FUNCTION(create_stream, "cuStreamCreate"),
    CUDA_FUNCTION(destroy_stream, "cuStreamDestroy_v2"),
    CUDA_FUNCTION(stream_context, "cuStreamGetCtx"),
    CUDA_FUNCTION(capture_status, "cuStreamIsCapturing"),
    CUDA_FUNCTION(query_stream, "cuStreamQuery"),
    CUDA_FUNCTION(wait_for_stream, "cuStreamSynchronize"),
    CUDA_FUNCTION(write_word, "cuStreamWriteValue32_v2"),
    CUDA_FUNCTION(follow_event, "cuStreamWaitEvent"),
    CUDA_FUNCTION(create_event, "cuEventCreate"),
    CUDA_FUNCTION(destroy_event, "cuEventDestroy_v2"),
    CUDA_FUNCTION(record_event, "cuEventRecord"),
    CUDA_FUNCTION(query_event, "cuEventQuery"),
    CUDA_FUNCTION(wait_for_event, "cuEventSynchronize"),
    CUDA_FUNCTION(elapsed_time, "cuEventElapsedTime"),
    CUDA_FUNCTION(create_graph, "cuGraphCreate"),
    CUDA_FUNCTION(destroy_graph, "cuGraphDestroy"),
    CUDA_FUNCTION(add_node, "cuGraphAddKernelNode"),
    CUDA_FUNCTION(instantiate, "cuGraphInstantiateWithFlags"),
    CUDA_FUNCTION(update_node, "cuGraphExecKernelNodeSetParams"),
    CUDA_FUNCTION(launch_graph, "cuGraphLaunch"),
    CUDA_FUNCTION(destroy_executable, "cuGraphExecDestroy"),
};

const char *ferry_impl_cu_error_text(int error) {
    const char *text = NULL;
    return ferry_impl_cu.error_text(error, &text) == 0 && text ? text : "unknown error";
}

ferry_status ferry_impl_cu_bind(void) {
    void *library = dlopen(FERRY_IMPL_CUDA_LIBRARY, RTLD_NOW);
    if (!library)
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "the NVIDIA driver is missing (%s); install it, or start the container "
                          "with access to the GPU",
                          dlerror());
    for (size_t f = 0; f < sizeof cuda_functions / sizeof cuda_functions[0]; f++)
        if (!ferry_impl_bind_symbol(library, cuda_functions[f].name,
                                    (char *)&ferry_impl_cu + cuda_functions[f].offset))
            return FERRY_FAIL(FERRY_ERR_SPACE, "the NVIDIA driver is too old (%s); update it",
                              dlerror());
    FERRY_BIND(library, "cuGraphAddDependencies_v2", ferry_impl_cu.add_edges);
    return FERRY_OK;
}

ferry_status ferry_impl_cu_start(int *gpu_count) {
    FERRY_TRY(ferry_impl_cu_bind());
    *gpu_count = 0;
    int error = ferry_impl_cu.init(0);
    if (!error) error = ferry_impl_cu.device_count(gpu_count);
    if (error && error != CUDA_NO_DEVICE)
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "the NVIDIA driver does not start (error %d: %s); check that nvidia-smi "
                          "works",
                          error, ferry_impl_cu_error_text(error));
    return FERRY_OK;
}

static bool is_kernel_fault(int error) {
    return error == CUDA_ILLEGAL_ADDRESS || error == CUDA_ASSERTION ||
           (error >= CUDA_STACK_ERROR && error <= CUDA_LAUNCH_FAILED);
}

ferry_status ferry_impl_cu_failure(ferry_space space, int error, const char *doing) {
    const char *text = ferry_impl_cu_error_text(error);
    if (error == FERRY_IMPL_CU_OUT_OF_MEMORY)
        return FERRY_FAIL(FERRY_ERR_NOMEM, "space '%s' has no room to %s; destroy some views",
                          space->name, doing);
    if (is_kernel_fault(error))
        return FERRY_FAIL(
            FERRY_ERR_DEVICE,
            "a kernel failed on '%s' (CUDA error %d: %s), and this process cannot use "
            "that GPU again; compile with -DFERRY_CHECKED to find a wrong index",
            space->name, error, text);
    const bool is_limit = error == CUDA_OUT_OF_RESOURCES || error == CUDA_COOPERATIVE_TOO_LARGE;
    return FERRY_FAIL(is_limit ? FERRY_ERR_LIMIT : FERRY_ERR_ARGUMENT,
                      "the driver of '%s' refuses to %s (CUDA error %d: %s)", space->name, doing,
                      error, text);
}

// The reference is never returned, because Ferry's code and streams stay in the context.
void *ferry_impl_cu_context(ferry_space space) {
    void *context = cuda_contexts[space->index];
    if (!context && ferry_impl_cu.retain_context(&context, space->ordinal) == 0)
        cuda_contexts[space->index] = context;
    return context;
}

// Without a context, the call that follows reports the error.
bool ferry_impl_cu_enter(ferry_space space) {
    void *wanted = ferry_impl_cu_context(space), *current = NULL;
    ferry_impl_cu.current_context(&current);
    return current != wanted && ferry_impl_cu.push_context(wanted) == 0;
}

void ferry_impl_cu_leave(bool has_pushed) {
    void *context = NULL;
    if (has_pushed) ferry_impl_cu.pop_context(&context);
}

// These two run before Ferry starts, and must not be the ones to load the driver.
static bool bind_if_loaded(const char *name, void *function) {
    void *library = dlopen(FERRY_IMPL_CUDA_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return (void)dlerror(), false;
    const bool is_bound = ferry_impl_bind_symbol(library, name, function);
    dlclose(library);
    return is_bound;
}

void *ferry_impl_cu_save_context(void) {
    int (*get)(void **) = NULL;
    void *context = NULL;
    return bind_if_loaded("cuCtxGetCurrent", (void *)&get) && get(&context) == 0 ? context : NULL;
}

void ferry_impl_cu_restore_context(void *context) {
    int (*set)(void *) = NULL;
    if (ferry_impl_cu_save_context() != context && bind_if_loaded("cuCtxSetCurrent", (void *)&set))
        set(context);
}
