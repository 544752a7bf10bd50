// DLPack, of version 1 and of the older form without a version.
#ifndef FERRY_PYTHON_DLPACK_H
#define FERRY_PYTHON_DLPACK_H

#include "native.h"

// These follow the DLPack ABI. Debian 12's dlpack.h is older than version 1.
typedef struct {
    void *data;
    int32_t device_type, device_number;
    int32_t rank;
    uint8_t type_code, type_bits;
    uint16_t type_lanes;
    int64_t *extents, *strides;
    uint64_t byte_offset;
} dlpack_tensor;

typedef struct dlpack_unversioned {
    dlpack_tensor tensor;
    void *context;
    void (*release)(struct dlpack_unversioned *self);
} dlpack_unversioned;

typedef struct dlpack_versioned {
    uint32_t major, minor;
    void *context;
    void (*release)(struct dlpack_versioned *self);
    uint64_t flags;
    dlpack_tensor tensor;
} dlpack_versioned;

// What an array's type may publish as __dlpack_c_exchange_api__.
typedef struct {
    uint32_t major, minor;
    void *older_table, *allocate;
    int (*export_array)(void *array, dlpack_versioned **result);
    void *import_array, *borrow_array;
    int (*current_stream)(int32_t device_type, int32_t device_number, void **result);
} dlpack_exchange;

enum { FLAG_READ_ONLY = 1, FLAG_COPIED = 2 };
enum {
    DEVICE_HOST = 1,
    DEVICE_CUDA = 2,
    DEVICE_CUDA_HOST = 3,
    DEVICE_ROCM = 10,
    DEVICE_CUDA_MANAGED = 13
};
enum { TYPE_COMPLEX = 5 };

static const char unversioned_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

// Sets all but the array's capsule and stream, or else an exception.
bool read_tensor(const dlpack_tensor *tensor, bool is_read_only, taken_array *array);

// Releases the tensor of a capsule that no consumer has taken over.
void destroy_capsule(PyObject *capsule);

#endif
