// The limits of FERRY_CUDA_LAUNCH, and its steps: check, measure the kernel if need be, run it.
#include <stdio.h>
#include <string.h>

#include <ferry/machine.h>

#include "base/space.h"
#include "cuda_api/host.h"
#include "cuda_api/session.h"
#include "launch/plan.h"
#include "memory/memory.h"

enum {
    DEEPEST_BLOCK = 64,
    TALLEST_GRID = 65535, // Along y, and along z.
    SHAPE_BYTES = sizeof(ferry_impl_cuda_shape),
};
_Static_assert(SHAPE_BYTES == FERRY_IMPL_CUDA_SHAPE_WORDS * sizeof(uint64_t), "no word is lost");

static size_t shared_room(ferry_space space) { return (size_t)space->shared_bytes - SHAPE_BYTES; }

ferry_impl_cuda_error ferry_impl_cuda_describe(struct cudaDeviceProp *properties, int device) {
    if (!properties) return FERRY_CUDA_FAIL(BAD_VALUE, "the address for the properties is NULL");
    FERRY_CUDA_TRY(ferry_impl_cuda_select(device));
    const ferry_space space = ferry_default_space();
    ferry_space_info info;
    FERRY_CUDA_TRY(ferry_impl_cuda_record_status(ferry_space_query(space, &info)));
    *properties = (struct cudaDeviceProp){
        .totalGlobalMem = info.total_memory,
        .sharedMemPerBlock = shared_room(space),
        .warpSize = FERRY_IMPL_CUDA_WARP,
        .multiProcessorCount = info.multiprocessors,
        .maxThreadsPerBlock = FERRY_IMPL_MAX_BLOCK,
        .maxThreadsDim = {FERRY_IMPL_MAX_BLOCK, FERRY_IMPL_MAX_BLOCK, DEEPEST_BLOCK},
        .maxGridSize = {INT32_MAX, TALLEST_GRID, TALLEST_GRID},
    };
    snprintf(properties->name, sizeof properties->name, "%s", info.model);
    return FERRY_IMPL_CUDA_SUCCESS;
}

// `dim3 block = {16, 16}` leaves z at 0 in C, and at 1 in C++.
static ferry_impl_dim3 complete_dim3(ferry_impl_dim3 extent) {
    if (extent.z == 0) extent = (ferry_impl_dim3){extent.x, extent.y ? extent.y : 1, 1};
    return extent;
}

static uint64_t dim3_volume(ferry_impl_dim3 extent) {
    uint64_t volume = 0;
    const bool overflows = __builtin_mul_overflow((uint64_t)extent.x * extent.y, extent.z, &volume);
    return overflows ? UINT64_MAX : volume;
}

static bool is_valid_shape(ferry_impl_dim3 grid, ferry_impl_dim3 block, ferry_space space) {
    const uint64_t blocks = dim3_volume(grid), threads = dim3_volume(block);
    if (threads == 0 || threads > FERRY_IMPL_MAX_BLOCK || block.z > DEEPEST_BLOCK)
        return FERRY_FAIL(false,
                          "the block is %u x %u x %u; it needs 1 to %d threads, and at most %d "
                          "along z",
                          block.x, block.y, block.z, FERRY_IMPL_MAX_BLOCK, DEEPEST_BLOCK);
    const int64_t most = ferry_impl_most_blocks(space, (int64_t)threads);
    if (blocks == 0 || blocks > (uint64_t)most || grid.y > TALLEST_GRID || grid.z > TALLEST_GRID)
        return FERRY_FAIL(false,
                          "the grid is %u x %u x %u; it needs 1 to %lld blocks, and at most %d "
                          "along y and z",
                          grid.x, grid.y, grid.z, (long long)most, TALLEST_GRID);
    return true;
}

static uint32_t known_static_shared(const ferry_impl_cuda_site *site) {
    return __atomic_load_n(&site->static_shared, __ATOMIC_RELAXED);
}

static bool has_room_in_shared(const ferry_impl_cuda_call *call, ferry_space space) {
    const size_t known = ferry_impl_is_device(space) ? known_static_shared(call->site) : 0;
    const size_t fixed = known > 0 ? known - 1 : 0;
    const size_t room = shared_room(space);
    if (call->shared_bytes <= room && fixed + call->shared_bytes <= room) return true;
    return FERRY_FAIL(false,
                      "it asks for %zu bytes of dynamic shared memory beside %zu of __shared__ "
                      "variables, and a block can have %zu in all",
                      call->shared_bytes, fixed, room);
}

static void set_shape_words(ferry_impl_cuda_call *call) {
    const ferry_impl_dim3 grid = call->grid, block = call->block;
    ferry_impl_tiling row, plane;
    ferry_impl_set_divisor(&row, grid.x);
    ferry_impl_set_divisor(&plane, (int64_t)grid.x * grid.y);
    const uint32_t scale = 1 << FERRY_IMPL_CUDA_THREAD_SHIFT;
    const ferry_impl_cuda_shape shape = {
        .grid_multiplier = {row.multiplier, plane.multiplier},
        .grid_shift = {(uint8_t)(row.shift - 31), (uint8_t)(plane.shift - 31)},
        .block_multiplier = {scale / block.x + 1, scale / (block.x * block.y) + 1},
        .grid_x = grid.x,
        .grid_y = (uint16_t)grid.y,
        .grid_z = (uint16_t)grid.z,
        .block_x = (uint16_t)block.x,
        .block_y = (uint16_t)block.y,
        .block_z = (uint16_t)block.z,
    };
    memcpy(call->word, &shape, sizeof shape);
}

