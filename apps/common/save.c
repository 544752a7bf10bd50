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

// A file, however its path is spelt. One that does not exist yet is a name in a folder.
typedef struct {
    struct stat facts; // Of the file, or else of the folder.
    char name[NAME_MAX + 1]; // "" if the file exists.
    const char *role;
} claim;

enum { MOST_CLAIMS = 8, MOST_LINKS = 40 };

static claim claims[MOST_CLAIMS];
static int claim_count;

// Where the output that asked for standard output goes.
static struct {
    const char *path;
    int descriptor;
} diverted;

static bool is_same_file(const claim *a, const claim *b) {
    return a->facts.st_dev == b->facts.st_dev && a->facts.st_ino == b->facts.st_ino &&
           strcmp(a->name, b->name) == 0;
}

static bool is_open_as(const claim *file, int descriptor) {
    claim open = {0};
    return fstat(descriptor, &open.facts) == 0 && is_same_file(file, &open);
}

static bool is_null_device(const claim *file) {
    struct stat null;
    return S_ISCHR(file->facts.st_mode) && stat("/dev/null", &null) == 0 &&
           file->facts.st_rdev == null.st_rdev;
}

// Unlike realpath, this accepts a link to a file that does not exist yet.
static void follow_links(const char *path, char resolved[PATH_MAX]) {
    char link[PATH_MAX];
    snprintf(resolved, PATH_MAX, "%s", path);
    for (int hop = 0; hop < MOST_LINKS; hop++) {
        const ssize_t length = readlink(resolved, link, sizeof link - 1);
        if (length <= 0) return;
        const char *slash = link[0] == '/' ? NULL : strrchr(resolved, '/');
        const size_t kept = slash ? (size_t)(slash - resolved) + 1 : 0;
        if (kept + (size_t)length >= PATH_MAX) cannot_save(path, strerror(ENAMETOOLONG));
        memcpy(resolved + kept, link, (size_t)length);
        resolved[kept + (size_t)length] = '\0';
    }
}

// Fails if the file could not be written.
static claim identify(const char *path) {
    claim file = {0};
    const bool exists = stat(path, &file.facts) == 0;
    if (!exists && (errno != ENOENT || !*path)) cannot_save(path, strerror(errno));
    if (exists && S_ISDIR(file.facts.st_mode)) cannot_save(path, strerror(EISDIR));
    if (exists && access(path, W_OK) != 0) cannot_save(path, strerror(errno));
    if (exists && (!S_ISREG(file.facts.st_mode) || is_open_as(&file, STDOUT_FILENO))) return file;
    char resolved[PATH_MAX];
    follow_links(path, resolved);
    const char *slash = strrchr(resolved, '/'), *name = slash ? slash + 1 : resolved;
    if (!*name) cannot_save(path, strerror(EISDIR));
    if (!exists) snprintf(file.name, sizeof file.name, "%.*s", NAME_MAX, name);
    const char *folder = dirname(resolved);
    if (access(folder, W_OK) != 0 || (!exists && stat(folder, &file.facts) != 0))
        cannot_save(path, strerror(errno));
    return file;
}

static void add_claim(claim file, const char *role) {
    if (claim_count == MOST_CLAIMS) app_fail("a program can use at most %d files", MOST_CLAIMS);
    file.role = role;
    claims[claim_count++] = file;
}

void app_claim_input(const char *path) {
    claim file = {0};
    const int result =
        strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file.facts) : stat(path, &file.facts);
    if (result == 0 && S_ISREG(file.facts.st_mode)) add_claim(file, "that file is the input");
}

static void divert_standard_output(const char *path, const claim *file, bool prints_json) {
    if (prints_json) cannot_save(path, "--json writes to standard output too");
    if (is_open_as(file, STDERR_FILENO) && !isatty(STDERR_FILENO))
        cannot_save(path, "the report on standard error would be mixed into it");
    fflush(stdout);
    diverted.path = path;
    diverted.descriptor = dup(STDOUT_FILENO);
    if (diverted.descriptor < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        cannot_save(path, strerror(errno));
}

// Names such as /dev/stdout and /proc/self/fd/1 mean the stream, and not a file behind it.
static bool names_standard_output(const char *path) {
    static const char *const names[] = {"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"};
    for (size_t n = 0; n < sizeof names / sizeof *names; n++)
        if (strcmp(path, names[n]) == 0) return true;
    return false;
}

void app_claim_output(const char *path, bool prints_json) {
    static const char taken[] = "another output goes to that file";
    const bool is_stream = names_standard_output(path);
    if (is_stream && diverted.path) cannot_save(path, taken);
    claim file = is_stream ? (claim){0} : identify(path);
    if (is_stream && fstat(STDOUT_FILENO, &file.facts) != 0) cannot_save(path, strerror(errno));
    if (is_null_device(&file)) {
        if (is_stream) diverted.path = path, diverted.descriptor = dup(STDOUT_FILENO);
        return;
    }
    for (int c = 0; c < claim_count; c++)
        if (is_same_file(&file, &claims[c])) cannot_save(path, claims[c].role);
    add_claim(file, taken);
    if (is_stream)
        divert_standard_output(path, &file, prints_json);
    else if (is_open_as(&file, STDOUT_FILENO) || is_open_as(&file, STDERR_FILENO))
        cannot_save(path, "standard output or standard error goes to that file");
}

static const char *write_and_close(FILE *file, bool syncs, app_writer *writer,
                                   const void *content) {
    const char *problem = writer(file, content);
    if (fflush(file) != 0 || ferror(file) || (syncs && fsync(fileno(file)) != 0))
        problem = strerror(errno);
    return fclose(file) != 0 && !problem ? strerror(errno) : problem;
}

void app_save(const char *path, app_writer *writer, const void *content) {
    if (diverted.path && strcmp(path, diverted.path) == 0) {
        FILE *stream = fdopen(diverted.descriptor, "wb");
        const char *problem =
            stream ? write_and_close(stream, false, writer, content) : strerror(errno);
        if (problem) cannot_save(path, problem);
        return;
    }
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
