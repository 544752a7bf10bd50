// What the plug-in turns kernels and their launches into. A kernel launches itself, so overloads,
// templates, conversions and pointers to kernels work as for any function:
//
//     __global__ void k(int *p) { body }     void k(int *p) {
//                                                struct ferry_impl_kernel {
//                                                    static void run(int *p) { body }
//                                                };
//                                                ferry_impl_cuda_kernel<ferry_impl_kernel>::
//                                                    launch<int *>("k", p);
//                                            }
//     k<<<grid, block>>>(p)                  (ferry_impl_cuda_configuration(grid, block), k(p))
#ifndef FERRY_IMPL_NVCC_LAUNCH_H
#define FERRY_IMPL_NVCC_LAUNCH_H

#include <ferry/impl/cuda_device.h>
#include <ferry/impl/debug.h>
#include <ferry/impl/nvcc/runtime.h>

#define FERRY_IMPL_CUDA_DEFINE_BUILT_IN(name, position)                             \
    static constexpr struct ferry_impl_cuda_##name {                                \
        static FERRY_IMPL_TEMPLATE_INLINE unsigned get_x() { return position().x; } \
        static FERRY_IMPL_TEMPLATE_INLINE unsigned get_y() { return position().y; } \
        static FERRY_IMPL_TEMPLATE_INLINE unsigned get_z() { return position().z; } \
        __declspec(property(get = get_x)) unsigned x;                               \
        __declspec(property(get = get_y)) unsigned y;                               \
        __declspec(property(get = get_z)) unsigned z;                               \
        FERRY_IMPL_TEMPLATE_INLINE operator dim3() const { return {x, y, z}; }      \
        FERRY_IMPL_TEMPLATE_INLINE operator uint3() const { return {x, y, z}; }     \
    } name = {};
FERRY_IMPL_CUDA_DEFINE_BUILT_IN(threadIdx, ferry_impl_cuda_thread_index)
FERRY_IMPL_CUDA_DEFINE_BUILT_IN(blockIdx, ferry_impl_cuda_block_index)
FERRY_IMPL_CUDA_DEFINE_BUILT_IN(blockDim, ferry_impl_cuda_block_extent)
FERRY_IMPL_CUDA_DEFINE_BUILT_IN(gridDim, ferry_impl_cuda_grid_extent)
static constexpr int warpSize = FERRY_IMPL_CUDA_WARP;

// The plug-in gives this address to each `extern __shared__` array.
#pragma omp begin declare target
__attribute__((used)) static inline void *ferry_impl_cuda_dynamic_start() {
    return ferry_impl_cuda_dynamic_shared();
}
#pragma omp end declare target

// It lives until the launch's statement ends.
class ferry_impl_cuda_configuration {
  public:
    ferry_impl_cuda_configuration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                  cudaStream_t stream = nullptr,
                                  const char *file = __builtin_FILE(),
                                  int line = __builtin_LINE()) {
        call.file = file;
        call.line = line;
        call.grid = {grid.x, grid.y, grid.z};
        call.block = {block.x, block.y, block.z};
        call.has_exact_extents = true;
        call.shared_bytes = shared_bytes;
        call.stream = ferry_impl_cuda_stream_of(stream);
        outer = ferry_impl_cuda_swap_call(&call);
    }
    ferry_impl_cuda_configuration(const ferry_impl_cuda_configuration &) = delete;
    ~ferry_impl_cuda_configuration() {
        if (ferry_impl_cuda_swap_call(outer)) ferry_impl_cuda_refuse_callee(&call);
    }

  private:
    ferry_impl_cuda_call call = {}, *outer;
};

// How an argument travels to a parameter of type T: `pack` runs on the host, and `unpack` in each
// thread. An object is wrapped, so that OpenMP does not treat a lambda specially.
template <class T, class = void> struct ferry_impl_cuda_argument {
    using parameter = T;
    struct packed {
        std::remove_cv_t<T> ferry_impl_value;
    };
    static packed pack(const T &value) { return {value}; }
    static FERRY_IMPL_TEMPLATE_INLINE const T &unpack(const packed &given) {
        return given.ferry_impl_value;
    }
};

template <class T> struct ferry_impl_cuda_argument<T, std::enable_if_t<__is_scalar(T)>> {
    using parameter = T;
    using packed = __remove_restrict(std::remove_cv_t<T>);
    static packed pack(packed value) {
        if constexpr (std::is_convertible_v<packed, const volatile void *>)
            return (packed)ferry_impl_cuda_device_pointer(value);
        else
            return value;
    }
    static FERRY_IMPL_TEMPLATE_INLINE packed unpack(packed given) { return given; }
};

