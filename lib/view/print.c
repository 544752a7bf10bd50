#include <errno.h>
#include <ferry/copy.h>
#include <ferry/print.h>
#include <float.h>
#include <inttypes.h>
#include <langinfo.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "copy/convert.h"
#include "view/view.h"

enum { DEFAULT_PRINT_LIMIT = 1000, PRINTED_EDGE = 3, PRINT_BUFFER_BYTES = 1 << 16 };

typedef struct {
    FILE *stream;
    ferry_impl_any_view view;
    ferry_impl_view_type type;
    ferry_print_options options;
    bool abridged;
    ferry_impl_any_view buffer; // Of rank 1, on the host.
} view_printer;

static long double parse_real(const char *text, size_t size) {
    if (size == sizeof(float)) return strtof(text, NULL);
    return size == sizeof(double) ? strtod(text, NULL) : strtold(text, NULL);
}

static void print_real(FILE *stream, const char *address, size_t size, bool with_sign) {
    const long double value = size > sizeof(double) ? FERRY_IMPL_AS(long double, address)
                                                    : ferry_impl_load_real(address, (int)size);
    // %g drops trailing zeros, so starting from the digits that always survive loses no brevity.
    int digits = size == sizeof(float) ? FLT_DIG : DBL_DIG;
    char text[64];
    do snprintf(text, sizeof text, with_sign ? "%+.*Lg" : "%.*Lg", digits, value);
    while (digits++ < DECIMAL_DIG && parse_real(text, size) != value);
    // A comma separates elements, so the locale's decimal mark is replaced.
    const char *radix = nl_langinfo(RADIXCHAR), *mark = *radix ? strstr(text, radix) : NULL;
    if (mark)
        fprintf(stream, "%.*s.%s", (int)(mark - text), text, mark + strlen(radix));
    else
        fputs(text, stream);
}

static void print_plain_element(FILE *stream, const char *element, ferry_impl_view_type type) {
    const ferry_impl_item item = {type.kind, (int)type.size};
    switch (type.kind) {
    case 'b':
        fputs(*element ? "true" : "false", stream);
        break;
    case 'i':
        fprintf(stream, "%" PRId64, ferry_impl_number_load(element, item).signed_value);
        break;
    case 'u':
        fprintf(stream, "%" PRIu64, ferry_impl_number_load(element, item).unsigned_value);
        break;
    case 'f':
        print_real(stream, element, type.size, false);
        break;
    case 'c':
        print_real(stream, element, type.size / 2, false);
        print_real(stream, element + type.size / 2, type.size / 2, true);
        fputc('i', stream);
        break;
    default:
        fputc('<', stream);
        for (size_t byte = 0; byte < type.size; byte++)
            fprintf(stream, "%02x", (unsigned char)element[byte]);
        fputc('>', stream);
    }
}

// Elements are parted by a space, rows by a new line, and higher axes by a blank line too.
static void print_separator(const view_printer *printer, int axis) {
    const int inner_axes = printer->type.rank - 1 - axis;
    if (inner_axes == 0)
        fputs(", ", printer->stream);
    else
        fprintf(printer->stream, ",\n%s%*s", inner_axes > 1 ? "\n" : "", axis + 1, "");
}

static ferry_status print_row_part(const view_printer *printer, char *first, int64_t count) {
    ferry_impl_view_type type = printer->type;
    const int axis = type.rank - 1;
    type.rank = 1;
    ferry_impl_any_view fetched = printer->buffer;
    ferry_impl_any_view part = printer->view;
    part.data = first;
    part.axes[0] = printer->view.axes[axis];
    part.axes[0].extent = fetched.axes[0].extent = count;
    FERRY_TRY(ferry_impl_view_copy(&fetched, type, &part, type));
    for (int64_t index = 0; index < count; index++) {
        const char *element = fetched.data + (size_t)index * type.size;
        if (index > 0) print_separator(printer, axis);
        if (printer->options.print_element)
            printer->options.print_element(printer->stream, element, printer->options.context);
        else
            print_plain_element(printer->stream, element, type);
    }
    return FERRY_OK;
}

