#include "module/compile.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/temporary.h"
#include "module/linked.h"

// The compiler is of the family that built this file. Clang's Makefile rules cover only the host's
// pass, so it is asked for a plain list, to which each pass appends.
#ifdef __clang__
static const char *const list_headers_flags[] = {
    "-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang", NULL};
static const char header_separators[] = "\n";
#else
static const char *const list_headers_flags[] = {"-MD", "-MT", "rule", "-MF", NULL};
static const char header_separators[] = "\n ";
#endif

static pthread_key_t module_log_key;

static void create_module_log_key(void) { pthread_key_create(&module_log_key, free); }

const char *ferry_module_log(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_module_log_key);
    return pthread_getspecific(module_log_key);
}

static void replace_module_log(char *log) {
    free((void *)ferry_module_log());
    pthread_setspecific(module_log_key, log);
}

void ferry_impl_forget_module_log(void) { replace_module_log(NULL); }

// The compiler reads a copy, so that it sees the very text that was hashed.
static bool write_source_copy(const ferry_impl_request *request, const char *path) {
    FILE *file = fopen(path, "wbe");
    if (!file) return false;
    fputs("#line 1 \"", file);
    for (const char *letter = request->name; *letter; letter++)
        fprintf(file, "\\%03o", (unsigned char)*letter);
    fputs("\"\n", file);
    const size_t byte_order_mark = strncmp(request->text.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    fwrite(request->text.data + byte_order_mark, 1, request->text.size - byte_order_mark, file);
    fputc('\n', file);
    const bool has_failed = ferror(file);
    return fclose(file) == 0 && !has_failed;
}

static ferry_impl_words compiler_command(const ferry_impl_request *request,
                                         const ferry_impl_temporary *files,
                                         const char *header_list) {
    const ferry_impl_toolchain *toolchain = &request->toolchain;
    ferry_impl_words command = {0};
    ferry_impl_words_add(&command, "%s", toolchain->compiler);
    ferry_impl_words_add_all(&command, (const char *const *)toolchain->flags.items);
    ferry_impl_words_add_all(&command, list_headers_flags);
    ferry_impl_words_add_all(&command, (const char *const[]){header_list, "-o", files->output,
                                                             "-xc", files->input, "-xnone", NULL});
    for (int f = 0; f < request->folders.count; f++)
        ferry_impl_words_add(&command, "%s%s", f == 0 && request->is_file ? "-iquote" : "-I",
                             request->folders.items[f]);
    ferry_impl_words_add_all(&command, (const char *const *)toolchain->local_flags.items);
    // The user's options come last, so that they win.
    ferry_impl_words_add_all(&command, (const char *const *)request->options.items);
    ferry_impl_words_add(&command, "-lm");
    ferry_impl_ask_for_linked_files(request, files->folder, &command);
    return command;
}

// Removes the escapes from the name at `*rest`, in place, and moves on to the next.
static const char *take_header_name(char **rest) {
    char *name = *rest, *from = name, *to = name;
    for (; *from && !strchr(header_separators, *from); from++) {
        if (from[0] == '\\' && from[1] == '\n') continue;
        const bool is_make_dollar = header_separators[1] && from[0] == '$';
        if ((from[0] == '\\' || is_make_dollar) && from[1]) from++;
        *to++ = *from;
    }
    *rest = from + (*from != '\0');
    *to = '\0';
    return name;
}

static void add_input_file(ferry_impl_words *list, const char *path) {
    struct stat facts;
    if (!ferry_impl_words_hold(list, path) && stat(path, &facts) == 0 && S_ISREG(facts.st_mode))
        ferry_impl_words_add(list, "%s", path);
}

static ferry_status list_input_files(const ferry_impl_request *request, const char *source_copy,
                                     const char *header_list, ferry_impl_words *list) {
    ferry_impl_bytes headers = {0};
    if (!ferry_impl_read_file(header_list, &headers))
        return FERRY_FAIL_UNLESS_NOMEM(errno, FERRY_ERR_COMPILE,
                                       "%s did not list the headers of '%s'; check FERRY_CC",
                                       request->toolchain.compiler, request->name);
    for (char *rest = headers.data; *rest;) {
        const char *name = take_header_name(&rest);
        if (strcmp(name, source_copy) != 0) add_input_file(list, name);
    }
    free(headers.data);
    // Further sources, objects and libraries.
    for (int o = 0; o < request->options.count; o++)
        add_input_file(list, request->options.items[o] + (request->options.items[o][0] == '@'));
    return ferry_impl_words_check(list);
}

static ferry_status run_compiler(const ferry_impl_request *request,
                                 const ferry_impl_temporary *files, const char *header_list,
                                 ferry_impl_bytes *library) {
    ferry_impl_words command = compiler_command(request, files, header_list);
    ferry_status status = ferry_impl_words_check(&command);
    if (status == FERRY_OK)
        status = ferry_impl_run_program((const char *const *)command.items, files->log);
    ferry_impl_words_free(&command);
    if (status != FERRY_OK && status != FERRY_ERR_FORMAT) return status;

    ferry_impl_bytes log = {0};
    const bool has_log = ferry_impl_read_file(files->log, &log);
    int error = has_log ? 0 : errno;
    replace_module_log(log.data);
    if (status == FERRY_OK && ferry_impl_read_file(files->output, library)) return FERRY_OK;
    if (status == FERRY_OK) error = errno;
    return FERRY_FAIL_UNLESS_NOMEM(error, FERRY_ERR_COMPILE, "'%s' did not compile:\n%s",
                                   request->name,
                                   log.size ? log.data : "the compiler gave no reason");
}

static ferry_status compile_in_folder(const ferry_impl_request *request,
                                      const ferry_impl_temporary *files,
                                      ferry_impl_compilation *result) {
    char header_list[PATH_MAX];
    snprintf(header_list, sizeof header_list, "%s/headers", files->folder);
    struct stat facts;
    if (!write_source_copy(request, files->input) || stat(files->input, &facts) != 0)
        return FERRY_FAIL_UNLESS_NOMEM(errno, FERRY_ERR_IO, "cannot write %s (%s); set TMPDIR",
                                       files->input, strerror(errno));
    result->start = facts.st_ctim;
    FERRY_TRY(run_compiler(request, files, header_list, &result->library));
    FERRY_TRY(list_input_files(request, files->input, header_list, &result->files));
    return ferry_impl_list_linked_files(request, files->folder, result);
}

ferry_status ferry_impl_compile(const ferry_impl_request *request, ferry_impl_compilation *result) {
    ferry_impl_temporary files;
    *result = (ferry_impl_compilation){0};
    FERRY_TRY(ferry_impl_temporary_create(&files));
    const ferry_status status = compile_in_folder(request, &files, result);
    ferry_impl_temporary_remove(&files);
    return status;
}
