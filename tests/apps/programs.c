#include "programs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static FILE *opened(FILE *file) {
    if (file) return file;
    perror("cannot open a stream for the test");
    exit(EXIT_FAILURE);
}

static void read_all(FILE *file, char *text, size_t size) {
    size_t length = fread(text, 1, size - 1, file);
    text[length] = '\0';
    assert_true(length < size - 1);
}

const program_result *run_program(const char *format, ...) {
    static program_result result;
    char arguments[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(arguments, sizeof arguments, format, values);
    va_end(values);

    FILE *errors = opened(tmpfile());
    char command[8192];
    const char *folder = strncmp(arguments, "../", 3) == 0 ? "\"$bin\"/" : "";
    snprintf(command, sizeof command, "exec 2>/dev/fd/%d; bin='%s'; PATH=$bin:$PATH; %s%s",
             fileno(errors), build_path("bin"), folder, arguments);
    FILE *output = opened(popen(command, "r"));
    read_all(output, result.out, sizeof result.out);
    int status = pclose(output);
    read_all(errors, result.err, sizeof result.err);
    fclose(errors);
    if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
        fail_msg("'%s' crashed with status %#x:\n%s", arguments, (unsigned)status, result.err);
    result.status = WEXITSTATUS(status);
    return &result;
}

double json_number(const program_result *result, const char *key) {
    char pattern[128];
    snprintf(pattern, sizeof pattern, "\"%s\": ", key);
    assert_contains(result->out, pattern);
    const char *number = strstr(result->out, pattern) + strlen(pattern);
    char *end = NULL;
    double value = strtod(number, &end);
    return end == number ? NAN : value;
}

static char scratch_path[4096];

static void remove_scratch_file(void) { unlink(scratch_path); }

const char *scratch_file(const void *content, size_t size) {
    if (!scratch_path[0]) {
        const char *folder = getenv("TMPDIR");
        snprintf(scratch_path, sizeof scratch_path, "%s/ferry-XXXXXX", folder ? folder : "/tmp");
        assert_int_equal(close(mkstemp(scratch_path)), 0);
        atexit(remove_scratch_file);
    }
    FILE *file = opened(fopen(scratch_path, "wb"));
    assert_int_equal(fwrite(content, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return scratch_path;
}

const char *scratch_text(const char *text) { return scratch_file(text, strlen(text)); }

void check_exit(const program_result *result, int status, const char *text, const char *file,
                int line) {
    if (result->status != status) {
        print_error("exit status %d, not %d:\n%s%s", result->status, status, result->out,
                    result->err);
        _fail(file, line);
    }
    check_contains(result->err, text, file, line);
}

void check_within(double actual, double expected, double tolerance, const char *file, int line) {
    if (fabs(actual - expected) <= tolerance) return;
    print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
    _fail(file, line);
}
