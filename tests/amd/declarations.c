// Ferry spells out the little of HSA that it uses. This compiles only if ROCm's headers agree.
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "backend/openmp/amd_hsa.h"

#define SAME(ours, theirs) _Static_assert((int)FERRY_IMPL_HSA_##ours == (int)HSA_##theirs, #ours)
SAME(NAME, AGENT_INFO_NAME);
SAME(FEATURES, AGENT_INFO_FEATURE);
SAME(WAVEFRONT_SIZE, AGENT_INFO_WAVEFRONT_SIZE);
SAME(DEVICE_TYPE, AGENT_INFO_DEVICE);
SAME(COMPUTE_UNITS, AMD_AGENT_INFO_COMPUTE_UNIT_COUNT);
SAME(CLOCK_MHZ, AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY);
SAME(BUS_DEVICE_FUNCTION, AMD_AGENT_INFO_BDFID);
SAME(PRODUCT_NAME, AMD_AGENT_INFO_PRODUCT_NAME);
SAME(PCI_DOMAIN, AMD_AGENT_INFO_DOMAIN);
SAME(UUID, AMD_AGENT_INFO_UUID);
SAME(COOPERATIVE_UNITS, AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT);
SAME(MEMORY_AVAILABLE, AMD_AGENT_INFO_MEMORY_AVAIL);
SAME(TYPE_GPU, DEVICE_TYPE_GPU);
SAME(RUNS_KERNELS, AGENT_FEATURE_KERNEL_DISPATCH);
SAME(POOL_SEGMENT, AMD_MEMORY_POOL_INFO_SEGMENT);
SAME(POOL_SIZE, AMD_MEMORY_POOL_INFO_SIZE);
SAME(GLOBAL_SEGMENT, AMD_SEGMENT_GLOBAL);
SAME(UNKNOWN_POINTER, EXT_POINTER_TYPE_UNKNOWN);

#define SAME_FIELD(ours, theirs)                                         \
    _Static_assert(offsetof(ferry_impl_hsa_pointer_facts, ours) ==       \
                           offsetof(hsa_amd_pointer_info_t, theirs) &&   \
                       sizeof((ferry_impl_hsa_pointer_facts){0}.ours) == \
                           sizeof((hsa_amd_pointer_info_t){0}.theirs),   \
                   #ours)
SAME_FIELD(size, size);
SAME_FIELD(type, type);
SAME_FIELD(owner, agentOwner);

_Static_assert(sizeof(ferry_impl_hsa_handle) == sizeof(hsa_agent_t) &&
                   sizeof(ferry_impl_hsa_handle) == sizeof(hsa_isa_t) &&
                   sizeof(ferry_impl_hsa_handle) == sizeof(hsa_amd_memory_pool_t) &&
                   sizeof(int) == sizeof(hsa_status_t) && sizeof(int) == sizeof(hsa_agent_info_t),
               "handles and enumerations");

// Ferry's types of these functions, with ROCm's names for its handles and ints.
#define HAS_TYPE(function, ...) \
    _Static_assert(_Generic(function, hsa_status_t(*)(__VA_ARGS__): 1, default: 0), #function)
#define VISITOR(type) hsa_status_t (*)(type, void *), void *
HAS_TYPE(hsa_init, void);
HAS_TYPE(hsa_iterate_agents, VISITOR(hsa_agent_t));
HAS_TYPE(hsa_agent_get_info, hsa_agent_t, hsa_agent_info_t, void *);
HAS_TYPE(hsa_agent_iterate_isas, hsa_agent_t, VISITOR(hsa_isa_t));
HAS_TYPE(hsa_amd_agent_iterate_memory_pools, hsa_agent_t, VISITOR(hsa_amd_memory_pool_t));
HAS_TYPE(hsa_amd_memory_pool_get_info, hsa_amd_memory_pool_t, hsa_amd_memory_pool_info_t, void *);
HAS_TYPE(hsa_amd_pointer_info, const void *, hsa_amd_pointer_info_t *, void *(*)(size_t),
         uint32_t *, hsa_agent_t **);
