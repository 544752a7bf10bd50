// One emulated multiprocessor, and how it schedules the threads of a block.
#ifndef FERRY_LIB_BLOCK_H
#define FERRY_LIB_BLOCK_H

#include "backend/emulated/emulator.h"
#include "backend/emulated/memory.h"

#include <stdatomic.h>

typedef struct ferry_impl_multiprocessor ferry_impl_multiprocessor;

// Calls `serve` with a multiprocessor, which lies on this thread's stack. It gives up a block that
// waits for others once `*failure` is not FERRY_OK.
void ferry_impl_with_multiprocessor(const ferry_impl_emulated_grid *grid, const atomic_int *failure,
                                    void (*serve)(ferry_impl_multiprocessor *unit, void *context),
                                    void *context);

ferry_status ferry_impl_multiprocessor_run(ferry_impl_multiprocessor *unit, uint32_t block,
                                           uint64_t seed);

enum { FERRY_IMPL_KNOWN_EXTENTS = 4 };

// What the kernel on a multiprocessor may touch.
typedef struct {
    int device;
    ferry_impl_extent known[FERRY_IMPL_KNOWN_EXTENTS]; // The latest that were found elsewhere.
    unsigned next;
} ferry_impl_kernel_reach;

// NULL unless a GPU thread calls it. Only such a thread may call the next two.
ferry_impl_kernel_reach *ferry_impl_block_reach(void);

// Whether `address` is in the thread's stack or identity, or in its block's shared memory.
bool ferry_impl_block_holds(const void *address);

// Ends the kernel with `status` and this thread's message.
_Noreturn void ferry_impl_block_fail(ferry_status status);

// Turns consecutive numbers into unrelated ones.
static inline uint64_t ferry_impl_scramble(uint64_t number) {
    for (int round = 0; round < 2; round++)
        number = (number ^ number >> 31) * UINT64_C(0xd6e8feb86659fd93) + 1;
    return number ^ number >> 32;
}

#endif
