// Gives Ferry's views to other libraries.
#include "dlpack.h"

#include <stdlib.h>

typedef struct {
    dlpack_unversioned unversioned;
    dlpack_versioned versioned;
    array_layout layout;
    PyObject *owner;
} exported_array;

// A consumer may call this on any thread, and even after Python has stopped.
static void release_export(exported_array *export) {
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(export->owner);
        PyGILState_Release(state);
    }
    free(export);
}

static void release_unversioned(dlpack_unversioned *self) { release_export(self->context); }
static void release_versioned(dlpack_versioned *self) { release_export(self->context); }

// A consumer takes the tensor over by renaming its capsule.
void destroy_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, versioned_name)) {
        dlpack_versioned *managed = PyCapsule_GetPointer(capsule, versioned_name);
        if (managed->release) managed->release(managed);
    } else if (PyCapsule_IsValid(capsule, unversioned_name)) {
        release_unversioned(PyCapsule_GetPointer(capsule, unversioned_name));
    }
}

static PyObject *make_capsule(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *owner = NULL;
    array_layout layout;
    dlpack_tensor tensor = {0};
    int is_versioned = 0;
    if (!PyArg_ParseTuple(arguments, "OO&(bbH)(ii)p", &owner, read_layout, &layout,
                          &tensor.type_code, &tensor.type_bits, &tensor.type_lanes,
                          &tensor.device_type, &tensor.device_number, &is_versioned))
        return NULL;
    exported_array *export = malloc(sizeof *export);
    if (!export) return PyErr_NoMemory();
    tensor.data = layout.data;
    tensor.rank = layout.rank;
    tensor.extents = export->layout.extents;
    tensor.strides = export->layout.strides;
    *export = (exported_array){{tensor, export, release_unversioned},
                               {1, 0, export, release_versioned, 0, tensor},
                               layout,
                               Py_NewRef(owner)};
    PyObject *capsule =
        is_versioned ? PyCapsule_New(&export->versioned, versioned_name, destroy_capsule)
                     : PyCapsule_New(&export->unversioned, unversioned_name, destroy_capsule);
    if (!capsule) release_export(export);
    return capsule;
}

PyMethodDef give_functions[] = {
    {"make_capsule", make_capsule, METH_VARARGS, NULL},
    {0},
};
