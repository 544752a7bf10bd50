// AMD GPUs. libomptarget runs their work, and the HSA runtime describes them. Its few declarations
// are spelled here, so that ROCm's headers are not needed.
#include <stdio.h>

#include "backend/openmp/amd_code.h"
#include "backend/openmp/openmp.h"
#include "backend/tables.h"
#include "base/error.h"
#include "base/symbols.h"

enum {
    PCI_VENDOR_AMD = 0x1002,
    PCI_ATI_RAGE_XL = 0x4752,
    PCI_ATI_ES1000 = 0x515e,
    AMD_SHARED_BYTES = 64 * 1024,
    HSA_AGENT_NAME = 0,
    HSA_AGENT_FEATURES = 2,
    HSA_AGENT_WAVEFRONT_SIZE = 6,
    HSA_AGENT_DEVICE_TYPE = 17,
    HSA_AGENT_COMPUTE_UNITS = 0xA002,
    HSA_AGENT_CLOCK_MHZ = 0xA003,
    HSA_AGENT_BUS_DEVICE_FUNCTION = 0xA006,
    HSA_AGENT_PRODUCT_NAME = 0xA009,
    HSA_AGENT_PCI_DOMAIN = 0xA00F,
    HSA_AGENT_MEMORY_AVAILABLE = 0xA015,
    HSA_TYPE_GPU = 1,
    HSA_RUNS_KERNELS = 1,
    HSA_POOL_SEGMENT = 0,
    HSA_POOL_SIZE = 2,
    HSA_GLOBAL_SEGMENT = 0,
};

typedef struct {
    uint64_t value;
} hsa_handle;

typedef struct {
    uint32_t size;
    int32_t type; // 0 for memory that the runtime does not know.
    void *agent_address;
    void *host_address;
    size_t bytes;
    void *user_data;
    hsa_handle owner;
} hsa_pointer_facts;

typedef int hsa_visitor(hsa_handle handle, void *context);

// Each returns 0 on success.
static struct {
    int (*init)(void);
    int (*each_agent)(hsa_visitor *visit, void *context);
    int (*agent_info)(hsa_handle agent, int attribute, void *value);
    int (*each_pool)(hsa_handle agent, hsa_visitor *visit, void *context);
    int (*pool_info)(hsa_handle pool, int attribute, void *value);
    int (*pointer_info)(const void *pointer, hsa_pointer_facts *facts, void *(*allocate)(size_t),
                        uint32_t *agent_count, hsa_handle **agents);
} hsa_api;

static hsa_handle hsa_gpus[FERRY_IMPL_MAX_SPACES];
static int hsa_gpu_count;

static bool hsa_bind(void *library) {
    return FERRY_BIND(library, "hsa_init", hsa_api.init) &&
           FERRY_BIND(library, "hsa_iterate_agents", hsa_api.each_agent) &&
           FERRY_BIND(library, "hsa_agent_get_info", hsa_api.agent_info) &&
           FERRY_BIND(library, "hsa_amd_agent_iterate_memory_pools", hsa_api.each_pool) &&
           FERRY_BIND(library, "hsa_amd_memory_pool_get_info", hsa_api.pool_info) &&
           FERRY_BIND(library, "hsa_amd_pointer_info", hsa_api.pointer_info);
}

static uint32_t hsa_attribute(hsa_handle agent, int attribute) {
    uint32_t value = 0;
    return hsa_api.agent_info(agent, attribute, &value) == 0 ? value : 0;
}

static int hsa_note_agent(hsa_handle agent, void *context) {
    (void)context;
    if (hsa_attribute(agent, HSA_AGENT_DEVICE_TYPE) == HSA_TYPE_GPU &&
        (hsa_attribute(agent, HSA_AGENT_FEATURES) & HSA_RUNS_KERNELS) &&
        hsa_gpu_count < FERRY_IMPL_MAX_SPACES)
        hsa_gpus[hsa_gpu_count++] = agent;
    return 0;
}

static ferry_status hsa_start(int *gpu_count) {
    void *library = dlopen(ferry_impl_amd_backend.library, RTLD_NOW);
    if (!library || !hsa_bind(library))
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "the ROCm runtime is missing (%s); install ROCm, and put its lib folder "
                          "on LD_LIBRARY_PATH",
                          dlerror());
    hsa_gpu_count = 0;
    int error = hsa_api.init();
    if (!error) error = hsa_api.each_agent(hsa_note_agent, NULL);
    if (error)
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "the ROCm runtime does not start (error %#x); check that rocminfo works "
                          "and that you may open /dev/kfd",
                          (unsigned)error);
    *gpu_count = hsa_gpu_count;
    return FERRY_OK;
}

