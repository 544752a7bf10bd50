// Points device code at the program's variables and functions. plugin/touch/slots.h describes the
// slots. The caller keeps other threads out of these functions.
#ifndef FERRY_LIB_TOUCH_SLOTS_H
#define FERRY_LIB_TOUCH_SLOTS_H

#include "touch/mirror.h"

// The code that is about to run.
typedef struct {
    ferry_impl_records *records;
    int device; // OpenMP's number.
    ferry_space space; // NULL for one of the user's own target regions.
    const void *kernel;
} ferry_impl_running_code;

// Gives the variable's mirror, and makes sure that the code will find it.
ferry_status ferry_impl_connect_variable(const ferry_impl_running_code *code,
                                         ferry_impl_variable *variable, ferry_impl_mirror **mirror);

// Lets a launch call device code through the host's pointers to it.
ferry_status ferry_impl_connect_functions(const ferry_impl_running_code *code);

// Whether the host's `address` is that of a function which the devices have too.
bool ferry_impl_is_device_function(const ferry_impl_records *records, const void *address);

// From libomptarget's copy of the code.
ferry_status ferry_impl_read_slot(int device, const ferry_impl_slot_table *table, int64_t slot,
                                  void **value);

// Memory that lasts as long as the code does. NULL if there is no room.
void *ferry_impl_allocate_for_good(int device, size_t bytes);

// These finish before they return, and wait for no kernel.
ferry_status ferry_impl_read_device(int device, void *to, const void *from, size_t bytes);
ferry_status ferry_impl_write_device(int device, void *to, const void *from, size_t bytes);

#endif
