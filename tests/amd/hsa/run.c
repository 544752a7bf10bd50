// The one kernel that has an effect: Ferry's trial of a device, whose one argument gets a 1.
#include "stand_in.h"

void run_dispatch(const gpu_model *gpu, const hsa_kernel_dispatch_packet_t *packet) {
    const loaded_symbol *kernel = pointer_in(packet->kernel_object);
    if (strstr(kernel->name, "ferry_impl_openmp_confirm"))
        *((int **)packet->kernarg_address)[1] = 1;
}
