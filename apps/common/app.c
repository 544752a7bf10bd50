#include "common/app.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/progress.h"

static const char *program_name = "ferry";
static void (*failure_hook)(void);

app_context app_parse(const app_command *command, int argc, char **argv) {
    app_context app = {0};
    const app_option standard[] = {
        {"--space NAME", "auto, host, serial, nvidia[:N], amd[:N] or emulated[:N]",
         .text = &app.space_name},
        {"--json", "print the result as JSON", .flag = &app.json},
        {0},
    };
    program_name = command->name;
    char error[APP_MESSAGE_SIZE];
    switch (app_options_parse(command, standard, argc, argv, error)) {
    case APP_OPTIONS_HELP:
        app_options_help(command, standard, stdout);
        exit(EXIT_SUCCESS);
    case APP_OPTIONS_ERROR:
        app_fail("%s\nSee '%s --help'.", error, command->name);
    case APP_OPTIONS_OK:
        break;
    }
    return app;
}

void app_start(app_context *app) {
    app_check(ferry_init(&(ferry_config){.space = app->space_name}));
    app->space = ferry_default_space();
}

int app_finish(bool succeeded) {
    app_progress_clear();
    app_check(ferry_finalize());
    if (fflush(stdout) != 0 || ferror(stdout))
        app_fail("cannot write the output: %s", strerror(errno));
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

__attribute__((format(printf, 2, 0))) static void report(const char *kind, const char *format,
                                                         va_list arguments) {
    app_progress_clear();
    fflush(stdout);
    fprintf(stderr, "%s: %s", program_name, kind);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void app_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report("warning: ", format, arguments);
    va_end(arguments);
}

void app_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report("", format, arguments);
    va_end(arguments);
    if (failure_hook) failure_hook();
    exit(EXIT_FAILURE);
}

void app_on_failure(void (*hook)(void)) { failure_hook = hook; }

void app_check(ferry_status status) {
    if (status != FERRY_OK) app_fail("%s", ferry_last_error());
}

void *app_allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        app_fail("the host has no room for %.3g GB; choose a smaller problem",
                 1e-9 * (double)count * (double)size);
    return memory;
}

double app_seconds(void) { return 1e-9 * (double)ferry_timer_start().nanoseconds; }
