// The machine: a CPU, and the GPUs of STAND_IN_GPUS on the PCI buses from c1 on.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "stand_in.h"

static const gpu_model models[] = {
    {"gfx90a", ":sramecc+:xnack-", NULL, 0x3f, 64, 110, 96, 64 << 10},
    {"gfx942", ":sramecc+:xnack-", "gfx9-4-generic", 0x4c, 64, 304, 304, 64 << 10},
    {"gfx950", ":sramecc+:xnack-", "gfx9-4-generic", 0x4f, 64, 256, 256, 160 << 10},
    {"gfx1100", "", "gfx11-generic", 0x41, 32, 96, 96, 64 << 10},
    {"gfx1201", "", "gfx12-generic", 0x4e, 32, 64, 64, 64 << 10}};

enum { CPU_AGENT = 1, FIRST_GPU_AGENT, MOST_GPUS = 8, NAME_BYTES = 64, UUID_BYTES = 21 };

static const gpu_model *gpus[MOST_GPUS];
static uint64_t gpu_count;

void fault(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "stand-in: fault: %s\n", text);
    _Exit(EXIT_FAILURE);
}

static const gpu_model *find_model(const char *name) {
    for (size_t m = 0; m < sizeof models / sizeof *models; m++)
        if (strcmp(models[m].architecture, name) == 0) return &models[m];
    fault("STAND_IN_GPUS names the unknown GPU '%s'", name);
}

__attribute__((constructor)) static void install_gpus(void) {
    char list[256];
    snprintf(list, sizeof list, "%s", getenv("STAND_IN_GPUS") ? getenv("STAND_IN_GPUS") : "");
    for (char *rest = list; rest && gpu_count < MOST_GPUS;)
        gpus[gpu_count++] = find_model(strsep(&rest, ","));
}

const gpu_model *model_of(hsa_agent_t agent) {
    return agent.handle == CPU_AGENT ? NULL : gpus[agent.handle - FIRST_GPU_AGENT];
}

hsa_status_t hsa_init(void) { return HSA_STATUS_SUCCESS; }
hsa_status_t hsa_shut_down(void) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_status_string(hsa_status_t status, const char **text) {
    return *text = "the stand-in refuses", HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t handler,
                                                   void *data) {
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data) {
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (uint64_t agent = CPU_AGENT; agent < FIRST_GPU_AGENT + gpu_count && !status; agent++)
        status = visit((hsa_agent_t){agent}, data);
    return status;
}

static hsa_status_t describe_gpu(const gpu_model *gpu, uint32_t number, int attribute,
                                 void *value) {
    switch (attribute) {
    case HSA_AGENT_INFO_NAME:
        return strncpy(value, gpu->architecture, NAME_BYTES), HSA_STATUS_SUCCESS;
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
        return strncpy(value, "Stand-in", NAME_BYTES), HSA_STATUS_SUCCESS;
    case HSA_AMD_AGENT_INFO_UUID:
        return snprintf(value, UUID_BYTES, "GPU-%016x", 0xabc0 + number), HSA_STATUS_SUCCESS;
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
        return ANSWER(uint32_t, gpu->wave_size);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
        return ANSWER(uint16_t[3], 1024, 1024, 1024);
    case HSA_AGENT_INFO_GRID_MAX_DIM:
        return ANSWER(hsa_dim3_t, UINT32_MAX, UINT32_MAX, UINT32_MAX);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
        return ANSWER(uint32_t, 1 << 17);
    case HSA_AGENT_INFO_QUEUES_MAX:
        return ANSWER(uint32_t, 128);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
        return ANSWER(uint32_t, gpu->compute_units);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
        return ANSWER(uint32_t, gpu->cooperative_units);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
        return ANSWER(uint32_t, 32);
    case HSA_AMD_AGENT_INFO_CHIP_ID:
        return ANSWER(uint32_t, 0x74a1); // An MI300X, which is no APU.
    case HSA_AMD_AGENT_INFO_BDFID:
        return ANSWER(uint32_t, (0xc1 + number) << 8);
    case HSA_AMD_AGENT_INFO_DOMAIN:
        return ANSWER(uint32_t, 0);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
        return ANSWER(uint32_t, 1700);
    case HSA_AMD_AGENT_INFO_MEMORY_AVAIL:
        return ANSWER(uint64_t, UINT64_C(1) << 30);
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
    const gpu_model *gpu = model_of(agent);
    if (attribute == HSA_AGENT_INFO_DEVICE)
        return ANSWER(hsa_device_type_t, gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    if (attribute == HSA_AGENT_INFO_FEATURE)
        return ANSWER(uint32_t, gpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH : 0);
    return gpu ? describe_gpu(gpu, (uint32_t)(agent.handle - FIRST_GPU_AGENT), (int)attribute,
                              value)
               : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

// An ISA's handle is twice its agent's, and one more for the generic one.
hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*visit)(hsa_isa_t, void *),
                                    void *data) {
    const hsa_status_t status = visit((hsa_isa_t){2 * agent.handle}, data);
    return status || !model_of(agent)->generic ? status
                                               : visit((hsa_isa_t){2 * agent.handle + 1}, data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
    const gpu_model *gpu = model_of((hsa_agent_t){isa.handle / 2});
    char name[NAME_BYTES];
    const int length = snprintf(name, sizeof name, "amdgcn-amd-amdhsa--%s%s",
                                isa.handle % 2 ? gpu->generic : gpu->architecture, gpu->features);
    if (attribute == HSA_ISA_INFO_NAME_LENGTH) return ANSWER(uint32_t, (uint32_t)length + 1);
    if (attribute != HSA_ISA_INFO_NAME) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    memcpy(value, name, (size_t)length + 1);
    return HSA_STATUS_SUCCESS;
}
