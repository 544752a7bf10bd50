#include "base/replace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

enum { MOST_SYMBOLIC_LINKS = 40, NEW_FILE_MODE = 0666, PERMISSION_BITS = 0777 };

typedef struct {
    int folder;
    const char *name;
    char temporary[64]; // The new file's name in the folder; "" while it has none.
} file_replacement;

ferry_status ferry_impl_write_failure(int error) {
    const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
    return FERRY_FAIL_UNLESS_NOMEM(
        error, FERRY_ERR_IO, "%s; %s", strerror(error),
        full ? "make room, or save elsewhere"
             : "check that the folder exists, and that it and the file are writable");
}

static size_t folder_prefix_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

// Unlike realpath, this accepts a link to a file that does not exist yet.
static ferry_status follow_links(const char *path, char resolved[PATH_MAX]) {
    if (snprintf(resolved, PATH_MAX, "%s", path) >= PATH_MAX)
        return ferry_impl_write_failure(ENAMETOOLONG);
    for (int hop = 0; hop < MOST_SYMBOLIC_LINKS; hop++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(resolved, link, sizeof link);
        if (length <= 0) return FERRY_OK;
        const size_t kept = link[0] == '/' ? 0 : folder_prefix_length(resolved);
        if (kept + (size_t)length >= PATH_MAX) return ferry_impl_write_failure(ENAMETOOLONG);
        memcpy(resolved + kept, link, (size_t)length);
        resolved[kept + (size_t)length] = '\0';
    }
    return ferry_impl_write_failure(ELOOP);
}

// Creates a file under an unused name, or gives such a name to the open file `nameless`.
// Returns the descriptor, or -1 with errno set.
static int claim_temporary_name(file_replacement *replacement, int nameless) {
    static _Atomic unsigned attempts;
    char self[64];
    snprintf(self, sizeof self, "/proc/self/fd/%d", nameless);
    int descriptor = -1;
    do {
        char *name = replacement->temporary;
        snprintf(name, sizeof replacement->temporary, ".ferry-%d-%u.tmp", (int)getpid(),
                 attempts++);
        if (nameless < 0)
            descriptor = openat(replacement->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                NEW_FILE_MODE);
        else if (linkat(AT_FDCWD, self, replacement->folder, name, AT_SYMLINK_FOLLOW) == 0)
            descriptor = nameless;
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0) replacement->temporary[0] = '\0';
    return descriptor;
}

// Where the file system allows, the file has no name until it is whole, so a kill leaves no litter.
static int open_replacement(file_replacement *replacement) {
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) {
        const int descriptor =
            openat(replacement->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
        if (descriptor >= 0) return descriptor;
    }
#endif
    return claim_temporary_name(replacement, -1);
}

static ferry_status write_and_flush(FILE *file, ferry_impl_file_writer *writer, void *context) {
    FERRY_TRY(writer(file, context));
    return fflush(file) == 0 && !ferror(file) ? FERRY_OK : ferry_impl_write_failure(errno);
}

static ferry_status commit_replacement(file_replacement *replacement, int descriptor) {
    const int folder = replacement->folder;
    if (fsync(descriptor) != 0 ||
        (!replacement->temporary[0] && claim_temporary_name(replacement, descriptor) < 0) ||
        renameat(folder, replacement->temporary, folder, replacement->name) != 0)
        return ferry_impl_write_failure(errno);
    (void)fsync(folder); // Not every file system can; the file is whole either way.
    return FERRY_OK;
}

static ferry_status write_replacement(file_replacement *replacement, const struct stat *old,
                                      ferry_impl_file_writer *writer, void *context) {
    const int descriptor = open_replacement(replacement);
    if (descriptor < 0) return ferry_impl_write_failure(errno);
    if (old) (void)fchmod(descriptor, old->st_mode & PERMISSION_BITS);
    FILE *file = fdopen(descriptor, "wb");
    ferry_status status =
        file ? write_and_flush(file, writer, context) : ferry_impl_write_failure(errno);
    if (status == FERRY_OK) status = commit_replacement(replacement, descriptor);
    (void)(file ? fclose(file) : close(descriptor));
    if (status != FERRY_OK && replacement->temporary[0])
        (void)unlinkat(replacement->folder, replacement->temporary, 0);
    return status;
}

static ferry_status write_directly(const char *path, ferry_impl_file_writer *writer,
                                   void *context) {
    FILE *file = fopen(path, "wbe");
    if (!file) return ferry_impl_write_failure(errno);
    const ferry_status status = write_and_flush(file, writer, context);
    fclose(file);
    return status;
}

ferry_status ferry_impl_replace_file(const char *path, ferry_impl_file_writer *writer,
                                     void *context) {
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) return write_directly(path, writer, context);
    // Renaming would ignore the old file's protection.
    if (exists && access(path, W_OK) != 0) return ferry_impl_write_failure(errno);

    char resolved[PATH_MAX];
    FERRY_TRY(follow_links(path, resolved));
    const size_t prefix = folder_prefix_length(resolved);
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)prefix, resolved);
    file_replacement replacement = {open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                                    resolved + prefix, ""};
    if (replacement.folder < 0) return ferry_impl_write_failure(errno);
    const ferry_status status =
        write_replacement(&replacement, exists ? &old : NULL, writer, context);
    close(replacement.folder);
    return status;
}
