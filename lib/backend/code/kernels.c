#include "backend/code/kernels.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ferry/impl/work.h>

#include "abi/offload.h"
#include "backend/code/image.h"
#include "base/error.h"

enum { KERNEL_BUCKETS = 509, TOLERABLE_SPILL_BYTES = 64 };

// A variable has one too, of which only the entry and the code are used.
typedef struct known_kernel {
    ferry_impl_kernel kernel, dense;
    const void *address;
    ferry_space space;
    struct known_kernel *earlier; // In its bucket.
    atomic_bool is_studied; // What the plug-in recorded about it has been read.
    ferry_impl_metadata metadata;
} known_kernel;

typedef struct {
    ferry_impl_code code;
    known_kernel kernel[];
} known_code;

// Kept for good, like the binaries, so a launch reads the lists without the lock.
static _Atomic(known_kernel *) known_kernels[KERNEL_BUCKETS];
static pthread_mutex_t known_kernels_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const ferry_impl_binary *last_loaded;
    known_code *unfinished; // Of the next binary, if loading it has failed halfway.
} loaded_binaries[FERRY_IMPL_MAX_SPACES];

static _Atomic(known_kernel *) *bucket_of_kernel(const void *address) {
    return &known_kernels[(uintptr_t)address % KERNEL_BUCKETS];
}

static known_kernel *find_known_kernel(ferry_space space, const void *address) {
    known_kernel *known = *bucket_of_kernel(address);
    while (known && (known->address != address || known->space != space)) known = known->earlier;
    return known;
}

static ferry_status load_machine_code(ferry_impl_code *code) {
    const ferry_space space = code->space;
    if (!ferry_impl_describe_image(code->image).is_portable)
        return space->backend->load(code, code->image->begin);
    const void *substitute = ferry_impl_substituted_code(code->binary, space->architecture);
    if (substitute) return space->backend->load(code, substitute);
    const ferry_impl_image_target target = ferry_impl_target_of(space);
    ferry_impl_bytes built = {0};
    FERRY_TRY(ferry_impl_build_image(code->image, &target, &built));
    const ferry_status status = space->backend->load(code, built.data);
    if (status != FERRY_OK) free(built.data); // Otherwise the driver may read it again.
    return status;
}

// The dense copy has a handle only if the image holds one.
static ferry_status find_both_copies(known_kernel *known) {
    const ferry_impl_backend *backend = known->kernel.code->space->backend;
    const char *name = known->kernel.entry->name;
    char dense_name[strlen(name) + sizeof "_dense"];
    snprintf(dense_name, sizeof dense_name, "%s_dense", name);
    FERRY_TRY(backend->find_kernel(&known->kernel, name));
    return backend->find_kernel(&known->dense, dense_name);
}

static ferry_status load_kernels(known_code *known) {
    const ferry_space space = known->code.space;
    const ferry_impl_offload_descriptor *descriptor = known->code.binary->descriptor;
    if (space->backend->load && !known->code.handle) FERRY_TRY(load_machine_code(&known->code));
    known_kernel *next = known->kernel;
    for (const ferry_impl_offload_entry *entry = descriptor->first_entry;
         entry < descriptor->end_entry; entry++) {
        if (!entry->address) continue;
        next->kernel.entry = next->dense.entry = entry;
        next->kernel.code = next->dense.code = &known->code;
        next->kernel.most_threads = next->dense.most_threads = FERRY_IMPL_MAX_BLOCK;
        if (space->backend->load && entry->size == 0) FERRY_TRY(find_both_copies(next));
        next++;
    }
    for (known_kernel *kernel = known->kernel; kernel < next; kernel++) {
        kernel->address = kernel->kernel.entry->address;
        kernel->space = space;
        if (find_known_kernel(space, kernel->address)) continue;
        kernel->earlier = *bucket_of_kernel(kernel->address);
        *bucket_of_kernel(kernel->address) = kernel;
    }
    return FERRY_OK;
}

static ferry_status load_binary(ferry_space space, const ferry_impl_binary *binary) {
    const ferry_impl_image_target target = ferry_impl_target_of(space);
    const ferry_impl_offload_image *image = NULL;
    FERRY_TRY(ferry_impl_choose_image(binary, &target, &image));
    if (!ferry_impl_has_traits(image->begin, ferry_impl_image_size(image))) return FERRY_OK;

    known_code **known = &loaded_binaries[space->index].unfinished;
    const size_t entries =
        (size_t)(binary->descriptor->end_entry - binary->descriptor->first_entry);
    if (!*known) *known = calloc(1, sizeof **known + entries * sizeof(known_kernel));
    if (!*known) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    (*known)->code.binary = binary;
    (*known)->code.image = image;
    (*known)->code.space = space;
    FERRY_TRY(load_kernels(*known));
    *known = NULL;
    return FERRY_OK;
}