static void open_kernel_launch(const ferry_impl_cuda_site *site, ferry_impl_launch *launch) {
    ferry_impl_launch_open(launch,
                           (ferry_impl_site){.pattern = FERRY_IMPL_PATTERN_KERNEL,
                                             .line = site->line,
                                             .file = site->file},
                           ferry_default_space());
    launch->label = site->kernel;
    launch->outcome = &launch->status; // For cudaGetLastError(), never the handler.
}

// One thread of the kernel reports how much static shared memory it has.
static ferry_status plan_measurement(ferry_impl_cuda_call *call, ferry_impl_launch *launch) {
    void *answer = NULL;
    FERRY_TRY(ferry_impl_allocate(launch->space, FERRY_IMPL_PINNED, sizeof(uint32_t), &answer));
    call->measurement = answer;
    call->step = FERRY_IMPL_CUDA_MEASURE;
    call->word[0] = (uintptr_t)answer;
    launch->blocks = launch->block_size = 1;
    launch->reaches_host_memory = true;
    return FERRY_OK;
}

static ferry_impl_cuda_step choose_version(const ferry_impl_cuda_call *call,
                                           const ferry_impl_launch *launch) {
    if (!ferry_impl_is_device(launch->space)) return FERRY_IMPL_CUDA_ON_HOST;
    const bool is_flat = launch->blocks == call->grid.x && launch->block_size == call->block.x;
    return is_flat ? FERRY_IMPL_CUDA_FLAT : FERRY_IMPL_CUDA_SHAPED;
}

static void plan_kernel_run(ferry_impl_cuda_call *call, ferry_impl_launch *launch) {
    set_shape_words(call);
    launch->blocks = (uint32_t)dim3_volume(call->grid);
    launch->block_size = (uint32_t)dim3_volume(call->block);
    launch->shared_bytes = (uint32_t)(SHAPE_BYTES + call->shared_bytes);
    call->step = choose_version(call, launch);
}

static ferry_impl_cuda_error reject_launch(const ferry_impl_cuda_site *site,
                                           ferry_impl_cuda_error error) {
    ferry_impl_set_error("%s:%d: FERRY_CUDA_LAUNCH '%s': %s", site->file, site->line, site->kernel,
                         ferry_last_error());
    return ferry_impl_cuda_record(error);
}

static void release_measurement(ferry_impl_cuda_call *call, ferry_space space) {
    if (!call->measurement) return;
    ferry_impl_release(space, FERRY_IMPL_PINNED, sizeof(uint32_t), call->measurement);
    call->measurement = NULL;
}

static ferry_impl_cuda_error begin_kernel_step(ferry_impl_cuda_call *call,
                                               ferry_impl_launch *launch, ferry_impl_work *work) {
    const ferry_impl_cuda_error error = ferry_impl_cuda_start(call->stream);
    if (error != FERRY_IMPL_CUDA_SUCCESS) return reject_launch(call->site, error);
    open_kernel_launch(call->site, launch);
    const ferry_space space = launch->space;
    FERRY_CUDA_TRY(ferry_impl_cuda_record_status(ferry_impl_space_check(space)));
    call->grid = complete_dim3(call->grid);
    call->block = complete_dim3(call->block);
    if (!is_valid_shape(call->grid, call->block, space))
        return reject_launch(call->site, FERRY_IMPL_CUDA_BAD_SHAPE);
    if (!has_room_in_shared(call, space))
        return reject_launch(call->site, FERRY_IMPL_CUDA_BAD_VALUE);

    if (ferry_impl_is_device(space) && known_static_shared(call->site) == 0)
        FERRY_CUDA_TRY(ferry_impl_cuda_record_status(plan_measurement(call, launch)));
    else
        plan_kernel_run(call, launch);
    if (!ferry_impl_launch_begin(launch, work, NULL)) {
        release_measurement(call, space);
        return ferry_impl_cuda_record_status(launch->status);
    }
    if (call->step == FERRY_IMPL_CUDA_ON_HOST) ferry_impl_cuda_expect_task(launch);
    return FERRY_IMPL_CUDA_SUCCESS;
}

static ferry_impl_cuda_error end_kernel_step(ferry_impl_cuda_call *call,
                                             ferry_impl_launch *launch) {
    ferry_impl_cuda_expect_task(NULL);
    if (call->step == FERRY_IMPL_CUDA_ON_HOST && !launch->dispatched)
        launch->status = FERRY_FAIL(
            FERRY_ERR_SPACE, "its code did not reach Ferry; compile this file without -flto");
    ferry_impl_launch_end(launch);
    if (call->measurement && launch->status == FERRY_OK)
        __atomic_store_n(&call->site->static_shared, *call->measurement + 1, __ATOMIC_RELAXED);
    release_measurement(call, launch->space);
    return ferry_impl_cuda_record_status(launch->status);
}

bool ferry_impl_cuda_advance(ferry_impl_cuda_call *call, ferry_impl_launch *launch,
                             ferry_impl_work *work) {
    const bool has_begun = call->step != FERRY_IMPL_CUDA_NOT_BEGUN;
    const bool has_run = has_begun && !call->measurement;
    ferry_impl_cuda_error error =
        has_begun ? end_kernel_step(call, launch) : FERRY_IMPL_CUDA_SUCCESS;
    if (error == FERRY_IMPL_CUDA_SUCCESS && !has_run) error = begin_kernel_step(call, launch, work);
    if (error != FERRY_IMPL_CUDA_SUCCESS) ferry_impl_cuda_warn_if_ignored();
    return error == FERRY_IMPL_CUDA_SUCCESS && !has_run;
}
