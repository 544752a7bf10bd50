#include "bench/report.h"

#include <math.h>
#include <stdio.h>

#include "common/json.h"

static bool as_json;
static app_json json;
static struct {
    const char *mark, *words, *json_field;
    int cases;
    double sum_of_logarithms;
} groups[BENCH_GROUPS] = {
    [BENCH_UNGROUPED] = {.mark = ""},
    [BENCH_LARGE] = {.mark = " *", .words = "large cases", .json_field = "geometric_mean"},
    [BENCH_CUDA_STYLE] = {.mark = " +",
                          .words = "kernels in CUDA's style",
                          .json_field = "cuda_style_geometric_mean"},
};

void bench_report_begin(const char *space, bool wants_json) {
    as_json = wants_json;
    if (as_json) {
        json = app_json_begin(stdout);
        app_json_string(&json, "space", space);
        app_json_begin_array(&json, "cases");
        return;
    }
    printf("ferry-bench on %s: median times; a ratio above 1 means that Ferry is faster\n", space);
    printf("%-34s %11s %8s  %-12s %11s %6s\n", "case", "Ferry, us", "GB/s", "baseline", "us",
           "ratio");
}

static void report_as_json(const bench_result *result) {
    app_json_begin_object(&json, NULL);
    app_json_string(&json, "name", result->name);
    app_json_real(&json, "seconds", result->ferry_seconds);
    if (result->bytes > 0) app_json_real(&json, "bytes", result->bytes);
    app_json_string(&json, "baseline", result->baseline);
    if (result->baseline) {
        app_json_real(&json, "baseline_seconds", result->baseline_seconds);
        app_json_real(&json, "ratio", result->baseline_seconds / result->ferry_seconds);
        app_json_bool(&json, "large", result->group == BENCH_LARGE);
        app_json_bool(&json, "verified", result->agrees);
    }
    app_json_end_object(&json);
}

static void report_as_row(const bench_result *result) {
    printf("%-34s %11.2f ", result->name, result->ferry_seconds * 1e6);
    if (result->bytes > 0)
        printf("%8.1f  ", result->bytes / result->ferry_seconds * 1e-9);
    else
        printf("%8s  ", "");
    if (result->baseline)
        printf("%-12s %11.2f %6.3f%s%s\n", result->baseline, result->baseline_seconds * 1e6,
               result->baseline_seconds / result->ferry_seconds, groups[result->group].mark,
               result->agrees ? "" : "  WRONG RESULT");
    else
        puts("none here, so not checked");
    fflush(stdout);
}

void bench_report(const bench_result *result) {
    if (result->group != BENCH_UNGROUPED) {
        groups[result->group].cases++;
        groups[result->group].sum_of_logarithms +=
            log(result->baseline_seconds / result->ferry_seconds);
    }
    (as_json ? report_as_json : report_as_row)(result);
}

void bench_report_end(void) {
    if (as_json) app_json_end_array(&json);
    for (int n = BENCH_LARGE; n < BENCH_GROUPS; n++) {
        if (groups[n].cases == 0) continue;
        const double mean = exp(groups[n].sum_of_logarithms / groups[n].cases);
        if (as_json)
            app_json_real(&json, groups[n].json_field, mean);
        else if (groups[n].cases > 1)
            printf("%s The geometric mean of these %d %s is %.3f.\n", groups[n].mark + 1,
                   groups[n].cases, groups[n].words, mean);
    }
    if (as_json) app_json_end(&json);
}
