// What the plug-in records about each kernel, and about each function of device code that other
// files can call. plugin/touch/records.cpp writes these layouts.
#ifndef FERRY_LIB_TOUCH_RECORDS_H
#define FERRY_LIB_TOUCH_RECORDS_H

#include <ferry/impl/launch.h>

// One file's array of slots on the devices. See plugin/touch/slots.h.
typedef struct {
    const void *twin; // The host's variable that OpenMP maps to it.
    const char *symbol;
} ferry_impl_slot_table;

// One file's record of a file-scope variable that its device code uses, or that it marks.
typedef struct {
    const char *name;
    const ferry_impl_slot_table *table; // NULL for a marked constant, or in a build for the host.
    int64_t slot;
    unsigned char *address;
    int64_t bytes; // 0 if the declaration does not tell.
    const int64_t *defined_bytes; // Then the definition does, if the plug-in compiled it.
    const unsigned char *initial; // The value at the program's start, unless it is all zeros.
    int64_t grain; // The size of its smallest member.
    int64_t flags;
    struct ferry_impl_link *links; // The library's.
} ferry_impl_variable;

enum {
    FERRY_IMPL_IS_CONSTANT = 1,
    FERRY_IMPL_HAS_INITIAL = 2, // `initial` is known.
    FERRY_IMPL_HAS_POINTERS = 4,
    FERRY_IMPL_IS_MARKED = 8, // It is under `omp declare target`.
};

typedef enum {
    FERRY_IMPL_USE_VIEW,
    FERRY_IMPL_USE_POINTER,
    FERRY_IMPL_USE_FUNCTION, // A pointer that is called.
    FERRY_IMPL_USE_ROOT, // The variable, or what a function's parameter points to.
    FERRY_IMPL_USE_CALL, // Of `callee`.
    FERRY_IMPL_USE_ANY_CALL, // Through some pointer.
} ferry_impl_use_kind;

// Bits of an access. One that is passed on does whatever `callee` does with that parameter. An
// address escapes if it is kept where the plug-in cannot follow it.
enum { FERRY_IMPL_READS = 1, FERRY_IMPL_WRITES = 2, FERRY_IMPL_PASSES = 4, FERRY_IMPL_ESCAPES = 8 };

typedef enum {
    FERRY_IMPL_NEVER,
    FERRY_IMPL_MAYBE,
    FERRY_IMPL_ALWAYS,
    FERRY_IMPL_DEPENDS, // On what is captured.
} ferry_impl_certainty;

// A root is a captured variable, a function's parameter or a file-scope variable.
typedef struct {
    const char *name; // As the source spells it, with "[]" for an index.
    ferry_impl_variable *variable; // The root, unless `root` numbers it.
    struct ferry_impl_uses *callee; // NULL if the function has no record.
    int64_t offset; // Within the root.
    int64_t stride, count; // Of the elements that an index chooses from; else 0 and 1.
    int64_t element_bytes; // Of one access through the pointer.
    int64_t callee_offset; // Within the struct that is passed, or -1 if the pointer itself is.
    int32_t root, parameter;
    int32_t kind, access, certainty;
    int32_t has_known_index;
} ferry_impl_use;

typedef struct {
    const void *address;
    const ferry_impl_slot_table *table; // NULL if only device code can take its address.
    int64_t slot;
    struct ferry_impl_uses *uses;
} ferry_impl_device_function;

// The records of one executable or shared library.
typedef struct {
    ferry_impl_variable *const *first_variable, *const *end_variable;
    const ferry_impl_device_function *const *first_function, *const *end_function;
    const ferry_impl_slot_table *const *first_table, *const *end_table;
    // The library's.
    struct ferry_impl_mirror *mirrors;
    uint64_t connected; // A bit for each space that can translate the functions.
} ferry_impl_records;

typedef struct ferry_impl_uses {
    const ferry_impl_use *list;
    int64_t count;
    ferry_impl_certainty (*certainty)(void *const *roots, int64_t use, int64_t element);
    ferry_impl_records *records;
    const void *kernel; // The address by which OpenMP knows it, if it is a launch's.
    int64_t reaches_program; // A variable, another file or a pointer to a function.
    uint64_t last_search; // The library's.
} ferry_impl_uses;

// The plug-in calls the first before a kernel, which runs only if it returns true. On the host each
// thread of the launch does. `roots` has the address of each captured variable that is needed. The
// second follows a device's kernel.
FERRY_IMPL_API bool ferry_impl_touch_begin(ferry_impl_launch *launch, ferry_impl_uses *uses,
                                           void *const *roots);
FERRY_IMPL_API void ferry_impl_touch_end(ferry_impl_launch *launch, ferry_impl_uses *uses);

// It calls these around the user's own target region, and after an `omp target update`.
FERRY_IMPL_API void ferry_impl_touch_region_begin(int64_t device, ferry_impl_uses *uses);
FERRY_IMPL_API void ferry_impl_touch_region_end(int64_t device, ferry_impl_uses *uses);
FERRY_IMPL_API void ferry_impl_touch_updated(ferry_impl_records *records, int64_t device,
                                             int32_t count, void *const *addresses,
                                             const int64_t *sizes);

#endif
