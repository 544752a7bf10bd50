// Checks a dispatch packet against what its kernel needs, and what its GPU has.
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "stand_in.h"

enum { MOST_SCRATCH_IN_WAVE = 8191 * 1024 };

static void check_grid(const hsa_kernel_dispatch_packet_t *packet, const char *name,
                       kernel_metadata needs) {
    const uint32_t threads = packet->workgroup_size_x;
    if (threads == 0 || threads > needs.most_threads || packet->grid_size_x == 0 ||
        packet->grid_size_x % threads != 0 || packet->workgroup_size_y != 1 ||
        packet->workgroup_size_z != 1 || packet->grid_size_y != 1 || packet->grid_size_z != 1)
        fault("%s has a grid of %u threads in blocks of %u", name, packet->grid_size_x, threads);
}

static uint64_t argument_at(const hsa_kernel_dispatch_packet_t *packet, uint64_t offset,
                            size_t bytes) {
    uint64_t value = 0;
    memcpy(&value, (const char *)packet->kernarg_address + offset, bytes);
    return value;
}

// Too few arguments leave a word unwritten, and too many displace the hidden ones.
static void check_arguments(const hsa_kernel_dispatch_packet_t *packet, const char *name,
                            kernel_metadata needs, uint32_t bytes) {
    if (allocated_bytes_from(packet->kernarg_address) < bytes ||
        (uintptr_t)packet->kernarg_address % 16 != 0)
        fault("%s has no room for its %u bytes of arguments", name, bytes);
    for (uint64_t offset = 0; offset < needs.explicit_bytes; offset += 8)
        if (argument_at(packet, offset, 8) == UINT64_MAX / 0xff * UNWRITTEN)
            fault("%s lacks argument %d", name, (int)offset / 8);
    if (needs.block_count_offset &&
        (argument_at(packet, needs.block_count_offset, 4) !=
             packet->grid_size_x / packet->workgroup_size_x ||
         argument_at(packet, needs.group_size_offset, 2) != packet->workgroup_size_x))
        fault("%s has hidden arguments that do not describe its grid", name);
}

void check_dispatch(const gpu_model *gpu, const hsa_kernel_dispatch_packet_t *packet) {
    const loaded_symbol *kernel = pointer_in(packet->kernel_object);
    const kernel_descriptor *descriptor = (const kernel_descriptor *)kernel->address;
    const kernel_metadata needs = read_metadata(kernel);
    const uint32_t lds = packet->group_segment_size, scratch = packet->private_segment_size;
    check_grid(packet, kernel->name, needs);
    check_arguments(packet, kernel->name, needs, descriptor->argument_bytes);
    if ((descriptor->properties & USES_WAVE32 ? 32 : 64) != gpu->wave_size)
        fault("%s is for another width of wave", kernel->name);
    if (lds < descriptor->lds_bytes || lds > gpu->lds_bytes)
        fault("%s has %u bytes of LDS", kernel->name, lds);
    if (scratch < needs.frame_bytes + needs.uses_dynamic_stack ||
        (uint64_t)scratch * gpu->wave_size > MOST_SCRATCH_IN_WAVE)
        fault("%s has %u bytes of scratch for a frame of %d", kernel->name, scratch,
              (int)needs.frame_bytes);
    fprintf(stderr, "stand-in: dispatch %s blocks=%u threads=%u lds=%u scratch=%u frame=%d\n",
            kernel->name, packet->grid_size_x / packet->workgroup_size_x, packet->workgroup_size_x,
            lds, scratch, (int)needs.frame_bytes);

    static atomic_long dispatches;
    const char *most = getenv("STAND_IN_DISPATCHES");
    if (most && ++dispatches > strtol(most, NULL, 10)) _Exit(EXIT_SUCCESS);
}
