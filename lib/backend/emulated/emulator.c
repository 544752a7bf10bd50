#include "backend/emulated/emulator.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/emulated/block.h"
#include "base/environment.h"
#include "base/error.h"

enum { MOST_EMULATED_UNITS = 256, FAILURE_CAPACITY = 512 };

typedef struct {
    ferry_impl_emulated_grid grid;
    uint64_t seed;
    pthread_mutex_t start; // Held until it is known whether enough helpers have started.
    atomic_uint_fast64_t next_ticket;
    atomic_int status;
    char failure[FAILURE_CAPACITY];
} emulation;

// A seeded permutation of [0, count): mix within the next power of two until the result is inside.
static uint32_t permuted_block(uint64_t ticket, uint32_t count, uint64_t seed) {
    const int bits = 64 - __builtin_clzll(count);
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    do {
        ticket = (ticket * (seed | 1) + (seed >> 32)) & mask;
        ticket ^= ticket >> (bits / 2 + 1);
    } while (ticket >= count);
    return (uint32_t)ticket;
}

static void record_failure(emulation *run, ferry_status status) {
    int none = FERRY_OK;
    if (atomic_compare_exchange_strong(&run->status, &none, (int)status))
        ferry_impl_copy_error(run->failure, sizeof run->failure);
}

static void run_blocks_on(ferry_impl_multiprocessor *unit, void *context) {
    emulation *run = context;
    for (uint64_t ticket;
         run->status == FERRY_OK && (ticket = run->next_ticket++) < run->grid.blocks;) {
        const uint32_t block = run->grid.in_order
                                   ? (uint32_t)ticket
                                   : permuted_block(ticket, run->grid.blocks, run->seed);
        const ferry_status status =
            ferry_impl_multiprocessor_run(unit, block, ferry_impl_scramble(run->seed + block));
        if (status != FERRY_OK) record_failure(run, status);
    }
}

static void *take_blocks(void *context) {
    emulation *run = context;
    ferry_impl_with_multiprocessor(&run->grid, &run->status, run_blocks_on, run);
    return NULL;
}

static void *help_with_blocks(void *context) {
    emulation *run = context;
    pthread_mutex_lock(&run->start);
    pthread_mutex_unlock(&run->start);
    return take_blocks(run);
}

// Each launch of a program gets a new order, and each run of the program the same series of them.
static ferry_status next_seed(uint64_t *seed) {
    static atomic_uint_fast64_t launches;
    int chosen = 0;
    FERRY_TRY(ferry_impl_integer_setting("FERRY_EMULATED_SEED", 0, INT_MAX, &chosen));
    *seed = ferry_impl_scramble(ferry_impl_scramble((uint64_t)chosen) + launches++);
    return FERRY_OK;
}

// libomp rebuilds its team whenever the size changes, so a grid takes all threads or one.
static void run_in_order(emulation *run) {
#pragma omp parallel if (run->grid.blocks > 1) num_threads(run->grid.multiprocessors)
    take_blocks(run);
}

static void run_shuffled(emulation *run) {
    const ferry_impl_emulated_grid grid = run->grid;
    pthread_t helper[MOST_EMULATED_UNITS];
    pthread_mutex_lock(&run->start);
    int helpers = 0;
    while (helpers + 1 < grid.multiprocessors && (uint32_t)helpers + 1 < grid.blocks &&
           helpers < MOST_EMULATED_UNITS &&
           pthread_create(&helper[helpers], NULL, help_with_blocks, run) == 0)
        helpers++;
    if (grid.is_cooperative && (uint32_t)helpers + 1 < grid.blocks)
        record_failure(run, FERRY_FAIL(FERRY_ERR_NOMEM, "the host cannot start a thread for each "
                                                        "emulated multiprocessor"));
    pthread_mutex_unlock(&run->start);
    take_blocks(run);
    while (helpers > 0) pthread_join(helper[--helpers], NULL);
}

ferry_status ferry_impl_emulate(ferry_impl_emulated_grid grid) {
    emulation run = {.grid = grid, .start = PTHREAD_MUTEX_INITIALIZER};
    if (grid.in_order) {
        run_in_order(&run);
    } else {
        FERRY_TRY(next_seed(&run.seed));
        run_shuffled(&run);
    }
    return run.status == FERRY_OK ? FERRY_OK
                                  : FERRY_FAIL((ferry_status)run.status, "%s", run.failure);
}
