// Runs a GPU grid on the CPU. Each multiprocessor is a thread that takes one block at a time.
#ifndef FERRY_LIB_EMULATOR_H
#define FERRY_LIB_EMULATOR_H

#include <ferry/status.h>

typedef struct {
    uint32_t blocks;
    int block_size, warp_width, multiprocessors;
    size_t shared_bytes;
    int device; // Its OpenMP number: the kernel may touch only that device's memory.
    // Called on a fiber. It must run the kernel once for each true ferry_impl_emulated_next().
    void (*enter)(void *context);
    void *context;
    // All blocks run at once. And each call of `enter` plays one thread only, so none sees what
    // another did to its arguments.
    bool is_cooperative;
    // For speed and not for testing: nothing is shuffled, a thread that ends leaves its fiber to
    // the next, and the multiprocessors are OpenMP's threads.
    bool in_order;
} ferry_impl_emulated_grid;

// Unless `in_order`, blocks, warps and lanes run in random orders, seeded by FERRY_EMULATED_SEED.
ferry_status ferry_impl_emulate(ferry_impl_emulated_grid grid);

#endif
