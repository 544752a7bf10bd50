// The extension module ferry._native: what Python cannot do, or not quickly, through ctypes.
// ferry/_native.pyi gives each function's signature.
#ifndef FERRY_PYTHON_NATIVE_H
#define FERRY_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <ferry/view.h>

enum { MAX_RANK = 8 };

// An array, as ferry._arrays.Layout gives it.
typedef struct {
    void *data;
    int rank;
    int64_t extents[MAX_RANK], strides[MAX_RANK];
} array_layout;

// Converters for the "O&" of PyArg_ParseTuple: from a handle, and from (address, extents, strides).
int read_space(PyObject *handle, void *space);
int read_layout(PyObject *fields, void *layout);

// Sets the exception that suits a failed status, and returns NULL.
PyObject *raise_status(ferry_status status);

// None, or else raise_status().
PyObject *none_or_raise(ferry_status status);

// Ferry's error handler, which turns the failure of a launch from Python into an exception.
void keep_launch_error(ferry_status status, const char *message, void *context);

extern PyMethodDef dlpack_functions[], entry_functions[], random_functions[], runtime_functions[],
    stream_functions[], view_functions[];

#endif
