// Memory and copies. Types are known only at run time here, so copies go beneath the macros.
#include "native.h"

#include <ferry/copy.h>

typedef FERRY_VIEW(char, 1) byte_view;
static const char memory_name[] = "ferry.memory";

static bool read_numbers(PyObject *tuple, int count, int64_t *numbers) {
    for (int n = 0; n < count; n++) {
        PyObject *item = PyTuple_GetItem(tuple, n);
        numbers[n] = item ? PyLong_AsLongLong(item) : 0;
        if (PyErr_Occurred()) return false;
    }
    return true;
}

int read_layout(PyObject *fields, void *layout) {
    array_layout *array = layout;
    PyObject *address = NULL, *extents = NULL, *strides = NULL;
    if (!PyArg_ParseTuple(fields, "OO!O!", &address, &PyTuple_Type, &extents, &PyTuple_Type,
                          &strides))
        return 0;
    if (PyTuple_Size(extents) > MAX_RANK) {
        PyErr_Format(PyExc_ValueError, "an array can have at most %d axes", MAX_RANK);
        return 0;
    }
    array->rank = (int)PyTuple_Size(extents);
    array->data = PyLong_AsVoidPtr(address);
    return !PyErr_Occurred() && read_numbers(extents, array->rank, array->extents) &&
           read_numbers(strides, array->rank, array->strides);
}

int read_space(PyObject *handle, void *space) {
    *(ferry_space *)space = PyLong_AsVoidPtr(handle);
    return !PyErr_Occurred();
}

static void destroy_memory(PyObject *capsule) {
    byte_view *memory = PyCapsule_GetPointer(capsule, memory_name);
    (void)FERRY_VIEW_DESTROY(memory);
    PyMem_Free(memory);
}

static PyObject *allocate(PyObject *Py_UNUSED(module), PyObject *arguments) {
    ferry_space space = NULL;
    const char *label = NULL;
    long long bytes = 0;
    if (!PyArg_ParseTuple(arguments, "O&sL", read_space, &space, &label, &bytes)) return NULL;
    byte_view *memory = PyMem_Calloc(1, sizeof *memory);
    if (!memory) return PyErr_NoMemory();
    PyObject *owner = PyCapsule_New(memory, memory_name, destroy_memory);
    if (!owner) return PyMem_Free(memory), NULL;
    const ferry_status status = FERRY_VIEW_CREATE(memory, space, label, bytes);
    if (status == FERRY_OK) return Py_BuildValue("NN", owner, PyLong_FromVoidPtr(memory->data));
    raise_status(status);
    Py_DECREF(owner);
    return NULL;
}

typedef struct {
    ferry_impl_any_view view;
    ferry_impl_view_type type;
} typed_view;

// A converter from (space, layout, kind, size).
static int read_view(PyObject *fields, void *result) {
    typed_view *typed = result;
    ferry_space space = NULL;
    array_layout layout;
    int kind = 0, size = 0;
    if (!PyArg_ParseTuple(fields, "O&O&Ci", read_space, &space, read_layout, &layout, &kind, &size))
        return 0;
    ferry_impl_shape_item shape[MAX_RANK + 2] = {0};
    for (int axis = 0; axis < layout.rank; axis++)
        shape[axis] = ferry_impl_extent_item(layout.extents[axis]);
    shape[layout.rank] = ferry_impl_option_item(FERRY_IMPL_OPTION(STRIDES, layout.rank, 0));
    for (int axis = 0; axis < layout.rank; axis++)
        shape[layout.rank].strides[axis] = layout.strides[axis];
    const size_t alignment = (size_t)(kind == 'c' ? size / 2 : size);
    typed->type = (ferry_impl_view_type){(size_t)size, alignment, layout.rank, kind};
    const ferry_status status =
        ferry_impl_view_wrap(&typed->view, typed->type, space, layout.data, shape);
    if (status != FERRY_OK) raise_status(status);
    return status == FERRY_OK;
}

static PyObject *copy(PyObject *Py_UNUSED(module), PyObject *arguments) {
    typed_view to, from;
    if (!PyArg_ParseTuple(arguments, "O&O&", read_view, &to, read_view, &from)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const ferry_status status = ferry_impl_view_copy(&to.view, to.type, &from.view, from.type);
    PyEval_RestoreThread(thread);
    return none_or_raise(status);
}

PyMethodDef view_functions[] = {
    {"allocate", allocate, METH_VARARGS, NULL},
    {"copy", copy, METH_VARARGS, NULL},
    {0},
};
