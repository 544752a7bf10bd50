// What a kernel can say, and how it is launched.
#include "device.h"
#include "elsewhere.h"

#define ALL 0xffffffffU

typedef struct {
    dim3 thread, block, block_extent, grid_extent;
} position;

static __global__ void report_position(position *positions) {
    __syncthreads();
    positions[number_in_grid()] = (position){threadIdx, blockIdx, blockDim, gridDim};
}

static dim3 place_in(dim3 extent, unsigned number) {
    return dim3(number % extent.x, number / extent.x % extent.y, number / extent.x / extent.y);
}

static void threads_know_their_place(void **state) {
    (void)state;
    const dim3 shapes[][2] = {
        {dim3(1), dim3(1)},
        {dim3(5), dim3(33)},
        {dim3(3), dim3(1024)},
        {dim3(3, 5, 2), dim3(7, 3, 5)},
        {dim3(2, 1, 2), dim3(1, 1024)},
        {dim3(1, 3), dim3(3, 5, 64)},
        {dim3(1, 2), dim3(1023)},
        {dim3(131, 7, 3), dim3(1)},
        {dim3(2), dim3(8, 8)},
    };
    for (size_t n = 0; n < sizeof shapes / sizeof *shapes; n++) {
        const dim3 grid = shapes[n][0], block = shapes[n][1];
        const unsigned threads = block.x * block.y * block.z;
        const unsigned count = grid.x * grid.y * grid.z * threads;
        static position seen[4096];
        position *positions = to_device(NULL, count * sizeof *seen);
        FERRY_CUDA_LAUNCH(report_position, grid, block, 0, 0, positions);
        to_host(seen, positions, count * sizeof *seen);
        for (unsigned i = 0; i < count; i++) {
            const position expected = {place_in(block, i % threads), place_in(grid, i / threads),
                                       block, grid};
            assert_memory_equal(&seen[i], &expected, sizeof expected);
        }
    }
}

typedef struct {
    double scale;
    char tag[20];
} options;

static __global__ void report_arguments(double *seen, float real, long long wide,
                                        unsigned char narrow, const int *nothing, options given,
                                        bool flag) {
    given.scale += 1; // Each thread has a copy of its own.
    const double values[] = {real,        (double)wide,  narrow, !nothing,
                             given.scale, given.tag[19], flag};
    if (threadIdx.y == 2 && blockIdx.x == 1)
        for (int n = 0; n < 7; n++) seen[n] = values[n];
}

static __device__ int launches_counted;
static const int weights[] = {1, 10};
FERRY_CUDA_EXPORT(launches_counted, weights)

static __global__ void count_launch(void) { launches_counted += weights[launches_counted]; }
static __global__ void report_count(double *seen) { seen[7] = launches_counted; }

static void arguments_are_evaluated_once_and_converted(void **state) {
    (void)state;
    double seen[8], *device = to_device(NULL, sizeof seen);
    int evaluations = 0, large = 258;
    const struct {
        int field : 5;
    } bits = {-3};
    const dim3 short_block = {.x = 2, .y = 3};
    FERRY_CUDA_LAUNCH(report_arguments, (evaluations++, 2), (evaluations++, short_block),
                      (evaluations++, 0), 0, (evaluations++, device), 7, bits.field, large, 0,
                      ((options){1.5, {[19] = 9}}), 256);
    for (int n = 0; n < 2; n++) hipLaunchKernelGGL(count_launch, dim3(1), dim3(1), 0, 0);
    FERRY_CUDA_LAUNCH(report_count, 1, 1, 0, NULL, device);
    to_host(seen, device, sizeof seen);
    assert_int_equal(evaluations, 4);
    assert_memory_equal(seen, ((double[]){7, -3, 2, 1, 2.5, 9, 1, 11}), sizeof seen);
}

// Each thread stores the same grid shape, which a kernel from another file then reads.
static void skip_if_racecheck_objects(void) {
    if (is_under_racecheck()) skip_because("racecheck reports stores of equal values as a race");
}

