// Calls generated code. Its arguments and results are arrays of words, as ferry/_entry.py has them.
#include "native.h"

#include <stdio.h>
#include <stdlib.h>

#include <ferry/impl/foreign.h>
#include <ferry/impl/work.h>

typedef ferry_status entry_function(ferry_space space, const word *given, word *results);

static _Thread_local bool is_in_call;
static _Thread_local ferry_status launch_status;

// The handler serves the whole process. Launches by other C code in it must not fail silently, so
// they are treated as the default handler would treat them.
void keep_launch_error(ferry_status status, const char *message, void *Py_UNUSED(context)) {
    launch_status = status;
    if (is_in_call) return;
    fprintf(stderr, "ferry: error: %s\n", message);
    exit(EXIT_FAILURE);
}

static bool append_word(word_list *list, word item) {
    if (list->count == MOST_WORDS) {
        PyErr_SetString(PyExc_ValueError,
                        "this launch has too many arguments; gather them in arrays");
        return false;
    }
    list->items[list->count++] = item;
    return true;
}

bool append_layout(word_list *list, const array_layout *layout) {
    bool fits = append_word(list, (word){.address = layout->data});
    for (int axis = 0; fits && axis < layout->rank; axis++)
        fits = append_word(list, (word){.integer = layout->extents[axis]});
    for (int axis = 0; fits && axis < layout->rank; axis++)
        fits = append_word(list, (word){.integer = layout->strides[axis]});
    return fits;
}

// NOLINTNEXTLINE(misc-no-recursion)
bool append_words(word_list *list, PyObject *value) {
    if (PyLong_Check(value))
        return append_word(list, (word){.integer = (int64_t)PyLong_AsUnsignedLongLongMask(value)});
    if (PyTuple_CheckExact(value)) {
        for (Py_ssize_t n = 0, count = PyTuple_Size(value); n < count; n++)
            if (!append_words(list, PyTuple_GetItem(value, n))) return false;
        return true;
    }
    if (PyTuple_Check(value)) { // An Array is the only kind of named tuple here.
        join_stream(list, PyLong_AsSsize_t(PyTuple_GetItem(value, ARRAY_STREAM)));
        return append_words(list, PyTuple_GetItem(value, ARRAY_LAYOUT));
    }
    if (PyFloat_Check(value)) return append_word(list, (word){.real = PyFloat_AsDouble(value)});
    if (PyComplex_Check(value))
        return append_word(list, (word){.real = PyComplex_RealAsDouble(value)}) &&
               append_word(list, (word){.real = PyComplex_ImagAsDouble(value)});
    PyObject *number = PyObject_CallMethod(value, "item", NULL); // It is one of NumPy's.
    const bool is_done = number && append_words(list, number);
    Py_XDECREF(number);
    return is_done;
}

static PyObject *read_result(char kind, const word *result) {
    switch (kind) {
    case 'b':
        return PyBool_FromLong(result->integer != 0);
    case 'i':
        return PyLong_FromLongLong(result->integer);
    case 'u':
        return PyLong_FromUnsignedLongLong((uint64_t)result->integer);
    case 'f':
        return PyFloat_FromDouble(result->real);
    default:
        return PyComplex_FromDoubles(result[0].real, result[1].real);
    }
}

static PyObject *read_results(PyObject *kinds, const word *results) {
    const char *kind = PyBytes_AsString(kinds);
    PyObject *numbers = kind ? PyList_New(0) : NULL;
    for (; numbers && *kind; results += 1 + (*kind++ == 'c')) {
        PyObject *number = read_result(*kind, results);
        if (!number || PyList_Append(numbers, number) != 0) Py_CLEAR(numbers);
        Py_XDECREF(number);
    }
    return numbers;
}

// Work on the arrays' own stream is left running. With no such stream, it follows all that the
// device has been given, and finishes here.
static ferry_status run_in_order(entry_function *entry, ferry_space space, const word_list *given,
                                 word *results) {
    if (given->stream == UNKNOWN_STREAM) {
        const ferry_status status = ferry_impl_wait_for_device(space);
        return status == FERRY_OK ? entry(space, given->items, results) : status;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    ferry_status status = ferry_impl_enter_foreign_stream(space, (void *)given->stream);
    if (status != FERRY_OK) return status;
    status = entry(space, given->items, results);
    ferry_impl_leave_foreign_stream();
    return status;
}

PyObject *run_entry(PyObject *address, PyObject *handle, const word_list *given,
                    PyObject *result_kinds) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    entry_function *entry = (entry_function *)PyLong_AsSize_t(address);
    ferry_space space = NULL;
    if (!read_space(handle, (void *)&space)) return NULL;
    word results[FERRY_IMPL_MAX_REDUCERS * (1 + FERRY_IMPL_MAX_RANGES)];
    is_in_call = true;
    launch_status = FERRY_OK;
    PyThreadState *thread = PyEval_SaveThread();
    ferry_status status = run_in_order(entry, space, given, results);
    PyEval_RestoreThread(thread);
    is_in_call = false;
    if (status == FERRY_OK) status = launch_status;
    return status == FERRY_OK ? read_results(result_kinds, results) : raise_status(status);
}

static PyObject *call_entry(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *address = NULL, *space = NULL, *values = NULL, *result_kinds = NULL;
    word_list given;
    clear_words(&given);
    if (!PyArg_ParseTuple(arguments, "OOOS", &address, &space, &values, &result_kinds) ||
        !append_words(&given, values))
        return NULL;
    return run_entry(address, space, &given, result_kinds);
}

PyMethodDef entry_functions[] = {
    {"call_entry", call_entry, METH_VARARGS, NULL},
    {0},
};
