// Hands compiled code to libomptarget by registering a module a second time. Of the images that
// fit a device, the one registered last is loaded.
#include "image/image.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/offload.h"

typedef struct substitution {
    struct substitution *earlier;
    ferry_impl_offload_descriptor descriptor;
    ferry_impl_offload_image images[];
} substitution;

static substitution *substitutions; // Kept for good, since libomptarget points into them.

bool ferry_impl_module_is_in_use(const ferry_impl_module *module, int device) {
    const ferry_impl_offload_descriptor *descriptor = module->descriptor;
    for (const ferry_impl_offload_entry *entry = descriptor->first_entry;
         entry < descriptor->end_entry; entry++)
        if (entry->size && ferry_impl_offload()->is_present(entry->address, device)) return true;
    return false;
}

// libomptarget 19 takes a cubin's architecture from the lowest byte of its flags, where CUDA 13
// keeps something else. It looks only while registering, so the byte is lent to it for that long.
static void swap_architecture_byte(const ferry_impl_built_image *built, unsigned char *byte) {
    if (built->sm_number == 0) return;
    unsigned char *flags = (unsigned char *)built->code.data + offsetof(Elf64_Ehdr, e_flags);
    const unsigned char former = *flags;
    *flags = *byte;
    *byte = former;
}

ferry_status ferry_impl_substitute_images(const ferry_impl_module *module,
                                          const ferry_impl_built_image *built, int count) {
    const ferry_impl_offload_descriptor *original = module->descriptor;
    const int total = original->image_count + count;
    substitution *record = malloc(sizeof *record + (size_t)total * sizeof record->images[0]);
    if (!record) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left for GPU code");
    record->earlier = substitutions;
    substitutions = record;
    record->descriptor = *original;
    record->descriptor.image_count = total;
    record->descriptor.images = record->images;
    // Without the originals, a device that got no new code would be given another module's image.
    memcpy(record->images, original->images,
           (size_t)original->image_count * sizeof *record->images);

    unsigned char bytes[FERRY_IMPL_MAX_SPACES];
    for (int b = 0; b < count; b++) {
        const ferry_impl_bytes code = built[b].code;
        record->images[original->image_count + b] = (ferry_impl_offload_image){
            code.data, code.data + code.size, original->first_entry, original->end_entry};
        bytes[b] = (unsigned char)built[b].sm_number;
        swap_architecture_byte(&built[b], &bytes[b]);
    }
    ferry_impl_offload()->unregister_module(original);
    ferry_impl_offload()->register_module(&record->descriptor);
    for (int b = 0; b < count; b++) swap_architecture_byte(&built[b], &bytes[b]);
    return FERRY_OK;
}
