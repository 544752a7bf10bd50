// Takes each `omp target` call of a file that includes Ferry, on its way to libomptarget.
#include <pthread.h>

#include <ferry/impl/launch.h>

#include "abi/offload.h"
#include "backend/code/kernels.h"
#include "base/error.h"
#include "base/space.h"
#include "checked/checked.h"
#include "launch/kernel.h"
#include "launch/plan.h"
#ifdef FERRY_IMPL_HAVE_EMULATED
#include "backend/emulated/emulator.h"
#endif

// No real device number is this large, and no address is this small.
enum { LOWEST_LAUNCH_ADDRESS = 1 << 16 };

// A warp for each quarter of a multiprocessor, among which its registers are divided.
enum { FUSED_BLOCK_STEP = 128 };

// Returns libomptarget's verdict: 0 if the kernel ran.
static int call_kernel(const ferry_impl_kernel *kernel, int device, uint32_t blocks,
                       uint32_t block_size, uint32_t shared_bytes) {
    ferry_impl_kernel_args arguments = kernel->arguments; // libomptarget writes to it.
    arguments.blocks[0] = blocks;
    arguments.threads[0] = block_size;
    arguments.shared_bytes = shared_bytes;
    return ferry_impl_offload()->run_kernel(kernel->location, device, (int32_t)blocks,
                                            (int32_t)block_size, kernel->entry, &arguments);
}

#ifdef FERRY_IMPL_HAVE_EMULATED
typedef struct {
    const ferry_impl_kernel *kernel;
    int device;
} emulated_call;

static void enter_emulated_kernel(void *context) {
    const emulated_call *call = context;
    call_kernel(call->kernel, call->device, 1, 1, 0);
}
#endif

static ferry_status run_kernel(ferry_impl_workspace *workspace, ferry_impl_kernel kernel) {
    const ferry_space space = workspace->space;
    ferry_impl_argument_lists lists;
    FERRY_TRY(ferry_impl_reserve_argument_cache(workspace));
    if (kernel.metadata)
        FERRY_TRY(ferry_impl_spread_arguments(kernel.metadata, &kernel.arguments, &lists));
    ferry_impl_reuse_arguments(workspace, &kernel.arguments, &lists);
    const size_t padded_bytes = ferry_impl_bytes_to_pad(&kernel.arguments);
    unsigned char padded[padded_bytes + 1];
    if (padded_bytes > 0) ferry_impl_pad_arguments(&kernel.arguments, &lists, padded);
#ifdef FERRY_IMPL_HAVE_EMULATED
    if (space->kind == FERRY_IMPL_EMULATED)
        return ferry_impl_emulate(
            (ferry_impl_emulated_grid){.blocks = kernel.blocks,
                                       .block_size = (int)kernel.block_size,
                                       .shared_bytes = kernel.shared_bytes,
                                       .device = space->device,
                                       .warp_width = space->warp_width,
                                       .multiprocessors = space->multiprocessors,
                                       .is_cooperative = kernel.is_cooperative,
                                       .enter = enter_emulated_kernel,
                                       .context = &(emulated_call){&kernel, space->device}});
#endif
    if (call_kernel(&kernel, space->device, kernel.blocks, kernel.block_size,
                    kernel.shared_bytes) != 0)
        return FERRY_FAIL(FERRY_ERR_DEVICE,
                          "libomptarget declined to run it on '%s'; run ferry-info to see why",
                          space->name);
    return FERRY_OK;
}

// Two grids whose blocks wait for each other could each hold half of a device for ever.
static ferry_status run_cooperative_kernel(ferry_impl_workspace *workspace,
                                           ferry_impl_kernel kernel) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;
    static bool is_taken[FERRY_IMPL_MAX_SPACES];
    const int space = workspace->space->index;

    pthread_mutex_lock(&lock);
    while (is_taken[space]) pthread_cond_wait(&freed, &lock);
    is_taken[space] = true;
    pthread_mutex_unlock(&lock);
    const ferry_status status = run_kernel(workspace, kernel);
    pthread_mutex_lock(&lock);
    is_taken[space] = false;
    pthread_cond_broadcast(&freed);
    pthread_mutex_unlock(&lock);
    return status;
}

