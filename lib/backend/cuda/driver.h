// The CUDA driver API. Its few declarations are spelled here, so that no toolkit is needed.
#ifndef FERRY_LIB_BACKEND_CUDA_DRIVER_H
#define FERRY_LIB_BACKEND_CUDA_DRIVER_H

#include "backend/backend.h"

#define FERRY_IMPL_CUDA_LIBRARY "libcuda.so.1"

enum { FERRY_IMPL_CU_OUT_OF_MEMORY = 2, FERRY_IMPL_CU_NOT_READY = 600 };

// CUlaunchAttribute, for the attributes whose value is an int.
typedef struct {
    int id;
    _Alignas(8) int value;
    char padding[60];
} ferry_impl_cu_attribute;

// CUlaunchConfig.
typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
    const ferry_impl_cu_attribute *attributes;
    unsigned attribute_count;
} ferry_impl_cu_launch;

// CUDA_KERNEL_NODE_PARAMS_v1.
typedef struct {
    void *function;
    unsigned grid[3], block[3], shared_bytes;
    void **parameters, **extra;
} ferry_impl_cu_node;

// CUDA_MEMCPY2D_v2.
typedef struct {
    struct {
        size_t x, y;
        int memory_type;
        const void *host, *device, *array;
        size_t pitch;
    } from, to;
    size_t bytes, count;
} ferry_impl_cu_rows;

// CUgraphEdgeData.
typedef struct {
    unsigned char from_port, to_port, type, reserved[5];
} ferry_impl_cu_edge;

// Each returns 0 on success. A device handle equals its ordinal, and a device's address is a
// pointer.
typedef struct {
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
    int (*wait_for_context)(void);
    int (*current_context)(void **context);
    int (*push_context)(void *context);
    int (*pop_context)(void **context);
    int (*get_limit)(size_t *value, int limit);
    int (*set_limit)(int limit, size_t value);

    int (*allocate)(void **memory, size_t bytes);
    int (*release)(void *memory);
    int (*allocate_host)(void **memory, size_t bytes);
    int (*release_host)(void *memory);
    int (*copy_rows)(const ferry_impl_cu_rows *rows, void *stream);
    int (*copy)(void *to, const void *from, size_t bytes, void *stream);
    int (*fill)(void *memory, unsigned char value, size_t bytes, void *stream);

    int (*load_module)(void **module, const void *image);
    int (*unload_module)(void *module);
    int (*find_function)(void **function, void *module, const char *name);
    int (*find_variable)(void **memory, size_t *bytes, void *module, const char *name);
    int (*function_attribute)(int *value, int attribute, void *function);
    int (*set_function_attribute)(void *function, int attribute, int value);
    int (*resident_blocks)(int *blocks, void *function, int block_size, size_t shared_bytes);
    int (*launch)(const ferry_impl_cu_launch *launch, void *function, void **parameters,
                  void **extra);

    int (*create_stream)(void **stream, unsigned flags);
    int (*destroy_stream)(void *stream);
    int (*stream_context)(void *stream, void **context);
    int (*capture_status)(void *stream, int *status);
    int (*query_stream)(void *stream);
    int (*wait_for_stream)(void *stream);
    int (*write_word)(void *stream, volatile uint32_t *address, uint32_t value, unsigned flags);
    int (*follow_event)(void *stream, void *event, unsigned flags);
    int (*create_event)(void **event, unsigned flags);
    int (*destroy_event)(void *event);
    int (*record_event)(void *event, void *stream);
    int (*query_event)(void *event);
    int (*wait_for_event)(void *event);
    int (*elapsed_time)(float *milliseconds, void *earlier, void *later);

    int (*create_graph)(void **graph, unsigned flags);
    int (*destroy_graph)(void *graph);
    int (*add_node)(void **node, void *graph, void *const *after, size_t count,
                    const ferry_impl_cu_node *kernel);
    // NULL before CUDA 12.3.
    int (*add_edges)(void *graph, void *const *from, void *const *to,
                     const ferry_impl_cu_edge *edges, size_t count);
    int (*instantiate)(void **executable, void *graph, unsigned long long flags);
    int (*update_node)(void *executable, void *node, const ferry_impl_cu_node *kernel);
    int (*launch_graph)(void *executable, void *stream);
    int (*destroy_executable)(void *executable);
} ferry_impl_cuda_api;

extern __attribute__((visibility("hidden"))) ferry_impl_cuda_api ferry_impl_cu;

// The first opens the driver, and fills the table above. The second also starts it.
ferry_status ferry_impl_cu_bind(void);
ferry_status ferry_impl_cu_start(int *gpu_count);

const char *ferry_impl_cu_error_text(int error);

// The status and message for what the driver returned, which may be 0.
ferry_status ferry_impl_cu_failure(ferry_space space, int error, const char *doing);
static inline ferry_status ferry_impl_cu_status(ferry_space space, int error, const char *doing) {
    return error ? ferry_impl_cu_failure(space, error, doing) : FERRY_OK;
}

// The device's primary context, which the CUDA runtime and libomptarget use too; or NULL.
void *ferry_impl_cu_context(ferry_space space);

// Makes that context the thread's until the second call, which takes the result of the first.
bool ferry_impl_cu_enter(ferry_space space);
void ferry_impl_cu_leave(bool has_pushed);

// Evaluates a call of the driver in the space's context.
#define FERRY_IMPL_CU_CALL(space, call)                      \
    (__extension__({                                         \
        const bool has_pushed_ = ferry_impl_cu_enter(space); \
        const int error_ = ferry_impl_cu.call;               \
        ferry_impl_cu_leave(has_pushed_);                    \
        error_;                                              \
    }))

void *ferry_impl_cu_save_context(void);
void ferry_impl_cu_restore_context(void *context);

#endif
