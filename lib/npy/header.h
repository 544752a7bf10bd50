// The header of an .npy file: a magic string, a version, a length, and a Python dictionary.
#ifndef FERRY_LIB_NPY_HEADER_H
#define FERRY_LIB_NPY_HEADER_H

#include <ferry/npy.h>
#include <stdio.h>

typedef struct {
    ferry_npy_info info;
    bool big_endian;
    int64_t data_bytes;
} ferry_impl_npy_header;

// Leaves the file at its data. Messages give the cause, but not the path.
ferry_status ferry_impl_npy_read_header(FILE *file, ferry_impl_npy_header *header);

// Writes the bytes that NumPy would. A failure shows in the stream's error flag.
void ferry_impl_npy_write_header(FILE *file, const ferry_npy_info *info);

// Reads exactly `bytes`, or reports that the file's `part` is cut short.
ferry_status ferry_impl_npy_read(FILE *file, void *buffer, size_t bytes, const char *part);

#endif
