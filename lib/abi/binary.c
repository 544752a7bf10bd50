// libomptarget does not tell what has been registered with it, and section headers are not in
// memory. So each module's descriptor is recognised by its shape, among the relocated constants.
#include "abi/binary.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/error.h"

enum { MOST_IMAGES = 256 };

typedef struct dl_phdr_info loaded_object;

static const char *object_address(const loaded_object *object, uintptr_t offset) {
    return (const char *)(object->dlpi_addr + offset);
}

static const ElfW(Phdr) * find_segment(const loaded_object *object, unsigned type, unsigned flags) {
    for (int s = 0; s < object->dlpi_phnum; s++)
        if (object->dlpi_phdr[s].p_type == type && (object->dlpi_phdr[s].p_flags & flags) == flags)
            return &object->dlpi_phdr[s];
    return NULL;
}

static bool object_holds(const loaded_object *object, const void *address, size_t bytes) {
    for (int s = 0; s < object->dlpi_phnum; s++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[s];
        const uintptr_t offset = (uintptr_t)address - (object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz &&
            bytes <= segment->p_memsz - offset)
            return true;
    }
    return false;
}

typedef struct {
    const ElfW(Dyn) * tags;
    const char *strings;
    size_t string_bytes;
} dynamic_section;

static dynamic_section read_dynamic_section(const loaded_object *object) {
    const ElfW(Phdr) *segment = find_segment(object, PT_DYNAMIC, 0);
    dynamic_section section = {0};
    if (segment) section.tags = (const void *)object_address(object, segment->p_vaddr);
    for (const ElfW(Dyn) *tag = section.tags; tag && tag->d_tag != DT_NULL; tag++) {
        // Whether the loader has relocated the address depends on the platform.
        const uintptr_t value = tag->d_un.d_ptr;
        if (tag->d_tag == DT_STRTAB)
            section.strings = object_address(
                object, value < object->dlpi_addr ? value : value - object->dlpi_addr);
        if (tag->d_tag == DT_STRSZ) section.string_bytes = value;
    }
    return section;
}

static bool needs_library(const loaded_object *object, const char *prefix) {
    const dynamic_section section = read_dynamic_section(object);
    for (const ElfW(Dyn) *tag = section.tags; section.strings && tag->d_tag != DT_NULL; tag++)
        if (tag->d_tag == DT_NEEDED && strstr(section.strings + tag->d_un.d_val, prefix))
            return true;
    return false;
}

static bool names_symbol(const loaded_object *object, const char *prefix) {
    const dynamic_section section = read_dynamic_section(object);
    return section.strings && memmem(section.strings, section.string_bytes, prefix, strlen(prefix));
}

static const char *object_name(const loaded_object *object) {
    return object->dlpi_name[0] ? object->dlpi_name : program_invocation_name;
}

// The search crosses the gaps that AddressSanitizer leaves between variables.
__attribute__((no_sanitize("address"))) static bool
is_offload_descriptor(const loaded_object *object, const ferry_impl_offload_descriptor *candidate) {
    const ferry_impl_offload_image *images = candidate->images;
    return candidate->image_count > 0 && candidate->image_count <= MOST_IMAGES &&
           (uintptr_t)images % sizeof(void *) == 0 &&
           object_holds(object, images, (size_t)candidate->image_count * sizeof *images) &&
           candidate->first_entry < candidate->end_entry &&
           images->first_entry == candidate->first_entry &&
           images->end_entry == candidate->end_entry && images->begin < images->end &&
           object_holds(object, images->begin, (size_t)(images->end - images->begin)) &&
           object_holds(object, candidate->first_entry, sizeof *candidate->first_entry);
}

typedef struct {
    loaded_object *objects;
    int object_count;
    ferry_impl_binary *modules;
    int module_count;
    bool out_of_memory;
} module_search;

static int note_offload_object(loaded_object *object, size_t size, void *context) {
    (void)size;
    module_search *search = context;
    if (!needs_library(object, "libomptarget.so")) return 0;
    loaded_object *grown =
        realloc(search->objects, ((size_t)search->object_count + 1) * sizeof *grown);
    if (!grown) return search->out_of_memory = true;
    grown[search->object_count++] = *object;
    search->objects = grown;
    return 0;
}

static void note_descriptors(const loaded_object *object, module_search *search) {
    const ElfW(Phdr) *constants = find_segment(object, PT_GNU_RELRO, 0);
    if (!constants) constants = find_segment(object, PT_LOAD, PF_W);
    if (!constants) return;
    const size_t step = sizeof(void *);
    for (uintptr_t offset = (constants->p_vaddr + step - 1) / step * step;
         offset + sizeof(ferry_impl_offload_descriptor) <= constants->p_vaddr + constants->p_filesz;
         offset += step) {
        const ferry_impl_offload_descriptor *candidate =
            (const void *)object_address(object, offset);
        if (!is_offload_descriptor(object, candidate)) continue;
        ferry_impl_binary *grown =
            realloc(search->modules, ((size_t)search->module_count + 1) * sizeof *grown);
        search->out_of_memory |= !grown;
        if (!grown) return;
        static const char in_ferry;
        grown[search->module_count++] =
            (ferry_impl_binary){object_name(object), object_holds(object, &in_ferry, 1), candidate};
        search->modules = grown;
    }
}

ferry_status ferry_impl_list_modules(ferry_impl_binary **modules, int *count) {
    module_search search = {0};
    dl_iterate_phdr(note_offload_object, &search);
    for (int o = 0; o < search.object_count; o++) {
        // Opening a library waits until a thread that is loading it has finished. It stays open,
        // because libomptarget keeps pointers into it.
        const char *name = search.objects[o].dlpi_name;
        if (!name[0] || dlopen(name, RTLD_LAZY | RTLD_NOLOAD))
            note_descriptors(&search.objects[o], &search);
    }
    free(search.objects);
    if (search.out_of_memory) {
        free(search.modules);
        return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left to list the libraries");
    }
    *modules = search.modules;
    *count = search.module_count;
    return FERRY_OK;
}

static int note_load_count(loaded_object *object, size_t size, void *count) {
    (void)size;
    *(uint64_t *)count = object->dlpi_adds;
    return 1;
}

uint64_t ferry_impl_load_count(void) {
    uint64_t count = 0;
    dl_iterate_phdr(note_load_count, &count);
    return count;
}

static int note_host_only_launcher(loaded_object *object, size_t size, void *name) {
    (void)size;
    if (!needs_library(object, "libferry.so") || names_symbol(object, "__tgt_register_lib") ||
        !names_symbol(object, "ferry_impl_launch") ||
        strstr(object_name(object), FERRY_IMPL_MODULE_FILE))
        return 0;
    *(const char **)name = object_name(object);
    return 1;
}

const char *ferry_impl_host_only_launcher(void) {
    const char *name = NULL;
    dl_iterate_phdr(note_host_only_launcher, (void *)&name);
    return name;
}

bool ferry_impl_in_library_constructor(void) {
    void *frames[128];
    const int depth = backtrace(frames, sizeof frames / sizeof frames[0]);
    for (int f = 0; f < depth; f++) {
        Dl_info owner;
        if (dladdr(frames[f], &owner) && (uintptr_t)owner.dli_fbase == getauxval(AT_BASE))
            return true;
    }
    return false;
}
