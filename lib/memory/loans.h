// Scratch that algorithms borrow for one call. It comes from the space's allocator, and is kept for
// later calls whatever its size, until the space's pool is drained or Ferry stops.
#ifndef FERRY_LIB_MEMORY_LOANS_H
#define FERRY_LIB_MEMORY_LOANS_H

#include "memory/pool.h"

typedef struct ferry_impl_loan {
    ferry_impl_memory_block block;
    struct ferry_impl_loan *next;
} ferry_impl_loan;

// Puts a loan of at least `bytes` at the head of the caller's list.
ferry_status ferry_impl_loans_add(ferry_impl_loan **loans, ferry_space space, size_t bytes);

// Takes back a whole list.
void ferry_impl_loans_return(ferry_impl_loan *loans);

// Releases the scratch that no call is using, and says whether there was any.
bool ferry_impl_loans_drain(ferry_space space);

#endif
