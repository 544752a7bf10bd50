// ferry-info: the machine, its spaces, and the one that Ferry chooses.
#include <stdlib.h>
#include <string.h>

#include "common/app.h"
#include "info/report.h"

static void find_spaces(report *findings) {
    int count = 0;
    app_check(ferry_space_list(NULL, 0, &count));
    ferry_space *spaces = app_allocate((size_t)count, sizeof(ferry_space));
    app_check(ferry_space_list(spaces, count, &findings->space_count));
    findings->spaces = app_allocate((size_t)count, sizeof *findings->spaces);
    for (int s = 0; s < findings->space_count; s++) {
        findings->spaces[s].name = ferry_space_name(spaces[s]);
        app_check(ferry_space_query(spaces[s], &findings->spaces[s].info));
    }
    free((void *)spaces);
}

// A space that cannot be used is what people run this program to understand, so it goes on.
static char *start_or_explain(const char *space_name) {
    const ferry_status status = ferry_init(&(ferry_config){.space = space_name});
    if (status == FERRY_OK) return NULL;
    if (status != FERRY_ERR_SPACE) app_check(status);
    const size_t size = strlen(ferry_last_error()) + 1;
    char *refusal = memcpy(app_allocate(size, 1), ferry_last_error(), size);
    app_check(ferry_init(&(ferry_config){.space = "host"}));
    return refusal;
}

int main(int argc, char **argv) {
    report findings = {0};
    int64_t ranks = 0;
    const app_option options[] = {
        {"--topology FILE", "describe the machine that `lstopo FILE.xml` recorded",
         .text = &findings.topology},
        {"--ranks N", "show the GPU and CPUs that each of N local ranks gets", .integer = &ranks,
         .min = 1, .max = 4096},
        {0},
    };
    const app_command command = {
        "ferry-info", "Shows the machine, its spaces, and which one Ferry chooses and why.",
        options};
    const app_context app = app_parse(&command, argc, argv);
    if (findings.topology && app.space_name)
        app_fail("--space is about this machine, so it cannot go with --topology");
    if (findings.topology && ranks == 0) ranks = 1;

    char *refusal = start_or_explain(findings.topology ? "serial" : app.space_name);
    app_check(ferry_machine_create(&findings.machine, findings.topology, (int)ranks));
    if (!findings.topology) find_spaces(&findings);
    findings.choice = refusal ? NULL : ferry_space_name(ferry_default_space());
    findings.reason = refusal ? refusal : ferry_default_space_reason();

    if (app.json)
        print_json_report(&findings);
    else
        print_text_report(&findings);
    if (refusal) app_fail("%s", refusal);
    app_check(ferry_machine_destroy(&findings.machine));
    free(findings.spaces);
    return app_finish(true);
}
