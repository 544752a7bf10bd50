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

// The stream on which an array's owner works: its address, or one of these. As in ferry._arrays.
typedef intptr_t stream_handle;
enum { DEFAULT_STREAM = 0, UNKNOWN_STREAM = -1 };

// take.c

// As ferry._arrays.handling_of gives it.
typedef struct {
    enum { AS_OTHER, AS_NUMBER, AS_VIEW, AS_ARRAY, AS_TENSOR, AS_CUPY } kind;
    PyObject *table;
    bool is_immutable;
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
    stream_handle stream;
    array_facts facts;
    array_layout layout;
} taken_array;

// CuPy's current stream, which one launch asks for once. The caller releases its owner.
typedef struct {
    PyObject *owner;
    int device;
    stream_handle stream;
} known_stream;

// These set an exception when they return false.
bool prepare_to_take(void);
bool find_handling(PyObject *argument, handling *result);
bool take_array(PyObject *source, handling how, known_stream *known, taken_array *array);

static inline bool is_foreign_array(handling how) { return how.kind >= AS_ARRAY; }

// Keeps any exception that is set from the owner's code, which might clear it.
void release_capsule(PyObject *capsule);

// cupy.c

bool prepare_for_cupy(void);
bool take_from_cupy(PyObject *source, PyObject *cupy, known_stream *known, taken_array *array);

// entry.c

typedef union {
    int64_t integer;
    double real;
    void *address;
} word;

enum { MOST_WORDS = 1024 };

// The members of ferry._arrays.Array.
enum { ARRAY_LAYOUT, ARRAY_TRAITS, ARRAY_STREAM };

typedef struct {
    int count;
    bool has_array;
    stream_handle stream; // That all the arrays have, or else UNKNOWN_STREAM.
    word items[MOST_WORDS];
} word_list;

static inline void clear_words(word_list *list) {
    list->count = 0;
    list->has_array = false;
    list->stream = DEFAULT_STREAM;
}

// Appends a number, an Array, or all that nested tuples hold.
bool append_words(word_list *list, PyObject *value);
bool append_layout(word_list *list, const array_layout *layout);

// Returns the list of the results, for each of which `result_kinds` has NumPy's letter.
PyObject *run_entry(PyObject *address, PyObject *handle, const word_list *given,
                    PyObject *result_kinds);

// Ferry's error handler, which turns the failure of a launch from Python into an exception.
void keep_launch_error(ferry_status status, const char *message, void *context);

// streams.c

stream_handle plain_stream(const void *named);
void join_stream(word_list *list, stream_handle stream);

extern PyMethodDef entry_functions[], give_functions[], random_functions[], runtime_functions[],
    shortcut_functions[], stream_functions[], take_functions[], view_functions[];

#endif
