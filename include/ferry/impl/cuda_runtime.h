// The library's side of CUDA's runtime calls. No symbol has a name of CUDA's or HIP's, so a program
// may link the real runtime too.
#ifndef FERRY_IMPL_CUDA_RUNTIME_H
#define FERRY_IMPL_CUDA_RUNTIME_H

#include <ferry/impl/compiler.h>
#include <ferry/impl/preprocessor.h>

// X(our name, the end of CUDA's name, CUDA's number, meaning)
#define FERRY_IMPL_CUDA_ERRORS(X)                                                              \
    X(SUCCESS, Success, 0, "no error")                                                         \
    X(BAD_VALUE, ErrorInvalidValue, 1, "invalid argument")                                     \
    X(NO_MEMORY, ErrorMemoryAllocation, 2, "out of memory")                                    \
    X(NO_START, ErrorInitializationError, 3, "initialization error")                           \
    X(BAD_SHAPE, ErrorInvalidConfiguration, 9, "invalid configuration argument")               \
    X(BAD_PITCH, ErrorInvalidPitchValue, 12, "invalid pitch argument")                         \
    X(BAD_SYMBOL, ErrorInvalidSymbol, 13, "invalid device symbol")                             \
    X(BAD_POINTER, ErrorInvalidDevicePointer, 17, "invalid device pointer")                    \
    X(BAD_DIRECTION, ErrorInvalidMemcpyDirection, 21, "invalid copy direction")                \
    X(OLD_DRIVER, ErrorInsufficientDriver, 35, "the driver is too old")                        \
    X(NO_CONFIGURATION, ErrorMissingConfiguration, 52, "the kernel has no configuration")      \
    X(BAD_FUNCTION, ErrorInvalidDeviceFunction, 98, "invalid device function")                 \
    X(NO_DEVICE, ErrorNoDevice, 100, "no usable device")                                       \
    X(BAD_DEVICE, ErrorInvalidDevice, 101, "invalid device ordinal")                           \
    X(NO_IMAGE, ErrorNoKernelImageForDevice, 209, "the kernel cannot run on the device")       \
    X(NO_PEER, ErrorPeerAccessUnsupported, 217, "peer access is not supported")                \
    X(BAD_HANDLE, ErrorInvalidResourceHandle, 400, "invalid resource handle")                  \
    X(NOT_READY, ErrorNotReady, 600, "device not ready")                                       \
    X(BAD_ADDRESS, ErrorIllegalAddress, 700, "illegal memory access")                          \
    X(NO_RESOURCES, ErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
    X(HAS_PEER, ErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")          \
    X(ASSERTION, ErrorAssert, 710, "an assertion failed on the device")                        \
    X(FAILURE, ErrorLaunchFailure, 719, "the device reported a failure")                       \
    X(UNSUPPORTED, ErrorNotSupported, 801, "operation not supported")                          \
    X(UNKNOWN, ErrorUnknown, 999, "unknown error")

#define FERRY_IMPL_CUDA_ENUMERATE(ours, theirs, number, meaning) \
    FERRY_IMPL_CUDA_##ours = number, cuda##theirs = number,
typedef enum cudaError { FERRY_IMPL_CUDA_ERRORS(FERRY_IMPL_CUDA_ENUMERATE) } ferry_impl_cuda_error;

// X(the end of a cudaDevAttr name, CUDA's number, its member of cudaDeviceProp)
#define FERRY_IMPL_CUDA_ATTRIBUTES(X)                                   \
    X(MaxThreadsPerBlock, 1, maxThreadsPerBlock)                        \
    X(MaxBlockDimX, 2, maxThreadsDim[0])                                \
    X(MaxBlockDimY, 3, maxThreadsDim[1])                                \
    X(MaxBlockDimZ, 4, maxThreadsDim[2])                                \
    X(MaxGridDimX, 5, maxGridSize[0])                                   \
    X(MaxGridDimY, 6, maxGridSize[1])                                   \
    X(MaxGridDimZ, 7, maxGridSize[2])                                   \
    X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock)                    \
    X(TotalConstantMemory, 9, totalConstMem)                            \
    X(WarpSize, 10, warpSize)                                           \
    X(MaxPitch, 11, memPitch)                                           \
    X(MaxRegistersPerBlock, 12, regsPerBlock)                           \
    X(ClockRate, 13, clockRate)                                         \
    X(GpuOverlap, 15, deviceOverlap)                                    \
    X(MultiProcessorCount, 16, multiProcessorCount)                     \
    X(KernelExecTimeout, 17, kernelExecTimeoutEnabled)                  \
    X(Integrated, 18, integrated)                                       \
    X(CanMapHostMemory, 19, canMapHostMemory)                           \
    X(ComputeMode, 20, computeMode)                                     \
    X(ConcurrentKernels, 31, concurrentKernels)                         \
    X(EccEnabled, 32, ECCEnabled)                                       \
    X(PciBusId, 33, pciBusID)                                           \
    X(PciDeviceId, 34, pciDeviceID)                                     \
    X(MemoryClockRate, 36, memoryClockRate)                             \
    X(GlobalMemoryBusWidth, 37, memoryBusWidth)                         \
    X(L2CacheSize, 38, l2CacheSize)                                     \
    X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor)     \
    X(AsyncEngineCount, 40, asyncEngineCount)                           \
    X(UnifiedAddressing, 41, unifiedAddressing)                         \
    X(PciDomainId, 50, pciDomainID)                                     \
    X(ComputeCapabilityMajor, 75, major)                                \
    X(ComputeCapabilityMinor, 76, minor)                                \
    X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor) \
    X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor)         \
    X(ManagedMemory, 83, managedMemory)                                 \
    X(ConcurrentManagedAccess, 89, concurrentManagedAccess)             \
    X(CooperativeLaunch, 95, cooperativeLaunch)                         \
    X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)         \
    X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor)      \
    X(MemoryPoolsSupported, 115, memoryPoolsSupported)

