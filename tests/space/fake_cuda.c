// A stand-in for libcuda with just enough in it for libomptarget and Ferry. It runs no
// kernel.
//
//   FAKE_CUDA_GPUS         "90@18,80@3b": each GPU's architecture and PCI bus, in CUDA's order
//   FAKE_CUDA_INIT_ERROR   what cuInit returns
//   FAKE_CUDA_FULL         makes every allocation fail
//   FAKE_CUDA_TRACE        prints the calls that tests look for
#include <elf.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)

enum { MOST_GPUS = 8, MOST_BLOCKS = 1024, INVALID_VALUE = 1, NO_DEVICE = 100, NOT_FOUND = 500 };

typedef struct {
    int sm;
    int bus;
    unsigned flags;
} gpu;

static gpu gpus[MOST_GPUS];
static int gpu_count;
static _Thread_local gpu *current, *pushed_over;

static struct {
    void *address;
    int owner;
} blocks[MOST_BLOCKS];
static _Atomic int block_count;

#define TRACE(...) (getenv("FAKE_CUDA_TRACE") ? printf(__VA_ARGS__) : 0)

int cuInit(unsigned flags) {
    (void)flags;
    const char *error = getenv("FAKE_CUDA_INIT_ERROR");
    if (error) return (int)strtol(error, NULL, 10);
    if (gpu_count) return 0;
    gpu all[MOST_GPUS] = {0};
    int count = 0;
    for (char *text = getenv("FAKE_CUDA_GPUS"); text && *text; text += *text == ',', count++) {
        all[count].sm = (int)strtol(text, &text, 10);
        all[count].bus = (int)strtol(text + 1, &text, 16);
    }
    char *visible = getenv("CUDA_VISIBLE_DEVICES");
    for (int g = 0; !visible && g < count; g++) gpus[gpu_count++] = all[g];
    for (; visible && *visible; visible += *visible == ',')
        gpus[gpu_count++] = all[strtol(visible, &visible, 10)];
    return gpu_count ? 0 : NO_DEVICE;
}

int cuGetErrorString(int error, const char **text) { return *text = error ? "fake error" : "", 0; }
int cuDeviceGetCount(int *count) { return *count = gpu_count, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char *name, int capacity, int device) {
    return snprintf(name, (size_t)capacity, "Fake %02x", gpus[device].bus) < 0;
}
int cuDeviceTotalMem_v2(size_t *bytes) { return *bytes = (size_t)8 << 30, 0; }
int cuMemGetInfo_v2(size_t *free_bytes, size_t *total) {
    return *free_bytes = (size_t)current->bus << 20, cuDeviceTotalMem_v2(total);
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    const gpu *self = &gpus[device];
    const int answers[][2] = {
        {2, 1024},  {5, 0x7fffffff}, {10, 32},        {13, 1500000},       {16, 100},
        {39, 2048}, {97, 100 << 10}, {33, self->bus}, {75, self->sm / 10}, {76, self->sm % 10}};
    *value = 0;
    for (size_t a = 0; a < sizeof answers / sizeof answers[0]; a++)
        if (answers[a][0] == attribute) *value = answers[a][1];
    return 0;
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
    return *flags = gpus[device].flags, *active = 0;
}
int cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) {
    TRACE("flags of %02x: %u\n", gpus[device].bus, flags);
    return gpus[device].flags = flags, 0;
}
int cuDevicePrimaryCtxRetain(gpu **context, int device) { return *context = &gpus[device], 0; }
int cuCtxGetCurrent(gpu **context) { return *context = current, 0; }
int cuCtxSetCurrent(gpu *context) { return current = context, 0; }
int cuCtxPushCurrent_v2(gpu *context) { return pushed_over = current, current = context, 0; }
int cuCtxPopCurrent_v2(gpu **context) { return *context = current, current = pushed_over, 0; }
int cuCtxGetLimit(size_t *value) { return *value = 1024, 0; }
int cuFuncGetAttribute(int *value, int attribute) { return *value = attribute ? 0 : 1024, 0; }

// Nothing is freed, so that an address keeps its owner.
static void *allocate_for(int owner, size_t bytes) {
    const int block = block_count++;
    if (block >= MOST_BLOCKS) abort();
    blocks[block].owner = owner;
    return blocks[block].address = calloc(1, bytes);
}

int cuMemAlloc_v2(void **memory, size_t bytes) {
    enum { OUT_OF_MEMORY = 2 };
    if (getenv("FAKE_CUDA_FULL")) return OUT_OF_MEMORY;
    return !(*memory = allocate_for((int)(current - gpus), bytes));
}
int cuMemAllocHost_v2(void **memory, size_t bytes) { return cuMemAlloc_v2(memory, bytes); }

int cuPointerGetAttribute(int *value, int attribute, const void *memory) {
    enum { ORDINAL = 9 };
    for (int b = 0; b < block_count; b++)
        if (blocks[b].address == memory)
            return *value = attribute == ORDINAL ? blocks[b].owner : 0, 0;
    return INVALID_VALUE;
}

#define COPIES(name) \
    int name(void *to, const void *from, size_t bytes) { return memcpy(to, from, bytes), 0; }
