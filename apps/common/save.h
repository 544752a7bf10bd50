// Writes a user's file so that, whatever happens, it is either the old one or the whole new one.
#ifndef APP_SAVE_H
#define APP_SAVE_H

#include <stdio.h>

/// Returns NULL, or why it failed. It need not check the stream for errors.
typedef const char *app_writer(FILE *file, const void *content);

/// Fails now if @p path could not be saved later, or names the same file as @p other.
void app_check_destination(const char *path, const char *other);

/// Follows symbolic links and keeps permissions. A pipe or a device is written directly.
void app_save(const char *path, app_writer *writer, const void *content);

#endif
