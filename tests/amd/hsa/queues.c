// Signals and queues. All work is done when it is submitted, so nothing ever waits.
#include <stdatomic.h>
#include <stdlib.h>

#include "stand_in.h"

typedef struct {
    hsa_queue_t public; // Its doorbell's handle leads back here.
    const gpu_model *gpu;
    _Atomic uint64_t written, read;
} packet_queue;

static _Atomic hsa_signal_value_t *value_of(hsa_signal_t signal) {
    return pointer_in(signal.handle);
}

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *agents,
                               hsa_signal_t *signal) {
    *signal = HANDLE(hsa_signal_t, malloc(sizeof value));
    if (!signal->handle) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    return *value_of(*signal) = value, HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t count,
                                   const hsa_agent_t *agents, uint64_t flags,
                                   hsa_signal_t *signal) {
    return hsa_signal_create(value, count, agents, signal);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
    return free(pointer_in(signal.handle)), HSA_STATUS_SUCCESS;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal) { return *value_of(signal); }

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
    *value_of(signal) = value;
}

void hsa_signal_subtract_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
    *value_of(signal) -= value;
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t value, uint64_t timeout,
                                             hsa_wait_state_t state) {
    return *value_of(signal);
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t value, hsa_amd_signal_handler handler,
                                          void *data) {
    return handler(*value_of(signal), data), HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t scratch_bytes, uint32_t lds_bytes, hsa_queue_t **made) {
    packet_queue *queue = calloc(1, sizeof *queue + size * sizeof(hsa_kernel_dispatch_packet_t));
    if (!queue) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    queue->public = (hsa_queue_t){
        .base_address = queue + 1, .doorbell_signal = HANDLE(hsa_signal_t, queue), .size = size};
    queue->gpu = model_of(agent);
    return *made = &queue->public, HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *queue) { return free(queue), HSA_STATUS_SUCCESS; }

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue) {
    return ((const packet_queue *)queue)->read;
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *queue, uint64_t count) {
    return atomic_fetch_add(&((packet_queue *)queue)->written, count);
}

// libomptarget calls this only to ring a doorbell. A barrier has its signal where a dispatch does.
void hsa_signal_store_relaxed(hsa_signal_t doorbell, hsa_signal_value_t last) {
    packet_queue *queue = pointer_in(doorbell.handle);
    const hsa_kernel_dispatch_packet_t *packets = queue->public.base_address;
    for (; queue->read <= (uint64_t)last; queue->read++) {
        const hsa_kernel_dispatch_packet_t *packet = &packets[queue->read % queue->public.size];
        if ((uint8_t)packet->header == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
            check_dispatch(queue->gpu, packet);
            run_dispatch(queue->gpu, packet);
            const loaded_symbol *kernel = pointer_in(packet->kernel_object);
            memset(packet->kernarg_address, UNWRITTEN,
                   ((const kernel_descriptor *)kernel->address)->argument_bytes);
        }
        if (packet->completion_signal.handle)
            hsa_signal_subtract_screlease(packet->completion_signal, 1);
    }
}
