#include "cuda_api/devices.h"

#include <pthread.h>
#include <stdio.h>

#include <ferry/impl/cuda_launch.h>
#include <ferry/machine.h>

#include "backend/backend.h"
#include "runtime/session.h"

// What a space without a driver's answer reports: an NVIDIA GPU of the oldest kind that Ferry
// serves.
enum {
    CUDA_PRETENDED_MAJOR = 7,
    CUDA_64_KI = 64 << 10,
    CUDA_RESIDENT_THREADS = 2048,
    CUDA_USUAL_MHZ = 1000
};

static pthread_mutex_t cuda_devices_lock = PTHREAD_MUTEX_INITIALIZER;
static ferry_space cuda_devices[FERRY_IMPL_MAX_SPACES];
static atomic_int cuda_device_count; // 0 until they are listed, which opens every GPU.
static _Thread_local int cuda_device_of_thread;

// Ferry gives each rank of a job its own GPU, and a second choice would only undo that.
static ferry_status find_cuda_devices(int *count) {
    ferry_impl_session *session = NULL;
    FERRY_TRY(ferry_impl_lock_session(&session));
    const bool is_rank = session->process.rank >= 0 && session->process.ranks != 1;
    ferry_impl_unlock_session();
    const ferry_space first = cuda_devices[(*count)++] = ferry_default_space();
    if (is_rank || !ferry_impl_is_device(first)) return FERRY_OK;
    ferry_space all[FERRY_IMPL_MAX_SPACES];
    int listed = 0;
    FERRY_TRY(ferry_space_list(all, FERRY_IMPL_MAX_SPACES, &listed));
    for (int n = 0; n < listed; n++)
        if (all[n] != first && all[n]->backend == first->backend) cuda_devices[(*count)++] = all[n];
    return FERRY_OK;
}

static ferry_impl_cuda_error list_cuda_devices(void) {
    if (cuda_device_count > 0) return FERRY_IMPL_CUDA_SUCCESS;
    int count = 0;
    pthread_mutex_lock(&cuda_devices_lock);
    const ferry_status status = cuda_device_count > 0 ? FERRY_OK : find_cuda_devices(&count);
    if (status == FERRY_OK && count > 0) cuda_device_count = count;
    pthread_mutex_unlock(&cuda_devices_lock);
    return ferry_impl_cuda_record_status(status);
}

void ferry_impl_cuda_forget_devices(void) { cuda_device_count = 0; }

static ferry_impl_cuda_error space_of_cuda_device(int device, ferry_space *space) {
    if (device != 0) FERRY_CUDA_TRY(list_cuda_devices());
    if (device != 0 && (device < 0 || device >= cuda_device_count))
        return FERRY_CUDA_FAIL(BAD_DEVICE,
                               "there is no device %d among %d; device 0 is Ferry's default space, "
                               "which FERRY_SPACE chooses",
                               device, (int)cuda_device_count);
    *space = device == 0 ? ferry_default_space() : cuda_devices[device];
    return FERRY_IMPL_CUDA_SUCCESS;
}

ferry_impl_cuda_error ferry_impl_cuda_space_of_thread(ferry_space *space) {
    return space_of_cuda_device(cuda_device_of_thread, space);
}

static ferry_impl_cuda_error start_cuda_device(int device, ferry_space *space) {
    FERRY_CUDA_TRY(ferry_impl_cuda_start());
    return space_of_cuda_device(device, space);
}

ferry_impl_cuda_error ferry_impl_cuda_count_devices(int *count) {
    FERRY_CUDA_TRY(ferry_impl_cuda_tell(count, 0));
    FERRY_CUDA_TRY(list_cuda_devices());
    *count = cuda_device_count;
    return FERRY_IMPL_CUDA_SUCCESS;
}

ferry_impl_cuda_error ferry_impl_cuda_current_device(int *device) {
    return ferry_impl_cuda_tell(device, cuda_device_of_thread);
}

ferry_impl_cuda_error ferry_impl_cuda_select(int device) {
    ferry_space space = NULL;
    FERRY_CUDA_TRY(start_cuda_device(device, &space));
    cuda_device_of_thread = device;
    return FERRY_IMPL_CUDA_SUCCESS;
}

