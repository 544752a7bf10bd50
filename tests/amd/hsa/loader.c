// Loads code objects. A kernel object is the address of its loaded_symbol.
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

#include "stand_in.h"

enum { ABSOLUTE_64 = 3, RELATIVE_64 = 13, METADATA_NOTE = 32, MACHINE_MASK = 0xff };

typedef struct {
    unsigned char *memory;
    loaded_symbol *symbols;
    size_t symbol_count;
} executable;

static void *zeroed(size_t bytes) {
    void *memory = NULL;
    if (posix_memalign(&memory, 4096, bytes) != 0) fault("the host is out of memory");
    return memset(memory, 0, bytes);
}

static const unsigned char *find_metadata(const unsigned char *notes) {
    const Elf64_Nhdr *note = (const Elf64_Nhdr *)notes;
    if (note->n_type != METADATA_NOTE) fault("a code object has no metadata");
    return (const unsigned char *)(note + 1) + (note->n_namesz + 3) / 4 * 4;
}

// Returns the metadata.
static const unsigned char *load_segments(const char *file, executable *loaded) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Phdr *first = (const Elf64_Phdr *)(file + header->e_phoff);
    const unsigned char *metadata = NULL;
    size_t bytes = 0;
    for (const Elf64_Phdr *each = first; each < first + header->e_phnum; each++)
        if (each->p_type == PT_LOAD) bytes = each->p_vaddr + each->p_memsz;
    loaded->memory = zeroed(bytes);
    for (const Elf64_Phdr *each = first; each < first + header->e_phnum; each++)
        if (each->p_type == PT_LOAD)
            memcpy(loaded->memory + each->p_vaddr, file + each->p_offset, each->p_filesz);
    for (const Elf64_Phdr *each = first; each < first + header->e_phnum; each++)
        if (each->p_type == PT_NOTE) metadata = find_metadata(loaded->memory + each->p_vaddr);
    return metadata;
}

static void load_symbols(const Elf64_Shdr *table, const Elf64_Shdr *strings,
                         const unsigned char *metadata, executable *loaded) {
    const Elf64_Sym *symbols = (const Elf64_Sym *)(loaded->memory + table->sh_addr);
    loaded->symbol_count = table->sh_size / sizeof *symbols;
    loaded->symbols = zeroed(loaded->symbol_count * sizeof *loaded->symbols);
    for (size_t s = 0; s < loaded->symbol_count; s++) {
        const char *name = (const char *)loaded->memory + strings->sh_addr + symbols[s].st_name;
        if (s > 0 && symbols[s].st_shndx == SHN_UNDEF) fault("%s is undefined", name);
        loaded->symbols[s] = (loaded_symbol){name, loaded->memory + symbols[s].st_value,
                                             symbols[s].st_size, metadata};
    }
}

static void relocate(const Elf64_Shdr *table, const executable *loaded) {
    const Elf64_Rela *first = (const Elf64_Rela *)(loaded->memory + table->sh_addr);
    for (const Elf64_Rela *each = first; each < first + table->sh_size / sizeof *each; each++) {
        const uint64_t kind = ELF64_R_TYPE(each->r_info);
        if (kind != ABSOLUTE_64 && kind != RELATIVE_64)
            fault("relocation %d is unknown", (int)kind);
        const unsigned char *target =
            loaded->symbols[ELF64_R_SYM(each->r_info)].address + each->r_addend;
        memcpy(loaded->memory + each->r_offset, (const void *)&target, sizeof target);
    }
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                             hsa_code_object_t code, const char *options) {
    executable *loaded = pointer_in(handle.handle);
    const char *file = pointer_in(code.handle);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    if (memcmp(file, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_AMDGPU ||
        header->e_type != ET_DYN ||
        (header->e_flags & MACHINE_MASK) != model_of(agent)->elf_machine)
        fault("a code object is not for %s", model_of(agent)->architecture);
    const unsigned char *metadata = load_segments(file, loaded);
    const Elf64_Shdr *first = (const Elf64_Shdr *)(file + header->e_shoff);
    for (const Elf64_Shdr *each = first; each < first + header->e_shnum; each++)
        if (each->sh_type == SHT_DYNSYM)
            load_symbols(each, first + each->sh_link, metadata, loaded);
    for (const Elf64_Shdr *each = first; each < first + header->e_shnum; each++)
        if (each->sh_type == SHT_RELA && (each->sh_flags & SHF_ALLOC)) relocate(each, loaded);
    fprintf(stderr, "stand-in: image for %s\n", model_of(agent)->architecture);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_deserialize(void *file, size_t bytes, const char *options,
                                         hsa_code_object_t *code) {
    return *code = HANDLE(hsa_code_object_t, memcpy(zeroed(bytes), file, bytes)),
           HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_destroy(hsa_code_object_t code) {
    return free(pointer_in(code.handle)), HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *file, size_t bytes,
                                                       hsa_code_object_reader_t *reader) {
    *reader = HANDLE(hsa_code_object_reader_t, memcpy(zeroed(bytes), file, bytes));
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
    return free(pointer_in(reader.handle)), HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader,
                                                   const char *options,
                                                   hsa_loaded_code_object_t *code) {
    return hsa_executable_load_code_object(handle, agent, (hsa_code_object_t){reader.handle},
                                           options);
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t rounding,
                                       const char *options, hsa_executable_t *made) {
    return *made = HANDLE(hsa_executable_t, zeroed(sizeof(executable))), HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create(hsa_profile_t profile, hsa_executable_state_t state,
                                   const char *options, hsa_executable_t *made) {
    return hsa_executable_create_alt(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, options,
                                     made);
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
    executable *loaded = pointer_in(handle.handle);
    free(loaded->memory);
    free(loaded->symbols);
    return free(loaded), HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t handle, const char *options) {
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_validate(hsa_executable_t handle, uint32_t *result) {
    return *result = 0, HSA_STATUS_SUCCESS;
}

// libomptarget looks this up, and never calls it.
hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t handle,
                                            hsa_status_t (*visit)(hsa_executable_t,
                                                                  hsa_executable_symbol_t, void *),
                                            void *data) {
    return HSA_STATUS_ERROR;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *symbol) {
    const executable *loaded = pointer_in(handle.handle);
    for (size_t s = 0; s < loaded->symbol_count; s++)
        if (strcmp(loaded->symbols[s].name, name) == 0)
            return *symbol = HANDLE(hsa_executable_symbol_t, &loaded->symbols[s]),
                   HSA_STATUS_SUCCESS;
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

// Like ROCm's loader, this takes a kernel's needs from its descriptor.
hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void *value) {
    const loaded_symbol *symbol = pointer_in(handle.handle);
    const kernel_descriptor *kernel = (const kernel_descriptor *)symbol->address;
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
        return ANSWER(hsa_symbol_kind_t, strstr(symbol->name, ".kd") ? HSA_SYMBOL_KIND_KERNEL
                                                                     : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
        return ANSWER(uint64_t, handle.handle);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
        return ANSWER(uint32_t, kernel->lds_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
        return ANSWER(uint32_t, kernel->frame_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
        return ANSWER(uint32_t, kernel->argument_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
        return ANSWER(bool, kernel->properties &USES_DYNAMIC_STACK);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
        return ANSWER(uint64_t, (uintptr_t)symbol->address);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
        return ANSWER(uint32_t, (uint32_t)symbol->size);
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}