// The global pools are views of the same memory, so the largest gives its size.
static int hsa_note_pool(hsa_handle pool, void *context) {
    size_t *largest = context;
    uint32_t segment = 0;
    size_t bytes = 0;
    if (hsa_api.pool_info(pool, HSA_POOL_SEGMENT, &segment) == 0 && segment == HSA_GLOBAL_SEGMENT &&
        hsa_api.pool_info(pool, HSA_POOL_SIZE, &bytes) == 0 && bytes > *largest)
        *largest = bytes;
    return 0;
}

static void hsa_describe(int ordinal, ferry_impl_gpu_facts *facts) {
    const hsa_handle agent = hsa_gpus[ordinal];
    hsa_api.agent_info(agent, HSA_AGENT_PRODUCT_NAME, facts->model); // Both write 64 bytes.
    hsa_api.agent_info(agent, HSA_AGENT_NAME, facts->architecture);
    hsa_api.each_pool(agent, hsa_note_pool, &facts->memory);
    const uint32_t place = hsa_attribute(agent, HSA_AGENT_BUS_DEVICE_FUNCTION);
    snprintf(facts->pci, sizeof facts->pci, "%04x:%02x:%02x.%x",
             hsa_attribute(agent, HSA_AGENT_PCI_DOMAIN), place >> 8 & 0xff, place >> 3 & 0x1f,
             place & 7);
    facts->multiprocessors = (int)hsa_attribute(agent, HSA_AGENT_COMPUTE_UNITS);
    facts->warp_width = (int)hsa_attribute(agent, HSA_AGENT_WAVEFRONT_SIZE);
    facts->clock_mhz = (int)hsa_attribute(agent, HSA_AGENT_CLOCK_MHZ);
    facts->shared_bytes = AMD_SHARED_BYTES;
}

static ferry_impl_owner hsa_owner_of(ferry_space space, const void *memory) {
    hsa_pointer_facts facts = {.size = sizeof facts};
    if (hsa_api.pointer_info(memory, &facts, NULL, NULL, NULL) != 0 || facts.type == 0)
        return FERRY_IMPL_OUT_OF_REACH;
    for (int ordinal = 0; ordinal < hsa_gpu_count; ordinal++)
        if (hsa_gpus[ordinal].value == facts.owner.value)
            return ordinal == space->ordinal ? FERRY_IMPL_OWN_MEMORY : FERRY_IMPL_OTHER_DEVICE;
    return FERRY_IMPL_SHARED_MEMORY;
}

static size_t hsa_free_memory(ferry_space space) {
    uint64_t bytes = 0;
    return hsa_api.agent_info(hsa_gpus[space->ordinal], HSA_AGENT_MEMORY_AVAILABLE, &bytes) ? 0
                                                                                            : bytes;
}

// Two of AMD's old chips serve only as a server's management display.
static bool is_amd_device(unsigned vendor, unsigned device) {
    return vendor == PCI_VENDOR_AMD && device != PCI_ATI_RAGE_XL && device != PCI_ATI_ES1000;
}

// libomptarget already spins while it waits for an AMD GPU.
const ferry_impl_backend ferry_impl_amd_backend = {
    .name = "amd",
    .noun = "AMD GPU",
    .is_gpu = true,
    .library = "libhsa-runtime64.so.1",
    .unversioned_library = "libhsa-runtime64.so",
    .visibility_variable = "ROCR_VISIBLE_DEVICES",
    .mpi_questions = {"MPIX_Query_rocm_support", "MPIX_Query_hip_support"},

    .most_grid_threads = UINT32_MAX,
    .default_pool_bytes = 4 << 20,

    .claims_pci_device = is_amd_device,
    .start = hsa_start,
    .describe = hsa_describe,
    .confirm = ferry_impl_openmp_confirm,
    .owner_of = hsa_owner_of,
    .free_memory = hsa_free_memory,

    .allocate = ferry_impl_openmp_allocate,
    .release = ferry_impl_openmp_release,
    .copy = ferry_impl_openmp_copy,
    .upload = ferry_impl_openmp_upload,
    .clear = ferry_impl_openmp_clear,

    .triple = "amdgcn-amd-amdhsa",
    .architecture_prefix = "gfx",
    .build_option = "-DFERRY_AMD_ARCHS=",
    .judge_image = ferry_impl_amd_judge_image,
    .assembler = "lld",
    .compile = ferry_impl_amd_compile,
    .find_toolkit = ferry_impl_amd_find_toolkit,

    .launch = ferry_impl_openmp_launch,
};