// A block of up to FERRY_IMPL_BLOCK threads always has the registers that it needs. A fused launch
// takes the size that it can get.
static ferry_status fit_block(ferry_space space, ferry_impl_kernel *kernel) {
    if (kernel->block_size <= FERRY_IMPL_BLOCK) return FERRY_OK;
    uint32_t limit = 0;
    FERRY_TRY(ferry_impl_block_limit(space, kernel->entry, &limit));
    while (kernel->is_cooperative && kernel->block_size > limit &&
           kernel->block_size > FERRY_IMPL_BLOCK)
        kernel->block_size -= FUSED_BLOCK_STEP;
    if (limit > 0 && kernel->block_size > limit)
        return FERRY_FAIL(FERRY_ERR_LIMIT,
                          "it asks for %u threads together, and '%s' has registers for only %u "
                          "threads of this body; ask for fewer",
                          kernel->block_size, space->name, limit);
    return FERRY_OK;
}

ferry_status ferry_impl_run_launch_kernel(const ferry_impl_launch *launch,
                                          ferry_impl_kernel kernel) {
    kernel.blocks = launch->blocks;
    kernel.block_size = launch->block_size;
    kernel.shared_bytes = launch->shared_bytes;
    kernel.is_cooperative = launch->site.pattern == FERRY_IMPL_PATTERN_FUSED;
    FERRY_TRY(fit_block(launch->space, &kernel));
    bool has_mailbox = false;
    FERRY_TRY(ferry_impl_mailbox_open(launch->space, &has_mailbox));
    const ferry_status status = kernel.is_cooperative
                                    ? run_cooperative_kernel(launch->workspace, kernel)
                                    : run_kernel(launch->workspace, kernel);
    if (status != FERRY_OK) { // A kernel that stopped half way has not reset them.
        ferry_impl_workspace_discard(launch->workspace, FERRY_IMPL_COUNTERS);
        ferry_impl_workspace_discard(launch->workspace, FERRY_IMPL_SCAN_STATUS);
    }
    return ferry_impl_mailbox_close(launch->space, has_mailbox, status);
}

static ferry_status dispatch_launch(ferry_impl_launch *launch, void *location, void *entry,
                                    const ferry_impl_kernel_args *arguments) {
    if (arguments->version != FERRY_IMPL_KERNEL_ARGS_VERSION)
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "this file's compiler passes kernel arguments in version %u, not %d; "
                          "build it with Clang 19",
                          arguments->version, FERRY_IMPL_KERNEL_ARGS_VERSION);
    ferry_impl_kernel kernel = {.location = location, .entry = entry, .arguments = *arguments};
    FERRY_TRY(ferry_impl_kernel_metadata(launch->space, entry, &kernel.metadata));
    if (kernel.metadata) FERRY_TRY(ferry_impl_plan_for_kernel(launch, kernel.metadata->overlap));
    return launch->on_queue ? ferry_impl_defer_launch(launch, kernel)
                            : ferry_impl_run_launch_kernel(launch, kernel);
}

int ferry_impl_dispatch(void *location, int64_t device, int32_t blocks, int32_t threads,
                        void *kernel, ferry_impl_kernel_args *arguments) {
    if (device < LOWEST_LAUNCH_ADDRESS) {
        const ferry_impl_offload_api *offload = ferry_impl_offload();
        return offload ? offload->run_kernel(location, device, blocks, threads, kernel, arguments)
                       : -1;
    }
    ferry_impl_launch *launch =
        (ferry_impl_launch *)(intptr_t)device; // NOLINT(performance-no-int-to-ptr)
    launch->dispatched = true;
    launch->status = dispatch_launch(launch, location, kernel, arguments);
    return 0; // Anything else would have the compiler's code run the body on the host.
}
