// The stack of a kernel that recurses. The driver gives a thread 1 KiB unless it is asked for more,
// and reserves that amount for every thread that the GPU can hold. So Ferry asks only when such a
// kernel runs, and gives the memory back when an allocation needs it.
#include <pthread.h>

#include "backend/cuda/cuda.h"

enum {
    LIMIT_STACK_BYTES = 0,
    THREADS_ON_MULTIPROCESSOR = 39,
    DEEPEST_STACK = 64 << 10,
    SHARE_OF_FREE_MEMORY = 4, // The stacks take at most a quarter of it.
};

static pthread_mutex_t stacks_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    atomic_bool is_deep;
    size_t earlier_bytes;
} device_stacks[FERRY_IMPL_MAX_SPACES];

static int raise_stack_limit(ferry_space space, size_t *earlier_bytes) {
    size_t free_bytes = 0, total_bytes = 0;
    int error = ferry_impl_cu.get_limit(earlier_bytes, LIMIT_STACK_BYTES);
    if (!error) error = ferry_impl_cu.memory_info(&free_bytes, &total_bytes);
    const size_t threads =
        (size_t)space->multiprocessors *
        (size_t)ferry_impl_cu_device_attribute(space->ordinal, THREADS_ON_MULTIPROCESSOR);
    if (error || threads == 0) return error;
    size_t bytes = free_bytes / SHARE_OF_FREE_MEMORY / threads / 1024 * 1024;
    if (bytes > DEEPEST_STACK) bytes = DEEPEST_STACK;
    return bytes > *earlier_bytes ? ferry_impl_cu.set_limit(LIMIT_STACK_BYTES, bytes) : 0;
}

ferry_status ferry_impl_cu_deepen_stack(ferry_space space) {
    int error = 0;
    if (device_stacks[space->index].is_deep) return FERRY_OK;
    pthread_mutex_lock(&stacks_lock);
    if (!device_stacks[space->index].is_deep) {
        const bool has_pushed = ferry_impl_cu_enter(space);
        error = raise_stack_limit(space, &device_stacks[space->index].earlier_bytes);
        ferry_impl_cu_leave(has_pushed);
        device_stacks[space->index].is_deep = error == 0;
    }
    pthread_mutex_unlock(&stacks_lock);
    return ferry_impl_cu_status(space, error, "make stacks for recursion");
}

// The driver first waits for the kernels that have been launched.
bool ferry_impl_cu_shrink_stack(ferry_space space) {
    pthread_mutex_lock(&stacks_lock);
    const bool was_deep = atomic_exchange(&device_stacks[space->index].is_deep, false);
    if (was_deep)
        (void)FERRY_IMPL_CU_CALL(
            space, set_limit(LIMIT_STACK_BYTES, device_stacks[space->index].earlier_bytes));
    pthread_mutex_unlock(&stacks_lock);
    return was_deep;
}
