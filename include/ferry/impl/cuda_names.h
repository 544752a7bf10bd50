// CUDA's runtime calls, for <ferry/cuda.h> and for ferry-nvcc. docs/cuda.md describes them.
#ifndef FERRY_IMPL_CUDA_NAMES_H
#define FERRY_IMPL_CUDA_NAMES_H

#include <ferry/impl/cuda_runtime.h>

typedef ferry_impl_cuda_error cudaError_t;
typedef struct cudaDeviceProp cudaDeviceProp;
typedef ferry_impl_cuda_stream *cudaStream_t;
typedef ferry_impl_cuda_event *cudaEvent_t;
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t error, void *data);

typedef enum cudaMemcpyKind {
    cudaMemcpyHostToHost = 0,
    cudaMemcpyHostToDevice = FERRY_IMPL_CUDA_TO_DEVICE,
    cudaMemcpyDeviceToHost = FERRY_IMPL_CUDA_FROM_DEVICE,
    cudaMemcpyDeviceToDevice = FERRY_IMPL_CUDA_TO_DEVICE | FERRY_IMPL_CUDA_FROM_DEVICE,
    cudaMemcpyDefault = FERRY_IMPL_CUDA_INFERRED,
} cudaMemcpyKind;

// Of these flags only cudaStreamNonBlocking changes anything.
enum { cudaStreamDefault, cudaStreamNonBlocking = FERRY_IMPL_CUDA_NON_BLOCKING };
enum { cudaEventDefault, cudaEventBlockingSync, cudaEventDisableTiming };
enum {
    cudaHostAllocDefault,
    cudaHostAllocPortable,
    cudaHostAllocMapped,
    cudaHostAllocWriteCombined = 4,
};

// NOLINTNEXTLINE(performance-no-int-to-ptr)
#define cudaStreamLegacy ((cudaStream_t)(uintptr_t)FERRY_IMPL_CUDA_LEGACY_STREAM)
#define cudaStreamPerThread cudaStreamLegacy

FERRY_IMPL_INLINE cudaStream_t ferry_impl_cuda_stream_of(cudaStream_t stream) {
#if defined(FERRY_IMPL_NVCC)
    if (!stream) return cudaStreamLegacy;
#endif
    return stream;
}

FERRY_IMPL_INLINE ferry_impl_cuda_rows ferry_impl_cuda_rows_of(void *to, size_t to_pitch,
                                                               const void *from, size_t from_pitch,
                                                               size_t bytes, size_t count) {
    const ferry_impl_cuda_rows rows = {to, to_pitch, from, from_pitch, bytes, count};
    return rows;
}

FERRY_IMPL_INLINE ferry_impl_cuda_symbol ferry_impl_cuda_symbol_of(void *variable, size_t size,
                                                                   size_t offset, size_t bytes) {
    const ferry_impl_cuda_symbol symbol = {variable, size, offset, bytes};
    return symbol;
}

// A default argument. C gets the common ones from the macros at the end.
#ifdef __cplusplus
#define FERRY_IMPL_CUDA_OR(value) = value
#else
#define FERRY_IMPL_CUDA_OR(value)
#endif
#define FERRY_IMPL_CUDA_CALL static inline FERRY_IMPL_UNUSED cudaError_t
#define FERRY_IMPL_CUDA_ANY_STREAM cudaStream_t stream FERRY_IMPL_CUDA_OR(NULL)

FERRY_IMPL_CUDA_CALL cudaGetLastError(void) { return ferry_impl_cuda_last_error(true); }
FERRY_IMPL_CUDA_CALL cudaPeekAtLastError(void) { return ferry_impl_cuda_last_error(false); }
FERRY_IMPL_INLINE const char *cudaGetErrorName(cudaError_t error) {
    return ferry_impl_cuda_error_name(error);
}
FERRY_IMPL_INLINE const char *cudaGetErrorString(cudaError_t error) {
    return ferry_impl_cuda_error_text(error);
}

