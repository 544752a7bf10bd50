// Runs other programs, and moves whole files in and out of memory.
#ifndef FERRY_LIB_PROCESS_H
#define FERRY_LIB_PROCESS_H

#include <limits.h>

#include <ferry/status.h>

// `data` is for free(). It is followed by a zero byte, which `size` does not count.
typedef struct {
    char *data;
    size_t size;
} ferry_impl_bytes;

// Looks for an executable in a list of folders like PATH's, which may be NULL.
bool ferry_impl_find_program(const char *name, const char *folders, char path[PATH_MAX]);

// Runs arguments[0], which is a path, without a shell. Its output goes to the file `log`, and on
// failure into the message.
ferry_status ferry_impl_run_program(const char *const arguments[], const char *log);

// These return false, with errno set, on failure.
bool ferry_impl_read_all(int descriptor, ferry_impl_bytes *bytes);
bool ferry_impl_write_all(int descriptor, const void *data, size_t size);
bool ferry_impl_read_file(const char *path, ferry_impl_bytes *bytes);
bool ferry_impl_write_file(const char *path, const void *data, size_t size);

#endif
