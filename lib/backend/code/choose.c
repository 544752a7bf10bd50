#include "backend/code/image.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

bool ferry_impl_image_is_for(const ferry_impl_image_facts *image,
                             const ferry_impl_backend *backend) {
    return strncmp(image->triple, backend->triple, strcspn(backend->triple, "-") + 1) == 0;
}

static const char *name_of_image(ferry_impl_image_facts image) {
    for (const ferry_impl_backend *const *backend = ferry_impl_device_backends; *backend; backend++)
        if (!(*backend)->architecture_prefix && ferry_impl_image_is_for(&image, *backend))
            return (*backend)->name;
    return image.architecture;
}

static void list_architectures(const ferry_impl_binary *binary, char *text, size_t capacity) {
    text[0] = '\0';
    for (int i = 0; i < binary->descriptor->image_count; i++) {
        const ferry_impl_image_facts facts =
            ferry_impl_describe_image(&binary->descriptor->images[i]);
        const size_t used = strlen(text);
        snprintf(text + used, capacity - used, "%s%s", used ? ", " : "", name_of_image(facts));
    }
}

static void describe_remedy(bool for_ferry, const ferry_impl_image_target *target, char *text,
                            size_t capacity) {
    const char *architecture = target->architecture;
    const int clang = architecture[0] ? ferry_impl_clang_for(architecture) : FERRY_IMPL_CLANG;
    // Portable IR serves an NVIDIA GPU that is newer than Clang.
    const bool is_too_new = clang != FERRY_IMPL_CLANG && ferry_impl_sm_number(architecture) > 75;
    if (!is_too_new && clang == 0)
        snprintf(text, capacity, "neither Clang 19 nor Clang 22 can build Ferry for it");
    else if (!is_too_new && clang != FERRY_IMPL_CLANG)
        snprintf(
            text, capacity,
            "Clang %d cannot build for it, so build Ferry and the program with Clang %d and %s%s",
            FERRY_IMPL_CLANG, clang, target->backend->build_option, architecture);
    else if (for_ferry && is_too_new)
        snprintf(text, capacity, "build Ferry and the program with -DFERRY_PORTABLE_IR=ON");
    else if (for_ferry)
        snprintf(text, capacity, "build Ferry with %s%s", target->backend->build_option,
                 architecture);
    else if (is_too_new || !architecture[0])
        snprintf(text, capacity, "build it with the flags from `pkg-config --cflags --libs ferry`");
    else
        snprintf(text, capacity,
                 "build it with --offload-arch=%s, or with the flags from `pkg-config --cflags "
                 "--libs ferry`",
                 architecture);
}

static const char *target_name(const ferry_impl_image_target *target) {
    return target->architecture[0] ? target->architecture : "the emulated GPU";
}

static ferry_status explain_missing_image(const ferry_impl_binary *binary,
                                          const ferry_impl_image_target *target) {
    char held[256];
    char remedy[256];
    list_architectures(binary, held, sizeof held);
    describe_remedy(binary->is_ferry, target, remedy, sizeof remedy);
    return FERRY_FAIL(FERRY_ERR_SPACE, "%s has no image for %s, only for %s; %s", binary->name,
                      target_name(target), held, remedy);
}

// A kernel is named __omp_offloading_<disk>_<file>_<function>_l<line>.
static bool in_same_source_file(const char *kernel, const char *other) {
    const char *end = kernel + strlen("__omp_offloading_");
    for (int field = 0; field < 2 && end; field++) end = strchr(end + 1, '_');
    return end && strncmp(kernel, other, (size_t)(end - kernel) + 1) == 0;
}

// An object file or a static library that was compiled for other architectures links without a
// word, and leaves its kernels out of the image. One kernel of each source file tells.
static ferry_status check_kernels_are_in_image(const ferry_impl_binary *binary,
                                               const ferry_impl_offload_image *image,
                                               const ferry_impl_image_target *target) {
    const char *checked = "";
    for (const ferry_impl_offload_entry *entry = image->first_entry; entry < image->end_entry;
         entry++) {
        if (entry->size || !entry->address || strncmp(entry->name, "__omp_offloading_", 17) != 0 ||
            in_same_source_file(entry->name, checked))
            continue;
        checked = entry->name;
        if (memmem(image->begin, ferry_impl_image_size(image), checked, strlen(checked))) continue;
        char remedy[256];
        describe_remedy(strstr(checked, "_ferry_"), target, remedy, sizeof remedy);
        return FERRY_FAIL(
            FERRY_ERR_SPACE,
            "%s holds a file that has no image for %s, the one with the kernel %s; %s",
            binary->name, target_name(target), checked, remedy);
    }
    return FERRY_OK;
}

ferry_status ferry_impl_choose_image(const ferry_impl_binary *binary,
                                     const ferry_impl_image_target *target,
                                     const ferry_impl_offload_image **image) {
    const ferry_impl_offload_image *best = NULL;
    int best_number = -1;
    bool has_cuda13 = false;
    for (int i = 0; i < binary->descriptor->image_count; i++) {
        const ferry_impl_offload_image *candidate = &binary->descriptor->images[i];
        const ferry_impl_image_facts facts = ferry_impl_describe_image(candidate);
        if (!ferry_impl_image_is_for(&facts, target->backend)) continue;
        const int number = target->backend->judge_image(&facts, target->architecture);
        has_cuda13 |= number >= 0 && facts.is_cuda13;
        if (!facts.is_cuda13 && number > best_number) best = candidate, best_number = number;
    }
    if (!best && has_cuda13)
        return FERRY_FAIL(FERRY_ERR_SPACE,
                          "%s has a CUDA 13 image, which libomptarget 19 ignores; compile and link "
                          "it with -fopenmp-target-jit, or with --cuda-path set to CUDA 12",
                          binary->name);
    if (!best) return explain_missing_image(binary, target);
    FERRY_TRY(check_kernels_are_in_image(binary, best, target));
    *image = best;
    return FERRY_OK;
}
