// The launch of a CUDA-style kernel, and how its threads learn where they are.
//
//     evaluate the arguments
//     for each step that the library asks for
//         on a device   omp target, in the version that the step names
//         on the host   omp task, whose body the library runs on fibers
#ifndef FERRY_IMPL_CUDA_LAUNCH_H
#define FERRY_IMPL_CUDA_LAUNCH_H

#include <ferry/impl/gpu.h>
#include <ferry/impl/launch.h>
#include <ferry/impl/preprocessor.h>

#if !FERRY_IMPL_REAL_GPU_PASS
#include <ferry/impl/emulated.h>
#endif

typedef struct {
    unsigned x, y, z;
} ferry_impl_dim3;

#define FERRY_IMPL_DIM3(x, y, z, ...) \
    ((ferry_impl_dim3){(unsigned)(x), (unsigned)(y), (unsigned)(z)})

enum {
    FERRY_IMPL_CUDA_WARP = 32,
    FERRY_IMPL_CUDA_SHAPE_WORDS = 4,
    FERRY_IMPL_CUDA_THREAD_SHIFT = 20,
};

// libomptarget 19 launches grids of one dimension, so a thread divides its numbers by the user's
// extents. It does so by multiplying and shifting.
typedef struct {
    uint32_t grid_multiplier[2], block_multiplier[2]; // To divide by x, and by x * y.
    uint32_t grid_x;
    uint16_t grid_y, grid_z;
    uint16_t block_x, block_y;
    uint8_t grid_shift[2];
    uint16_t block_z;
} ferry_impl_cuda_shape;

// What never changes about one launch statement, and what the library has learnt about its kernel.
typedef struct {
    const char *file, *kernel;
    int line;
    uint32_t static_shared; // One more than the kernel's __shared__ bytes; 0 until it is measured.
} ferry_impl_cuda_site;

// A device has three versions of each launch, so that none pays for another's work.
typedef enum {
    FERRY_IMPL_CUDA_NOT_BEGUN,
    FERRY_IMPL_CUDA_ON_HOST,
    FERRY_IMPL_CUDA_MEASURE, // Reports the kernel's static shared memory, without running it.
    FERRY_IMPL_CUDA_FLAT, // The grid and the block have one dimension.
    FERRY_IMPL_CUDA_SHAPED,
} ferry_impl_cuda_step;

typedef struct {
    ferry_impl_cuda_site *site;
    ferry_impl_dim3 grid, block;
    size_t shared_bytes;
    const void *stream;
    // Set by the library.
    ferry_impl_cuda_step step;
    uint64_t word[FERRY_IMPL_CUDA_SHAPE_WORDS]; // The shape. Scalars reach a kernel soonest.
    uint32_t *measurement;
} ferry_impl_cuda_call;

// Ends the last step, if any. Returns true if there is another.
FERRY_IMPL_API bool ferry_impl_cuda_advance(ferry_impl_cuda_call *call, ferry_impl_launch *launch,
                                            ferry_impl_work *work);

// Any function may read threadIdx, so the shape lies at the start of the block's dynamic shared
// memory. Every thread writes it, which needs no barrier and lets the compiler forward the values.
#if FERRY_IMPL_REAL_GPU_PASS
// To the compiler, neither this type nor this name for the memory can alias a user's data.
__extension__ typedef unsigned _BitInt(64) ferry_impl_cuda_word;
#pragma omp begin declare target
extern __attribute__((address_space(3), aligned(16),
                      nodebug)) ferry_impl_cuda_word ferry_impl_cuda_shape_memory[];
#pragma omp end declare target
#define FERRY_IMPL_CUDA_SHAPE_MEMORY ferry_impl_cuda_shape_memory
#else
#define FERRY_IMPL_CUDA_SHAPE_MEMORY ((uint64_t *)(void *)ferry_impl_shared())
#endif

