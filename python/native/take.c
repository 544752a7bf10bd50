// Takes other libraries' arrays, without a copy.
#include "dlpack.h"

#include <ferry/impl/foreign.h>

// Python objects that every launch needs, made once.
static struct {
    PyObject *handling; // For each class that has been seen, what ferry._arrays.handling_of gave.
    PyObject *device, *export, *requires_grad, *is_neg, *is_conj;
    PyObject *no_arguments, *for_host, *for_cuda, *for_rocm; // To call __dlpack__ with.
} kept;

// The owner is to order the default stream after its own. Each vendor numbers that differently.
static PyObject *export_options(PyObject *stream) {
    return Py_BuildValue("{sNs(ii)}", "stream", stream, "max_version", 1, 0);
}

bool prepare_to_take(void) {
    kept.handling = PyDict_New();
    kept.device = PyUnicode_InternFromString("__dlpack_device__");
    kept.export = PyUnicode_InternFromString("__dlpack__");
    kept.requires_grad = PyUnicode_InternFromString("requires_grad");
    kept.is_neg = PyUnicode_InternFromString("is_neg");
    kept.is_conj = PyUnicode_InternFromString("is_conj");
    kept.no_arguments = PyTuple_New(0);
    kept.for_host = export_options(Py_NewRef(Py_None));
    kept.for_cuda = export_options(PyLong_FromLong(1));
    kept.for_rocm = export_options(PyLong_FromLong(0));
    return !PyErr_Occurred();
}

bool find_handling(PyObject *argument, handling *result) {
    enum { RECENT = 7 };
    static struct {
        PyObject *class; // The dictionary keeps it.
        handling how;
    } recent[RECENT];
    PyObject *class = (PyObject *)Py_TYPE(argument);
    const size_t slot = (uintptr_t)class % RECENT;
    if (recent[slot].class == class) {
        *result = recent[slot].how;
        return true;
    }
    PyObject *found = PyDict_GetItem(kept.handling, class);
    if (!found) {
        PyObject *arrays = PyImport_ImportModule("ferry._arrays");
        PyObject *made = arrays ? PyObject_CallMethod(arrays, "handling_of", "O", class) : NULL;
        // Another thread may have got there first, and still be using what it stored.
        found = PyDict_GetItem(kept.handling, class);
        if (!found && made && PyDict_SetItem(kept.handling, class, made) == 0) found = made;
        Py_XDECREF(made);
        Py_XDECREF(arrays);
        if (PyErr_Occurred()) return false;
    }
    *result = (handling){PyLong_AsLong(PyTuple_GetItem(found, 0)), PyTuple_GetItem(found, 1),
                         PyTuple_GetItem(found, 2) == Py_True};
    recent[slot].class = class;
    recent[slot].how = *result;
    return true;
}

// Consumes `answer`. Unless that is False, it sets an exception and returns true.
static bool refuses(PyObject *answer, const char *reason) {
    if (answer && answer != Py_False) PyErr_SetString(PyExc_BufferError, reason);
    const bool is_false = answer == Py_False;
    Py_XDECREF(answer);
    return !is_false;
}

static bool is_lazy(PyObject *tensor, PyObject *question) {
    return refuses(PyObject_CallMethodObjArgs(tensor, question, NULL),
                   "this tensor is a lazy view; pass tensor.resolve_conj().resolve_neg()");
}

// PyTorch's __dlpack__ takes longer than a launch, and its table of C functions does not. After a
// failure this returns NULL with no exception, and leaves the explanation to __dlpack__.
static PyObject *export_by_table(PyObject *published, PyObject *source, void **stream) {
    static const char name[] = "dlpack_exchange_api";
    if (!PyCapsule_IsValid(published, name)) return NULL;
    const dlpack_exchange *table = PyCapsule_GetPointer(published, name);
    dlpack_versioned *managed = NULL;
    PyObject *capsule = NULL;
    if (table->major == 1 && table->export_array(source, &managed) == 0) {
        const dlpack_tensor *tensor = &managed->tensor;
        if (tensor->device_type == DEVICE_HOST ||
            table->current_stream(tensor->device_type, tensor->device_number, stream) == 0)
            capsule = PyCapsule_New(managed, versioned_name, destroy_capsule);
        if (!capsule && managed->release) managed->release(managed);
    }
    if (!capsule) PyErr_Clear();
    return capsule;
}

static PyObject *options_for_device_of(PyObject *source) {
    PyObject *device = PyObject_CallMethodObjArgs(source, kept.device, NULL);
    PyObject *first = device ? PySequence_GetItem(device, 0) : NULL;
    const long type = first ? PyLong_AsLong(first) : -1;
    Py_XDECREF(first);
    Py_XDECREF(device);
    if (type == DEVICE_CUDA || type == DEVICE_CUDA_MANAGED) return kept.for_cuda;
    if (type == DEVICE_ROCM) return kept.for_rocm;
    return PyErr_Occurred() ? NULL : kept.for_host;
}

static PyObject *export_by_method(PyObject *source) {
    PyObject *options = options_for_device_of(source);
    PyObject *export = options ? PyObject_GetAttr(source, kept.export) : NULL;
    if (!export) return NULL;
    PyObject *capsule = PyObject_Call(export, kept.no_arguments, options);
    if (!capsule && PyErr_ExceptionMatches(PyExc_TypeError)) { // It is from before version 1.
        PyErr_Clear();
        PyObject *older = Py_BuildValue("{sO}", "stream", PyDict_GetItemString(options, "stream"));
        capsule = older ? PyObject_Call(export, kept.no_arguments, older) : NULL;
        Py_XDECREF(older);
    }
    Py_DECREF(export);
    return capsule;
}

