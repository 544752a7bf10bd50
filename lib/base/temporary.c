#include "base/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/error.h"

ferry_status ferry_impl_temporary_create(ferry_impl_temporary *files) {
    const char *parent = ferry_impl_setting("TMPDIR");
    if (!parent) parent = "/tmp";
    snprintf(files->folder, sizeof files->folder, "%s/ferry-XXXXXX", parent);
    if (!mkdtemp(files->folder))
        return FERRY_FAIL(FERRY_ERR_IO, "cannot make a folder in %s (%s); set TMPDIR", parent,
                          strerror(errno));
    snprintf(files->input, PATH_MAX, "%s/input", files->folder);
    snprintf(files->output, PATH_MAX, "%s/output", files->folder);
    snprintf(files->log, PATH_MAX, "%s/log", files->folder);
    return FERRY_OK;
}

// Not opendir, which allocates: this also cleans up when memory has run out.
void ferry_impl_temporary_remove(const ferry_impl_temporary *files) {
    const int folder = open(files->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    char entries[4096];
    for (ssize_t bytes; (bytes = getdents64(folder, entries, sizeof entries)) > 0;) {
        unsigned short length = 0;
        for (const char *entry = entries; entry < entries + bytes; entry += length) {
            memcpy(&length, entry + offsetof(struct dirent64, d_reclen), sizeof length);
            unlinkat(folder, entry + offsetof(struct dirent64, d_name), 0);
        }
    }
    close(folder);
    rmdir(files->folder);
}
