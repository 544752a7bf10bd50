// Random streams for kernels that run as plain Python. A stream's state is a bytearray.
#include "native.h"

#include <ferry/random.h>

static int read_stream(PyObject *state, void *stream) {
    if (!PyByteArray_Check(state) || PyByteArray_Size(state) != sizeof(ferry_random)) {
        PyErr_SetString(PyExc_TypeError, "this is not the state of a random stream");
        return 0;
    }
    *(ferry_random **)stream = (ferry_random *)PyByteArray_AsString(state);
    return 1;
}

static PyObject *random_stream(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unsigned long long seed = 0, number = 0;
    if (!PyArg_ParseTuple(arguments, "KK", &seed, &number)) return NULL;
    const ferry_random stream = ferry_random_stream(seed, number);
    return PyByteArray_FromStringAndSize((const char *)&stream, sizeof stream);
}

static PyObject *random_bits(PyObject *Py_UNUSED(module), PyObject *state) {
    ferry_random *stream = NULL;
    if (!read_stream(state, (void *)&stream)) return NULL;
    return PyLong_FromUnsignedLongLong(ferry_random_bits(stream));
}

static PyObject *random_below(PyObject *Py_UNUSED(module), PyObject *arguments) {
    ferry_random *stream = NULL;
    unsigned long long bound = 0;
    if (!PyArg_ParseTuple(arguments, "O&K", read_stream, &stream, &bound)) return NULL;
    return PyLong_FromUnsignedLongLong(ferry_random_below(stream, bound));
}

static PyObject *random_uniform(PyObject *Py_UNUSED(module), PyObject *state) {
    ferry_random *stream = NULL;
    if (!read_stream(state, (void *)&stream)) return NULL;
    return PyFloat_FromDouble(ferry_random_uniform(stream));
}

static PyObject *random_normal(PyObject *Py_UNUSED(module), PyObject *state) {
    ferry_random *stream = NULL;
    if (!read_stream(state, (void *)&stream)) return NULL;
    return PyFloat_FromDouble(ferry_random_normal(stream));
}

PyMethodDef random_functions[] = {
    {"random_stream", random_stream, METH_VARARGS, NULL},
    {"random_bits", random_bits, METH_O, NULL},
    {"random_below", random_below, METH_VARARGS, NULL},
    {"random_uniform", random_uniform, METH_O, NULL},
    {"random_normal", random_normal, METH_O, NULL},
    {0},
};
