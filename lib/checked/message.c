// Formats a device's printf call, one conversion at a time.
#include <string.h>

#include "checked/fault.h"

typedef struct {
    const char *next, *end;
    bool is_short; // More was asked for than there is.
} packed_arguments;

static uint64_t take_packed_word(packed_arguments *arguments) {
    uint64_t word = 0;
    arguments->is_short |= (size_t)(arguments->end - arguments->next) < sizeof word;
    for (int shift = 0; shift < 64 && !arguments->is_short; shift += 8)
        word |= (uint64_t)(unsigned char)*arguments->next++ << shift;
    return word;
}

static const char *take_packed_string(packed_arguments *arguments) {
    const char *string = arguments->next;
    const char *last = memchr(string, '\0', (size_t)(arguments->end - string));
    arguments->is_short |= !last;
    if (arguments->is_short) return "";
    arguments->next = last + 1;
    return string;
}

enum { LONGEST_CONVERSION = 32 };

typedef struct {
    char text[2 * LONGEST_CONVERSION];
} single_format;

// The conversion, taking both width and precision as arguments, and with `modifiers` for its own.
static single_format rewrite_conversion(const ferry_impl_conversion *conversion,
                                        const char *modifiers) {
    single_format format;
    const int flags = (int)strspn(conversion->start + 1, "-+ #'0");
    snprintf(format.text, sizeof format.text, "%%%.*s*.*%s%c",
             flags < LONGEST_CONVERSION ? flags : LONGEST_CONVERSION, conversion->start + 1,
             modifiers, *conversion->letter);
    return format;
}

static int written_width(const ferry_impl_conversion *conversion) {
    int width = 0;
    for (const char *c = conversion->start + 1; c < conversion->modifiers && *c != '.'; c++)
        if (*c >= '0' && *c <= '9' && width < 1 << 24) width = 10 * width + *c - '0';
    return width;
}

static void print_packed_word(FILE *file, const ferry_impl_conversion *conversion, int width,
                              int precision, uint64_t word) {
    const char letter = *conversion->letter, *own = conversion->modifiers;
    double real = 0;
    memcpy(&real, &word, sizeof real);
    const char *narrow = own[0] != 'h' ? "" : own[1] == 'h' ? "hh" : "h";
    if (ferry_impl_is_one_of(letter, "aAeEfFgG"))
        fprintf(file, rewrite_conversion(conversion, "").text, width, precision, real);
    else if (letter == 'p')
        fprintf(file, rewrite_conversion(conversion, "").text, width, -1, (void *)(uintptr_t)word);
    else if (!ferry_impl_is_one_of(letter, "cdiouxX"))
        fwrite(conversion->start, 1, (size_t)(conversion->letter + 1 - conversion->start), file);
    else if (letter != 'c' && ferry_impl_is_one_of(own[0], "ljzt"))
        fprintf(file, rewrite_conversion(conversion, "ll").text, width, precision, (long long)word);
    else
        fprintf(file, rewrite_conversion(conversion, narrow).text, width, precision, (int)word);
}

static void print_conversion(FILE *file, const ferry_impl_conversion *conversion,
                             packed_arguments *arguments) {
    const int width =
        conversion->takes_width ? (int)take_packed_word(arguments) : written_width(conversion);
    const int precision =
        conversion->takes_precision ? (int)take_packed_word(arguments) : conversion->precision;
    if (ferry_impl_converts_string(conversion)) {
        fprintf(file, rewrite_conversion(conversion, "").text, width, precision,
                take_packed_string(arguments));
        return;
    }
    const uint64_t word = take_packed_word(arguments);
    if (!arguments->is_short) print_packed_word(file, conversion, width, precision, word);
}

void ferry_impl_print_message(FILE *file, const char *packed, size_t size) {
    packed_arguments arguments = {packed, packed + size, false};
    const char *text = take_packed_string(&arguments);
    for (ferry_impl_conversion found;
         !arguments.is_short && ferry_impl_find_conversion(text, &found); text = found.letter + 1) {
        fwrite(text, 1, (size_t)(found.start - text), file);
        if (*found.letter == '%')
            fputc('%', file);
        else
            print_conversion(file, &found, &arguments);
    }
    fputs(arguments.is_short ? "..." : text, file);
}
