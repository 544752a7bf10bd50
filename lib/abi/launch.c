#include "abi/launch.h"

#include "abi/offload.h"
#include "abi/version.h"
#include "base/error.h"

enum { KERNEL_ARGS_VERSION = 3 };

// libomptarget's KernelArgsTy, which is part of its binary interface.
struct ferry_impl_kernel_args {
    uint32_t version, count;
    void **bases, **pointers;
    int64_t *sizes, *types;
    void **names, **mappers;
    uint64_t trip_count, flags;
    uint32_t blocks[3], threads[3];
    uint32_t shared_bytes;
};

// Bits of an argument's type.
enum { MAP_TO = 0x1, MAP_PARAMETER = 0x20, MAP_PRIVATE = 0x80, MAP_LITERAL = 0x100 };

static uint64_t pointer_on_device(const void *pointer, int device) {
    const void *mapped = pointer ? ferry_impl_offload()->mapped_pointer(pointer, device) : NULL;
    return (uintptr_t)(mapped ? mapped : pointer);
}

static ferry_status read_capture(const struct ferry_impl_kernel_args *arguments, uint32_t n,
                                 int device, ferry_impl_capture *capture) {
    const int64_t type = arguments->types[n], size = arguments->sizes[n];
    const void *pointer = arguments->pointers[n];
    if (type & MAP_LITERAL)
        *capture = (ferry_impl_capture){NULL, (uintptr_t)pointer};
    else if ((type & MAP_PRIVATE) && (type & MAP_TO))
        *capture = (ferry_impl_capture){pointer, (uint64_t)size};
    else if (size == 0)
        *capture = (ferry_impl_capture){NULL, pointer_on_device(pointer, device)};
    else
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "its body uses a variable that OpenMP would map rather than copy; copy "
                          "it to a local variable or a view first");
    return FERRY_OK;
}

ferry_status ferry_impl_check_clang(int version) {
    if (version == FERRY_IMPL_CLANG) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "its file was compiled by Clang %d; compile it with Clang %d, as Ferry was",
                      version, FERRY_IMPL_CLANG);
}

ferry_status ferry_impl_read_captures(const struct ferry_impl_kernel_args *arguments, int device,
                                      ferry_impl_captures *captures) {
    if (arguments->version != KERNEL_ARGS_VERSION)
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "this file's compiler passes kernel arguments in version %u, not %d; "
                          "build it with Clang " FERRY_IMPL_CLANG_TEXT,
                          arguments->version, KERNEL_ARGS_VERSION);
    if (arguments->count >= FERRY_IMPL_MOST_PARAMETERS)
        return FERRY_FAIL(FERRY_ERR_LIMIT,
                          "its body captures %u variables, and a kernel takes at most %d; put some "
                          "in a struct",
                          arguments->count, FERRY_IMPL_MOST_PARAMETERS - 1);
    captures->count = 0;
    for (uint32_t n = 0; n < arguments->count; n++)
        if (arguments->types[n] & MAP_PARAMETER)
            FERRY_TRY(read_capture(arguments, n, device, &captures->item[captures->count++]));
    return FERRY_OK;
}

bool ferry_impl_offload_launch(int device, const void *kernel, ferry_impl_grid grid,
                               const uint64_t *parameters, uint32_t count) {
    void *values[count + 1];
    int64_t sizes[count + 1], types[count + 1];
    for (uint32_t n = 0; n < count; n++) {
        values[n] = (void *)(uintptr_t)parameters[n]; // NOLINT(performance-no-int-to-ptr)
        sizes[n] = sizeof values[n];
        types[n] = MAP_PARAMETER | MAP_LITERAL;
    }
    struct ferry_impl_kernel_args arguments = {.version = KERNEL_ARGS_VERSION,
                                               .count = count,
                                               .bases = values,
                                               .pointers = values,
                                               .sizes = sizes,
                                               .types = types,
                                               .blocks = {grid.blocks},
                                               .threads = {grid.block_size},
                                               .shared_bytes = grid.shared_bytes};
    return ferry_impl_offload()->run_kernel(NULL, device, (int32_t)grid.blocks,
                                            (int32_t)grid.block_size, (void *)kernel,
                                            &arguments) == 0;
}
