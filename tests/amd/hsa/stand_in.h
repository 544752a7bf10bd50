// A stand-in for ROCm's HSA runtime, complete enough for the real libomptarget. It loads code
// objects and checks each dispatch packet, but it runs no kernel.
//
// STAND_IN_GPUS lists the GPUs, as in gfx90a,gfx1100. Each image and each dispatch gets a line on
// standard error. A fault ends the process, and so does the dispatch after STAND_IN_DISPATCHES.
#ifndef FERRY_TESTS_STAND_IN_H
#define FERRY_TESTS_STAND_IN_H

#include <stdbool.h>
#include <string.h>

#pragma GCC visibility push(default)
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#pragma GCC visibility pop

typedef struct {
    const char *architecture;
    const char *features;
    const char *generic; // The second ISA, which ROCm lists from 6.4 on; or NULL.
    uint32_t elf_machine;
    uint32_t wave_size;
    uint32_t compute_units;
    uint32_t cooperative_units;
    uint32_t lds_bytes;
} gpu_model;

// NULL for the CPU.
const gpu_model *model_of(hsa_agent_t agent);

// What the compiler leaves for the hardware, at the symbol <kernel>.kd.
typedef struct {
    uint32_t lds_bytes, frame_bytes, argument_bytes, reserved;
    int64_t code_offset;
    uint32_t more_reserved[5], resources3, resources1, resources2;
    uint16_t properties, preloaded;
    uint32_t last_reserved;
} kernel_descriptor;
enum { USES_WAVE32 = 1 << 10, USES_DYNAMIC_STACK = 1 << 11 };

typedef struct {
    const char *name;
    unsigned char *address;
    size_t size;
    const unsigned char *metadata; // Of its code object, in MessagePack.
} loaded_symbol;

// What a code object's metadata says of one kernel. An offset of 0 means that there is none.
typedef struct {
    uint64_t frame_bytes, most_threads, explicit_bytes, block_count_offset, group_size_offset;
    bool uses_dynamic_stack;
} kernel_metadata;
kernel_metadata read_metadata(const loaded_symbol *kernel);

// Memory for arguments holds this byte until libomptarget writes to it.
enum { UNWRITTEN = 0xa5 };

// The bytes from `address` to the end of its allocation; 0 if it is in none.
size_t allocated_bytes_from(const void *address);

void check_dispatch(const gpu_model *gpu, const hsa_kernel_dispatch_packet_t *packet);
void run_dispatch(const gpu_model *gpu, const hsa_kernel_dispatch_packet_t *packet);

__attribute__((format(printf, 1, 2))) _Noreturn void fault(const char *format, ...);

#define HANDLE(type, pointer) ((type){(uintptr_t)(pointer)})
static inline void *pointer_in(uint64_t handle) {
    return (void *)(uintptr_t)handle; // NOLINT(performance-no-int-to-ptr)
}

// Stores an attribute in `value`, and gives the status.
#define ANSWER(type, ...) (memcpy(value, &(type){__VA_ARGS__}, sizeof(type)), HSA_STATUS_SUCCESS)

#endif
