// Command lines, described by a table.
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { APP_MESSAGE_SIZE = 512 };

/// One row of a table that ends with `{0}`. Set one destination; what it holds is the default.
///
///     {"-n, --steps N", "time steps", .integer = &steps, .min = 1, .max = 1e9},
///     {"--float", "single precision", .flag = &single},
///     {"--order X", "kernel order", .choice = &order, .choices = names},
///     {"FILE", "a required operand", .text = &path},
///     {"[FILE]", "an optional operand", .text = &path},
typedef struct {
    const char *syntax; ///< The spellings, then the value's name, as --help shows them.
    const char *help;
    bool *flag;
    int64_t *integer;
    double *real;
    const char **text;
    int *choice; ///< Receives an index into `choices`, matched in any letter case.
    const char *const *choices; ///< Ends with NULL. Without it, the option is a switch...
    int constant; ///< ...that stores this in `choice`.
    double min, max; ///< Inclusive limits of a number. A `max` of zero means none.
} app_option;

typedef struct {
    const char *name;
    const char *summary; ///< Shown under the usage line.
    const app_option *options; ///< May be NULL.
} app_command;

typedef enum { APP_OPTIONS_OK, APP_OPTIONS_HELP, APP_OPTIONS_ERROR } app_options_result;

/// Fills the destinations of the command's table and of @p extra, which may be NULL.
/// A value follows its option as the next argument or after `=`; `--` ends the options.
app_options_result app_options_parse(const app_command *command, const app_option *extra, int argc,
                                     char **argv, char error[APP_MESSAGE_SIZE]);

void app_options_help(const app_command *command, const app_option *extra, FILE *out);

#endif
