// What the plug-in found that a kernel does. plugin/passes/traits.cpp gives the form of its record.
#ifndef FERRY_LIB_TRAITS_H
#define FERRY_LIB_TRAITS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool uses_mailbox; // It prints, asserts or checks its accesses through Ferry.
    bool calls_printf;
    bool recurses; // No compiler can tell how much stack it needs.
} ferry_impl_traits;

// Whether the image holds any kernel of Ferry's.
bool ferry_impl_has_traits(const char *image, size_t size);

// Returns false if the image has no record of the named kernel.
bool ferry_impl_find_traits(const char *image, size_t size, const char *kernel,
                            ferry_impl_traits *traits);

#endif
