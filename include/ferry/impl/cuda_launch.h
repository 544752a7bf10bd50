// The launch of a CUDA-style kernel, and how its threads learn where they are.
//
//     evaluate the arguments
//     for each step that the library asks for
//         on a device   omp target
//         on the host   omp task, whose body the library runs on fibers
#ifndef FERRY_IMPL_CUDA_LAUNCH_H
#define FERRY_IMPL_CUDA_LAUNCH_H

#include <ferry/impl/cuda_runtime.h>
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

// Only NVIDIA's back end launches grids of three dimensions. Elsewhere a thread divides its numbers
// by the user's extents, by multiplying and shifting.
typedef struct {
    uint32_t grid_multiplier[2], block_multiplier[2]; // To divide by x, and by x * y.
    uint32_t grid_x;
    uint16_t grid_y, grid_z;
    uint16_t block_x, block_y;
    uint8_t grid_shift[2];
    uint16_t block_z;
} ferry_impl_cuda_shape;

typedef enum {
    FERRY_IMPL_CUDA_NOT_BEGUN,
    FERRY_IMPL_CUDA_ON_HOST,
    FERRY_IMPL_CUDA_ON_DEVICE,
} ferry_impl_cuda_step;

typedef struct {
    const char *file, *kernel;
    int line;
    uint32_t *static_shared; // One more than the kernel's __shared__ bytes; 0 until it is measured.
    ferry_impl_dim3 grid, block;
    bool has_exact_extents; // Otherwise a z of 0 was left out of an initialiser.
    size_t shared_bytes;
    ferry_impl_cuda_stream *stream;
    // Set by the library.
    ferry_impl_cuda_step step;
    bool is_left_running;
    uint64_t word[FERRY_IMPL_CUDA_SHAPE_WORDS]; // The shape. Scalars reach a kernel soonest.
    uint32_t *measurement; // In a step that only asks for the kernel's static shared memory.
} ferry_impl_cuda_call;

// Ends the last step, if any. Returns true if there is another.
FERRY_IMPL_API bool ferry_impl_cuda_advance(ferry_impl_cuda_call *call, ferry_impl_launch *launch,
                                            ferry_impl_work *work);

// For ferry-nvcc, whose kernels launch themselves. `<<<...>>>` leaves a call with the first, which
// returns the one that was there, and the kernel takes it with the second. That is NULL after an
// error. The third runs the step on the host, by calling `enter` on each fiber.
FERRY_IMPL_API ferry_impl_cuda_call *ferry_impl_cuda_swap_call(ferry_impl_cuda_call *call);
FERRY_IMPL_API ferry_impl_cuda_call *ferry_impl_cuda_take_call(const char *kernel,
                                                               uint32_t *static_shared);
FERRY_IMPL_API void ferry_impl_cuda_run_on_host(ferry_impl_launch *launch, void (*enter)(void *),
                                                void *context);
FERRY_IMPL_API void ferry_impl_cuda_refuse_callee(const ferry_impl_cuda_call *call);

// Tells the plug-in that a kernel brings its own grid. From the lowest bit, `facts` has 16 for the
// threads of its launch bounds, 16 for their blocks, and one for each restricted parameter.
#if FERRY_IMPL_REAL_GPU_PASS
#define FERRY_IMPL_CUDA_MARK(facts) (void)__builtin_annotation(facts, "ferry_impl_cuda_facts")
#else
#define FERRY_IMPL_CUDA_MARK(facts) (void)0
#endif

#if defined(FERRY_IMPL_GRID_REGISTER)
#define FERRY_IMPL_CUDA_DEFINE_POSITION(name, source)                   \
    FERRY_IMPL_INLINE ferry_impl_dim3 ferry_impl_cuda_##name(void) {    \
        return FERRY_IMPL_DIM3(FERRY_IMPL_GRID_REGISTER(source, x),     \
                               FERRY_IMPL_GRID_REGISTER(source, y),     \
                               FERRY_IMPL_GRID_REGISTER(source, z), ~); \
    }
FERRY_IMPL_CUDA_DEFINE_POSITION(thread_index, tid)
FERRY_IMPL_CUDA_DEFINE_POSITION(block_index, ctaid)
FERRY_IMPL_CUDA_DEFINE_POSITION(block_extent, ntid)
FERRY_IMPL_CUDA_DEFINE_POSITION(grid_extent, nctaid)

FERRY_IMPL_INLINE bool ferry_impl_cuda_enter(uint64_t first, uint64_t second, uint64_t third,
                                             uint64_t last) {
    return (void)first, (void)second, (void)third, (void)last, true;
}

FERRY_IMPL_INLINE void *ferry_impl_cuda_dynamic_shared(void) { return ferry_impl_shared(); }
#else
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

// Returns true if the thread should run the kernel. To measure, `first` is the address for the
// answer and `last` is 0, which it is in no shape.
FERRY_IMPL_INLINE bool ferry_impl_cuda_enter(uint64_t first, uint64_t second, uint64_t third,
                                             uint64_t last) {
    if (FERRY_IMPL_GPU_PASS && last == 0) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        *(uint32_t *)(uintptr_t)first = ferry_impl_static_shared_bytes();
        return false;
    }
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
    const ferry_impl_cuda_shape shape = ferry_impl_cuda_read_shape();
    const unsigned row = thread * shape.block_multiplier[0] >> FERRY_IMPL_CUDA_THREAD_SHIFT;
    const unsigned plane = thread * shape.block_multiplier[1] >> FERRY_IMPL_CUDA_THREAD_SHIFT;
    return (ferry_impl_dim3){thread - row * shape.block_x, row - plane * shape.block_y, plane};
}

