// Writes a user's file so that, whatever happens, it is either the old one or the whole new one.
#ifndef APP_SAVE_H
#define APP_SAVE_H

#include <stdbool.h>
#include <stdio.h>

/// Returns NULL, or why it failed. It need not check the stream for errors.
typedef const char *app_writer(FILE *file, const void *content);

/// Keeps later outputs from replacing @p path, or the file on standard input for "-".
void app_claim_input(const char *path);

/// Fails now if @p path could not be saved later, or is a file that the program uses otherwise.
/// "-" is standard output; what the program prints then goes to standard error.
void app_claim_output(const char *path, bool prints_json);

/// Follows symbolic links and keeps permissions. A pipe or a device is written directly.
void app_save(const char *path, app_writer *writer, const void *content);

#endif
