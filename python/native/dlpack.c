// Reads and makes DLPack capsules, of version 1 and of the older form without a version, and takes
// arrays through DLPack's table of C functions.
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

// What an array's type may publish as __dlpack_c_exchange_api__.
typedef struct {
    uint32_t major, minor;
    void *older_table, *allocate;
    int (*export_array)(void *array, dlpack_versioned **result);
    void *import_array, *borrow_array;
    int (*current_stream)(int32_t device_type, int32_t device_number, void **result);
} dlpack_exchange;

enum { FLAG_READ_ONLY = 1, FLAG_COPIED = 2, DEVICE_HOST = 1, TYPE_COMPLEX = 5 };
static const char unversioned_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

// Takes over the references to `items`, of which any may be NULL. Py_BuildValue is slower.
static PyObject *pack(int count, PyObject *const *items) {
    PyObject *tuple = PyTuple_New(count);
    for (int n = 0; n < count; n++) {
        if (!tuple)
            Py_XDECREF(items[n]);
        else if (!items[n] || PyTuple_SetItem(tuple, n, items[n]) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *tuple_of(const int64_t *numbers, int count) {
    PyObject *items[MAX_RANK];
    for (int n = 0; n < count; n++) items[n] = PyLong_FromLongLong(numbers[n]);
    return pack(count, items);
}

static bool is_aligned(const dlpack_tensor *tensor, uintptr_t address) {
    const unsigned alignment = tensor->type_bits / (tensor->type_code == TYPE_COMPLEX ? 16 : 8);
    return alignment == 0 || address % alignment == 0;
}

// Gives the layout, and the other facts as the bytes that ferry._arrays.traits_of reads.
static PyObject *describe_tensor(const dlpack_tensor *tensor, bool is_read_only) {
    const int rank = tensor->rank;
    if (rank < 1 || rank > MAX_RANK)
        return PyErr_Format(PyExc_ValueError, "an array must have 1 to %d axes, not %d; reshape it",
                            MAX_RANK, rank);
    int64_t strides[MAX_RANK], size = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        strides[axis] = tensor->strides ? tensor->strides[axis] : size;
        size *= tensor->extents[axis];
    }
    // Owners disagree about a stride that is never used, which must not cost a compilation.
    if (rank == 1 && size <= 1) strides[0] = 1;
    const uintptr_t address = (uintptr_t)tensor->data + tensor->byte_offset;
    if (size > 0 && !is_aligned(tensor, address))
        return PyErr_Format(PyExc_ValueError, "an array's elements are not aligned; pass a copy");
    const uint8_t facts[] = {tensor->type_code,
                             tensor->type_bits,
                             tensor->type_lanes == 1,
                             (uint8_t)rank,
                             rank == 1 && strides[0] == 1,
                             is_read_only};
    PyObject *layout =
        pack(3, (PyObject *[]){PyLong_FromSize_t(address), tuple_of(tensor->extents, rank),
                               tuple_of(strides, rank)});
    return pack(
        2, (PyObject *[]){layout, PyBytes_FromStringAndSize((const char *)facts, sizeof facts)});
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
    if (PyCapsule_IsValid(capsule, versioned_name)) {
        dlpack_versioned *managed = PyCapsule_GetPointer(capsule, versioned_name);
        if (managed->release) managed->release(managed);
    } else if (PyCapsule_IsValid(capsule, unversioned_name)) {
        release_unversioned(PyCapsule_GetPointer(capsule, unversioned_name));
    }
}

static const dlpack_exchange *exchange_table(PyObject *capsule) {
    static const char name[] = "dlpack_exchange_api";
    const dlpack_exchange *table =
        PyCapsule_IsValid(capsule, name) ? PyCapsule_GetPointer(capsule, name) : NULL;
    return table && table->major == 1 ? table : NULL;
}

// A failure gives None, and leaves the explanation to the array's own __dlpack__.
static PyObject *exchange(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *published = NULL, *array = NULL;
    if (!PyArg_UnpackTuple(arguments, "exchange", 2, 2, &published, &array)) return NULL;
    const dlpack_exchange *table = exchange_table(published);
    dlpack_versioned *managed = NULL;
    if (!table || table->export_array(array, &managed) != 0) {
        PyErr_Clear();
        Py_RETURN_NONE;
    }
    PyObject *capsule = PyCapsule_New(managed, versioned_name, destroy_capsule);
    if (!capsule) {
        if (managed->release) managed->release(managed);
        return NULL;
    }
    const int32_t type = managed->tensor.device_type, number = managed->tensor.device_number;
    void *stream = NULL;
    if (type == DEVICE_HOST || table->current_stream(type, number, &stream) == 0)
        return pack(3, (PyObject *[]){capsule, tuple_of((int64_t[]){type, number}, 2),
                                      PyLong_FromVoidPtr(stream)});
    PyErr_Clear();
    Py_DECREF(capsule);
    Py_RETURN_NONE;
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
    {"exchange", exchange, METH_VARARGS, NULL},
    {"make_capsule", make_capsule, METH_VARARGS, NULL},
    {0},
};
