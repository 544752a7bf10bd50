// Waits for a CUDA stream. Every launch does, and ctypes would add to its time.
#include "native.h"

#include <string.h>

// The driver's functions, in the order that ferry/_streams.py gives them.
typedef struct {
    int (*push_context)(void *context);
    int (*synchronize)(void *stream);
    int (*pop_context)(void **context);
    void *context;
} cuda_device;

// Returns the driver's status.
static PyObject *wait_for_cuda(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *packed = NULL, *handle = NULL;
    if (!PyArg_UnpackTuple(arguments, "wait_for_cuda", 2, 2, &packed, &handle)) return NULL;
    const char *bytes = PyBytes_AsString(packed);
    void *stream = PyLong_AsVoidPtr(handle);
    if (!bytes || PyErr_Occurred()) return NULL;
    cuda_device device;
    memcpy(&device, bytes, sizeof device);
    PyThreadState *thread = PyEval_SaveThread();
    int status = device.push_context(device.context);
    if (status == 0) {
        status = device.synchronize(stream);
        device.pop_context(&device.context);
    }
    PyEval_RestoreThread(thread);
    return PyLong_FromLong(status);
}

PyMethodDef stream_functions[] = {
    {"wait_for_cuda", wait_for_cuda, METH_VARARGS, NULL},
    {0},
};