// For a subclass of its array, CuPy 14.2 divides a negative stride by the element's size as if it
// were unsigned. In bytes, that stride is still right.
static int64_t stride_of(const dlpack_tensor *tensor, int axis) {
    const int64_t size = tensor->type_bits < 8 ? 1 : tensor->type_bits / 8;
    return (int64_t)((uint64_t)tensor->strides[axis] * (uint64_t)size) / size;
}

bool read_tensor(const dlpack_tensor *tensor, bool is_read_only, taken_array *array) {
    const int rank = tensor->rank;
    if (rank < 1 || rank > MAX_RANK)
        return PyErr_Format(PyExc_ValueError, "an array must have 1 to %d axes, not %d; reshape it",
                            MAX_RANK, rank);
    array_layout *layout = &array->layout;
    layout->data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    layout->rank = rank;
    int64_t size = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        layout->extents[axis] = tensor->extents[axis];
        layout->strides[axis] = tensor->strides ? stride_of(tensor, axis) : size;
        size *= tensor->extents[axis];
    }
    // Owners disagree about a stride that is never used, which must not cost a compilation.
    if (rank == 1 && size <= 1) layout->strides[0] = 1;
    const unsigned alignment = tensor->type_bits / (tensor->type_code == TYPE_COMPLEX ? 16 : 8);
    if (size > 0 && alignment > 0 && (uintptr_t)layout->data % alignment != 0)
        return PyErr_Format(PyExc_ValueError, "an array's elements are not aligned; pass a copy");
    array->facts = (array_facts){tensor->device_type,
                                 tensor->device_number,
                                 tensor->type_code,
                                 tensor->type_bits,
                                 tensor->type_lanes,
                                 (int16_t)rank,
                                 rank == 1 && layout->strides[0] == 1,
                                 is_read_only};
    return true;
}

// The capsule is not consumed: it owns the tensor for as long as the caller keeps it.
static bool read_capsule(taken_array *array) {
    if (!PyCapsule_IsValid(array->capsule, versioned_name)) {
        const dlpack_unversioned *managed = PyCapsule_GetPointer(array->capsule, unversioned_name);
        return managed && read_tensor(&managed->tensor, false, array);
    }
    const dlpack_versioned *managed = PyCapsule_GetPointer(array->capsule, versioned_name);
    if (managed->major != 1)
        return PyErr_Format(PyExc_BufferError, "Ferry reads DLPack 1, not %u", managed->major);
    // A write to a copy would be lost.
    return read_tensor(&managed->tensor, managed->flags & (FLAG_READ_ONLY | FLAG_COPIED), array);
}

void release_capsule(PyObject *capsule) {
    if (!capsule) return;
    PyObject *type = NULL, *error = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &error, &traceback);
    Py_XDECREF(capsule);
    PyErr_Restore(type, error, traceback);
}

static bool take_by_dlpack(PyObject *source, handling how, taken_array *array) {
    // PyTorch's table hands over even those tensors that are more than their memory.
    const bool is_tensor = how.kind == AS_TENSOR;
    if (is_tensor && (refuses(PyObject_GetAttr(source, kept.requires_grad),
                              "Ferry does not track gradients; pass tensor.detach()") ||
                      is_lazy(source, kept.is_neg)))
        return false;
    void *stream = NULL;
    array->capsule = export_by_table(how.table, source, &stream);
    array->stream = array->capsule ? plain_stream(stream) : UNKNOWN_STREAM;
    if (!array->capsule) array->capsule = export_by_method(source);
    if (array->capsule && read_capsule(array) &&
        !(is_tensor && array->facts.type_code == TYPE_COMPLEX && is_lazy(source, kept.is_conj)))
        return true;
    release_capsule(array->capsule);
    return false;
}

// A GPU may still be copying to or from pinned memory, on any stream.
static void await_copies(const taken_array *array) {
    if (!ferry_impl_is_foreign_pinned(array->layout.data)) return;
    PyThreadState *thread = PyEval_SaveThread();
    ferry_impl_wait_for_foreign_gpus();
    PyEval_RestoreThread(thread);
}

bool take_array(PyObject *source, handling how, known_stream *known, taken_array *array) {
    if (how.kind == AS_CUPY) return take_from_cupy(source, how.table, known, array);
    if (!take_by_dlpack(source, how, array)) return false;
    array->facts.is_read_only |= how.is_immutable;
    if (array->facts.device_type == DEVICE_HOST || array->facts.device_type == DEVICE_CUDA_HOST) {
        array->stream = DEFAULT_STREAM;
        await_copies(array);
    }
    return true;
}

static PyObject *tuple_of(const int64_t *numbers, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int n = 0; tuple && n < count; n++) {
        PyObject *number = PyLong_FromLongLong(numbers[n]);
        if (!number || PyTuple_SetItem(tuple, n, number) != 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *take(PyObject *Py_UNUSED(module), PyObject *source) {
    handling how;
    taken_array array;
    if (!find_handling(source, &how)) return NULL;
    if (!is_foreign_array(how)) Py_RETURN_NONE;
    known_stream known = {0};
    if (!take_array(source, how, &known, &array)) return release_capsule(known.owner), NULL;
    const array_layout *layout = &array.layout;
    return Py_BuildValue("(NNN)y#n(NN)", PyLong_FromVoidPtr(layout->data),
                         tuple_of(layout->extents, layout->rank),
                         tuple_of(layout->strides, layout->rank), (const char *)&array.facts,
                         (Py_ssize_t)sizeof array.facts, (Py_ssize_t)array.stream, array.capsule,
                         known.owner ? known.owner : Py_NewRef(Py_None));
}

PyMethodDef take_functions[] = {
    {"take", take, METH_O, NULL},
    {0},
};
