// Files for the .npy suites, which run inside a temporary folder.
#ifndef FERRY_TESTS_NPY_FILES_H
#define FERRY_TESTS_NPY_FILES_H

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/support.h"

typedef struct {
    size_t length;
    char bytes[512];
} small_file;

static inline FILE *must_open(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (file) return file;
    perror(path);
    exit(EXIT_FAILURE);
}

static inline small_file read_small_file(const char *path) {
    small_file content = {0};
    FILE *file = must_open(path, "rb");
    content.length = fread(content.bytes, 1, sizeof content.bytes, file);
    fclose(file);
    return content;
}

static inline void write_small_file(const char *path, const small_file *content) {
    FILE *file = must_open(path, "wb");
    assert_int_equal(fwrite(content->bytes, 1, content->length, file), content->length);
    fclose(file);
}

static inline const char *fixture(const char *name) {
    char relative[64];
    snprintf(relative, sizeof relative, "tests/npy/data/%s.npy", name);
    return source_path(relative);
}

// Removes the current folder's files, and counts them.
static inline int remove_files(void) {
    int count = 0;
    DIR *folder = opendir(".");
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        count += unlink(entry->d_name) == 0;
    if (folder) closedir(folder);
    return count;
}

static char temporary_folder[32], original_folder[4096];

static inline int enter_folder(void **state) {
    (void)state;
    snprintf(temporary_folder, sizeof temporary_folder, "/tmp/ferry-npy-XXXXXX");
    return !getcwd(original_folder, sizeof original_folder) || !mkdtemp(temporary_folder) ||
           chdir(temporary_folder) != 0;
}

static inline int leave_folder(void **state) {
    (void)state;
    remove_files();
    return chdir(original_folder) != 0 || rmdir(temporary_folder) != 0;
}

#define TEST_IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

#endif