#define FERRY_IMPL_CUDA_NUMBER_ATTRIBUTE(name, number, member) cudaDevAttr##name = number,
typedef enum cudaDeviceAttr {
    FERRY_IMPL_CUDA_ATTRIBUTES(FERRY_IMPL_CUDA_NUMBER_ATTRIBUTE)
} cudaDeviceAttr;

struct cudaDeviceProp {
    char name[256], gcnArchName[64];
    size_t totalGlobalMem, sharedMemPerBlock, totalConstMem, memPitch, sharedMemPerMultiprocessor,
        sharedMemPerBlockOptin;
    int warpSize, multiProcessorCount, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3],
        regsPerBlock, clockRate, deviceOverlap, kernelExecTimeoutEnabled, integrated,
        canMapHostMemory, computeMode, concurrentKernels, ECCEnabled, pciBusID, pciDeviceID,
        memoryClockRate, memoryBusWidth, l2CacheSize, maxThreadsPerMultiProcessor, asyncEngineCount,
        unifiedAddressing, pciDomainID, major, minor, regsPerMultiprocessor, managedMemory,
        concurrentManagedAccess, cooperativeLaunch, maxBlocksPerMultiProcessor,
        memoryPoolsSupported;
};

// Bits of a cudaMemcpyKind.
enum {
    FERRY_IMPL_CUDA_TO_DEVICE = 1,
    FERRY_IMPL_CUDA_FROM_DEVICE = 2,
    FERRY_IMPL_CUDA_INFERRED = 4,
};

// A stream is one that the program has made, or one of the two names of the default stream. Work
// that is given to NULL has finished when its call returns. With cudaStreamLegacy it need not have.
typedef struct ferry_impl_cuda_stream ferry_impl_cuda_stream;
typedef struct ferry_impl_cuda_event ferry_impl_cuda_event;
enum { FERRY_IMPL_CUDA_LEGACY_STREAM = 1, FERRY_IMPL_CUDA_NON_BLOCKING = 1 };

// `count` rows of `bytes` each. A pitch is the distance from one row to the next.
typedef struct {
    void *to;
    size_t to_pitch;
    const void *from;
    size_t from_pitch, bytes, count;
} ferry_impl_cuda_rows;

// Part of a variable. `size` is 0 for one of ferry-nvcc's, which lives on the device. Any other
// lives on the host, and each launch sends it.
typedef struct {
    void *variable;
    size_t size, offset, bytes;
} ferry_impl_cuda_symbol;

FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_last_error(bool clear);
FERRY_IMPL_API const char *ferry_impl_cuda_error_name(ferry_impl_cuda_error error);
FERRY_IMPL_API const char *ferry_impl_cuda_error_text(ferry_impl_cuda_error error);
// Makes `error` the thread's last, with this explanation, and returns it.
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_refuse(ferry_impl_cuda_error error,
                                                            const char *cause);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_reset(void);

FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_count_devices(int *count);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_current_device(int *device);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_select(int device);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_describe(struct cudaDeviceProp *properties,
                                                              int device);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_attribute(int *value, int attribute,
                                                               int device);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_memory_info(size_t *unused, size_t *total);
// Starts Ferry, and sets `*answer` to `value`.
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_tell(int *answer, int value);

FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_stream_create(ferry_impl_cuda_stream **stream,
                                                                   unsigned flags);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_stream_destroy(ferry_impl_cuda_stream *stream);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_stream_wait(ferry_impl_cuda_stream *stream);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_stream_query(ferry_impl_cuda_stream *stream);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_device_wait(void);

// `pointer` is the address of a pointer of any type.
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_allocate(void *pointer, size_t bytes,
                                                              bool pinned);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_allocate_rows(void *pointer, size_t *pitch,
                                                                   size_t bytes, size_t count);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_map_pinned(void *pointer, void *memory);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_free(void *memory, bool pinned);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_copy(ferry_impl_cuda_rows rows, int kind,
                                                          ferry_impl_cuda_stream *stream);
// It has no use for the source.
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_fill(ferry_impl_cuda_rows rows, int value,
                                                          ferry_impl_cuda_stream *stream);

// The plug-in calls the first for each __device__ and __constant__ variable.
FERRY_IMPL_API void ferry_impl_cuda_add_variable(void *variable, size_t size);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_find_variable(const void *variable,
                                                                   void **on_device, size_t *size);
// The device's form of a pointer into such a variable. Any other pointer stays as it is.
FERRY_IMPL_API void *ferry_impl_cuda_device_pointer(const volatile void *pointer);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_copy_to_symbol(ferry_impl_cuda_symbol symbol,
                                                                    const void *from, int kind,
                                                                    ferry_impl_cuda_stream *stream);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_copy_from_symbol(
    ferry_impl_cuda_symbol symbol, void *to, int kind, ferry_impl_cuda_stream *stream);

FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_event_create(ferry_impl_cuda_event **event);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_event_destroy(ferry_impl_cuda_event *event);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_event_record(ferry_impl_cuda_event *event,
                                                                  ferry_impl_cuda_stream *stream);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_event_ask(ferry_impl_cuda_event *event,
                                                               bool waits);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_event_follow(ferry_impl_cuda_event *event,
                                                                  ferry_impl_cuda_stream *stream);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_event_elapsed(float *milliseconds,
                                                                   ferry_impl_cuda_event *start,
                                                                   ferry_impl_cuda_event *stop);

#endif
