// Starting Ferry, finding spaces, compiling, and turning failures into exceptions.
#include "native.h"

#include <stdlib.h>
#include <string.h>

#include <ferry/machine.h>
#include <ferry/module.h>

static PyObject *raise_own(const char *class_name) {
    PyObject *errors = PyImport_ImportModule("ferry._errors");
    PyObject *class = errors ? PyObject_GetAttrString(errors, class_name) : NULL;
    if (class) PyErr_Format(class, "%s", ferry_last_error());
    Py_XDECREF(class);
    Py_XDECREF(errors);
    return NULL;
}

PyObject *raise_status(ferry_status status) {
    switch (status) {
    case FERRY_ERR_ARGUMENT:
    case FERRY_ERR_SHAPE:
    case FERRY_ERR_LIMIT:
        return PyErr_Format(PyExc_ValueError, "%s", ferry_last_error());
    case FERRY_ERR_NOMEM:
        return PyErr_Format(PyExc_MemoryError, "%s", ferry_last_error());
    case FERRY_ERR_SPACE:
        return raise_own("SpaceError");
    default:
        return raise_own("Error");
    }
}

PyObject *none_or_raise(ferry_status status) {
    return status == FERRY_OK ? Py_NewRef(Py_None) : raise_status(status);
}

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    // Python's other libraries, and its subprocesses, would inherit a bound thread's single core.
    const ferry_status status = ferry_init(&(ferry_config){.no_bind = !getenv("FERRY_BIND")});
    if (status == FERRY_OK) ferry_set_error_handler(keep_launch_error, NULL);
    return none_or_raise(status);
}

static PyObject *find_space(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name = NULL;
    if (!PyArg_ParseTuple(arguments, "z", &name)) return NULL;
    ferry_space space = ferry_default_space();
    ferry_space_info info;
    ferry_status status = name ? ferry_space_find(name, &space) : FERRY_OK;
    if (status == FERRY_OK) status = ferry_space_query(space, &info);
    if (status != FERRY_OK) return raise_status(status);
    return Py_BuildValue("Nssi", PyLong_FromVoidPtr((void *)space), ferry_space_name(space),
                         info.vendor, info.ordinal);
}

// Nearly every x86 machine has this level, so a cache still serves a cluster's other nodes.
static bool has_wide_vectors(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

static ferry_source source_of(const char *text, bool is_for_host) {
    // Integers wrap, as NumPy's do. Nothing reads errno, and without it sqrt() vectorises.
    // Complex numbers multiply and divide as Python's do, with no helper that a GPU would lack.
    static const char *const options[] = {"-march=x86-64-v3",   "-O3", "-fwrapv", "-fno-math-errno",
                                          "-fcx-fortran-rules", NULL};
    return (ferry_source){.text = text,
                          .path = "python_kernel.c",
                          .options = is_for_host && has_wide_vectors() ? options : options + 1};
}

static PyObject *load_entry(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text = NULL, *name = NULL;
    ferry_space space = NULL;
    int is_host = 0;
    if (!PyArg_ParseTuple(arguments, "ssO&p", &text, &name, read_space, &space, &is_host))
        return NULL;
    const ferry_source source = source_of(text, is_host);
    ferry_module loaded = NULL;
    ferry_function *entry = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    ferry_status status = ferry_module_load(&loaded, space, &source);
    PyEval_RestoreThread(thread);
    if (status == FERRY_OK) status = ferry_module_find(loaded, name, &entry);
    return status == FERRY_OK ? PyLong_FromSize_t((uintptr_t)entry) : raise_status(status);
}

static PyObject *precompile(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text = NULL, *architecture = NULL;
    if (!PyArg_ParseTuple(arguments, "ss", &text, &architecture)) return NULL;
    const ferry_source source = source_of(text, strcmp(architecture, "host") == 0);
    PyThreadState *thread = PyEval_SaveThread();
    const ferry_status status = ferry_module_precompile(architecture, &source);
    PyEval_RestoreThread(thread);
    return none_or_raise(status);
}

PyMethodDef runtime_functions[] = {
    {"start", start, METH_NOARGS, NULL},
    {"find_space", find_space, METH_VARARGS, NULL},
    {"load_entry", load_entry, METH_VARARGS, NULL},
    {"precompile", precompile, METH_VARARGS, NULL},
    {0},
};
