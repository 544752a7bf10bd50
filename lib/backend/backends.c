// The list of back ends, and the registration of a binary's images, which concerns them all.
#include "abi/offload.h"
#include "backend/tables.h"

const ferry_impl_backend *const ferry_impl_device_backends[] = {
    &ferry_impl_cuda_backend, &ferry_impl_amd_backend, &ferry_impl_emulated_backend, NULL};

const ferry_impl_backend *const ferry_impl_driverless_backend = &ferry_impl_emulated_backend;

_Static_assert(sizeof ferry_impl_device_backends <= sizeof(ferry_impl_thread_state),
               "each back end has a place for its state");

ferry_impl_thread_state ferry_impl_save_thread_state(void) {
    ferry_impl_thread_state saved = {{0}};
    for (int b = 0; ferry_impl_device_backends[b]; b++)
        if (ferry_impl_device_backends[b]->save_thread_state)
            saved.state[b] = ferry_impl_device_backends[b]->save_thread_state();
    return saved;
}

void ferry_impl_restore_thread_state(ferry_impl_thread_state saved) {
    for (int b = 0; ferry_impl_device_backends[b]; b++)
        if (ferry_impl_device_backends[b]->restore_thread_state)
            ferry_impl_device_backends[b]->restore_thread_state(saved.state[b]);
}

void ferry_impl_register(const ferry_impl_offload_descriptor *descriptor) {
    const ferry_impl_thread_state saved = ferry_impl_save_thread_state();
    ferry_impl_offload()->register_binary(descriptor); // The caller links libomptarget.
    ferry_impl_restore_thread_state(saved);
    ferry_impl_record_binary(descriptor);
}
