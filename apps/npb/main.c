// ferry-npb: runs one NAS kernel, and checks it against the published answer.
#include <math.h>

#include "common/app.h"
#include "common/json.h"
#include "common/progress.h"
#include "npb/npb.h"

static const char *const kernel_names[] = {"ep", "is", "cg", "mg", NULL};
static npb_result (*const kernels[])(ferry_space, npb_class) = {npb_ep, npb_is, npb_cg, npb_mg};
static const char *const class_names[] = {"S", "W", "A", "B", "C", NULL};

typedef struct {
    const char *space, *kernel, *size;
    npb_result result;
    double mops;
    bool verified;
} report;

static bool verify(const npb_result *result) {
    bool verified = true;
    for (int i = 0; i < NPB_MOST_CHECKS && result->checks[i].name; i++) {
        npb_check check = result->checks[i];
        if (fabs(check.value - check.published) <= check.tolerance * fabs(check.published))
            continue;
        app_warn("%s is %.14g, but should be %.14g", check.name, check.value, check.published);
        verified = false;
    }
    return verified;
}

static void print_json(const report *run) {
    app_json json = app_json_begin(stdout);
    app_json_string(&json, "space", run->space);
    app_json_string(&json, "kernel", run->kernel);
    app_json_string(&json, "class", run->size);
    app_json_bool(&json, "verified", run->verified);
    app_json_real(&json, "seconds", run->result.seconds);
    app_json_real(&json, "mops", run->mops);
    for (int i = 0; i < NPB_MOST_CHECKS && run->result.checks[i].name; i++)
        app_json_real(&json, run->result.checks[i].name, run->result.checks[i].value);
    if (run->result.counts[0]) {
        app_json_begin_array(&json, "counts");
        for (int i = 0; i < NPB_MOST_COUNTS; i++)
            app_json_integer(&json, NULL, run->result.counts[i]);
        app_json_end_array(&json);
    }
    app_json_end(&json);
}

static void print_text(const report *run) {
    printf("NAS kernel %s, class %s, on %s\n", run->kernel, run->size, run->space);
    for (int i = 0; i < NPB_MOST_CHECKS && run->result.checks[i].name; i++) {
        npb_check check = run->result.checks[i];
        printf("  %-13s %.14g (expected %.14g)\n", check.name, check.value, check.published);
    }
    printf("  %-13s %.4g\n", "seconds", run->result.seconds);
    printf("  %-13s %.1f\n", "Mop/s", run->mops);
    printf("  %-13s %s\n", "verified", run->verified ? "yes" : "NO");
}

int main(int argc, char **argv) {
    int kernel = 0;
    int size = 0;
    const app_option options[] = {
        {"KERNEL", "the benchmark", .choice = &kernel, .choices = kernel_names},
        {"CLASS", "its size, smallest first", .choice = &size, .choices = class_names},
        {0},
    };
    const app_command command = {
        "ferry-npb", "Runs a kernel of the NAS Parallel Benchmarks, and checks its answer.",
        options};
    app_context app = app_parse(&command, argc, argv);
    app_start(&app);

    report run = {.space = ferry_space_name(app.space),
                  .kernel = kernel_names[kernel],
                  .size = class_names[size]};
    run.result = kernels[kernel](app.space, (npb_class)size);
    run.mops = 1e-6 * run.result.operations / run.result.seconds;
    run.verified = verify(&run.result);
    app_progress_clear();
    (app.json ? print_json : print_text)(&run);
    return app_finish(run.verified);
}
