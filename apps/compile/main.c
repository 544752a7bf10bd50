// ferry-compile: fills the cache with a module for a machine that has no compiler.
#include <string.h>

#include "common/app.h"
#include "common/json.h"

enum { MOST_SPACES = 128 };

// Ends this program's own arguments at `--`, and returns the compiler's.
static const char *const *split_arguments(int *argc, char **argv) {
    for (int a = 1; a < *argc; a++) {
        if (strcmp(argv[a], "--") != 0) continue;
        *argc = a;
        return (const char *const *)argv + a + 1;
    }
    return NULL;
}

// A module for a device is compiled for all the devices that the process can use.
static const char *architectures_here(ferry_space space) {
    static char names[1024];
    ferry_space spaces[MOST_SPACES];
    int count = 0;
    ferry_space_info info;
    app_check(ferry_space_query(space, &info));
    if (strcmp(info.vendor, "host") == 0) return "host";
    app_check(ferry_space_list(spaces, MOST_SPACES, &count));
    for (int s = 0; s < count && s < MOST_SPACES; s++) {
        app_check(ferry_space_query(spaces[s], &info));
        const char *name = info.is_gpu ? info.architecture : info.vendor;
        const size_t used = strlen(names);
        if (strcmp(name, "host") != 0 && !strstr(names, name))
            snprintf(names + used, sizeof names - used, "%s%s", used ? "," : "", name);
    }
    return names;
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
    if (!architecture == !app.space_name)
        app_fail("give either --arch, which ferry-info shows on the other machine, or --space for "
                 "this one");

    app_check(ferry_init(
        &(ferry_config){.space = architecture ? "serial" : app.space_name, .no_bind = true}));
    if (!architecture) architecture = architectures_here(ferry_default_space());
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