static void a_barrier_does_not_wait_for_threads_that_returned(void **state) {
    (void)state;
    skip_if_racecheck_objects();
    enum { BLOCKS = 9, COUNT = 45 };
    int values[BLOCKS * COUNT];
    for (int threads = 64; threads <= 1024; threads *= 4) {
        for (int i = 0; i < BLOCKS * COUNT; i++) values[i] = i;
        int *device = to_device(values, sizeof values);
        FERRY_CUDA_LAUNCH(reverse_some, BLOCKS, threads, 0, 0, device, COUNT);
        to_host(values, device, sizeof values);
        for (int i = 0; i < BLOCKS * COUNT; i++)
            assert_int_equal(values[i], i / COUNT * COUNT + COUNT - 1 - i % COUNT);
    }
}

static __device__ int sum_of(const int *values, int count) {
    int sum = 0;
    for (int n = 0; n < count; n++) sum += values[n];
    return sum;
}

// Counts the threads that see another block's data, or one kind of shared memory in the other.
static __global__ void share(int *wrong, int dynamic_count) {
    __shared__ int fixed[4000];
    HIP_DYNAMIC_SHARED(int, dynamic)
    const int mark = (int)blockIdx.x + 1;
    if (threadIdx.x >= 70) return;
    for (int n = threadIdx.x; n < 4000; n += 70) fixed[n] = mark;
    for (int n = threadIdx.x; n < dynamic_count; n += 70) dynamic[n] = -mark;
    const int odd = __syncthreads_count(threadIdx.x % 2);
    const bool votes_are_right = odd == 35 && __syncthreads_or(threadIdx.x == 69) &&
                                 !__syncthreads_or(0) && __syncthreads_and(threadIdx.x < 70) &&
                                 !__syncthreads_and(threadIdx.x != 3);
    if (!votes_are_right || sum_of((const int *)fixed, 4000) != 4000 * mark ||
        sum_of(dynamic, dynamic_count) != -dynamic_count * mark || (uintptr_t)dynamic % 16 != 0)
        atomicAdd(wrong, 1);
}

static __global__ void point_into_tile(int *wrong) {
    __shared__ int tile[64], *chosen;
    tile[threadIdx.x] = (int)threadIdx.x;
    for (unsigned round = 0; round < 50; round++) {
        if (threadIdx.x == 0) chosen = &tile[(blockIdx.x + round) % 64];
        __syncthreads();
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): another thread has set it.
        if (*chosen != (int)((blockIdx.x + round) % 64)) atomicAdd(wrong, 1);
        __syncthreads();
    }
}

static void each_block_has_its_own_shared_memory(void **state) {
    (void)state;
    int wrong, *device = to_device(NULL, sizeof wrong);
    FERRY_CUDA_LAUNCH(point_into_tile, 256, 64, 0, 0, device);
    // The last has too much shared memory only when both kinds are counted, as on an H100.
    const bool is_nvidia = strncmp(ferry_space_name(space), "nvidia", 6) == 0;
    const int counts[] = {0, 8000, is_nvidia ? 55000 : 70000};
    for (int n = 0; n < 3; n++) {
        FERRY_CUDA_LAUNCH(share, 24, 100, counts[n] * sizeof(int), 0, device, counts[n]);
        if (n == 2)
            assert_last_error(cudaErrorInvalidValue, is_nvidia ? "bytes of shared memory"
                                                               : "bytes of dynamic shared memory");
        assert_cuda(cudaGetLastError());
    }
    to_host(&wrong, device, sizeof wrong);
    assert_int_equal(wrong, 0);
}

// Every thread writes the flag before it reads it, so an optimiser may take it for a private one.
static __global__ void raise_flag(int *seen) {
    __shared__ int flag;
    flag = 0;
    __syncthreads();
    if (threadIdx.x == 5) flag = (int)blockDim.x;
    __syncthreads();
    seen[threadIdx.x] = flag;
}

