// One emulated multiprocessor, and how it schedules the threads of a block.
#ifndef FERRY_LIB_BLOCK_H
#define FERRY_LIB_BLOCK_H

#include "emulation/emulator.h"

typedef struct ferry_impl_multiprocessor ferry_impl_multiprocessor;

// These three are called on one thread. Creation returns NULL when memory runs out.
ferry_impl_multiprocessor *ferry_impl_multiprocessor_create(const ferry_impl_emulated_grid *grid);
ferry_status ferry_impl_multiprocessor_run(ferry_impl_multiprocessor *unit, uint32_t block,
                                           uint64_t seed);
void ferry_impl_multiprocessor_destroy(ferry_impl_multiprocessor *unit);

// Turns consecutive numbers into unrelated ones.
static inline uint64_t ferry_impl_scramble(uint64_t number) {
    for (int round = 0; round < 2; round++)
        number = (number ^ number >> 31) * UINT64_C(0xd6e8feb86659fd93) + 1;
    return number ^ number >> 32;
}

#endif
