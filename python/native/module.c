#include "native.h"

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ferry._native",
                                        .m_size = -1};

PyMODINIT_FUNC PyInit__native(void) {
    PyMethodDef *const tables[] = {dlpack_functions,  entry_functions,  random_functions,
                                   runtime_functions, stream_functions, view_functions};
    PyObject *module = PyModule_Create(&definition);
    for (size_t n = 0; module && n < sizeof tables / sizeof tables[0]; n++)
        if (PyModule_AddFunctions(module, tables[n]) != 0) Py_CLEAR(module);
    return module;
}
