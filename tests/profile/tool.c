// A tool for both Kokkos and NVTX. It prints each call, and aborts wherever real tools do.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char name[64];
} space_handle;

static struct {
    const char *kind;
    uint64_t id;
} frames[1024];
static int depth;
static uint64_t next_id = 100;

static uint64_t begin(const char *kind, const char *name) {
    if (!name[0]) abort();
    frames[depth].kind = kind;
    return frames[depth++].id = next_id++;
}

static void end(const char *kind, const uint64_t *id) {
    depth--;
    if (depth < 0 || strcmp(frames[depth].kind, kind) != 0) abort();
    if (id && frames[depth].id != *id) abort();
    printf("end %s\n", kind);
}

static const char *name_of(const space_handle *space) {
    if (strcmp(space->name, "Host") != 0 && strncmp(space->name, "OpenMPTarget", 12) != 0) abort();
    return space->name;
}

void kokkosp_init_library(int sequence, uint64_t version, uint32_t devices, void *list) {
    (void)list;
    printf("init %d %" PRIu64 " %u\n", sequence, version, devices);
}

typedef struct {
    void (*fence)(uint32_t device);
    void (*padding[31])(void);
} programming_interface;

static programming_interface program;

void kokkosp_provide_tool_programming_interface(uint32_t count, programming_interface given) {
    if (count > 0) program = given;
}

void kokkosp_finalize_library(void) {
    if (depth != 0) abort();
    puts("finalize");
}

#define DEFINE_PAIR(kind)                                                        \
    void kokkosp_begin_##kind(const char *name, uint32_t device, uint64_t *id) { \
        if (!program.fence) abort();                                             \
        program.fence(device);                                                   \
        *id = begin(#kind, name);                                                \
        printf(#kind " %s %u\n", name, device >> 24);                            \
    }                                                                            \
    void kokkosp_end_##kind(uint64_t id) { end(#kind, &id); }

DEFINE_PAIR(parallel_for)
DEFINE_PAIR(parallel_reduce)
DEFINE_PAIR(parallel_scan)
DEFINE_PAIR(fence)

void kokkosp_push_profile_region(const char *name) {
    begin("region", name);
    printf("region %s\n", name);
}

void kokkosp_pop_profile_region(void) { end("region", NULL); }

void kokkosp_allocate_data(space_handle space, const char *label, const void *memory,
                           uint64_t bytes) {
    if (memory) printf("allocate %s %s %" PRIu64 "\n", label, name_of(&space), bytes);
}

void kokkosp_deallocate_data(space_handle space, const char *label, const void *memory,
                             uint64_t bytes) {
    if (memory) printf("deallocate %s %s %" PRIu64 "\n", label, name_of(&space), bytes);
}

void kokkosp_begin_deep_copy(space_handle to_space, const char *to_label, const void *to,
                             space_handle from_space, const char *from_label, const void *from,
                             uint64_t bytes) {
    if (!to || !from) abort();
    begin("copy", to_label);
    printf("copy %s %s %s %s %" PRIu64 "\n", to_label, name_of(&to_space), from_label,
           name_of(&from_space), bytes);
}

void kokkosp_end_deep_copy(void) { end("copy", NULL); }

static int push_range(const char *name) { return printf("push %s\n", name); }
static int pop_range(void) { return puts("pop"); }

int InitializeInjectionNvtx2(const void *(*export_table)(uint32_t)) {
    typedef void (*function)(void);
    const struct {
        size_t size;
        int (*module_table)(int module, function ***table, unsigned *size);
    } *callbacks = export_table(1);
    function **core = NULL;
    unsigned size = 0;
    if (callbacks->size < sizeof *callbacks || !callbacks->module_table(1, &core, &size) ||
        size <= 11)
        abort();
    *core[9] = (function)push_range;
    *core[11] = (function)pop_range;
    return 1;
}