// n * multiplier >> (31 + shift), for n below 2^31.
FERRY_IMPL_INLINE unsigned ferry_impl_cuda_divide(unsigned n, unsigned multiplier, unsigned shift) {
    return (unsigned)((uint64_t)n * multiplier >> 31) >> shift;
}

FERRY_IMPL_INLINE ferry_impl_dim3 ferry_impl_cuda_block_index(void) {
    const unsigned block = ferry_impl_block();
    const ferry_impl_cuda_shape shape = ferry_impl_cuda_read_shape();
    const unsigned row =
        ferry_impl_cuda_divide(block, shape.grid_multiplier[0], shape.grid_shift[0]);
    const unsigned plane =
        ferry_impl_cuda_divide(block, shape.grid_multiplier[1], shape.grid_shift[1]);
    return (ferry_impl_dim3){block - row * shape.grid_x, row - plane * shape.grid_y, plane};
}

FERRY_IMPL_INLINE ferry_impl_dim3 ferry_impl_cuda_block_extent(void) {
    const ferry_impl_cuda_shape shape = ferry_impl_cuda_read_shape();
    return (ferry_impl_dim3){shape.block_x, shape.block_y, shape.block_z};
}

FERRY_IMPL_INLINE ferry_impl_dim3 ferry_impl_cuda_grid_extent(void) {
    const ferry_impl_cuda_shape shape = ferry_impl_cuda_read_shape();
    return (ferry_impl_dim3){shape.grid_x, shape.grid_y, shape.grid_z};
}
#endif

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

#define FERRY_IMPL_CUDA_COPY_WORDS(call)                                             \
    FERRY_IMPL_UNUSED const ferry_impl_chunk ferry_impl_chunk_ = {.on_host = false}; \
    FERRY_IMPL_UNUSED const uint64_t ferry_impl_word0_ = (call).word[0],             \
                                     ferry_impl_word1_ = (call).word[1],             \
                                     ferry_impl_word2_ = (call).word[2],             \
                                     ferry_impl_word3_ = (call).word[3]

#define FERRY_IMPL_CUDA_ENTERS                                                     \
    ferry_impl_cuda_enter(ferry_impl_word0_, ferry_impl_word1_, ferry_impl_word2_, \
                          ferry_impl_word3_)

// The host's version of a target region never runs, but the plug-in learns from it what the kernel
// touches.
#if FERRY_IMPL_GPU_PASS
#define FERRY_IMPL_CUDA_ENTERS_DEVICE FERRY_IMPL_CUDA_ENTERS
#define FERRY_IMPL_CUDA_HOST_GRID(call)
#else
static inline bool ferry_impl_never(void) { return false; }
#define FERRY_IMPL_CUDA_ENTERS_DEVICE (ferry_impl_never() && FERRY_IMPL_CUDA_ENTERS)
#define FERRY_IMPL_CUDA_HOST_GRID(call)   \
    FERRY_IMPL_PRAGMA(omp task if(0) default(shared))                     \
    while (ferry_impl_emulated_next()) {  \
        if (FERRY_IMPL_CUDA_ENTERS) call; \
    }
#endif

#define FERRY_IMPL_CUDA_STEP(call)                            \
    FERRY_IMPL_CUDA_COPY_WORDS(ferry_impl_call_);             \
    if (ferry_impl_call_.step == FERRY_IMPL_CUDA_ON_DEVICE) { \
        FERRY_IMPL_TARGET {                                   \
            FERRY_IMPL_CUDA_MARK(0U);                         \
            if (FERRY_IMPL_CUDA_ENTERS_DEVICE) call;          \
        }                                                     \
    } else {                                                  \
        FERRY_IMPL_CUDA_HOST_GRID(call)                       \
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
        static uint32_t ferry_impl_static_shared_;                                                \
        ferry_impl_cuda_call ferry_impl_call_ = {.file = __FILE__,                                \
                                                 .kernel = #function,                             \
                                                 .line = __LINE__,                                \
                                                 .static_shared = &ferry_impl_static_shared_};    \
        ferry_impl_call_.grid = FERRY_IMPL_CUDA_EXTENT(blocks);                                   \
        ferry_impl_call_.block = FERRY_IMPL_CUDA_EXTENT(threads);                                 \
        ferry_impl_call_.shared_bytes = (size_t)(bytes);                                          \
        ferry_impl_call_.stream = FERRY_IMPL_FIRST(__VA_ARGS__);                                  \
        FERRY_IMPL_EACH(FERRY_IMPL_CUDA_BIND, __VA_ARGS__)                                        \
        ferry_impl_launch ferry_impl_launch_;                                                     \
        ferry_impl_work ferry_impl_work_;                                                         \
        while (                                                                                   \
            ferry_impl_cuda_advance(&ferry_impl_call_, &ferry_impl_launch_, &ferry_impl_work_)) { \
            FERRY_IMPL_CUDA_STEP((function)(FERRY_IMPL_EACH(FERRY_IMPL_CUDA_PASS, __VA_ARGS__)))  \
        }                                                                                         \
    } while (0)

#endif