// Devices.
FERRY_IMPL_CUDA_CALL cudaGetDeviceCount(int *count) { return ferry_impl_cuda_count_devices(count); }
FERRY_IMPL_CUDA_CALL cudaGetDevice(int *device) { return ferry_impl_cuda_current_device(device); }
FERRY_IMPL_CUDA_CALL cudaSetDevice(int device) { return ferry_impl_cuda_select(device); }
FERRY_IMPL_CUDA_CALL cudaDeviceSynchronize(void) { return ferry_impl_cuda_device_wait(); }
FERRY_IMPL_CUDA_CALL cudaDeviceReset(void) { return ferry_impl_cuda_reset(); }
FERRY_IMPL_CUDA_CALL cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    return ferry_impl_cuda_describe(properties, device);
}
FERRY_IMPL_CUDA_CALL cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    return ferry_impl_cuda_attribute(value, (int)attribute, device);
}
FERRY_IMPL_CUDA_CALL cudaMemGetInfo(size_t *unused, size_t *total) {
    return ferry_impl_cuda_memory_info(unused, total);
}
FERRY_IMPL_CUDA_CALL cudaDeviceCanAccessPeer(int *can, FERRY_IMPL_UNUSED int device,
                                             FERRY_IMPL_UNUSED int peer) {
    return ferry_impl_cuda_tell(can, 0);
}
FERRY_IMPL_CUDA_CALL cudaDeviceDisablePeerAccess(FERRY_IMPL_UNUSED int peer) {
    return ferry_impl_cuda_refuse(cudaErrorPeerAccessUnsupported,
                                  "a kernel reaches only its own device; use cudaMemcpyPeer");
}
FERRY_IMPL_CUDA_CALL cudaDeviceEnablePeerAccess(int peer, FERRY_IMPL_UNUSED unsigned flags) {
    return cudaDeviceDisablePeerAccess(peer);
}

// Streams. All have the same priority.
FERRY_IMPL_CUDA_CALL cudaStreamCreate(cudaStream_t *stream) {
    return ferry_impl_cuda_stream_create(stream, cudaStreamDefault);
}
FERRY_IMPL_CUDA_CALL cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return ferry_impl_cuda_stream_create(stream, flags);
}
FERRY_IMPL_CUDA_CALL cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags,
                                                  FERRY_IMPL_UNUSED int priority) {
    return ferry_impl_cuda_stream_create(stream, flags);
}
FERRY_IMPL_CUDA_CALL cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = 0;
    return cudaSuccess;
}
FERRY_IMPL_CUDA_CALL cudaStreamDestroy(cudaStream_t stream) {
    return ferry_impl_cuda_stream_destroy(stream);
}
FERRY_IMPL_CUDA_CALL cudaStreamSynchronize(cudaStream_t stream) {
    return ferry_impl_cuda_stream_wait(stream);
}
FERRY_IMPL_CUDA_CALL cudaStreamQuery(cudaStream_t stream) {
    return ferry_impl_cuda_stream_query(stream);
}
FERRY_IMPL_CUDA_CALL cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                         FERRY_IMPL_UNUSED unsigned flags FERRY_IMPL_CUDA_OR(0)) {
    return ferry_impl_cuda_event_follow(event, ferry_impl_cuda_stream_of(stream));
}
FERRY_IMPL_CUDA_CALL cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    const cudaError_t error = cudaStreamSynchronize(stream);
    if (error == cudaSuccess) function(data);
    return error;
}
FERRY_IMPL_CUDA_CALL cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function,
                                           void *data, FERRY_IMPL_UNUSED unsigned flags) {
    const cudaError_t error = cudaStreamSynchronize(stream);
    function(stream, error, data);
    return error;
}

