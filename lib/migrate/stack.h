// The calling thread's local variables. Callers hold the migration lock.
#ifndef FERRY_LIB_MIGRATE_STACK_H
#define FERRY_LIB_MIGRATE_STACK_H

#include <pthread.h>

#include "migrate/regions.h"

// Finds the local variable that holds `address`. `*type` is NULL if only its bounds are known.
bool stack_find_variable(uintptr_t address, region *found, c_type **type);

// One call of a function. It is zero if the stack could not be unwound that far.
typedef struct {
    pthread_t thread;
    uintptr_t top, return_address;
} activation;

// The call whose frame holds `address`.
activation stack_activation_of(uintptr_t address);

// Whether the call is known to be over. Only its own thread can tell.
bool stack_has_returned(const activation *call);

#endif
