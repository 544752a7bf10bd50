// Hands compiled code to libomptarget by registering a binary a second time. Of the images that
// fit a device, libomptarget 19 loads the last, and 22 the first.
#include "abi/substitute.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "abi/offload.h"
#include "base/error.h"

enum { CUBIN_64_BIT_ADDRESSES = 0x400 };

typedef struct substitution {
    struct substitution *earlier;
    ferry_impl_offload_descriptor descriptor;
    int first_built, built_count;
    int sm_numbers[FERRY_IMPL_MAX_SPACES]; // Of the images that were built.
    ferry_impl_offload_image images[];
} substitution;

static _Atomic(substitution *) substitutions; // Kept for good, since libomptarget points into them.

bool ferry_impl_binary_is_in_use(const ferry_impl_binary *binary, int device) {
    const ferry_impl_offload_descriptor *descriptor = binary->descriptor;
    for (const ferry_impl_offload_entry *entry = descriptor->first_entry;
         entry < descriptor->end_entry; entry++)
        if (entry->size && ferry_impl_offload()->is_present(entry->address, device)) return true;
    return false;
}

// libomptarget 19 judges an image only while it registers it, by rules that know neither CUDA 13's
// layout of the ELF flags nor any GPU after sm_90. For that long, a cubin's first bytes are swapped
// for ones that pass: older flags, or for a later GPU the IR itself, which suits every NVIDIA GPU.
typedef struct {
    char *place;
    char *bytes; // What is not in `place` at the moment.
    size_t size;
} image_disguise;

static void swap_disguise(const image_disguise *disguise) {
    for (size_t b = 0; b < disguise->size; b++) {
        const char byte = disguise->place[b];
        disguise->place[b] = disguise->bytes[b];
        disguise->bytes[b] = byte;
    }
}

static bool disguise_flags(const ferry_impl_built_image *built, image_disguise *disguise) {
    const uint32_t flags = CUBIN_64_BIT_ADDRESSES | (uint32_t)built->sm_number;
    void *bytes = malloc(sizeof flags);
    if (!bytes) return false;
    memcpy(bytes, &flags, sizeof flags);
    *disguise =
        (image_disguise){built->code.data + offsetof(Elf64_Ehdr, e_flags), bytes, sizeof flags};
    return true;
}

// The code is padded to make room. LLVM's wrapper header tells where the bitcode ends.
static bool disguise_as_ir(ferry_impl_built_image *built, image_disguise *disguise) {
    const size_t ir_size = ferry_impl_image_size(built->source);
    const uint32_t header[5] = {0x0B17C0DE, 0, sizeof header, (uint32_t)ir_size, 0};
    const size_t size = sizeof header + ir_size;
    const size_t padded = ((size > built->code.size ? size : built->code.size) + 3) / 4 * 4;
    char *data = realloc(built->code.data, padded);
    if (!data) return false;
    memset(data + built->code.size, 0, padded - built->code.size);
    built->code = (ferry_impl_bytes){data, padded};

    char *bytes = malloc(size);
    if (!bytes) return false;
    memcpy(bytes, header, sizeof header);
    memcpy(bytes + sizeof header, built->source->begin, ir_size);
    *disguise = (image_disguise){data, bytes, size};
    return true;
}

static bool prepare_disguise(ferry_impl_built_image *built, image_disguise *disguise) {
    if (FERRY_IMPL_CLANG > 19) return true;
    if (built->sm_number > FERRY_IMPL_NEWEST_SM) return disguise_as_ir(built, disguise);
    return built->sm_number == 0 || disguise_flags(built, disguise);
}

// Newest first, since an image for an older GPU must follow one that passes for IR.
static int compare_built_images(const void *left, const void *right) {
    return ((const ferry_impl_built_image *)right)->sm_number -
           ((const ferry_impl_built_image *)left)->sm_number;
}

static void register_again(const ferry_impl_offload_descriptor *original,
                           const ferry_impl_built_image *built, int count, substitution *record) {
    record->descriptor = *original;
    record->descriptor.image_count += count;
    record->descriptor.images = record->images;
    // Without the originals, a device that got no new code would be given another binary's image.
    const int first_original = FERRY_IMPL_CLANG == 19 ? 0 : count;
    for (int i = 0; i < original->image_count; i++)
        record->images[first_original + i] = original->images[i];
    record->first_built = FERRY_IMPL_CLANG == 19 ? original->image_count : 0;
    record->built_count = count;
    for (int b = 0; b < count; b++)
        record->images[record->first_built + b] =
            (ferry_impl_offload_image){built[b].code.data, built[b].code.data + built[b].code.size,
                                       original->first_entry, original->end_entry};
    for (int b = 0; b < count; b++) record->sm_numbers[b] = built[b].sm_number;
    record->earlier = substitutions;
    substitutions = record;
    ferry_impl_offload()->unregister_binary(original);
    ferry_impl_offload()->register_binary(&record->descriptor);
}

ferry_status ferry_impl_substitute_images(const ferry_impl_binary *binary,
                                          ferry_impl_built_image *built, int count) {
    qsort(built, (size_t)count, sizeof *built, compare_built_images);
    image_disguise disguises[FERRY_IMPL_MAX_SPACES] = {0};
    bool is_ready = true;
    for (int b = 0; b < count; b++) is_ready &= prepare_disguise(&built[b], &disguises[b]);
    const size_t total = (size_t)binary->descriptor->image_count + (size_t)count;
    substitution *record =
        is_ready ? malloc(sizeof *record + total * sizeof *record->images) : NULL;
    if (record) {
        for (int b = 0; b < count; b++) swap_disguise(&disguises[b]);
        register_again(binary->descriptor, built, count, record);
        for (int b = 0; b < count; b++) swap_disguise(&disguises[b]);
    }
    for (int b = 0; b < count; b++) free(disguises[b].bytes);
    return record ? FERRY_OK
                  : FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left for GPU code");
}

const void *ferry_impl_substituted_code(const ferry_impl_binary *binary, const char *architecture) {
    const int sm_number = ferry_impl_sm_number(architecture);
    for (const substitution *record = substitutions; record; record = record->earlier) {
        if (record->descriptor.first_entry != binary->descriptor->first_entry) continue;
        for (int b = 0; b < record->built_count; b++)
            if (record->sm_numbers[b] == sm_number)
                return record->images[record->first_built + b].begin;
    }
    return NULL;
}