static void a_shared_scalar_is_shared(void **state) {
    (void)state;
    int seen[8], *device = to_device(NULL, sizeof seen);
    FERRY_CUDA_LAUNCH(raise_flag, 1, 8, 0, 0, device);
    to_host(seen, device, sizeof seen);
    for (int n = 0; n < 8; n++) assert_int_equal(seen[n], 8);
}

// Keeps the greatest line on which a thread finds `condition` false.
#define EXPECT(condition) ((condition) ? 0 : atomicMax(failed_line, __LINE__))

static __global__ void use_warps(int *failed_line) {
    const int me = (int)(threadIdx.y * blockDim.x + threadIdx.x), lane = me % warpSize;
    const int first = me - lane;
    EXPECT(__shfl_sync(ALL, me, 37) == first + 5);
    EXPECT(__shfl_sync(ALL, me + 0.5, 11, 8) == (me & -8) + 3.5);
    EXPECT(__shfl_up_sync(ALL, (float)me, 3) == (float)(lane < 3 ? me : me - 3));
    EXPECT(__shfl_up((long long)me << 40, 1, 4) == (long long)(me % 4 ? me - 1 : me) << 40);
    EXPECT(__shfl_down_sync(ALL, (short)me, 30) == (lane < 2 ? me + 30 : me));
    EXPECT(__shfl_down(me, 5, 16) == (me % 16 < 11 ? me + 5 : me));
    EXPECT(__shfl_xor_sync(ALL, me, 21) == (me ^ 21));
    EXPECT(__shfl_xor(me, 8, 8) == (me & ~8));
    EXPECT(__ballot_sync(ALL, lane == first / 32) == 1U << first / 32);
    EXPECT(__any_sync(ALL, me == 40) == (first == 32));
    EXPECT(__all(me != 70) == (first != 64));
    __syncwarp();
    const unsigned alike = lane % 2 ? 0xaaaaaaaaU : 0x55555555U;
    if (lane % 2) {
        EXPECT(__ballot_sync(alike, 1) == alike);
        __syncwarp(alike);
    } else {
        EXPECT(__shfl_xor_sync(alike, me, 2) == (me ^ 2));
    }
    EXPECT(__popc(alike) == 16 && __ffs(8) == 4 && __clz(1) == 31 && __clzll(0) == 64);
    EXPECT(make_float4(1, 2, 3, (float)me).w == (float)me && _Alignof(float4) == 16);
    EXPECT(__float_as_uint(-2) == 0xc0000000U && min(me, -1) == -1 && max(0.5, NAN) == 0.5);
}

static void warps_have_32_lanes_everywhere(void **state) {
    (void)state;
    int failed_line, *device = to_device(NULL, sizeof failed_line);
    FERRY_CUDA_LAUNCH(use_warps, 2, dim3(12, 8), 0, 0, device);
    to_host(&failed_line, device, sizeof failed_line);
    assert_int_equal(failed_line, 0);
}

typedef struct {
    double half_each;
    unsigned long long bits;
    unsigned up, down;
    int difference, least, greatest, lock, locked_count;
    float from_shared;
} tallies;

static __global__ void use_atomics(tallies *all) {
    __shared__ float count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    const int me = (int)number_in_grid();
    atomicAdd(&count, 1);
    atomicAdd(&all->half_each, 0.5);
    atomicOr(&all->bits, 1ULL << me % 50);
    atomicInc(&all->up, 6);
    atomicDec(&all->down, 6);
    atomicSub(&all->difference, 2);
    atomicMin(&all->least, -me);
    atomicMax(&all->greatest, me);
    for (bool is_done = false; !is_done;) {
        if (atomicCAS(&all->lock, 0, 1) != 0) continue;
        __threadfence();
        ++*(volatile int *)&all->locked_count;
        __threadfence();
        is_done = atomicExch(&all->lock, 0) == 1;
    }
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(&all->from_shared, count);
}

