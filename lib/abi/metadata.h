// The metadata that the plug-in leaves in an image for each kernel whose parameters it has changed.
// plugin/passes/captures.cpp gives its form.
#ifndef FERRY_LIB_METADATA_H
#define FERRY_LIB_METADATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ferry/status.h>

enum { FERRY_IMPL_MOST_PARAMETERS = 256 };

// Eight bytes of a captured struct.
typedef struct {
    uint32_t argument : 8, word : 24;
} ferry_impl_word;

// After Clang's arguments the kernel takes the checksum, and then each word.
typedef struct {
    int overlap; // The indices that a thread takes at once.
    uint64_t checksum; // The kernel stops unless it is given this.
    bool needs_memory[FERRY_IMPL_MOST_PARAMETERS]; // For each argument that is a struct.
    uint32_t word_count;
    ferry_impl_word words[FERRY_IMPL_MOST_PARAMETERS];
} ferry_impl_metadata;

// Reads the metadata of the named kernel. If the image has none, the overlap is 0.
ferry_status ferry_impl_find_metadata(const char *image, size_t size, const char *kernel,
                                      ferry_impl_metadata *metadata);

#endif
