#include "runtime/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/environment.h"
#include "runtime/error.h"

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

void ferry_impl_temporary_remove(const ferry_impl_temporary *files) {
    DIR *listing = opendir(files->folder);
    if (!listing) return;
    const int folder = dirfd(listing);
    for (const struct dirent *entry; folder >= 0 && (entry = readdir(listing));)
        unlinkat(folder, entry->d_name, 0);
    closedir(listing);
    rmdir(files->folder);
}
