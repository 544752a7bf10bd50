// Every pool is the host's memory. A pool's handle holds its agent and its kind.
#include <pthread.h>
#include <stdlib.h>

#include "stand_in.h"

enum { COARSE_POOL, FINE_POOL, LDS_POOL, POOL_KINDS, PAGE_BYTES = 4096, POOL_BYTES = 1 << 30 };

typedef struct allocation {
    char *begin;
    size_t bytes;
    hsa_agent_t owner;
    struct allocation *next;
} allocation;

static allocation *allocations;
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;

static hsa_agent_t owner_of(hsa_amd_memory_pool_t pool) {
    return (hsa_agent_t){pool.handle / POOL_KINDS};
}

static bool holds_arguments(hsa_amd_memory_pool_t pool) {
    return pool.handle % POOL_KINDS == FINE_POOL && !model_of(owner_of(pool));
}

static allocation find_allocation(const void *address) {
    allocation found = {0};
    pthread_mutex_lock(&allocations_lock);
    for (const allocation *each = allocations; each; each = each->next)
        if ((uintptr_t)address - (uintptr_t)each->begin < each->bytes) found = *each;
    pthread_mutex_unlock(&allocations_lock);
    return found;
}

size_t allocated_bytes_from(const void *address) {
    const allocation found = find_allocation(address);
    return found.begin ? (size_t)(found.begin + found.bytes - (const char *)address) : 0;
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *), void *data) {
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (uint64_t kind = 0; kind < (model_of(agent) ? POOL_KINDS : LDS_POOL) && !status; kind++)
        status = visit((hsa_amd_memory_pool_t){agent.handle * POOL_KINDS + kind}, data);
    return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t attribute, void *value) {
    const uint64_t kind = pool.handle % POOL_KINDS;
    uint32_t flags = kind == FINE_POOL ? HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED
                                       : HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
    if (holds_arguments(pool)) flags |= HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
    switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
        return ANSWER(hsa_amd_segment_t,
                      kind == LDS_POOL ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
        return ANSWER(uint32_t, kind == LDS_POOL ? 0 : flags);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
        return ANSWER(size_t, kind == LDS_POOL ? model_of(owner_of(pool))->lds_bytes : POOL_BYTES);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
        return ANSWER(size_t, PAGE_BYTES);
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value) {
    return attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS
               ? ANSWER(hsa_amd_memory_pool_access_t, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT)
               : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags,
                                          void **memory) {
    allocation *record = malloc(sizeof *record);
    if (!record || bytes > POOL_BYTES || posix_memalign(memory, PAGE_BYTES, bytes) != 0)
        return free(record), HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    if (holds_arguments(pool)) memset(*memory, UNWRITTEN, bytes);
    pthread_mutex_lock(&allocations_lock);
    *record = (allocation){*memory, bytes, owner_of(pool), allocations};
    allocations = record;
    pthread_mutex_unlock(&allocations_lock);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_free(void *memory) {
    pthread_mutex_lock(&allocations_lock);
    allocation **link = &allocations;
    while (*link && (*link)->begin != memory) link = &(*link)->next;
    allocation *record = *link;
    if (!record) fault("%p is released, and was not allocated", memory);
    *link = record->next;
    pthread_mutex_unlock(&allocations_lock);
    free(record);
    free(memory);
    return HSA_STATUS_SUCCESS;
}

// The caller says how many bytes its version of the struct has.
hsa_status_t hsa_amd_pointer_info(const void *address, hsa_amd_pointer_info_t *info,
                                  void *(*allocate)(size_t), uint32_t *count,
                                  hsa_agent_t **agents) {
    const allocation found = find_allocation(address);
    const hsa_amd_pointer_info_t facts = {
        .size = info->size < sizeof facts ? info->size : sizeof facts,
        .type = found.begin ? HSA_EXT_POINTER_TYPE_HSA : HSA_EXT_POINTER_TYPE_UNKNOWN,
        .agentBaseAddress = found.begin,
        .hostBaseAddress = found.begin,
        .sizeInBytes = found.bytes,
        .agentOwner = found.owner};
    memcpy(info, &facts, facts.size);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *memory) {
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock(void *memory, size_t bytes, hsa_agent_t *agents, int count,
                                 void **locked) {
    return *locked = memory, HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_unlock(void *memory) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_amd_memory_fill(void *memory, uint32_t word, size_t count) {
    for (size_t n = 0; n < count; n++) ((uint32_t *)memory)[n] = word;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_copy(void *to, const void *from, size_t bytes) {
    return memmove(to, from, bytes), HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from,
                                       hsa_agent_t from_agent, size_t bytes, uint32_t count,
                                       const hsa_signal_t *earlier, hsa_signal_t done) {
    memmove(to, from, bytes);
    hsa_signal_subtract_screlease(done, 1);
    return HSA_STATUS_SUCCESS;
}
