// The metadata that the plug-in leaves in an image for each kernel whose parameters it has changed.
// plugin/passes/captures.cpp gives its form.
#ifndef FERRY_LIB_METADATA_H
#define FERRY_LIB_METADATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ferry/status.h>

#include "abi/body.h"

enum { FERRY_IMPL_MOST_PARAMETERS = 256, FERRY_IMPL_MOST_ASSUMED_VIEWS = 64 };

// Eight bytes of a captured struct.
typedef struct {
    uint32_t argument : 8, word : 24;
} ferry_impl_word;

// What the dense copy of a kernel assumes about the view at `offset` in a captured struct.
typedef struct {
    uint32_t argument, offset, element_size;
    int rank;
    int unit_axis; // Its stride is 1; negative if there is none. The other strides fit 32 bits.
    bool is_written; // Then no other of these views overlaps it.
    int origin; // The word that gets its `data` plus its `offset`. If negative, the offset is 0.
} ferry_impl_assumed_view;

// After Clang's arguments the kernel takes the checksum, and then each word.
typedef struct {
    ferry_impl_body body;
    uint64_t checksum; // The kernel stops unless it is given this.
    bool needs_memory[FERRY_IMPL_MOST_PARAMETERS]; // For each argument that is a struct.
    uint32_t word_count;
    ferry_impl_word words[FERRY_IMPL_MOST_PARAMETERS];
    uint32_t view_count; // 0 unless the kernel has a dense copy, whose checksum is 1 greater.
    ferry_impl_assumed_view views[FERRY_IMPL_MOST_ASSUMED_VIEWS];
    ferry_impl_body dense_body;
} ferry_impl_metadata;

// Reads the metadata of the named kernel. If the image has none, the overlap is 0.
ferry_status ferry_impl_find_metadata(const char *image, size_t size, const char *kernel,
                                      ferry_impl_metadata *metadata);

#endif