static void atomics_lose_nothing(void **state) {
    (void)state;
    tallies all, *device = to_device(NULL, sizeof all);
    FERRY_CUDA_LAUNCH(use_atomics, 10, 100, 0, 0, device);
    to_host(&all, device, sizeof all);
    assert_true(all.half_each == 500 && all.from_shared == 1000 && all.bits == (1ULL << 50) - 1);
    assert_true(all.up == 1000 % 7 && all.down == 7 - 1000 % 7 && all.difference == -2000);
    assert_true(all.least == -999 && all.greatest == 999 && all.locked_count == 1000);
}

enum { LIVE_VALUES = 48 };

// Wants more registers than each of 1024 threads can have.
static __global__ void reverse_in_registers(volatile double *values) {
    if (threadIdx.x > 0) return;
    double held[LIVE_VALUES];
    for (int n = 0; n < LIVE_VALUES; n++) held[n] = values[n];
    for (int n = 0; n < LIVE_VALUES; n++) values[n] = held[LIVE_VALUES - 1 - n];
}

static void a_large_block_runs_or_is_refused(void **state) {
    (void)state;
    double values[LIVE_VALUES] = {1}, *device = to_device(values, sizeof values);
    for (int threads = 1024; threads >= 256; threads /= 4) {
        FERRY_CUDA_LAUNCH(reverse_in_registers, 1, threads, 0, 0, device);
        if (cudaPeekAtLastError() == cudaSuccess) break;
        assert_last_error(cudaErrorLaunchOutOfResources, "registers");
    }
    to_host(values, device, sizeof values);
    assert_true(values[0] == 0 && values[LIVE_VALUES - 1] == 1);
}

// Each block waits for the other, so this ends only if they run at the same time.
static __global__ void meet(int *arrived) {
    atomicAdd(arrived, 1);
    while (atomicCAS(arrived, 2, 2) != 2) {
    }
}

static void blocks_run_in_parallel(void **state) {
    (void)state;
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    if (!info.is_gpu && info.threads < 2) skip_because("the space has one thread");
    int arrived, *device = to_device(NULL, sizeof arrived);
    FERRY_CUDA_LAUNCH(meet, 2, 1, 0, 0, device);
    to_host(&arrived, device, sizeof arrived);
    assert_int_equal(arrived, 2);
}

static void reverse_on_device(int *values, int count) {
    FERRY_CUDA_LAUNCH(reverse_some, 2, 64, 0, 0, values, count);
}

static void launches_mix_with_the_users_own_tasks(void **state) {
    (void)state;
    skip_if_racecheck_objects();
    enum { TASKS = 6, EACH = 4 };
    int values[TASKS * EACH], undeferred = 0;
    for (int i = 0; i < TASKS * EACH; i++) values[i] = i;
    int *device = to_device(values, sizeof values);
#pragma omp parallel num_threads(3)
#pragma omp single
    for (int task = 0; task < TASKS; task++) {
#pragma omp task
        reverse_on_device(device + task * EACH, EACH / 2);
#pragma omp task if (0)
        undeferred++;
    }
    to_host(values, device, sizeof values);
    assert_int_equal(undeferred, TASKS);
    for (int i = 0; i < TASKS * EACH; i++) assert_int_equal(values[i], i ^ 1);
}

SUITE_MAIN(cuda_test(threads_know_their_place),
           cuda_test(arguments_are_evaluated_once_and_converted),
           cuda_test(each_block_has_its_own_shared_memory),
           cuda_test(warps_have_32_lanes_everywhere), cuda_test(a_shared_scalar_is_shared),
           cuda_test(atomics_lose_nothing), cuda_test(a_large_block_runs_or_is_refused),
           cuda_test(blocks_run_in_parallel),
           cuda_test(a_barrier_does_not_wait_for_threads_that_returned),
           cuda_test(launches_mix_with_the_users_own_tasks))