FERRY_IMPL_INLINE ferry_impl_cuda_shape ferry_impl_cuda_read_shape(void) {
    const union {
        uint64_t word[FERRY_IMPL_CUDA_SHAPE_WORDS];
        ferry_impl_cuda_shape shape;
    } stored = {{FERRY_IMPL_CUDA_SHAPE_MEMORY[0], FERRY_IMPL_CUDA_SHAPE_MEMORY[1],
                 FERRY_IMPL_CUDA_SHAPE_MEMORY[2], FERRY_IMPL_CUDA_SHAPE_MEMORY[3]}};
    return stored.shape;
}

// A flat launch stores only a first word of 0, which no multiplier is.
FERRY_IMPL_INLINE bool ferry_impl_cuda_is_flat(void) {
    return FERRY_IMPL_CUDA_SHAPE_MEMORY[0] == 0;
}

// Returns true if the thread should run the kernel. To measure, `first` is the address for the
// answer and `last` is 0; the compiler cannot know that, and so keeps the kernel's variables.
FERRY_IMPL_INLINE bool ferry_impl_cuda_enter(ferry_impl_cuda_step step, uint64_t first,
                                             uint64_t second, uint64_t third, uint64_t last) {
    if (step == FERRY_IMPL_CUDA_MEASURE && last == 0) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        *(uint32_t *)(uintptr_t)first = ferry_impl_static_shared_bytes();
        return false;
    }
    if (step == FERRY_IMPL_CUDA_FLAT) {
        FERRY_IMPL_CUDA_SHAPE_MEMORY[0] = 0;
        return true;
    }
    if (first == 0) __builtin_unreachable();
    FERRY_IMPL_CUDA_SHAPE_MEMORY[0] = first;
    FERRY_IMPL_CUDA_SHAPE_MEMORY[1] = second;
    FERRY_IMPL_CUDA_SHAPE_MEMORY[2] = third;
    FERRY_IMPL_CUDA_SHAPE_MEMORY[3] = last;
    return true;
}

FERRY_IMPL_INLINE void *ferry_impl_cuda_dynamic_shared(void) {
    return ferry_impl_shared() + sizeof(ferry_impl_cuda_shape);
}

FERRY_IMPL_INLINE ferry_impl_dim3 ferry_impl_cuda_thread_index(void) {
    const unsigned thread = (unsigned)ferry_impl_thread();
    if (ferry_impl_cuda_is_flat()) return (ferry_impl_dim3){thread, 0, 0};
    const ferry_impl_cuda_shape shape = ferry_impl_cuda_read_shape();
    const unsigned row = thread * shape.block_multiplier[0] >> FERRY_IMPL_CUDA_THREAD_SHIFT;
    const unsigned plane = thread * shape.block_multiplier[1] >> FERRY_IMPL_CUDA_THREAD_SHIFT;
    return (ferry_impl_dim3){thread - row * shape.block_x, row - plane * shape.block_y, plane};
}

// n * multiplier >> (31 + shift), for n below 2^31.
FERRY_IMPL_INLINE unsigned ferry_impl_cuda_divide(unsigned n, unsigned multiplier, unsigned shift) {
#if defined(FERRY_IMPL_HIGH_PRODUCT)
    return FERRY_IMPL_HIGH_PRODUCT(2 * n, multiplier) >> (shift & 31);
#else
    return (unsigned)((uint64_t)n * multiplier >> 31) >> shift;
#endif
}

FERRY_IMPL_INLINE ferry_impl_dim3 ferry_impl_cuda_block_index(void) {
    const unsigned block = ferry_impl_block();
    if (ferry_impl_cuda_is_flat()) return (ferry_impl_dim3){block, 0, 0};
    const ferry_impl_cuda_shape shape = ferry_impl_cuda_read_shape();
    const unsigned row =
        ferry_impl_cuda_divide(block, shape.grid_multiplier[0], shape.grid_shift[0]);
    const unsigned plane =
        ferry_impl_cuda_divide(block, shape.grid_multiplier[1], shape.grid_shift[1]);
    return (ferry_impl_dim3){block - row * shape.grid_x, row - plane * shape.grid_y, plane};
}

