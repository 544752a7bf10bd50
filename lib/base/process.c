#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

bool ferry_impl_find_program(const char *name, const char *folders, char path[PATH_MAX]) {
    while (folders && *folders) {
        const int length = (int)strcspn(folders, ":");
        struct stat facts;
        if (length > 0 && snprintf(path, PATH_MAX, "%.*s/%s", length, folders, name) < PATH_MAX &&
            stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0)
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

static int spawn_with_log(const char *const arguments[], const char *log, pid_t *child) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    error = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log,
                                             O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!error) error = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (!error)
        error = posix_spawn(child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

ferry_status ferry_impl_run_program(const char *const arguments[], const char *log) {
    pid_t child = 0;
    const int error = spawn_with_log(arguments, log, &child);
    if (error)
        return FERRY_FAIL_UNLESS_NOMEM(error, FERRY_ERR_IO, "cannot run %s: %s", arguments[0],
                                       strerror(error));

    // An application that ignores SIGCHLD leaves no status; the caller then judges by the output.
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    if (status == 0) return FERRY_OK;
    ferry_impl_bytes output = {0};
    ferry_impl_read_file(log, &output);
    while (output.size > 0 && output.data[output.size - 1] == '\n') output.data[--output.size] = 0;
    ferry_impl_set_error("%s failed: %s", arguments[0], output.size ? output.data : "no message");
    free(output.data);
    return FERRY_ERR_FORMAT;
}

bool ferry_impl_read_all(int descriptor, ferry_impl_bytes *bytes) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0) return false;
    char *data = malloc((size_t)facts.st_size + 1);
    if (!data) return false;
    size_t size = 0;
    while (size < (size_t)facts.st_size) {
        const ssize_t count = read(descriptor, data + size, (size_t)facts.st_size - size);
        if (count == 0) break;
        if (count < 0 && errno != EINTR) return free(data), false;
        if (count > 0) size += (size_t)count;
    }
    data[size] = '\0';
    *bytes = (ferry_impl_bytes){data, size};
    return true;
}

bool ferry_impl_write_all(int descriptor, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(descriptor, (const char *)data + done, size - done);
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) done += (size_t)count;
    }
    return true;
}

bool ferry_impl_read_file(const char *path, ferry_impl_bytes *bytes) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool succeeded = ferry_impl_read_all(descriptor, bytes);
    close(descriptor);
    return succeeded;
}

bool ferry_impl_write_file(const char *path, const void *data, size_t size) {
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (descriptor < 0) return false;
    const bool succeeded = ferry_impl_write_all(descriptor, data, size);
    return close(descriptor) == 0 && succeeded;
}
