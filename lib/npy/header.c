#include "npy/header.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/error.h"

static const char npy_magic[] = "\x93NUMPY";

enum {
    NPY_MAGIC_BYTES = sizeof npy_magic - 1,
    NPY_LONGEST_HEADER = 10000, // What numpy.load accepts by default.
    NPY_DATA_ALIGNMENT = 64,
    NPY_GROWTH_DIGITS = 21, // NumPy leaves room for the outermost extent to grow in place.
    NPY_LONGEST_WORD = 32,
};

// The text ends with a NUL, which no rule consumes.
typedef struct {
    const char *text;
    const char *at;
} npy_parser;

static ferry_status npy_expected(const npy_parser *parser, const char *what) {
    return FERRY_FAIL(
        FERRY_ERR_FORMAT,
        "the header is damaged: expected %s at its character %td; save the array again", what,
        parser->at - parser->text + 1);
}

static void npy_skip_space(npy_parser *parser) { parser->at += strspn(parser->at, " \t\r\n"); }

static bool npy_accept(npy_parser *parser, const char *token) {
    npy_skip_space(parser);
    if (strncmp(parser->at, token, strlen(token)) != 0) return false;
    parser->at += strlen(token);
    return true;
}

// Takes printable characters only, since messages repeat them.
static ferry_status npy_parse_string(npy_parser *parser, char word[NPY_LONGEST_WORD]) {
    (void)npy_accept(parser, "u"); // Python 2.
    if (!npy_accept(parser, "'") && !npy_accept(parser, "\""))
        return npy_expected(parser, "a quoted word");
    const char quote = parser->at[-1];
    int length = 0;
    for (; *parser->at != quote; parser->at++) {
        if (*parser->at < ' ' || *parser->at > '~' || length == NPY_LONGEST_WORD - 1)
            return npy_expected(parser, "a closing quote");
        word[length++] = *parser->at;
    }
    word[length] = '\0';
    parser->at++;
    return FERRY_OK;
}

// False if there are no digits, or too many.
static bool npy_parse_count(const char **at, int64_t *count) {
    const char *start = *at;
    for (*count = 0; **at >= '0' && **at <= '9'; ++*at)
        if (__builtin_mul_overflow(*count, 10, count) ||
            __builtin_add_overflow(*count, **at - '0', count))
            return false;
    return *at != start;
}

static bool npy_supports(char kind, int64_t size) {
    switch (kind) {
    case 'b':
        return size == 1;
    case 'i':
    case 'u':
        return size == 1 || size == 2 || size == 4 || size == 8;
    case 'f':
        return size == 2 || size == 4 || size == 8 || size == sizeof(long double);
    case 'c':
        return size == 8 || size == 16 || size == 2 * sizeof(long double);
    default:
        return kind == FERRY_IMPL_OPAQUE && size > 0;
    }
}

static ferry_status npy_parse_descr(npy_parser *parser, ferry_impl_npy_header *header) {
    if (npy_accept(parser, "["))
        return FERRY_FAIL(FERRY_ERR_FORMAT,
                          "it holds a structured array, whose fields cannot be checked against a C "
                          "type; save each field, or array.view(f'V{array.itemsize}')");
    char descr[NPY_LONGEST_WORD] = "";
    FERRY_TRY(npy_parse_string(parser, descr));
    const char *at = descr;
    header->big_endian = *at == '>';
    if (*at && strchr("<>|=", *at)) at++;
    const char kind = *at;
    if (kind) at++;
    int64_t size = 0;
    if (!npy_parse_count(&at, &size) || *at || !npy_supports(kind, size))
        return FERRY_FAIL(FERRY_ERR_FORMAT,
                          "its element type '%s' is not supported; save an array of booleans, "
                          "integers, floats or complex numbers",
                          descr);
    header->info.kind = kind;
    header->info.element_size = (size_t)size;
    return FERRY_OK;
}

static ferry_status npy_parse_order(npy_parser *parser, ferry_impl_npy_header *header) {
    header->info.column_major = npy_accept(parser, "True");
    if (header->info.column_major || npy_accept(parser, "False")) return FERRY_OK;
    return npy_expected(parser, "True or False");
}

static ferry_status npy_parse_shape(npy_parser *parser, ferry_impl_npy_header *header) {
    ferry_npy_info *info = &header->info;
    if (!npy_accept(parser, "(")) return npy_expected(parser, "a shape in parentheses");
    while (!npy_accept(parser, ")")) {
        int64_t extent = 0;
        if (!npy_parse_count(&parser->at, &extent))
            return npy_expected(parser, "an extent from 0 to 2^63 - 1");
        if (info->rank == FERRY_IMPL_MAX_RANK)
            return FERRY_FAIL(FERRY_ERR_SHAPE, "it has more than %d axes; reshape the array",
                              FERRY_IMPL_MAX_RANK);
        info->extents[info->rank++] = extent;
        (void)npy_accept(parser, "L"); // Python 2.
        if (!npy_accept(parser, ",") && (*parser->at != ')' || info->rank == 1))
            return npy_expected(parser, "a comma");
    }
    return FERRY_OK;
}