static ferry_status print_axis(const view_printer *printer, char *first, int number);

static ferry_status print_indices(const view_printer *printer, char *first, int number,
                                  int64_t begin, int64_t end) {
    const bool is_row = number == printer->type.rank - 1;
    const int64_t step = is_row ? printer->buffer.axes[0].extent : 1;
    for (int64_t index = begin; index < end; index += step) {
        char *at = first + index * printer->view.axes[number].stride * (int64_t)printer->type.size;
        if (index > 0) print_separator(printer, number);
        FERRY_TRY(is_row ? print_row_part(printer, at, ferry_impl_least(step, end - index))
                         : print_axis(printer, at, number + 1));
    }
    return FERRY_OK;
}

static ferry_status print_axis(const view_printer *printer, char *first, int number) {
    const int64_t extent = printer->view.axes[number].extent;
    int64_t rest = 0;
    fputc('[', printer->stream);
    if (printer->abridged && extent > 2 * PRINTED_EDGE) {
        FERRY_TRY(print_indices(printer, first, number, 0, PRINTED_EDGE));
        print_separator(printer, number);
        fputs("...", printer->stream);
        rest = extent - PRINTED_EDGE;
    }
    FERRY_TRY(print_indices(printer, first, number, rest, extent));
    fputc(']', printer->stream);
    return FERRY_OK;
}

static void print_heading(const view_printer *printer) {
    const ferry_impl_any_view view = printer->view;
    fprintf(printer->stream, "%s:", ferry_impl_view_label(view.id));
    for (int axis = 0; axis < printer->type.rank; axis++) {
        fputs(axis ? " x " : " ", printer->stream);
        const ferry_impl_axis own = view.axes[axis];
        if (own.lower == 0)
            fprintf(printer->stream, "%" PRId64, own.extent);
        else
            fprintf(printer->stream, "[%" PRId64 ", %" PRId64 ")", own.lower,
                    own.lower + own.extent);
    }
    if (view.space) fprintf(printer->stream, " on %s", ferry_space_name(view.space));
    fputc('\n', printer->stream);
}

static ferry_status print_elements(view_printer *printer, int64_t count) {
    if (count == 0) {
        fputs("[]", printer->stream);
        return FERRY_OK;
    }
    ferry_impl_view_type row = printer->type;
    row.rank = 1;
    const int64_t length = ferry_impl_divide_up(PRINT_BUFFER_BYTES, (int64_t)row.size);
    FERRY_TRY(ferry_impl_view_create(
        &printer->buffer, row, ferry_host_space(), "print buffer",
        (const ferry_impl_shape_item[]){
            ferry_impl_extent_item(length), ferry_impl_option_item(FERRY_UNINITIALIZED), {0}}));
    const ferry_status status = print_axis(printer, printer->view.data, 0);
    (void)ferry_impl_view_destroy(&printer->buffer, row);
    return status;
}

ferry_status ferry_impl_view_print(FILE *stream, const void *view, ferry_impl_view_type type,
                                   const ferry_print_options *options) {
    view_printer printer = {stream, ferry_impl_view_read(view, type.rank),
                            type,   options ? *options : (ferry_print_options){0},
                            false,  {0}};
    if (!stream)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the stream is NULL; pass stdout or an open file");
    FERRY_TRY(ferry_impl_view_check(&printer.view));
    FERRY_TRY(ferry_impl_check_source(printer.view.id));
    const int64_t count = ferry_impl_count_elements(printer.view.axes, type.rank);
    printer.abridged =
        count > (printer.options.limit ? printer.options.limit : DEFAULT_PRINT_LIMIT);
    print_heading(&printer);
    FERRY_TRY(print_elements(&printer, count));
    fputc('\n', stream);
    if (fflush(stream) == 0 && !ferror(stream)) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_IO, "cannot print view '%s': %s; check the stream",
                      ferry_impl_view_label(printer.view.id), strerror(errno));
}
