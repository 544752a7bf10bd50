// Reads what an image was built for, from the wrapper that LLVM puts in front of it.
#include "abi/binary.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WRAPPER_BYTES = 4096, CUDA13_ABI_VERSION = 8 };

static const char wrapper_magic[4] = {'\x10', '\xFF', '\x10', '\xAD'};

// llvm::object::OffloadBinary. Offsets count from the header.
typedef struct {
    unsigned char magic[4];
    uint32_t version;
    uint64_t size;
    uint64_t entry_offset;
    uint64_t entry_size;
} wrapper_header;

typedef struct {
    uint16_t image_kind;
    uint16_t offload_kind;
    uint32_t flags;
    uint64_t string_offset; // Of pairs of offsets: a key's, then its value's.
    uint64_t string_count;
    uint64_t image_offset;
    uint64_t image_size;
} wrapper_entry;

static const char *find_wrapper(const ferry_impl_offload_image *image, wrapper_entry *entry) {
    for (size_t back = sizeof(wrapper_header) + sizeof *entry; back <= MOST_WRAPPER_BYTES;
         back += 8) {
        wrapper_header header;
        memcpy(&header, image->begin - back, sizeof header);
        if (memcmp(header.magic, wrapper_magic, sizeof wrapper_magic) != 0 ||
            header.entry_offset > back - sizeof *entry)
            continue;
        memcpy(entry, image->begin - back + header.entry_offset, sizeof *entry);
        if (entry->image_offset == back) return image->begin - back;
    }
    return NULL;
}

static const char *wrapper_string(const ferry_impl_offload_image *image, const char *key) {
    wrapper_entry entry;
    const char *wrapper = find_wrapper(image, &entry);
    for (uint64_t s = 0; wrapper && s < entry.string_count; s++) {
        uint64_t offsets[2];
        memcpy(offsets, wrapper + entry.string_offset + s * sizeof offsets, sizeof offsets);
        if (strcmp(wrapper + offsets[0], key) == 0) return wrapper + offsets[1];
    }
    return "";
}

int ferry_impl_sm_number(const char *architecture) {
    return strncmp(architecture, "sm_", 3) == 0 ? (int)strtol(architecture + 3, NULL, 10) : 0;
}

ferry_impl_image_facts ferry_impl_describe_image(const ferry_impl_offload_image *image) {
    ferry_impl_image_facts facts = {.triple = "", .architecture = wrapper_string(image, "arch")};
    if (ferry_impl_image_size(image) < EI_NIDENT) return facts;
    facts.triple = wrapper_string(image, "triple");
    facts.is_portable = memcmp(image->begin, ELFMAG, SELFMAG) != 0;
    facts.is_cuda13 = FERRY_IMPL_CLANG == 19 && ferry_impl_sm_number(facts.architecture) > 0 &&
                      !facts.is_portable && image->begin[EI_ABIVERSION] >= CUDA13_ABI_VERSION;
    return facts;
}

bool ferry_impl_find_image(const char *begin, const char *end, ferry_impl_offload_image *image) {
    for (; (begin = memmem(begin, (size_t)(end - begin), wrapper_magic, sizeof wrapper_magic));
         begin++) {
        wrapper_header header;
        wrapper_entry entry;
        const size_t room = (size_t)(end - begin);
        if (room < sizeof header + sizeof entry) return false;
        memcpy(&header, begin, sizeof header);
        memcpy(&entry, begin + sizeof header, sizeof entry);
        if (header.entry_offset != sizeof header || header.entry_size != sizeof entry ||
            entry.image_offset > room || entry.image_size > room - entry.image_offset)
            continue;
        begin += entry.image_offset;
        *image = (ferry_impl_offload_image){.begin = begin, .end = begin + entry.image_size};
        return true;
    }
    return false;
}