// Events.
FERRY_IMPL_CUDA_CALL cudaEventCreate(cudaEvent_t *event) {
    return ferry_impl_cuda_event_create(event);
}
FERRY_IMPL_CUDA_CALL cudaEventCreateWithFlags(cudaEvent_t *event,
                                              FERRY_IMPL_UNUSED unsigned flags) {
    return ferry_impl_cuda_event_create(event);
}
FERRY_IMPL_CUDA_CALL cudaEventDestroy(cudaEvent_t event) {
    return ferry_impl_cuda_event_destroy(event);
}
FERRY_IMPL_CUDA_CALL cudaEventRecord(cudaEvent_t event, FERRY_IMPL_CUDA_ANY_STREAM) {
    return ferry_impl_cuda_event_record(event, ferry_impl_cuda_stream_of(stream));
}
FERRY_IMPL_CUDA_CALL cudaEventSynchronize(cudaEvent_t event) {
    return ferry_impl_cuda_event_ask(event, true);
}
FERRY_IMPL_CUDA_CALL cudaEventQuery(cudaEvent_t event) {
    return ferry_impl_cuda_event_ask(event, false);
}
FERRY_IMPL_CUDA_CALL cudaEventElapsedTime(float *milliseconds, cudaEvent_t start,
                                          cudaEvent_t stop) {
    return ferry_impl_cuda_event_elapsed(milliseconds, start, stop);
}

// Memory.
FERRY_IMPL_CUDA_CALL cudaFree(void *memory) { return ferry_impl_cuda_free(memory, false); }
FERRY_IMPL_CUDA_CALL cudaFreeHost(void *memory) { return ferry_impl_cuda_free(memory, true); }
FERRY_IMPL_CUDA_CALL cudaFreeAsync(void *memory, FERRY_IMPL_UNUSED cudaStream_t stream) {
    return ferry_impl_cuda_free(memory, false);
}
FERRY_IMPL_CUDA_CALL cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from,
                                       size_t from_pitch, size_t bytes, size_t count,
                                       cudaMemcpyKind kind, FERRY_IMPL_CUDA_ANY_STREAM) {
    return ferry_impl_cuda_copy(
        ferry_impl_cuda_rows_of(to, to_pitch, from, from_pitch, bytes, count), (int)kind,
        ferry_impl_cuda_stream_of(stream));
}
FERRY_IMPL_CUDA_CALL cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                  size_t bytes, size_t count, cudaMemcpyKind kind) {
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, count, kind, NULL);
}
FERRY_IMPL_CUDA_CALL cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                                     FERRY_IMPL_CUDA_ANY_STREAM) {
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}
FERRY_IMPL_CUDA_CALL cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    return cudaMemcpyAsync(to, from, bytes, kind, NULL);
}
FERRY_IMPL_CUDA_CALL cudaMemcpyPeerAsync(void *to, FERRY_IMPL_UNUSED int to_device,
                                         const void *from, FERRY_IMPL_UNUSED int from_device,
                                         size_t bytes, FERRY_IMPL_CUDA_ANY_STREAM) {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}
FERRY_IMPL_CUDA_CALL cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                                    size_t bytes) {
    return cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, NULL);
}
FERRY_IMPL_CUDA_CALL cudaMemset2DAsync(void *memory, size_t pitch, int value, size_t bytes,
                                       size_t count, FERRY_IMPL_CUDA_ANY_STREAM) {
    return ferry_impl_cuda_fill(ferry_impl_cuda_rows_of(memory, pitch, NULL, 0, bytes, count),
                                value, ferry_impl_cuda_stream_of(stream));
}
FERRY_IMPL_CUDA_CALL cudaMemset2D(void *memory, size_t pitch, int value, size_t bytes,
                                  size_t count) {
    return cudaMemset2DAsync(memory, pitch, value, bytes, count, NULL);
}
FERRY_IMPL_CUDA_CALL cudaMemsetAsync(void *memory, int value, size_t bytes,
                                     FERRY_IMPL_CUDA_ANY_STREAM) {
    return cudaMemset2DAsync(memory, bytes, value, bytes, 1, stream);
}
FERRY_IMPL_CUDA_CALL cudaMemset(void *memory, int value, size_t bytes) {
    return cudaMemsetAsync(memory, value, bytes, NULL);
}

