// Takes a CuPy array by its attributes. Its __dlpack__ takes about as long as a launch, and does
// not say which stream is current.
#include "dlpack.h"

// The members of ferry._arrays._CuPy.
enum { CURRENT_STREAM, DLPACK_TYPES, DEVICE_TYPE };

static struct {
    PyObject *data, *ptr, *device_id, *dtype, *shape, *strides;
} names;

bool prepare_for_cupy(void) {
    names.data = PyUnicode_InternFromString("data");
    names.ptr = PyUnicode_InternFromString("ptr");
    names.device_id = PyUnicode_InternFromString("device_id");
    names.dtype = PyUnicode_InternFromString("dtype");
    names.shape = PyUnicode_InternFromString("shape");
    names.strides = PyUnicode_InternFromString("strides");
    return !PyErr_Occurred();
}

// After a failure these leave an exception, which the caller looks for once.
static intptr_t read_integer(PyObject *object, PyObject *name) {
    PyObject *value = object ? PyObject_GetAttr(object, name) : NULL;
    const intptr_t number = value ? (intptr_t)PyLong_AsUnsignedLongLongMask(value) : 0;
    Py_XDECREF(value);
    return number;
}

static int read_axes(PyObject *array, PyObject *name, int64_t numbers[MAX_RANK]) {
    PyObject *tuple = PyObject_GetAttr(array, name);
    const int count = tuple ? (int)PyTuple_Size(tuple) : 0;
    for (int n = 0; n < count && n < MAX_RANK; n++)
        numbers[n] = PyLong_AsLongLong(PyTuple_GetItem(tuple, n));
    Py_XDECREF(tuple);
    return count;
}

// Elements that DLPack does not know keep their 0 lanes, which no type of Ferry's has.
static void read_type(PyObject *array, PyObject *types, dlpack_tensor *tensor) {
    static struct {
        PyObject *dtype; // A reference, so that no other object gets its address.
        uint8_t code, bits;
    } last;
    PyObject *dtype = PyObject_GetAttr(array, names.dtype);
    PyObject *type = dtype && dtype != last.dtype ? PyDict_GetItemWithError(types, dtype) : NULL;
    if (type) {
        Py_XDECREF(last.dtype);
        last.dtype = Py_NewRef(dtype);
        last.code = (uint8_t)PyLong_AsLong(PyTuple_GetItem(type, 0));
        last.bits = (uint8_t)PyLong_AsLong(PyTuple_GetItem(type, 1));
    }
    if (dtype && dtype == last.dtype)
        tensor->type_code = last.code, tensor->type_bits = last.bits, tensor->type_lanes = 1;
    Py_XDECREF(dtype);
}

static bool find_stream(PyObject *cupy, int device, known_stream *known) {
    if (known->owner && known->device == device) return true;
    PyObject *number = PyLong_FromLong(device);
    Py_XDECREF(known->owner);
    known->owner =
        number ? PyObject_CallFunctionObjArgs(PyTuple_GetItem(cupy, CURRENT_STREAM), number, NULL)
               : NULL;
    Py_XDECREF(number);
    known->device = device;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    known->stream = plain_stream((void *)read_integer(known->owner, names.ptr));
    return !PyErr_Occurred();
}

bool take_from_cupy(PyObject *source, PyObject *cupy, known_stream *known, taken_array *array) {
    int64_t extents[MAX_RANK] = {0}, strides[MAX_RANK] = {0};
    PyObject *memory = PyObject_GetAttr(source, names.data);
    if (!memory) return false;
    dlpack_tensor tensor = {
        .data = (void *)read_integer(memory, names.ptr), // NOLINT(performance-no-int-to-ptr)
        .device_type = (int32_t)PyLong_AsLong(PyTuple_GetItem(cupy, DEVICE_TYPE)),
        .device_number = (int32_t)read_integer(memory, names.device_id),
        .rank = read_axes(source, names.shape, extents),
        .extents = extents,
        .strides = strides};
    Py_DECREF(memory);
    read_axes(source, names.strides, strides);
    read_type(source, PyTuple_GetItem(cupy, DLPACK_TYPES), &tensor);
    if (PyErr_Occurred()) return false;
    const int64_t size = tensor.type_bits ? tensor.type_bits / 8 : 1;
    for (int axis = 0; axis < tensor.rank && axis < MAX_RANK; axis++) {
        if (strides[axis] % size != 0 && extents[axis] > 1)
            return PyErr_Format(PyExc_ValueError,
                                "an array's strides are not whole elements; pass a copy");
        strides[axis] /= size;
    }
    if (!read_tensor(&tensor, false, array) || !find_stream(cupy, tensor.device_number, known))
        return false;
    array->stream = known->stream;
    array->capsule = Py_NewRef(source);
    return true;
}
