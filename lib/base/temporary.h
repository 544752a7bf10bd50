// A private folder under TMPDIR, for the files of one run of a tool.
#ifndef FERRY_LIB_TEMPORARY_H
#define FERRY_LIB_TEMPORARY_H

#include <limits.h>

#include <ferry/status.h>

typedef struct {
    char folder[PATH_MAX - 64]; // Leaves room for a file's name.
    char input[PATH_MAX];
    char output[PATH_MAX];
    char log[PATH_MAX];
} ferry_impl_temporary;

ferry_status ferry_impl_temporary_create(ferry_impl_temporary *files);

// Removes the folder and every file in it.
void ferry_impl_temporary_remove(const ferry_impl_temporary *files);

#endif
