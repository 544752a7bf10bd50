#include "native.h"

#include <ferry/version.h>

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ferry._native",
                                        .m_size = -1};

PyMODINIT_FUNC PyInit__native(void) {
    PyMethodDef *const tables[] = {entry_functions,   give_functions,     random_functions,
                                   runtime_functions, shortcut_functions, stream_functions,
                                   take_functions,    view_functions};
    PyObject *module =
        prepare_to_take() && prepare_for_cupy() ? PyModule_Create(&definition) : NULL;
    for (size_t n = 0; module && n < sizeof tables / sizeof tables[0]; n++)
        if (PyModule_AddFunctions(module, tables[n]) != 0) Py_CLEAR(module);
    PyObject *version = PyUnicode_FromFormat("%d.%d.%d", FERRY_VERSION_MAJOR, FERRY_VERSION_MINOR,
                                             FERRY_VERSION_PATCH);
    if (module && PyModule_AddObjectRef(module, "version", version) != 0) Py_CLEAR(module);
    Py_XDECREF(version);
    return module;
}
