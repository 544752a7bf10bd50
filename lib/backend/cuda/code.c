// Modules and their kernels. libomptarget does not share its handles, so Ferry loads each image
// for itself.
#include "backend/cuda/cuda.h"
#include "base/error.h"

enum {
    CUDA_NOT_FOUND = 500,
    FUNCTION_MOST_THREADS = 0,
    FUNCTION_STATIC_SHARED = 1,
    FUNCTION_LOCAL_BYTES = 3,
    FUNCTION_REGISTERS = 4,
    FUNCTION_MOST_DYNAMIC_SHARED = 8,
};

static ferry_status load_cuda_module(ferry_space space, const void *code, void **module) {
    const int error = FERRY_IMPL_CU_CALL(space, load_module(module, code));
    if (error == 0 || error == FERRY_IMPL_CU_OUT_OF_MEMORY)
        return ferry_impl_cu_status(space, error, "load the program's code");
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "the NVIDIA driver rejects the code (error %d: %s); update the driver, "
                      "or use a CUDA toolkit that is no newer than it",
                      error, ferry_impl_cu_error_text(error));
}

ferry_status ferry_impl_cu_try_image(ferry_space space, const void *code) {
    void *module = NULL;
    FERRY_TRY(load_cuda_module(space, code, &module));
    (void)FERRY_IMPL_CU_CALL(space, unload_module(module));
    return FERRY_OK;
}

ferry_status ferry_impl_cu_load(ferry_impl_code *code, const void *machine_code) {
    return load_cuda_module(code->space, machine_code, &code->handle);
}

static int describe_cuda_kernel(ferry_impl_kernel *kernel, const char *name) {
    const ferry_impl_cuda_api *cu = &ferry_impl_cu;
    void *function = NULL;
    int error = cu->find_function(&function, kernel->code->handle, name);
    if (error) return error;
    cu->function_attribute(&kernel->most_threads, FUNCTION_MOST_THREADS, function);
    cu->function_attribute(&kernel->registers, FUNCTION_REGISTERS, function);
    cu->function_attribute(&kernel->local_bytes, FUNCTION_LOCAL_BYTES, function);
    cu->function_attribute(&kernel->static_shared_bytes, FUNCTION_STATIC_SHARED, function);
    // This only permits. The driver divides cache and shared memory by what each launch asks for.
    error = cu->set_function_attribute(function, FUNCTION_MOST_DYNAMIC_SHARED,
                                       (int)kernel->code->space->shared_bytes -
                                           kernel->static_shared_bytes);
    if (!error) kernel->handle = function;
    return error;
}

ferry_status ferry_impl_cu_find_kernel(ferry_impl_kernel *kernel, const char *name) {
    const ferry_space space = kernel->code->space;
    const bool has_pushed = ferry_impl_cu_enter(space);
    const int error = describe_cuda_kernel(kernel, name);
    ferry_impl_cu_leave(has_pushed);
    // One that the image lacks is reported when it is launched.
    return ferry_impl_cu_status(space, error == CUDA_NOT_FOUND ? 0 : error, "load a kernel");
}

void *ferry_impl_cu_find_variable(const ferry_impl_code *code, const char *name) {
    void *memory = NULL;
    size_t bytes = 0;
    return FERRY_IMPL_CU_CALL(code->space, find_variable(&memory, &bytes, code->handle, name))
               ? NULL
               : memory;
}

int ferry_impl_cu_resident_blocks(const ferry_impl_kernel *kernel, uint32_t block_size,
                                  uint32_t shared_bytes) {
    int blocks = 0;
    return FERRY_IMPL_CU_CALL(kernel->code->space, resident_blocks(&blocks, kernel->handle,
                                                                   (int)block_size, shared_bytes))
               ? 0
               : blocks;
}
