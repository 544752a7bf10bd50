#include "module/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

// A manifest is a run of these, each followed by a name and a zero byte.
typedef struct {
    char kind;
    ferry_impl_hash_text hash;
} manifest_record;

enum {
    RECORD_TOOLCHAIN = 't',
    RECORD_SEARCHED = 'h', // Named from one of the request's folders, which may move.
    RECORD_SYSTEM = 's',
    RECORD_PATH = 'p',
    RECORD_LIBRARY = 'l', // Known by its size and time, since it may be very large.
};

// Without allocating: an edited header that seemed missing could bring back the old module.
static bool hash_file_content(ferry_impl_hash *hash, const char *path) {
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return false;
    struct stat facts;
    const bool is_regular = fstat(file, &facts) == 0 && S_ISREG(facts.st_mode);
    if (is_regular) *hash = ferry_impl_hash_step(*hash, (size_t)facts.st_size);
    char piece[16384];
    for (ssize_t count; is_regular && (count = read(file, piece, sizeof piece)) > 0;)
        ferry_impl_hash_more(hash, piece, (size_t)count);
    close(file);
    return is_regular;
}

// Every folder's file of that name counts, so that a new header that hides the old one is noticed.
static bool hash_searched_files(ferry_impl_hash *hash, const ferry_impl_words *folders,
                                const char *name) {
    bool is_found = false;
    for (int f = 0; f < folders->count; f++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s", folders->items[f], name) < PATH_MAX)
            is_found |= hash_file_content(hash, path);
    }
    return is_found;
}

static void hash_file_stamp(ferry_impl_hash *hash, const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0) return;
    const int64_t stamp[] = {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
    ferry_impl_hash_bytes(hash, stamp, sizeof stamp);
}

static void refresh_record(const ferry_impl_request *request, manifest_record *record,
                           const char *name) {
    const bool can_compile = !request->toolchain.problem;
    ferry_impl_hash hash = ferry_impl_hash_begin();
    bool is_known = can_compile;
    if (record->kind == RECORD_TOOLCHAIN) {
        hash = request->toolchain.identity;
    } else if (record->kind == RECORD_SYSTEM) {
        const char *include = strstr(name, "/include/");
        is_known = can_compile && hash_file_content(&hash, name);
        if (is_known && include)
            hash_searched_files(&hash, &request->folders, include + strlen("/include/"));
    } else if (record->kind == RECORD_LIBRARY) {
        hash_file_stamp(&hash, name);
    } else if (record->kind == RECORD_SEARCHED) {
        is_known |= hash_searched_files(&hash, &request->folders, name);
    } else {
        is_known |= hash_file_content(&hash, name);
    }
    if (is_known) record->hash = ferry_impl_hash_end(hash);
}

void ferry_impl_manifest_refresh(const ferry_impl_request *request, ferry_impl_bytes manifest) {
    for (size_t at = 0; at + sizeof(manifest_record) < manifest.size;) {
        const char *name = manifest.data + at + sizeof(manifest_record);
        refresh_record(request, (manifest_record *)(manifest.data + at), name);
        at += sizeof(manifest_record) + strlen(name) + 1;
    }
}

static void write_record(FILE *stream, char kind, const char *name) {
    fwrite(&(manifest_record){.kind = kind}, sizeof(manifest_record), 1, stream);
    fwrite(name, strlen(name) + 1, 1, stream);
}

static void write_file_record(FILE *stream, const ferry_impl_words *folders, const char *path) {
    size_t longest = 0;
    for (int f = 0; f < folders->count; f++) {
        const size_t length = strlen(folders->items[f]);
        if (length > longest && strncmp(path, folders->items[f], length) == 0 &&
            path[length] == '/')
            longest = length;
    }
    if (longest)
        write_record(stream, RECORD_SEARCHED, path + longest + 1);
    else
        write_record(stream, strncmp(path, "/usr/", 5) == 0 ? RECORD_SYSTEM : RECORD_PATH, path);
}

// The compiler does not list a file that `__has_include` only asked about. `folder` is that of the
// header that asks, with its slash, or "".
static void write_asked_records(FILE *stream, const ferry_impl_words *folders, const char *text,
                                const char *folder) {
    static const char question[] = "__has_include";
    while ((text = strstr(text, question))) {
        text += strlen(question);
        text += strspn(text, "_next \t(");
        const size_t length = *text == '"' || *text == '<' ? strcspn(text + 1, "\">\n") : 0;
        char name[PATH_MAX], beside[2 * PATH_MAX];
        if (length == 0 || length >= sizeof name) continue;
        snprintf(name, sizeof name, "%.*s", (int)length, text + 1);
        write_record(stream, *name == '/' ? RECORD_PATH : RECORD_SEARCHED, name);
        snprintf(beside, sizeof beside, "%s%s", *text == '<' ? "/usr/include/" : folder, name);
        if (*text == '<' || *folder) write_file_record(stream, folders, beside);
    }
}

static bool write_header_records(FILE *stream, const ferry_impl_words *folders, const char *path) {
    write_file_record(stream, folders, path);
    if (strncmp(path, "/usr/", 5) == 0) return true;
    ferry_impl_bytes text = {0};
    if (!ferry_impl_read_file(path, &text)) return errno != ENOMEM;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(basename(path) - path), path);
    write_asked_records(stream, folders, text.data, folder);
    free(text.data);
    return true;
}

ferry_status ferry_impl_manifest_make(const ferry_impl_request *request,
                                      const ferry_impl_compilation *compilation,
                                      ferry_impl_bytes *manifest) {
    const ferry_impl_words *files = &compilation->files, *libraries = &compilation->libraries;
    FILE *stream = open_memstream(&manifest->data, &manifest->size);
    bool is_whole = stream;
    if (stream) {
        write_record(stream, RECORD_TOOLCHAIN, "");
        write_asked_records(stream, &request->folders, request->text.data, "");
        for (int f = 0; f < files->count; f++)
            is_whole &= write_header_records(stream, &request->folders, files->items[f]);
        for (int l = 0; l < libraries->count; l++)
            write_record(stream, RECORD_LIBRARY, libraries->items[l]);
        is_whole &= !ferror(stream);
        is_whole &= fclose(stream) == 0;
    }
    if (!is_whole)
        return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left to list the headers");
    ferry_impl_manifest_refresh(request, *manifest);
    return FERRY_OK;
}