// These take the address of a pointer of any type.
#ifdef __cplusplus
#define FERRY_IMPL_CUDA_POINTER_CALL extern "C++" template <class T> inline cudaError_t
#define FERRY_IMPL_CUDA_NEW_POINTER T **pointer
#else
#define FERRY_IMPL_CUDA_POINTER_CALL FERRY_IMPL_CUDA_CALL
#define FERRY_IMPL_CUDA_NEW_POINTER void *pointer
#endif
FERRY_IMPL_CUDA_POINTER_CALL cudaMalloc(FERRY_IMPL_CUDA_NEW_POINTER, size_t bytes) {
    return ferry_impl_cuda_allocate((void *)pointer, bytes, false);
}
FERRY_IMPL_CUDA_POINTER_CALL cudaMallocAsync(FERRY_IMPL_CUDA_NEW_POINTER, size_t bytes,
                                             FERRY_IMPL_UNUSED cudaStream_t stream) {
    return ferry_impl_cuda_allocate((void *)pointer, bytes, false);
}
FERRY_IMPL_CUDA_POINTER_CALL
cudaMallocHost(FERRY_IMPL_CUDA_NEW_POINTER, size_t bytes,
               FERRY_IMPL_UNUSED unsigned flags FERRY_IMPL_CUDA_OR(0)) {
    return ferry_impl_cuda_allocate((void *)pointer, bytes, true);
}
FERRY_IMPL_CUDA_POINTER_CALL cudaMallocPitch(FERRY_IMPL_CUDA_NEW_POINTER, size_t *pitch,
                                             size_t bytes, size_t count) {
    return ferry_impl_cuda_allocate_rows((void *)pointer, pitch, bytes, count);
}
FERRY_IMPL_CUDA_POINTER_CALL cudaHostGetDevicePointer(FERRY_IMPL_CUDA_NEW_POINTER, void *memory,
                                                      FERRY_IMPL_UNUSED unsigned flags) {
    return ferry_impl_cuda_map_pinned((void *)pointer, memory);
}
#define cudaHostAlloc cudaMallocHost

#ifndef __cplusplus
#define FERRY_IMPL_CUDA_ADDRESS(pointer)                                    \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_IS_POINTER(*(pointer)),                  \
                        "'" #pointer "' must be the address of a pointer"), \
     (void *)(pointer))
// An argument, and the optional one that may follow it.
#define FERRY_IMPL_CUDA_AND_ZERO(...) \
    FERRY_IMPL_FIRST(__VA_ARGS__), FERRY_IMPL_SECOND(__VA_ARGS__, 0)

#define cudaMalloc(pointer, bytes) cudaMalloc(FERRY_IMPL_CUDA_ADDRESS(pointer), bytes)
#define cudaMallocAsync(pointer, ...) cudaMallocAsync(FERRY_IMPL_CUDA_ADDRESS(pointer), __VA_ARGS__)
#define cudaMallocPitch(pointer, ...) cudaMallocPitch(FERRY_IMPL_CUDA_ADDRESS(pointer), __VA_ARGS__)
#define cudaMallocHost(pointer, ...) \
    cudaMallocHost(FERRY_IMPL_CUDA_ADDRESS(pointer), FERRY_IMPL_CUDA_AND_ZERO(__VA_ARGS__))
#define cudaEventRecord(...) cudaEventRecord(FERRY_IMPL_CUDA_AND_ZERO(__VA_ARGS__))
#define cudaStreamWaitEvent(stream, ...) \
    cudaStreamWaitEvent(stream, FERRY_IMPL_CUDA_AND_ZERO(__VA_ARGS__))
#define cudaMemcpyAsync(to, from, bytes, ...) \
    cudaMemcpyAsync(to, from, bytes, FERRY_IMPL_CUDA_AND_ZERO(__VA_ARGS__))
#define cudaMemsetAsync(memory, value, ...) \
    cudaMemsetAsync(memory, value, FERRY_IMPL_CUDA_AND_ZERO(__VA_ARGS__))
#endif

#endif
