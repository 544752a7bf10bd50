// Which stream a launch goes to, and waiting for a device.
#include "native.h"

#include <ferry/impl/foreign.h>

// CUDA's other names for the default stream, and for a thread's own, which is ordered with it.
enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };

stream_handle plain_stream(const void *named) {
    const stream_handle stream = (stream_handle)named;
    return stream == LEGACY_STREAM || stream == PER_THREAD_STREAM ? DEFAULT_STREAM : stream;
}

void join_stream(word_list *list, stream_handle stream) {
    list->stream = list->has_array && list->stream != stream ? UNKNOWN_STREAM : stream;
    list->has_array = true;
}

static PyObject *wait_for_device(PyObject *Py_UNUSED(module), PyObject *handle) {
    ferry_space space = NULL;
    if (!read_space(handle, (void *)&space)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const ferry_status status = ferry_impl_wait_for_device(space);
    PyEval_RestoreThread(thread);
    return none_or_raise(status);
}

PyMethodDef stream_functions[] = {
    {"wait_for_device", wait_for_device, METH_O, NULL},
    {0},
};
