// What every program shares: its command line, its space, its failures and its clock.
#ifndef APP_APP_H
#define APP_APP_H

#include <stdbool.h>

#include <ferry.h>

#include "common/options.h"

/// The options that every program takes.
typedef struct {
    const char *space_name; ///< --space, or NULL.
    bool json; ///< --json.
    ferry_space space; ///< Set by app_start().
} app_context;

/// Reads the command line, and exits after --help or a mistake. Does not start Ferry.
app_context app_parse(const app_command *command, int argc, char **argv);

/// Starts Ferry on the space that was asked for, or exits with the reason.
void app_start(app_context *app);

/// Stops Ferry and checks that the output was written. Returns the status for main().
int app_finish(bool succeeded);

/// Prints "PROGRAM: warning: message" on standard error.
__attribute__((format(printf, 1, 2))) void app_warn(const char *format, ...);

/// Prints "PROGRAM: message" on standard error, and exits with failure.
__attribute__((format(printf, 1, 2))) _Noreturn void app_fail(const char *format, ...);

/// Makes app_fail() call @p hook before it exits, for example to end the other ranks of a job.
void app_on_failure(void (*hook)(void));

/// Fails with Ferry's message unless @p status is FERRY_OK.
void app_check(ferry_status status);

/// Returns zeroed host memory for free(), or fails.
void *app_allocate(size_t count, size_t size);

/// Seconds since an arbitrary moment, on a clock that never steps.
double app_seconds(void);

#endif
