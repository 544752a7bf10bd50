// Repeats a launch that Python has already checked and compiled, for arguments of the same kinds.
//
// After a long kernel the interpreter has left the processor's caches, and the general path then
// takes ten times as long as it does in a tight loop.
#include "native.h"

enum { MOST_ARGUMENTS = 64 };

// What a shortcut depends on in one argument. It has no padding.
typedef struct {
    const void *identity; // A number's class, or a view's Traits. Neither is ever freed.
    array_facts facts;
} argument_kind;

typedef struct {
    int count, capsule_count;
    argument_kind kinds[MOST_ARGUMENTS];
    PyObject *capsules[MOST_ARGUMENTS];
    known_stream cupy;
    word_list words;
} launch_arguments;

// The members of ferry._plan.Shortcut.
enum { ENTRY, SPACE, RESULT_KINDS, IS_CURRENT, WAIT, GATHER };

static bool add_array(launch_arguments *launch, PyObject *source, handling how,
                      array_facts *facts) {
    taken_array array;
    if (!take_array(source, how, &launch->cupy, &array)) return false;
    launch->capsules[launch->capsule_count++] = array.capsule;
    *facts = array.facts;
    join_stream(&launch->words, array.stream);
    return append_layout(&launch->words, &array.layout);
}

static bool add_view(launch_arguments *launch, PyObject *view, const void **traits) {
    static PyObject *name;
    if (!name) name = PyUnicode_InternFromString("_array");
    PyObject *array = name ? PyObject_GetAttr(view, name) : NULL;
    *traits = array ? PyTuple_GetItem(array, ARRAY_TRAITS) : NULL;
    const bool is_added = *traits && append_words(&launch->words, array);
    Py_XDECREF(array);
    return is_added;
}

// Returns false without an exception if the launch must take the general path.
static bool add_argument(launch_arguments *launch, PyObject *argument) {
    handling how;
    if (launch->count == MOST_ARGUMENTS || !find_handling(argument, &how)) return false;
    argument_kind *kind = &launch->kinds[launch->count++];
    *kind = (argument_kind){0};
    if (is_foreign_array(how)) return add_array(launch, argument, how, &kind->facts);
    if (how.kind == AS_VIEW) return add_view(launch, argument, &kind->identity);
    int overflows = 0; // A larger int has another type in a kernel.
    if (PyLong_CheckExact(argument)) PyLong_AsLongLongAndOverflow(argument, &overflows);
    kind->identity = Py_TYPE(argument);
    return how.kind == AS_NUMBER && !overflows && append_words(&launch->words, argument);
}

static bool wait_for_others(PyObject *shortcut) {
    PyObject *wait = PyTuple_GetItem(shortcut, WAIT);
    if (wait == Py_None) return true;
    PyObject *nothing = PyObject_CallNoArgs(wait);
    Py_XDECREF(nothing);
    return nothing != NULL;
}

static bool is_current(PyObject *shortcut) {
    PyObject *test = PyTuple_GetItem(shortcut, IS_CURRENT);
    if (test == Py_None) return true;
    PyObject *answer = PyObject_CallNoArgs(test);
    const bool is_true = answer == Py_True;
    Py_XDECREF(answer);
    return is_true;
}

// Gives a list that holds the launch's result, if it has one.
static PyObject *follow(PyObject *shortcut, const launch_arguments *launch) {
    if (!wait_for_others(shortcut)) return NULL;
    PyObject *numbers =
        run_entry(PyTuple_GetItem(shortcut, ENTRY), PyTuple_GetItem(shortcut, SPACE),
                  &launch->words, PyTuple_GetItem(shortcut, RESULT_KINDS));
    PyObject *gather = PyTuple_GetItem(shortcut, GATHER);
    if (!numbers || gather == Py_None) return numbers;
    PyObject *result = PyObject_CallFunctionObjArgs(gather, numbers, NULL);
    Py_DECREF(numbers);
    return Py_BuildValue("[N]", result);
}

static PyObject *follow_or_name(PyObject *shortcuts, PyObject *context,
                                const launch_arguments *launch) {
    PyObject *kinds = PyBytes_FromStringAndSize((const char *)launch->kinds,
                                                launch->count * (Py_ssize_t)sizeof *launch->kinds);
    PyObject *key =
        !kinds || context == Py_None ? Py_XNewRef(kinds) : PyTuple_Pack(2, context, kinds);
    Py_XDECREF(kinds);
    // Another thread may replace the shortcut while this one runs it.
    PyObject *shortcut = key ? Py_XNewRef(PyDict_GetItemWithError(shortcuts, key)) : NULL;
    PyObject *outcome = NULL;
    if (shortcut && is_current(shortcut))
        outcome = follow(shortcut, launch);
    else if (!PyErr_Occurred())
        outcome = Py_NewRef(key);
    Py_XDECREF(shortcut);
    Py_XDECREF(key);
    return outcome;
}

static PyObject *try_shortcut(PyObject *Py_UNUSED(module), PyObject *const *given,
                              Py_ssize_t count) {
    if (count != 4) return PyErr_Format(PyExc_TypeError, "try_shortcut takes 4 arguments");
    PyObject *shortcuts = given[0], *context = given[1], *leading = given[2], *arguments = given[3];
    launch_arguments launch;
    launch.count = launch.capsule_count = 0;
    launch.cupy.owner = NULL;
    clear_words(&launch.words);
    bool is_suited = append_words(&launch.words, leading);
    for (Py_ssize_t n = 0, size = PyTuple_Size(arguments); is_suited && n < size; n++)
        is_suited = add_argument(&launch, PyTuple_GetItem(arguments, n));
    PyObject *outcome = is_suited ? follow_or_name(shortcuts, context, &launch) : NULL;
    while (launch.capsule_count > 0) release_capsule(launch.capsules[--launch.capsule_count]);
    release_capsule(launch.cupy.owner);
    return outcome || PyErr_Occurred() ? outcome : Py_NewRef(Py_None);
}

PyMethodDef shortcut_functions[] = {
    {"try_shortcut", (PyCFunction)(void (*)(void))try_shortcut, METH_FASTCALL, NULL},
    {0},
};
