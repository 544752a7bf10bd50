// ferry-compile: fills the cache with a module for a machine that has no compiler.
#include <string.h>

#include "common/app.h"
#include "common/json.h"

// Ends this program's own arguments at `--`, and returns the compiler's.
static const char *const *split_arguments(int *argc, char **argv) {
    for (int a = 1; a < *argc; a++) {
        if (strcmp(argv[a], "--") != 0) continue;
        *argc = a;
        return (const char *const *)argv + a + 1;
    }
    return NULL;
}

int main(int argc, char **argv) {
    ferry_source source = {.options = split_arguments(&argc, argv)};
    const char *architecture = NULL;
    const app_option options[] = {
        {"--arch NAMES",
         "host, emulated, or all of a machine's GPUs, such as sm_90 or gfx90a,sm_80",
         .text = &architecture},
        {"FILE", "the source; the compiler's options follow it, after `--`", .text = &source.path},
        {0},
    };
    const app_command command = {
        "ferry-compile", "Compiles a module into the cache, where ferry_module_load finds it.",
        options};
    const app_context app = app_parse(&command, argc, argv);
    if (!architecture || app.space_name)
        app_fail("name the architecture with --arch; ferry-info shows it on the other machine");

    app_check(ferry_init(&(ferry_config){.space = "serial", .no_bind = true}));
    const ferry_status status = ferry_module_precompile(architecture, &source);
    const char *log = ferry_module_log();
    if (log) fputs(log, stderr);
    if (status != FERRY_OK && log && strstr(ferry_last_error(), "did not compile"))
        app_fail("'%s' did not compile", source.path);
    app_check(status);
    if (app.json) {
        app_json json = app_json_begin(stdout);
        app_json_string(&json, "file", source.path);
        app_json_string(&json, "architecture", architecture);
        app_json_bool(&json, "compiled", log != NULL);
        app_json_end(&json);
    } else {
        printf("%s: %s for %s\n", source.path, log ? "compiled" : "already cached", architecture);
    }
    return app_finish(true);
}