size_t ferry_impl_cuda_shared_room(ferry_space space) {
    return (size_t)space->shared_bytes -
           (space->backend->has_shaped_grids ? 0 : sizeof(ferry_impl_cuda_shape));
}

// The attributes that Ferry decides, whatever the device is. Any other gives -1.
static int own_cuda_attribute(ferry_space space, int attribute) {
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
        return FERRY_IMPL_MAX_BLOCK;
    case cudaDevAttrMaxBlockDimZ:
        return FERRY_IMPL_CUDA_DEEPEST_BLOCK;
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxPitch:
        return INT32_MAX;
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ:
        return FERRY_IMPL_CUDA_TALLEST_GRID;
    case cudaDevAttrMaxSharedMemoryPerBlock:
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
        return (int)ferry_impl_cuda_shared_room(space);
    case cudaDevAttrWarpSize:
        return FERRY_IMPL_CUDA_WARP;
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrUnifiedAddressing:
        return 1;
    case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrMemoryPoolsSupported:
        return 0;
    default:
        return -1;
    }
}

static int cuda_attribute_of(ferry_space space, const ferry_space_info *info, int attribute) {
    const int own = own_cuda_attribute(space, attribute);
    if (own >= 0) return own;
    if (space->backend->cuda_attribute)
        return space->backend->cuda_attribute(space->ordinal, attribute);
    switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
        return info->multiprocessors;
    case cudaDevAttrClockRate:
        return 1000 * (info->clock_mhz ? info->clock_mhz : CUDA_USUAL_MHZ);
    case cudaDevAttrComputeCapabilityMajor:
        return CUDA_PRETENDED_MAJOR;
    case cudaDevAttrTotalConstantMemory:
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor:
        return CUDA_64_KI;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
        return CUDA_RESIDENT_THREADS;
    case cudaDevAttrMaxBlocksPerMultiprocessor:
        return CUDA_RESIDENT_THREADS / 64;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
        return (int)space->shared_bytes;
    default:
        return 0;
    }
}

static ferry_impl_cuda_error query_cuda_device(int device, ferry_space *space,
                                               ferry_space_info *info) {
    FERRY_CUDA_TRY(start_cuda_device(device, space));
    return ferry_impl_cuda_record_status(ferry_space_query(*space, info));
}

#define IS_ATTRIBUTE(name, number, member) attribute == (number) ||

ferry_impl_cuda_error ferry_impl_cuda_attribute(int *value, int attribute, int device) {
    if (!value) return FERRY_CUDA_FAIL(BAD_VALUE, "the address for the value is NULL");
    if (!(FERRY_IMPL_CUDA_ATTRIBUTES(IS_ATTRIBUTE) false))
        return FERRY_CUDA_FAIL(BAD_VALUE, "%d is not a cudaDeviceAttr that Ferry has", attribute);
    ferry_space space = NULL;
    ferry_space_info info;
    FERRY_CUDA_TRY(query_cuda_device(device, &space, &info));
    *value = cuda_attribute_of(space, &info, attribute);
    return FERRY_IMPL_CUDA_SUCCESS;
}

#define SET_PROPERTY(name, number, member) \
    properties->member = cuda_attribute_of(space, &info, number);

ferry_impl_cuda_error ferry_impl_cuda_describe(struct cudaDeviceProp *properties, int device) {
    if (!properties) return FERRY_CUDA_FAIL(BAD_VALUE, "the address for the properties is NULL");
    ferry_space space = NULL;
    ferry_space_info info;
    FERRY_CUDA_TRY(query_cuda_device(device, &space, &info));
    *properties = (struct cudaDeviceProp){.totalGlobalMem = info.total_memory};
    FERRY_IMPL_CUDA_ATTRIBUTES(SET_PROPERTY)
    snprintf(properties->name, sizeof properties->name, "%s", info.model);
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", info.architecture);
    return FERRY_IMPL_CUDA_SUCCESS;
}

ferry_impl_cuda_error ferry_impl_cuda_memory_info(size_t *unused, size_t *total) {
    ferry_space space = NULL;
    ferry_space_info info;
    FERRY_CUDA_TRY(query_cuda_device(cuda_device_of_thread, &space, &info));
    if (unused) *unused = info.free_memory;
    if (total) *total = info.total_memory;
    return FERRY_IMPL_CUDA_SUCCESS;
}
