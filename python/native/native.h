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

// take.c

// As ferry._arrays.handling_of gives it.
typedef struct {
    enum { AS_OTHER, AS_NUMBER, AS_VIEW, AS_ARRAY, AS_TENSOR } kind;
    PyObject *table;
} handling;

// As ferry._arrays.traits_of reads them.
typedef struct {
    int32_t device_type, device_number;
    uint8_t type_code, type_bits;
    uint16_t type_lanes;
    int16_t rank;
    bool is_flat, is_read_only;
} array_facts;

typedef struct {
    PyObject *capsule; // Keeps the memory alive, until the caller releases it.
    void *stream; // If not NULL, the caller must wait for it as well as for the default stream.
    array_facts facts;
    array_layout layout;
} taken_array;

// These set an exception when they return false.
bool prepare_to_take(void);
bool find_handling(PyObject *argument, handling *result);
bool take_array(PyObject *source, handling how, taken_array *array);

// Keeps any exception that is set from the owner's code, which might clear it.
void release_capsule(PyObject *capsule);

// entry.c

typedef union {
    int64_t integer;
    double real;
    void *address;
} word;

enum { MOST_WORDS = 1024 };

typedef struct {
    int count;
    word items[MOST_WORDS];
} word_list;

// Appends a number, an Array, or all that nested tuples hold.
bool append_words(word_list *list, PyObject *value);
bool append_layout(word_list *list, const array_layout *layout);

// Returns the list of the results, for each of which `result_kinds` has NumPy's letter.
PyObject *run_entry(PyObject *address, PyObject *handle, const word_list *given,
                    PyObject *result_kinds);

// Ferry's error handler, which turns the failure of a launch from Python into an exception.
void keep_launch_error(ferry_status status, const char *message, void *context);

extern PyMethodDef entry_functions[], give_functions[], random_functions[], runtime_functions[],
    shortcut_functions[], stream_functions[], take_functions[], view_functions[];

#endif
