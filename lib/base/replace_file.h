// Writing a user's file so that, whatever happens, it is either the old one or the whole new one.
#ifndef FERRY_LIB_REPLACE_FILE_H
#define FERRY_LIB_REPLACE_FILE_H

#include <ferry/status.h>
#include <stdio.h>

typedef ferry_status ferry_impl_file_writer(FILE *file, void *context);

// Follows symbolic links and keeps permissions. A pipe or a device is written directly.
// Messages give the cause, but not the path.
ferry_status ferry_impl_replace_file(const char *path, ferry_impl_file_writer *writer,
                                     void *context);

// Sets the message for an errno value, and returns FERRY_ERR_IO or FERRY_ERR_NOMEM.
ferry_status ferry_impl_write_failure(int error);

#endif
