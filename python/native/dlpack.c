// Reads and makes DLPack capsules, of version 1 and of the older form without a version.
#include "native.h"

#include <stdlib.h>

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

enum { FLAG_READ_ONLY = 1, FLAG_COPIED = 2 };
static const char unversioned_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

static PyObject *tuple_of(const int64_t *numbers, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int n = 0; tuple && n < count; n++) {
        PyObject *number = PyLong_FromLongLong(numbers[n]);
        if (!number || PyTuple_SetItem(tuple, n, number) != 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *describe_tensor(const dlpack_tensor *tensor, bool is_read_only) {
    if (tensor->rank < 1 || tensor->rank > MAX_RANK)
        return PyErr_Format(PyExc_ValueError, "an array must have 1 to %d axes, not %d; reshape it",
                            MAX_RANK, tensor->rank);
    int64_t strides[MAX_RANK], row_major = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        strides[axis] = tensor->strides ? tensor->strides[axis] : row_major;
        row_major *= tensor->extents[axis];
    }
    const unsigned long long address = (uintptr_t)tensor->data + tensor->byte_offset;
    return Py_BuildValue("(KNN)(iii)O", address, tuple_of(tensor->extents, tensor->rank),
                         tuple_of(strides, tensor->rank), tensor->type_code, tensor->type_bits,
                         tensor->type_lanes, is_read_only ? Py_True : Py_False);
}

// The capsule is not consumed: it owns the tensor for as long as the caller keeps it.
static PyObject *read_capsule(PyObject *Py_UNUSED(module), PyObject *capsule) {
    if (!PyCapsule_IsValid(capsule, versioned_name)) {
        const dlpack_unversioned *managed = PyCapsule_GetPointer(capsule, unversioned_name);
        return managed ? describe_tensor(&managed->tensor, false) : NULL;
    }
    const dlpack_versioned *managed = PyCapsule_GetPointer(capsule, versioned_name);
    if (managed->major != 1)
        return PyErr_Format(PyExc_BufferError, "Ferry reads DLPack 1, not %u", managed->major);
    // A write to a copy would be lost.
    return describe_tensor(&managed->tensor, managed->flags & (FLAG_READ_ONLY | FLAG_COPIED));
}

typedef struct {
    dlpack_unversioned unversioned;
    dlpack_versioned versioned;
    array_layout layout;
    PyObject *owner;
} exported_array;

// A consumer may call this on any thread, and even after Python has stopped.
static void release_export(exported_array *export) {
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(export->owner);
        PyGILState_Release(state);
    }
    free(export);
}

static void release_unversioned(dlpack_unversioned *self) { release_export(self->context); }
static void release_versioned(dlpack_versioned *self) { release_export(self->context); }

// A consumer takes the tensor over by renaming its capsule.
static void destroy_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, versioned_name))
        release_versioned(PyCapsule_GetPointer(capsule, versioned_name));
    else if (PyCapsule_IsValid(capsule, unversioned_name))
        release_unversioned(PyCapsule_GetPointer(capsule, unversioned_name));
}

static PyObject *make_capsule(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *owner = NULL;
    array_layout layout;
    dlpack_tensor tensor = {0};
    int is_versioned = 0;
    if (!PyArg_ParseTuple(arguments, "OO&(bbH)(ii)p", &owner, read_layout, &layout,
                          &tensor.type_code, &tensor.type_bits, &tensor.type_lanes,
                          &tensor.device_type, &tensor.device_number, &is_versioned))
        return NULL;
    exported_array *export = malloc(sizeof *export);
    if (!export) return PyErr_NoMemory();
    tensor.data = layout.data;
    tensor.rank = layout.rank;
    tensor.extents = export->layout.extents;
    tensor.strides = export->layout.strides;
    *export = (exported_array){{tensor, export, release_unversioned},
                               {1, 0, export, release_versioned, 0, tensor},
                               layout,
                               Py_NewRef(owner)};
    PyObject *capsule =
        is_versioned ? PyCapsule_New(&export->versioned, versioned_name, destroy_capsule)
                     : PyCapsule_New(&export->unversioned, unversioned_name, destroy_capsule);
    if (!capsule) release_export(export);
    return capsule;
}

PyMethodDef dlpack_functions[] = {
    {"read_capsule", read_capsule, METH_O, NULL},
    {"make_capsule", make_capsule, METH_VARARGS, NULL},
    {0},
};
