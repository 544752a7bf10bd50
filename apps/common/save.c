#include "common/save.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/app.h"

static _Noreturn void cannot_save(const char *path, const char *cause) {
    app_fail("cannot save '%s': %s; choose another place", path, cause);
}

void app_check_destination(const char *path, const char *other) {
    struct stat own, others;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    bool exists = stat(path, &own) == 0;
    if (!exists && (errno != ENOENT || !*path)) cannot_save(path, strerror(errno));
    if (exists && S_ISDIR(own.st_mode)) cannot_save(path, strerror(EISDIR));
    if (exists && access(path, W_OK) != 0) cannot_save(path, strerror(errno));
    if (exists && !S_ISREG(own.st_mode)) return;
    if (exists && !realpath(path, copy)) cannot_save(path, strerror(errno));
    if (access(dirname(copy), W_OK) != 0) cannot_save(path, strerror(errno));
    if (other &&
        (strcmp(path, other) == 0 || (exists && stat(other, &others) == 0 &&
                                      own.st_dev == others.st_dev && own.st_ino == others.st_ino)))
        cannot_save(path, "the command line names that file twice");
}

static const char *write_and_close(FILE *file, bool syncs, app_writer *writer,
                                   const void *content) {
    const char *problem = writer(file, content);
    if (fflush(file) != 0 || ferror(file) || (syncs && fsync(fileno(file)) != 0))
        problem = strerror(errno);
    return fclose(file) != 0 && !problem ? strerror(errno) : problem;
}

void app_save(const char *path, app_writer *writer, const void *content) {
    char target[PATH_MAX], temporary[PATH_MAX + 32];
    struct stat old;
    if (!realpath(path, target)) snprintf(target, sizeof target, "%s", path);
    bool exists = lstat(target, &old) == 0, replaces = !exists || S_ISREG(old.st_mode);
    snprintf(temporary, sizeof temporary, "%s.%d.tmp", target, (int)getpid());

    FILE *file = replaces ? fopen(temporary, "wbx") : fopen(path, "wb");
    if (!file) cannot_save(path, strerror(errno));
    if (replaces && exists) (void)fchmod(fileno(file), old.st_mode & ACCESSPERMS);
    const char *problem = write_and_close(file, replaces, writer, content);
    if (replaces && !problem && rename(temporary, target) != 0) problem = strerror(errno);
    if (replaces && problem) unlink(temporary);
    if (problem) cannot_save(path, problem);
}
