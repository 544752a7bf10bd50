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
    X(BAD_SHAPE, ErrorInvalidConfiguration, 9, "invalid configuration argument")               \
    X(BAD_DIRECTION, ErrorInvalidMemcpyDirection, 21, "invalid copy direction")                \
    X(NO_DEVICE, ErrorNoDevice, 100, "no usable device")                                       \
    X(BAD_DEVICE, ErrorInvalidDevice, 101, "invalid device ordinal")                           \
    X(NO_IMAGE, ErrorNoKernelImageForDevice, 209, "the kernel cannot run on the device")       \
    X(BAD_HANDLE, ErrorInvalidResourceHandle, 400, "invalid resource handle")                  \
    X(NOT_READY, ErrorNotReady, 600, "device not ready")                                       \
    X(NO_RESOURCES, ErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
    X(FAILURE, ErrorLaunchFailure, 719, "the device reported a failure")

#define FERRY_IMPL_CUDA_ENUMERATE(ours, theirs, number, meaning) FERRY_IMPL_CUDA_##ours = number,
typedef enum { FERRY_IMPL_CUDA_ERRORS(FERRY_IMPL_CUDA_ENUMERATE) } ferry_impl_cuda_error;

// Bits of a cudaMemcpyKind.
enum {
    FERRY_IMPL_CUDA_TO_DEVICE = 1,
    FERRY_IMPL_CUDA_FROM_DEVICE = 2,
    FERRY_IMPL_CUDA_INFERRED = 4,
};

// The fields that programs commonly size their launches by.
struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock;
    int warpSize, multiProcessorCount, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
};

typedef struct ferry_impl_cuda_event ferry_impl_cuda_event;

FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_last_error(bool clear);
FERRY_IMPL_API const char *ferry_impl_cuda_error_name(ferry_impl_cuda_error error);
FERRY_IMPL_API const char *ferry_impl_cuda_error_text(ferry_impl_cuda_error error);

FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_select(int device);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_describe(struct cudaDeviceProp *properties,
                                                              int device);
// Starts Ferry, and sets `*answer` to `value`.
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_tell(int *answer, int value);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_synchronize(const void *stream);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_reset(void);

// `pointer` is the address of a pointer of any type.
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_allocate(void *pointer, size_t bytes,
                                                              bool pinned);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_free(void *memory, bool pinned);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_copy(void *to, const void *from, size_t bytes,
                                                          int kind, const void *stream);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_fill(void *memory, int value, size_t bytes,
                                                          const void *stream);

FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_event_create(ferry_impl_cuda_event **event);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_event_destroy(ferry_impl_cuda_event *event);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_event_record(ferry_impl_cuda_event *event,
                                                                  const void *stream);
FERRY_IMPL_API ferry_impl_cuda_error
ferry_impl_cuda_event_check(const ferry_impl_cuda_event *event);
FERRY_IMPL_API ferry_impl_cuda_error ferry_impl_cuda_event_elapsed(
    float *milliseconds, const ferry_impl_cuda_event *start, const ferry_impl_cuda_event *stop);

#define FERRY_IMPL_CUDA_ALLOCATE(pointer, bytes, pinned)                    \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_IS_POINTER(*(pointer)),                  \
                        "'" #pointer "' must be the address of a pointer"), \
     ferry_impl_cuda_allocate(pointer, bytes, pinned))

// An argument, and the stream that may follow it.
#define FERRY_IMPL_CUDA_AND_STREAM(...) \
    FERRY_IMPL_FIRST(__VA_ARGS__), FERRY_IMPL_SECOND(__VA_ARGS__, NULL)

#endif