COPIES(cuMemcpyAsync)
COPIES(cuMemcpyHtoD_v2)
COPIES(cuMemcpyHtoDAsync_v2)
COPIES(cuMemcpyDtoH_v2)
COPIES(cuMemcpyDtoHAsync_v2)
COPIES(cuMemcpyDtoDAsync_v2)

int cuModuleLoadData(const Elf64_Ehdr **module, const Elf64_Ehdr *image) {
    const int sm = (int)(image->e_flags >> (image->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff);
    *module = image;
    return sm / 10 == current->sm / 10 && sm <= current->sm ? 0 : INVALID_VALUE;
}
int cuModuleLoadDataEx(const Elf64_Ehdr **module, const Elf64_Ehdr *image) {
    return cuModuleLoadData(module, image);
}

static const Elf64_Sym *find_symbol(const Elf64_Ehdr *module, const char *name) {
    const char *base = (const char *)module;
    const Elf64_Shdr *sections = (const void *)(base + module->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + module->e_shnum; table++) {
        const Elf64_Sym *symbols = (const void *)(base + table->sh_offset);
        for (size_t s = 0; table->sh_type == SHT_SYMTAB && s < table->sh_size / sizeof *symbols;
             s++)
            if (!strcmp(name, base + sections[table->sh_link].sh_offset + symbols[s].st_name))
                return &symbols[s];
    }
    return NULL;
}

int cuModuleGetFunction(const char **function, const Elf64_Ehdr *module, const char *name) {
    return *function = name, find_symbol(module, name) ? 0 : NOT_FOUND;
}

int cuModuleGetGlobal_v2(void **memory, size_t *bytes, const Elf64_Ehdr *module, const char *name) {
    const Elf64_Sym *symbol = find_symbol(module, name);
    if (!symbol) return NOT_FOUND;
    return !(*memory = allocate_for((int)(current - gpus), *bytes = symbol->st_size));
}

int cuLaunchKernelEx(const unsigned grid_and_block[6]) {
    TRACE("launch on %02x: %u x %u\n", current->bus, grid_and_block[0], grid_and_block[3]);
    return 0;
}

int cuStreamWriteValue32_v2(void *stream, uint32_t *word, uint32_t value) {
    return (void)stream, *word = value, 0;
}

// libomptarget 22 asks for one parameter after another, until this fails.
int cuFuncGetParamInfo(void) { return INVALID_VALUE; }

#define CREATES(name) \
    int name(void **handle) { return *handle = gpus, 0; }
CREATES(cuStreamCreate)
CREATES(cuEventCreate)

#define SUCCEEDS(name) \
    int name(void) { return 0; }
// clang-format off
SUCCEEDS(cuCtxEnablePeerAccess) SUCCEEDS(cuCtxGetDevice) SUCCEEDS(cuCtxSetLimit)
SUCCEEDS(cuDeviceCanAccessPeer) SUCCEEDS(cuDevicePrimaryCtxRelease_v2) SUCCEEDS(cuDeviceTotalMem)
SUCCEEDS(cuDriverGetVersion) SUCCEEDS(cuEventDestroy) SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize) SUCCEEDS(cuMemAddressFree) SUCCEEDS(cuMemAddressReserve)
SUCCEEDS(cuMemAllocAsync) SUCCEEDS(cuMemAllocManaged) SUCCEEDS(cuMemCreate) SUCCEEDS(cuMemFree_v2)
SUCCEEDS(cuMemFreeAsync) SUCCEEDS(cuMemFreeHost) SUCCEEDS(cuMemGetAllocationGranularity)
SUCCEEDS(cuMemGetInfo) SUCCEEDS(cuMemMap) SUCCEEDS(cuMemRelease) SUCCEEDS(cuMemSetAccess)
SUCCEEDS(cuMemcpy2DAsync_v2) SUCCEEDS(cuMemUnmap) SUCCEEDS(cuMemcpyPeerAsync) SUCCEEDS(cuModuleUnload) SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamQuery) SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuCtxSynchronize) SUCCEEDS(cuStreamIsCapturing)
SUCCEEDS(cuLaunchKernel) SUCCEEDS(cuMemsetD8Async) SUCCEEDS(cuFuncSetAttribute) SUCCEEDS(cuStreamGetCtx)
SUCCEEDS(cuOccupancyMaxActiveBlocksPerMultiprocessor) SUCCEEDS(cuEventDestroy_v2) SUCCEEDS(cuEventQuery)
SUCCEEDS(cuEventElapsedTime) SUCCEEDS(cuGraphCreate) SUCCEEDS(cuGraphDestroy) SUCCEEDS(cuGraphLaunch)
SUCCEEDS(cuGraphAddKernelNode) SUCCEEDS(cuGraphInstantiateWithFlags) SUCCEEDS(cuGraphExecDestroy)
SUCCEEDS(cuGraphExecKernelNodeSetParams)
// libomptarget 22 also looks for these.
SUCCEEDS(cuDeviceGetUuid) SUCCEEDS(cuLaunchHostFunc)
SUCCEEDS(cuMemsetD16Async) SUCCEEDS(cuMemsetD32Async) SUCCEEDS(cuMemsetD2D8Async)
SUCCEEDS(cuMemsetD2D16Async) SUCCEEDS(cuMemsetD2D32Async) SUCCEEDS(cuStreamAddCallback)
SUCCEEDS(cuOccupancyMaxPotentialBlockSize)
// clang-format on

#pragma GCC visibility pop
