// The little of HSA that Ferry uses, spelled here so that ROCm's headers are not needed.
// tests/amd/declarations.c compares it with them.
#ifndef FERRY_LIB_AMD_HSA_H
#define FERRY_LIB_AMD_HSA_H

#include <stddef.h>
#include <stdint.h>

// Attributes of an agent.
enum {
    FERRY_IMPL_HSA_NAME = 0,
    FERRY_IMPL_HSA_FEATURES = 2,
    FERRY_IMPL_HSA_WAVEFRONT_SIZE = 6,
    FERRY_IMPL_HSA_DEVICE_TYPE = 17,
    FERRY_IMPL_HSA_COMPUTE_UNITS = 0xA002,
    FERRY_IMPL_HSA_CLOCK_MHZ = 0xA003,
    FERRY_IMPL_HSA_BUS_DEVICE_FUNCTION = 0xA006,
    FERRY_IMPL_HSA_PRODUCT_NAME = 0xA009,
    FERRY_IMPL_HSA_PCI_DOMAIN = 0xA00F,
    FERRY_IMPL_HSA_UUID = 0xA011,
    FERRY_IMPL_HSA_COOPERATIVE_UNITS = 0xA014,
    FERRY_IMPL_HSA_MEMORY_AVAILABLE = 0xA015,
};

// Attributes of a pool.
enum { FERRY_IMPL_HSA_POOL_SEGMENT = 0, FERRY_IMPL_HSA_POOL_SIZE = 2 };

// Values.
enum {
    FERRY_IMPL_HSA_TYPE_GPU = 1,
    FERRY_IMPL_HSA_RUNS_KERNELS = 1,
    FERRY_IMPL_HSA_GLOBAL_SEGMENT = 0,
    FERRY_IMPL_HSA_UNKNOWN_POINTER = 0,
};

typedef struct {
    uint64_t value;
} ferry_impl_hsa_handle;

typedef struct {
    uint32_t size;
    int32_t type;
    void *agent_address;
    void *host_address;
    size_t bytes;
    void *user_data;
    ferry_impl_hsa_handle owner;
} ferry_impl_hsa_pointer_facts;

typedef int ferry_impl_hsa_visitor(ferry_impl_hsa_handle handle, void *context);

#endif