static ferry_status npy_parse_dictionary(npy_parser *parser, ferry_impl_npy_header *header) {
    static const struct {
        const char *key;
        ferry_status (*parse)(npy_parser *, ferry_impl_npy_header *);
    } entries[] = {
        {"descr", npy_parse_descr}, {"fortran_order", npy_parse_order}, {"shape", npy_parse_shape}};
    enum { ENTRIES = sizeof entries / sizeof *entries };
    bool seen[ENTRIES] = {false};

    if (!npy_accept(parser, "{")) return npy_expected(parser, "'{'");
    for (int count = 0; count < ENTRIES; count++) {
        if (count > 0 && !npy_accept(parser, ",")) return npy_expected(parser, "a comma");
        char key[NPY_LONGEST_WORD] = "";
        int entry = FERRY_OK == npy_parse_string(parser, key) ? 0 : ENTRIES;
        while (entry < ENTRIES && strcmp(key, entries[entry].key) != 0) entry++;
        if (entry == ENTRIES || seen[entry])
            return npy_expected(parser, "each of 'descr', 'fortran_order' and 'shape' once");
        seen[entry] = true;
        if (!npy_accept(parser, ":")) return npy_expected(parser, "a colon");
        FERRY_TRY(entries[entry].parse(parser, header));
    }
    (void)npy_accept(parser, ",");
    return npy_accept(parser, "}") ? FERRY_OK : npy_expected(parser, "'}'");
}

static ferry_status npy_measure_data(ferry_impl_npy_header *header) {
    int64_t bytes = (int64_t)header->info.element_size;
    bool empty = false;
    for (int axis = 0; axis < header->info.rank; axis++) {
        const int64_t extent = header->info.extents[axis];
        empty |= extent == 0;
        if (extent > 0 && __builtin_mul_overflow(bytes, extent, &bytes))
            return FERRY_FAIL(FERRY_ERR_FORMAT, "the header is damaged: its shape needs more than "
                                                "2^63 bytes; save the array again");
    }
    header->data_bytes = empty ? 0 : bytes;
    return FERRY_OK;
}

ferry_status ferry_impl_npy_read(FILE *file, void *buffer, size_t bytes, const char *part) {
    if (fread(buffer, 1, bytes, file) == bytes) return FERRY_OK;
    if (ferror(file)) return FERRY_FAIL(FERRY_ERR_IO, "%s; check the path", strerror(errno));
    return FERRY_FAIL(FERRY_ERR_FORMAT, "it ends within its %s; copy or save it again", part);
}

static ferry_status npy_read_length(FILE *file, uint32_t *length) {
    unsigned char start[NPY_MAGIC_BYTES + 2] = {0};
    const ferry_status status = ferry_impl_npy_read(file, start, sizeof start, "header");
    if (status == FERRY_ERR_IO) return status;
    if (memcmp(start, "PK", 2) == 0)
        return FERRY_FAIL(FERRY_ERR_FORMAT, "it is a zip archive, as numpy.savez writes; unzip it "
                                            "and load one of the .npy files inside");
    if (memcmp(start, npy_magic, NPY_MAGIC_BYTES) != 0)
        return FERRY_FAIL(FERRY_ERR_FORMAT,
                          "it does not start as an .npy file does; write it with numpy.save");
    FERRY_TRY(status);
    const int major = start[NPY_MAGIC_BYTES];
    const int minor = start[NPY_MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return FERRY_FAIL(FERRY_ERR_FORMAT,
                          "its format version is %d.%d; save it as version 1.0, 2.0 or 3.0", major,
                          minor);
    unsigned char bytes[4] = {0};
    FERRY_TRY(ferry_impl_npy_read(file, bytes, major == 1 ? 2 : 4, "header"));
    *length = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    if (*length <= NPY_LONGEST_HEADER) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_FORMAT,
                      "its header claims %" PRIu32
                      " bytes, over the limit of %d; save the array again",
                      *length, NPY_LONGEST_HEADER);
}

ferry_status ferry_impl_npy_read_header(FILE *file, ferry_impl_npy_header *header) {
    uint32_t length = 0;
    FERRY_TRY(npy_read_length(file, &length));
    char text[NPY_LONGEST_HEADER + 1];
    FERRY_TRY(ferry_impl_npy_read(file, text, length, "header"));
    text[length] = '\0';

    npy_parser parser = {text, text};
    *header = (ferry_impl_npy_header){0};
    FERRY_TRY(npy_parse_dictionary(&parser, header));
    npy_skip_space(&parser);
    if (parser.at != text + length) return npy_expected(&parser, "only padding");
    return npy_measure_data(header);
}

void ferry_impl_npy_write_header(FILE *file, const ferry_npy_info *info) {
    char text[512]; // Eight extents of 19 digits come to under 300.
    const bool has_byte_order = info->element_size > 1 && info->kind != FERRY_IMPL_OPAQUE;
    int length = sprintf(text, "{'descr': '%c%c%zu', 'fortran_order': %s, 'shape': (",
                         has_byte_order ? '<' : '|', info->kind, info->element_size,
                         info->column_major ? "True" : "False");
    for (int axis = 0; axis < info->rank; axis++)
        length += sprintf(text + length, "%s%" PRId64, axis ? ", " : "", info->extents[axis]);
    length += sprintf(text + length, "%s), }", info->rank == 1 ? "," : "");

    const int64_t outermost = info->extents[info->column_major ? info->rank - 1 : 0];
    length += NPY_GROWTH_DIGITS - snprintf(NULL, 0, "%" PRId64, outermost);
    const int before_text = NPY_MAGIC_BYTES + 4;
    length += 1 + NPY_DATA_ALIGNMENT - (before_text + length + 1) % NPY_DATA_ALIGNMENT;
    fprintf(file, "%s%c%c%c%c%-*s\n", npy_magic, 1, 0, length & 0xff, length >> 8, length - 1,
            text);
}
