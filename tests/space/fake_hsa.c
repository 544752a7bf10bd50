// A stand-in for AMD's HSA runtime, with a CPU and two GPUs, and just the calls that Ferry makes.
// ROCR_VISIBLE_DEVICES may name one of the two.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)

typedef int visitor(uint64_t handle, void *context);

enum { CPU_AGENT = 100, FIRST_GPU_AGENT = 200 };

int hsa_init(void) { return 0; }

int hsa_iterate_agents(visitor *visit, void *context) {
    const char *visible = getenv("ROCR_VISIBLE_DEVICES");
    visit(CPU_AGENT, context);
    for (int gpu = 0; gpu < 2; gpu++)
        if (!visible || visible[0] == '0' + gpu) visit(FIRST_GPU_AGENT + (uint64_t)gpu, context);
    return 0;
}

int hsa_agent_get_info(uint64_t agent, int attribute, void *value) {
    const uint32_t bus = agent == FIRST_GPU_AGENT ? 0xd1 : 0xc1;
    const uint32_t numbers[][2] = {{2, 1},        {6, 64},        {17, agent != CPU_AGENT},
                                   {0xA002, 110}, {0xA003, 1700}, {0xA006, bus << 8 | 2 << 3},
                                   {0xA00F, 1}};
    for (size_t n = 0; n < sizeof numbers / sizeof numbers[0]; n++)
        if (numbers[n][0] == (uint32_t)attribute) *(uint32_t *)value = numbers[n][1];
    if (attribute == 0) strncpy(value, "gfx90a", 64);
    if (attribute == 0xA009) strncpy(value, "Fake Instinct", 64);
    if (attribute == 0xA015) *(uint64_t *)value = 12345;
    return 0;
}

// Pool 0 is global memory, and pool 2 a block's.
int hsa_amd_agent_iterate_memory_pools(uint64_t agent, visitor *visit, void *context) {
    (void)agent;
    return visit(0, context) || visit(2, context);
}

int hsa_amd_memory_pool_get_info(uint64_t pool, int attribute, void *value) {
    if (attribute == 0) *(uint32_t *)value = (uint32_t)pool;
    if (attribute == 2) *(size_t *)value = pool ? 65536 : (size_t)64 << 30;
    return 0;
}

// Memory that starts with "gpu" belongs to the second GPU.
int hsa_amd_pointer_info(const void *memory, uint64_t *facts) {
    if (*(const char *)memory != 'g' || strcmp(memory, "gpu") != 0) return 0;
    facts[0] |= UINT64_C(1) << 32;
    facts[5] = FIRST_GPU_AGENT + 1;
    return 0;
}

#pragma GCC visibility pop