template <class T> struct ferry_impl_cuda_argument<T &> {
    using parameter = T &;
    using packed = T *;
    static T *pack(T &value) {
        return (T *)ferry_impl_cuda_device_pointer(__builtin_addressof(value));
    }
    static FERRY_IMPL_TEMPLATE_INLINE T &unpack(T *given) { return *given; }
};

// CUDA copies such an object's bytes, and runs neither its constructor nor its destructor.
template <class T>
struct ferry_impl_cuda_argument<
    T, std::enable_if_t<std::is_class_v<T> && !std::is_trivially_copyable_v<T>>> {
    using parameter = T &;
    struct packed {
        alignas(T) unsigned char bytes[sizeof(T)];
    };
    static packed pack(const T &value) {
        packed copy;
        __builtin_memcpy(copy.bytes, (const void *)__builtin_addressof(value), sizeof(T));
        return copy;
    }
    static FERRY_IMPL_TEMPLATE_INLINE T &unpack(const packed &given, packed &&own = {}) {
        return *(T *)(own = given).bytes;
    }
};

template <class T>
using ferry_impl_cuda_parameter = typename ferry_impl_cuda_argument<T>::parameter;

// A bit for each of the first 32 parameters that is a restricted pointer.
template <class... Parameters> constexpr uint64_t ferry_impl_cuda_restrictions() {
    uint32_t bits = 0, next = 1;
    ((bits |= __is_same(Parameters, __remove_restrict(Parameters)) ? 0 : next, next *= 2), ...);
    return (void)next, bits;
}

template <class Kernel, uint64_t facts, class... Parameters>
void ferry_impl_cuda_launch(
    const char *name,
    typename ferry_impl_cuda_argument<Parameters>::packed... ferry_impl_arguments) {
    static uint32_t ferry_impl_static_shared;
    ferry_impl_cuda_call *const call = ferry_impl_cuda_take_call(name, &ferry_impl_static_shared);
    ferry_impl_launch ferry_impl_launch_;
    ferry_impl_work work;
    while (call && ferry_impl_cuda_advance(call, &ferry_impl_launch_, &work)) {
        FERRY_IMPL_CUDA_COPY_WORDS(*call);
        if (call->step == FERRY_IMPL_CUDA_ON_DEVICE) {
            FERRY_IMPL_TARGET {
                FERRY_IMPL_CUDA_MARK(facts);
                if (FERRY_IMPL_CUDA_ENTERS_DEVICE)
                    Kernel::run(
                        ferry_impl_cuda_argument<Parameters>::unpack(ferry_impl_arguments)...);
            }
            continue;
        }
#if !FERRY_IMPL_GPU_PASS
        auto fiber = [&] {
            while (ferry_impl_emulated_next())
                if (FERRY_IMPL_CUDA_ENTERS)
                    Kernel::run(
                        ferry_impl_cuda_argument<Parameters>::unpack(ferry_impl_arguments)...);
        };
        ferry_impl_cuda_run_on_host(
            &ferry_impl_launch_, [](void *context) { (*(decltype(fiber) *)context)(); }, &fiber);
#endif
    }
}

// What __launch_bounds__ becomes.
constexpr unsigned ferry_impl_cuda_bounds(unsigned threads, unsigned blocks = 0) {
    return threads | blocks << 16;
}

template <class Kernel, unsigned bounds = 0> struct ferry_impl_cuda_kernel {
    template <class... Parameters>
    static void launch(const char *name, std::remove_reference_t<Parameters> &...arguments) {
        ferry_impl_cuda_launch<Kernel, bounds | ferry_impl_cuda_restrictions<Parameters...>() << 32,
                               Parameters...>(
            name, ferry_impl_cuda_argument<Parameters>::pack(arguments)...);
    }
};

// The plug-in puts these in the place of printf and clock in device code.
template <class... Arguments>
int ferry_impl_cuda_printf(const char *format, Arguments... arguments) {
#if FERRY_IMPL_GPU_PASS
    const uint64_t words[] = {(uintptr_t)format, ferry_impl_word_of(arguments)...};
    ferry_impl_post_output(words, 1 + sizeof...(arguments));
    return sizeof...(arguments);
#else
    ferry_impl_need_mailbox();
    return printf(format, arguments...);
#endif
}

FERRY_IMPL_INLINE long long ferry_impl_cuda_clock() {
#if defined(FERRY_IMPL_CYCLES)
    return FERRY_IMPL_CYCLES();
#else
    return (long long)__builtin_readcyclecounter();
#endif
}
#define clock64() ferry_impl_cuda_clock()
#define __trap() __builtin_trap()

#endif