FERRY_IMPL_INLINE ferry_impl_dim3 ferry_impl_cuda_block_extent(void) {
    if (ferry_impl_cuda_is_flat())
        return (ferry_impl_dim3){(unsigned)ferry_impl_block_size(), 1, 1};
    const ferry_impl_cuda_shape shape = ferry_impl_cuda_read_shape();
    return (ferry_impl_dim3){shape.block_x, shape.block_y, shape.block_z};
}

FERRY_IMPL_INLINE ferry_impl_dim3 ferry_impl_cuda_grid_extent(void) {
    if (ferry_impl_cuda_is_flat()) return (ferry_impl_dim3){ferry_impl_blocks(), 1, 1};
    const ferry_impl_cuda_shape shape = ferry_impl_cuda_read_shape();
    return (ferry_impl_dim3){shape.grid_x, shape.grid_y, shape.grid_z};
}

// A fiber needs a function to start in, and C cannot define one inside a statement. The compiler
// makes one of a task's body, and passes it to these, which take that call for the file. They hand
// the user's own tasks on to the OpenMP runtime.
typedef void ferry_impl_gomp_task(void (*body)(void *), void *data, void (*copy)(void *, void *),
                                  long size, long alignment, bool may_defer, unsigned flags,
                                  void **dependences, int priority, void *event);
typedef void ferry_impl_kmp_task(void *location, int32_t thread, void *task);
FERRY_IMPL_API ferry_impl_gomp_task ferry_impl_cuda_take_gomp_task;
FERRY_IMPL_API ferry_impl_kmp_task ferry_impl_cuda_take_kmp_task;

#if defined(__clang__) && defined(_OPENMP) && !FERRY_IMPL_GPU_PASS
static void __kmpc_omp_task_begin_if0(void *, int32_t, void *)
    FERRY_IMPL_UNMANGLED(__kmpc_omp_task_begin_if0);
__attribute__((used, nodebug)) static void __kmpc_omp_task_begin_if0(void *location, int32_t thread,
                                                                     void *task) {
    ferry_impl_cuda_take_kmp_task(location, thread, task);
}
#elif !defined(__clang__) && defined(_OPENMP)
static ferry_impl_gomp_task GOMP_task FERRY_IMPL_UNMANGLED(GOMP_task);
__attribute__((used)) static void GOMP_task(void (*body)(void *), void *data,
                                            void (*copy)(void *, void *), long size, long alignment,
                                            bool may_defer, unsigned flags, void **dependences,
                                            int priority, void *event) {
    ferry_impl_cuda_take_gomp_task(body, data, copy, size, alignment, may_defer, flags, dependences,
                                   priority, event);
}
#endif

FERRY_IMPL_INLINE ferry_impl_dim3 ferry_impl_dim3_of_dim3(ferry_impl_dim3 extent) { return extent; }
FERRY_IMPL_INLINE ferry_impl_dim3 ferry_impl_dim3_of_count(int64_t count) {
    return (ferry_impl_dim3){count < 0 || count > UINT32_MAX ? UINT32_MAX : (unsigned)count, 1, 1};
}

// clang-format off
#define FERRY_IMPL_CUDA_EXTENT(extent) \
    FERRY_IMPL_BY_TYPE(*(FERRY_IMPL_VALUE_TYPE(extent) *)0, FERRY_IMPL_CASE(ferry_impl_dim3, ferry_impl_dim3_of_dim3) \
                       FERRY_IMPL_OTHERWISE(ferry_impl_dim3_of_count))(extent)
// clang-format on

