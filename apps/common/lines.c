#include "common/lines.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "common/app.h"

enum { LONGEST_LINE = 1 << 20, BLOCK_SIZE = 1 << 16, NO_BREAK_SPACE = 0xA0, MINUS_SIGN = 0x2212 };

typedef enum { UTF8, UTF16_LITTLE, UTF16_BIG } text_encoding;

struct app_lines {
    const char *path;
    gzFile file;
    text_encoding encoding;
    bool after_return; // The last line ended with CR, so a following LF belongs to it.
    int64_t number;
    int next, end; // The unread part of `block`.
    char error[4096];
    unsigned char block[BLOCK_SIZE];
    char line[LONGEST_LINE + 1];
};

__attribute__((format(printf, 3, 0))) static void
record_error(app_lines *lines, int64_t line, const char *format, va_list arguments) {
    if (lines->error[0]) return;
    char cause[APP_MESSAGE_SIZE];
    vsnprintf(cause, sizeof cause, format, arguments);
    // The cause may quote the file, whose control characters must not reach a terminal.
    for (char *c = cause; *c; c++)
        if ((unsigned char)*c < ' ') *c = '?';
    if (line > 0)
        snprintf(lines->error, sizeof lines->error, "%s: line %lld: %s", lines->path,
                 (long long)line, cause);
    else
        snprintf(lines->error, sizeof lines->error, "%s: %s", lines->path, cause);
}

bool app_lines_fail(app_lines *lines, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record_error(lines, lines->number, format, arguments);
    va_end(arguments);
    return false;
}

bool app_lines_fail_at(app_lines *lines, int64_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record_error(lines, line, format, arguments);
    va_end(arguments);
    return false;
}

static bool refill(app_lines *lines) {
    int count = gzread(lines->file, lines->block, BLOCK_SIZE);
    lines->next = 0;
    lines->end = count > 0 ? count : 0;
    if (count > 0) return true;
    int code = Z_OK;
    gzerror(lines->file, &code);
    if (code == Z_ERRNO) return app_lines_fail(lines, "cannot read: %s", strerror(errno));
    if (code != Z_OK)
        app_lines_fail(lines, "the gzip data is %s; fetch or compress the file again",
                       code == Z_BUF_ERROR ? "truncated" : "damaged");
    return false;
}

static bool holds(const app_lines *lines, int offset, const char *signature) {
    size_t length = strlen(signature);
    return offset + (int)length <= lines->end &&
           memcmp(lines->block + offset, signature, length) == 0;
}

static void reject_archives(app_lines *lines) {
    static const struct {
        int offset;
        const char *signature, *name;
    } archives[] = {{257, "ustar", "tar"},
                    {0, "PK\3\4", "zip"},
                    {0, "BZh9", "bzip2"},
                    {0, "\3757zXZ", "xz"},
                    {0, "(\265/\375", "zstd"}};
    for (size_t i = 0; i < sizeof archives / sizeof *archives; i++)
        if (holds(lines, archives[i].offset, archives[i].signature))
            app_lines_fail(lines, "this is a %s archive; unpack it, and name the file inside",
                           archives[i].name);
}

static void detect_encoding(app_lines *lines) {
    if (holds(lines, 0, "\xEF\xBB\xBF")) lines->next = 3;
    if (lines->end < 2) return;
    const unsigned char *first = lines->block;
    if (holds(lines, 0, "\xFF\xFE") || (first[0] && !first[1])) lines->encoding = UTF16_LITTLE;
    if (holds(lines, 0, "\xFE\xFF") || (!first[0] && first[1])) lines->encoding = UTF16_BIG;
    if (lines->encoding != UTF8 && first[0] && first[1]) lines->next = 2;
}

app_lines *app_lines_open(const char *path) {
    app_lines *lines = app_allocate(1, sizeof *lines);
    bool is_stdin = strcmp(path, "-") == 0;
    lines->path = is_stdin ? "standard input" : path;
    lines->file = is_stdin ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
    if (!lines->file) {
        app_lines_fail(lines, "cannot open: %s", strerror(errno));
    } else if (refill(lines)) {
        reject_archives(lines);
        detect_encoding(lines);
    }
    return lines;
}

void app_lines_close(app_lines *lines) {
    if (lines->file) gzclose(lines->file);
    free(lines);
}

static int next_byte(app_lines *lines) {
    return lines->next < lines->end || refill(lines) ? lines->block[lines->next++] : EOF;
}

// UTF-16 is narrowed to ASCII, which is all that keys and numbers need.
static int next_character(app_lines *lines) {
    int first = next_byte(lines);
    if (lines->encoding == UTF8 || first == EOF) return first;
    int second = next_byte(lines);
    if (second == EOF) return EOF;
    int unit = lines->encoding == UTF16_LITTLE ? second << 8 | first : first << 8 | second;
    if (unit == NO_BREAK_SPACE) return ' ';
    if (unit == MINUS_SIGN) return '-';
    return unit < 0x80 ? unit : '?';
}

static void replace_all(char *line, const char *sequence, char replacement) {
    size_t length = strlen(sequence);
    char *to = line;
    for (const char *from = line; *from; to++) {
        bool found = strncmp(from, sequence, length) == 0;
        *to = (char)(found ? replacement : *from);
        from += found ? length : 1;
    }
    *to = '\0';
}

static bool read_line(app_lines *lines, int c) {
    size_t length = 0;
    bool ascii = true;
    for (; c != EOF && c != '\n' && c != '\r'; c = next_character(lines)) {
        if (c == '\0') return app_lines_fail(lines, "this is binary data, not text");
        if (length == LONGEST_LINE)
            return app_lines_fail(lines, "the line is longer than %d characters", LONGEST_LINE);
        ascii &= c < 0x80;
        lines->line[length++] = (char)c;
    }
    lines->line[length] = '\0';
    lines->after_return = c == '\r';
    if (!ascii) {
        replace_all(lines->line, "\u00A0", ' ');
        replace_all(lines->line, "\u2212", '-');
    }
    return !lines->error[0];
}

char *app_lines_next(app_lines *lines) {
    if (lines->error[0]) return NULL;
    int first = next_character(lines);
    if (first == '\n' && lines->after_return) first = next_character(lines);
    if (first == EOF) return NULL;
    lines->number++;
    return read_line(lines, first) ? lines->line : NULL;
}

int64_t app_lines_number(const app_lines *lines) { return lines->number; }

const char *app_lines_error(const app_lines *lines) {
    return lines->error[0] ? lines->error : NULL;
}

char *app_next_word(char **cursor) {
    static const char blanks[] = " \t\v\f\x1A"; // 0x1A ends the files of old DOS editors.
    char *word = *cursor + strspn(*cursor, blanks);
    char *end = word + strcspn(word, blanks);
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}
