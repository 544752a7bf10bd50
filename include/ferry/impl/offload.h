// The calls that Clang makes to libomptarget. These definitions take them first, so that the
// library runs Ferry's launches itself, and keeps the user's own OpenMP in order with them.
#ifndef FERRY_IMPL_OFFLOAD_H
#define FERRY_IMPL_OFFLOAD_H

#include <ferry/impl/compiler.h>

struct ferry_impl_kernel_args;
struct ferry_impl_offload_descriptor;

// A Ferry launch passes its own address, with a tag, as the device number.
#define FERRY_IMPL_LAUNCH_TAG (INT64_C(1) << 62)
#define FERRY_IMPL_AS_DEVICE(launch) \
    ((int64_t)((intptr_t)&(launch) & INT64_MAX) | FERRY_IMPL_LAUNCH_TAG)

FERRY_IMPL_API void ferry_impl_dispatch(int64_t launch, const void *kernel,
                                        const struct ferry_impl_kernel_args *arguments, int clang);

// These two wait for Ferry's work, and then pass the user's own construct on to libomptarget.
FERRY_IMPL_API int ferry_impl_run_target_region(void *location, int64_t device, int32_t blocks,
                                                int32_t threads, void *kernel,
                                                struct ferry_impl_kernel_args *arguments);
enum { FERRY_IMPL_DATA_BEGIN, FERRY_IMPL_DATA_END, FERRY_IMPL_DATA_UPDATE, FERRY_IMPL_DATA_CALLS };
#define FERRY_IMPL_DATA_PARAMETERS                                                                \
    void *location, int64_t device, int32_t count, void **bases, void **pointers, int64_t *sizes, \
        int64_t *types, void **names, void **mappers
#define FERRY_IMPL_DATA_ARGUMENTS \
    location, device, count, bases, pointers, sizes, types, names, mappers
FERRY_IMPL_API void ferry_impl_move_target_data(int call, FERRY_IMPL_DATA_PARAMETERS);

// Records the device images of an executable or a library, and passes them on to libomptarget.
FERRY_IMPL_API void ferry_impl_register(const struct ferry_impl_offload_descriptor *descriptor);

#if defined(__clang__) && defined(_OPENMP) && !FERRY_IMPL_GPU_PASS
// NOLINTBEGIN(bugprone-reserved-identifier)

// nodebug: Clang 19 gives its calls no location, and would discard the file's debug information.
#define FERRY_IMPL_TAKE_CALL(result, name, ...)                 \
    static result name(__VA_ARGS__) FERRY_IMPL_UNMANGLED(name); \
    __attribute__((used, nodebug)) static result name(__VA_ARGS__)

FERRY_IMPL_TAKE_CALL(int, __tgt_target_kernel, void *location, int64_t device, int32_t blocks,
                     int32_t threads, void *kernel, struct ferry_impl_kernel_args *arguments) {
    if (device < FERRY_IMPL_LAUNCH_TAG)
        return ferry_impl_run_target_region(location, device, blocks, threads, kernel, arguments);
    ferry_impl_dispatch(device - FERRY_IMPL_LAUNCH_TAG, kernel, arguments, __clang_major__);
    // Seeing this 0, the compiler drops the second copy of the body that it keeps for a failure.
    return 0;
}

FERRY_IMPL_TAKE_CALL(void, __tgt_target_data_begin_mapper, FERRY_IMPL_DATA_PARAMETERS) {
    ferry_impl_move_target_data(FERRY_IMPL_DATA_BEGIN, FERRY_IMPL_DATA_ARGUMENTS);
}

FERRY_IMPL_TAKE_CALL(void, __tgt_target_data_end_mapper, FERRY_IMPL_DATA_PARAMETERS) {
    ferry_impl_move_target_data(FERRY_IMPL_DATA_END, FERRY_IMPL_DATA_ARGUMENTS);
}

FERRY_IMPL_TAKE_CALL(void, __tgt_target_data_update_mapper, FERRY_IMPL_DATA_PARAMETERS) {
    ferry_impl_move_target_data(FERRY_IMPL_DATA_UPDATE, FERRY_IMPL_DATA_ARGUMENTS);
}

// The linker adds a constructor that calls this. libferry also exports its own, which then takes
// the calls of libraries that know nothing of Ferry.
#ifndef FERRY_IMPL_REGISTRATION
#define FERRY_IMPL_REGISTRATION hidden
#endif
#define FERRY_IMPL_VISIBILITY_(name) __attribute__((visibility(#name)))
#define FERRY_IMPL_VISIBILITY(name) FERRY_IMPL_VISIBILITY_(name)
FERRY_IMPL_C_LINKAGE
__attribute__((weak)) FERRY_IMPL_VISIBILITY(FERRY_IMPL_REGISTRATION) void __tgt_register_lib(
    const struct ferry_impl_offload_descriptor *descriptor);
void __tgt_register_lib(const struct ferry_impl_offload_descriptor *descriptor) {
    ferry_impl_register(descriptor);
}

// NOLINTEND(bugprone-reserved-identifier)
#endif

#endif