ferry_status ferry_impl_load_binaries(ferry_space space) {
    ferry_status status = FERRY_OK;
    pthread_mutex_lock(&known_kernels_lock);
    const ferry_impl_binary **last = &loaded_binaries[space->index].last_loaded;
    for (const ferry_impl_binary *binary = *last ? (*last)->next : ferry_impl_first_binary();
         binary && (status = load_binary(space, binary)) == FERRY_OK; binary = binary->next)
        *last = binary;
    pthread_mutex_unlock(&known_kernels_lock);
    return status;
}

static void adopt_metadata(ferry_impl_kernel *kernel, const ferry_impl_metadata *metadata) {
    const ferry_impl_backend *backend = kernel->code->space->backend;
    kernel->metadata = metadata;
    kernel->body = kernel->is_dense ? metadata->dense_body : metadata->body;
    if (backend->resident_blocks)
        kernel->body.resident_threads =
            FERRY_IMPL_BLOCK *
            backend->resident_blocks(kernel, FERRY_IMPL_BLOCK, FERRY_IMPL_RESERVED_SHARED);
}

static ferry_status study_kernel(known_kernel *known) {
    ferry_impl_kernel *kernel = &known->kernel;
    const char *image = kernel->code->image->begin, *name = kernel->entry->name;
    const size_t size = ferry_impl_image_size(kernel->code->image);
    if (!ferry_impl_find_traits(image, size, name, &kernel->traits) ||
        (known->space->backend->load && !kernel->handle))
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "%s has no code for it on '%s'; compile its file with the flags from "
                          "`pkg-config --cflags ferry`",
                          kernel->code->binary->name, known->space->name);
    FERRY_TRY(ferry_impl_find_metadata(image, size, name, &known->metadata));
    if (known->metadata.body.overlap > 0) adopt_metadata(kernel, &known->metadata);
    const bool copy_spills = known->dense.local_bytes > kernel->local_bytes + TOLERABLE_SPILL_BYTES;
    if (known->metadata.view_count > 0 && !copy_spills &&
        (known->dense.handle || !known->space->backend->load)) {
        kernel->dense = &known->dense;
        known->dense.is_dense = true;
        known->dense.traits = kernel->traits;
        adopt_metadata(&known->dense, &known->metadata);
    }
    known->is_studied = true;
    return FERRY_OK;
}

static ferry_status find_or_load(ferry_space space, const void *address, known_kernel **known) {
    if ((*known = find_known_kernel(space, address))) return FERRY_OK;
    FERRY_TRY(ferry_impl_load_binaries(space));
    if ((*known = find_known_kernel(space, address))) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "its code for '%s' was never registered; compile and link with Clang and "
                      "the flags from `pkg-config --cflags --libs ferry`",
                      space->name);
}

// libomptarget 19 maps a library's variables only when a construct next names the device.
void *ferry_impl_mapped_pointer(int device, const void *pointer) {
    const ferry_impl_offload_api *offload = ferry_impl_offload();
    void *mapped = offload->mapped_pointer(pointer, device);
    if (mapped) return mapped;
    const ferry_impl_thread_state saved = ferry_impl_save_thread_state();
    offload->move_data[FERRY_IMPL_DATA_UPDATE](NULL, device, 0, NULL, NULL, NULL, NULL, NULL, NULL);
    ferry_impl_restore_thread_state(saved);
    return offload->mapped_pointer(pointer, device);
}

ferry_status ferry_impl_find_variable(ferry_space space, const void *address, void **on_device) {
    known_kernel *known = NULL;
    FERRY_TRY(find_or_load(space, address, &known));
    const ferry_impl_kernel *variable = &known->kernel;
    *on_device = space->backend->load
                     ? space->backend->find_variable(variable->code, variable->entry->name)
                     : ferry_impl_mapped_pointer(space->device, address);
    if (*on_device) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE, "the code for '%s' lacks the variable '%s'", space->name,
                      variable->entry->name);
}

ferry_status ferry_impl_find_kernel(ferry_space space, const void *address,
                                    ferry_impl_kernel **kernel) {
    known_kernel *known = NULL;
    FERRY_TRY(find_or_load(space, address, &known));
    *kernel = &known->kernel;
    if (known->is_studied) return FERRY_OK;
    pthread_mutex_lock(&known_kernels_lock);
    const ferry_status status = known->is_studied ? FERRY_OK : study_kernel(known);
    pthread_mutex_unlock(&known_kernels_lock);
    return status;
}