// Each argument is copied in its own type, and the call in the kernel converts it. In C, the
// constant 0 may stand for a null pointer, and a variable that holds it may not. C++ has nullptr.
#ifdef __cplusplus
#define FERRY_IMPL_CUDA_BIND(stream, n, x) auto ferry_impl_argument##n##_ = (x);
#define FERRY_IMPL_CUDA_ARGUMENT(n) ferry_impl_argument##n##_
#else
// clang-format off
#define FERRY_IMPL_CUDA_IS_ZERO(type, x) \
    _Generic(1 ? (void *)(intptr_t)__builtin_choose_expr(FERRY_IMPL_SAME_TYPE(type, int), x, 1) : (int *)0, \
             int *: 1, default: 0)
// clang-format on
#define FERRY_IMPL_CUDA_BIND(stream, n, x)                                      \
    __extension__ __auto_type ferry_impl_argument##n##_ = ((void)0, x);         \
    enum {                                                                      \
        ferry_impl_is_zero##n##_ =                                              \
            FERRY_IMPL_CUDA_IS_ZERO(__typeof__(ferry_impl_argument##n##_), (x)) \
    };
#define FERRY_IMPL_CUDA_ARGUMENT(n) \
    __builtin_choose_expr(ferry_impl_is_zero##n##_, 0, ferry_impl_argument##n##_)
#endif
#define FERRY_IMPL_CUDA_PASS(stream, n, x) \
    FERRY_IMPL_CUDA_ARGUMENT(n) FERRY_IMPL_SECOND(FERRY_IMPL_CUDA_LAST_##n, FERRY_IMPL_CUDA_COMMA)()
#define FERRY_IMPL_CUDA_LAST_1 ~, FERRY_IMPL_NOTHING
#define FERRY_IMPL_CUDA_COMMA() ,

// Clang inlines a kernel before it optimises anything, when each threadIdx is still a load and a
// branch, and then finds few loops small enough to unroll. This loop hides the kernel until it has
// been optimised by itself, so that it gets a second round once the shape is known.
#if FERRY_IMPL_REAL_GPU_PASS && defined(__OPTIMIZE__)
typedef void ferry_impl_cuda_function(void);
FERRY_IMPL_INLINE ferry_impl_cuda_function *
ferry_impl_cuda_later(ferry_impl_cuda_function *kernel) {
    uintptr_t address = 0;
    for (int trip = 0; trip < 2; trip++) address = (uintptr_t)kernel;
    return (ferry_impl_cuda_function *)address; // NOLINT(performance-no-int-to-ptr)
}
#define FERRY_IMPL_CUDA_CALLEE(kernel) \
    ((__typeof__(&(kernel)))ferry_impl_cuda_later((ferry_impl_cuda_function *)(kernel)))
#else
#define FERRY_IMPL_CUDA_CALLEE(kernel) (kernel)
#endif

#define FERRY_IMPL_CUDA_WORDS \
    ferry_impl_word0_, ferry_impl_word1_, ferry_impl_word2_, ferry_impl_word3_
#define FERRY_IMPL_CUDA_THREAD(step, kernel, ...)           \
    if (ferry_impl_cuda_enter(step, FERRY_IMPL_CUDA_WORDS)) \
        FERRY_IMPL_CUDA_CALLEE(kernel)(FERRY_IMPL_EACH(FERRY_IMPL_CUDA_PASS, __VA_ARGS__));

// All passes must capture the same variables in the same order.
#if FERRY_IMPL_GPU_PASS
#define FERRY_IMPL_CUDA_DEVICE_THREAD FERRY_IMPL_CUDA_THREAD
#define FERRY_IMPL_CUDA_HOST_GRID(kernel, ...)
#else
// The host's version never runs, but the plug-in learns from it what the kernel touches.
static inline bool ferry_impl_never(void) { return false; }
#define FERRY_IMPL_CUDA_DEVICE_THREAD(step, kernel, ...)  \
    if (ferry_impl_never()) {                             \
        FERRY_IMPL_CUDA_THREAD(step, kernel, __VA_ARGS__) \
    }
#define FERRY_IMPL_CUDA_HOST_GRID(kernel, ...)                               \
    FERRY_IMPL_PRAGMA(omp task if(0) default(shared))                                                        \
    while (ferry_impl_emulated_next()) {                                     \
        FERRY_IMPL_CUDA_THREAD(FERRY_IMPL_CUDA_ON_HOST, kernel, __VA_ARGS__) \
    }
#endif

#define FERRY_IMPL_CUDA_VERSION(version, ...)                                     \
    case version: {                                                               \
        FERRY_IMPL_TARGET { FERRY_IMPL_CUDA_DEVICE_THREAD(version, __VA_ARGS__) } \
    } break;

#define FERRY_IMPL_CUDA_STEP(...)                                                    \
    FERRY_IMPL_UNUSED const ferry_impl_chunk ferry_impl_chunk_ = {.on_host = false}; \
    const uint64_t ferry_impl_word0_ = ferry_impl_call_.word[0],                     \
                   ferry_impl_word1_ = ferry_impl_call_.word[1],                     \
                   ferry_impl_word2_ = ferry_impl_call_.word[2],                     \
                   ferry_impl_word3_ = ferry_impl_call_.word[3];                     \
    switch ((int)ferry_impl_call_.step) {                                            \
        FERRY_IMPL_CUDA_VERSION(FERRY_IMPL_CUDA_MEASURE, __VA_ARGS__)                \
        FERRY_IMPL_CUDA_VERSION(FERRY_IMPL_CUDA_FLAT, __VA_ARGS__)                   \
        FERRY_IMPL_CUDA_VERSION(FERRY_IMPL_CUDA_SHAPED, __VA_ARGS__)                 \
    default: {                                                                       \
        FERRY_IMPL_CUDA_HOST_GRID(__VA_ARGS__)                                       \
    }                                                                                \
    }

#define FERRY_IMPL_CUDA_CHECK(kernel)                                                           \
    FERRY_IMPL_REQUIRE(FERRY_IMPL_HAS_OPENMP,                                                   \
                       "a file with launches needs -fopenmp; see `pkg-config --cflags ferry`"); \
    FERRY_IMPL_REQUIRE(FERRY_IMPL_IS_FUNCTION(kernel),                                          \
                       "'" #kernel "' must name a __global__ function, not point to one")

// The variable arguments are the stream, and then the kernel's own.
#define FERRY_IMPL_CUDA_LAUNCH(function, blocks, threads, bytes, ...)                             \
    do {                                                                                          \
        FERRY_IMPL_CUDA_CHECK(function);                                                          \
        static ferry_impl_cuda_site ferry_impl_site_ = {__FILE__, #function, __LINE__, 0};        \
        ferry_impl_cuda_call ferry_impl_call_ = {.site = &ferry_impl_site_};                      \
        ferry_impl_call_.grid = FERRY_IMPL_CUDA_EXTENT(blocks);                                   \
        ferry_impl_call_.block = FERRY_IMPL_CUDA_EXTENT(threads);                                 \
        ferry_impl_call_.shared_bytes = (size_t)(bytes);                                          \
        ferry_impl_call_.stream = FERRY_IMPL_FIRST(__VA_ARGS__);                                  \
        FERRY_IMPL_EACH(FERRY_IMPL_CUDA_BIND, __VA_ARGS__)                                        \
        ferry_impl_launch ferry_impl_launch_;                                                     \
        ferry_impl_work ferry_impl_work_;                                                         \
        while (                                                                                   \
            ferry_impl_cuda_advance(&ferry_impl_call_, &ferry_impl_launch_, &ferry_impl_work_)) { \
            FERRY_IMPL_CUDA_STEP(function, __VA_ARGS__)                                           \
        }                                                                                         \
    } while (0)

#endif
