#include "common/options.h"

#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "common/numbers.h"

// The command's own options, followed by the extra ones.
typedef struct {
    const app_option *tables[2];
} option_list;

static const app_option *option_at(option_list list, int index) {
    for (int table = 0; table < 2; table++)
        for (const app_option *option = list.tables[table]; option && option->syntax; option++)
            if (index-- == 0) return option;
    return NULL;
}

static bool is_operand(const app_option *option) { return option->syntax[0] != '-'; }

static bool takes_value(const app_option *option) {
    return option->integer || option->real || option->text || option->choices;
}

static const app_option *find_operand(option_list list, int position) {
    const app_option *option = NULL;
    for (int i = 0; (option = option_at(list, i)); i++)
        if (is_operand(option) && position-- == 0) break;
    return option;
}

static const app_option *find_named(option_list list, const char *name) {
    const app_option *option = NULL;
    for (int i = 0; (option = option_at(list, i)); i++) {
        for (const char *spelling = option->syntax; *spelling == '-';) {
            size_t length = strcspn(spelling, ", ");
            if (length == strlen(name) && memcmp(spelling, name, length) == 0) return option;
            spelling += length + strspn(spelling + length, ", ");
        }
    }
    return NULL;
}

__attribute__((format(printf, 2, 3))) static bool reject(char *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error, APP_MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

static void list_choices(const app_option *option, char text[APP_MESSAGE_SIZE]) {
    size_t used = 0;
    for (const char *const *choice = option->choices; *choice && used < APP_MESSAGE_SIZE;
         choice++) {
        const char *separator = choice[1] ? ", " : " or ";
        used += (size_t)snprintf(text + used, APP_MESSAGE_SIZE - used, "%s%s",
                                 used ? separator : "", *choice);
    }
}

static bool store_choice(const app_option *option, const char *name, const char *value,
                         char *error) {
    for (int i = 0; option->choices[i]; i++) {
        if (strcasecmp(option->choices[i], value) != 0) continue;
        *option->choice = i;
        return true;
    }
    char choices[APP_MESSAGE_SIZE];
    list_choices(option, choices);
    return reject(error, "%s must be %s, not '%s'", name, choices, value);
}

static bool store_number(const app_option *option, const char *name, const char *value,
                         char *error) {
    int64_t integer = 0;
    double real = 0;
    bool valid =
        option->integer ? app_parse_integer(value, &integer) : app_parse_real(value, &real);
    if (option->integer) real = (double)integer;
    const char *kind = option->integer ? "a whole number" : "a number";
    if (option->max != 0 && (!valid || real < option->min || real > option->max))
        return reject(error, "%s must be %s from %.15g to %.15g, not '%s'", name, kind, option->min,
                      option->max, value);
    if (!valid || real < option->min)
        return reject(error, "%s must be %s, at least %.15g, not '%s'", name, kind, option->min,
                      value);
    if (option->integer) *option->integer = integer;
    if (option->real) *option->real = real;
    return true;
}

static bool store(const app_option *option, const char *name, const char *value, char *error) {
    if (option->choices) return store_choice(option, name, value, error);
    if (option->integer || option->real) return store_number(option, name, value, error);
    if (option->text) *option->text = value;
    if (option->flag) *option->flag = true;
    if (option->choice) *option->choice = option->constant;
    return true;
}

// Reads the option at argv[*index], and leaves *index on the last argument that it used.
static bool parse_named(option_list list, int argc, char **argv, int *index, char *error) {
    const char *argument = argv[*index];
    const char *equals = strchr(argument, '=');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    const app_option *option = find_named(list, name);
    if (!option) return reject(error, "unknown option '%s'", name);
    if (!takes_value(option))
        return equals ? reject(error, "%s takes no value", name) : store(option, name, "", error);
    if (equals) return store(option, name, equals + 1, error);
    ++*index;
    if (*index == argc || strncmp(argv[*index], "--", 2) == 0)
        return reject(error, "%s needs a value", name);
    return store(option, name, argv[*index], error);
}

static bool parse_all(option_list list, int argc, char **argv, char *error) {
    int operands = 0;
    bool options_ended = false;
    for (int i = 1; i < argc; i++) {
        if (options_ended || argv[i][0] != '-' || argv[i][1] == '\0') {
            const app_option *operand = find_operand(list, operands++);
            if (!operand) return reject(error, "unexpected argument '%s'", argv[i]);
            if (!store(operand, operand->syntax, argv[i], error)) return false;
        } else if (strcmp(argv[i], "--") == 0) {
            options_ended = true;
        } else if (!parse_named(list, argc, argv, &i, error)) {
            return false;
        }
    }
    const app_option *missing = find_operand(list, operands);
    if (missing && missing->syntax[0] != '[')
        return reject(error, "%s is missing (%s)", missing->syntax, missing->help);
    return true;
}

app_options_result app_options_parse(const app_command *command, const app_option *extra, int argc,
                                     char **argv, char error[APP_MESSAGE_SIZE]) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "-h") == 0 || strcmp(argv[i], "--help") == 0) return APP_OPTIONS_HELP;
    option_list list = {{command->options, extra}};
    return parse_all(list, argc, argv, error) ? APP_OPTIONS_OK : APP_OPTIONS_ERROR;
}

static void print_option(const app_option *option, FILE *out) {
    fprintf(out, "  %-22s %s", option->syntax, option->help);
    if (option->choices) {
        char choices[APP_MESSAGE_SIZE];
        list_choices(option, choices);
        fprintf(out, ": %s", choices);
    }
    // A value that the option would reject stands for "not given", and is no default to show.
    if (option->choices && !is_operand(option) && *option->choice >= 0)
        fprintf(out, " (default %s)", option->choices[*option->choice]);
    if (option->integer && (double)*option->integer >= option->min)
        fprintf(out, " (default %lld)", (long long)*option->integer);
    if (option->real && *option->real >= option->min) fprintf(out, " (default %g)", *option->real);
    fputc('\n', out);
}

void app_options_help(const app_command *command, const app_option *extra, FILE *out) {
    option_list list = {{command->options, extra}};
    const app_option *option = NULL;
    fprintf(out, "Usage: %s [OPTION]...", command->name);
    for (int i = 0; (option = find_operand(list, i)); i++) fprintf(out, " %s", option->syntax);
    fprintf(out, "\n%s\n\n", command->summary);
    for (int i = 0; (option = option_at(list, i)); i++) print_option(option, out);
    print_option(&(app_option){.syntax = "-h, --help", .help = "show this help"}, out);
}
