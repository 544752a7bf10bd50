#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "bench/report.h"

enum {
    MOST_TOPICS = 64,
    FEWEST_SAMPLES = 5,
    MOST_SAMPLES = 401,
    WARM_UP_RUNS = 4,
    MOST_SIDES = 3, // Ferry and two baselines.
    NAME_SIZE = 128
};

// Short runs are timed in batches of about this long, so that the clock does not count.
static const double batch_seconds = 100e-6;

typedef struct {
    const char *name;
    void (*run)(const bench_setting *);
} topic;

static topic topics[MOST_TOPICS];
static int topic_count;

static bench_setting setting;
static const char *selection; // Comma-separated starts of names, or NULL for all.
static double seconds_per_case = 0.15;
static const char *current_topic;
static int cases_run, cases_wrong;

void bench_register(const char *name, void (*run)(const bench_setting *)) {
    if (topic_count == MOST_TOPICS)
        app_fail("there are more than %d topics; raise MOST_TOPICS", MOST_TOPICS);
    topics[topic_count++] = (topic){name, run};
}

// Whether `name` starts with an item of the list. With `is_prefix`, whether a longer name could.
static bool is_listed(const char *list, const char *name, bool is_prefix) {
    for (const char *item = list; *item; item += strspn(item, ",")) {
        const size_t length = strcspn(item, ",");
        if (length > 0 &&
            strncmp(item, name, is_prefix && strlen(name) < length ? strlen(name) : length) == 0)
            return true;
        item += length;
    }
    return false;
}

static bool is_selected(const char *name, bool is_prefix) {
    return !selection || is_listed(selection, name, is_prefix);
}

bool bench_is_selected(const char *name) {
    char full[NAME_SIZE];
    snprintf(full, sizeof full, "%s/%s", current_topic, name);
    return is_selected(full, false);
}

// Large cases are bound by memory or arithmetic, and do the same work in CUDA or OpenMP.
static bench_group group_of(const char *name, bench_baseline baseline) {
    static const char large[] =
        "algorithms/scan,algorithms/select,algorithms/histogram,bodies/,copies/transpose,"
        "copies/to-float,copies/fill,csr/,heat/1264,heat/4000,loops/,md/forces,others/,scan/,sort/,"
        "stencil/,stream/";
    if (!baseline.run || (setting.on_host && strcmp(baseline.name, "OpenMP") != 0))
        return BENCH_UNGROUPED;
    if (is_listed("kernels/", name, false)) return BENCH_CUDA_STYLE;
    return is_listed(large, name, false) && !strstr(name, "-cached") ? BENCH_LARGE
                                                                     : BENCH_UNGROUPED;
}

static double time_runs(const bench_case *comparison, void (*run)(void *), int runs) {
    if (comparison->resets_every_run && comparison->reset) comparison->reset(comparison->data);
    const double start = app_seconds();
    for (int n = 0; n < runs; n++) run(comparison->data);
    return (app_seconds() - start) / runs;
}

static double digest_of_run(const bench_case *comparison, void (*run)(void *), double *seconds) {
    if (comparison->reset) comparison->reset(comparison->data);
    const double start = app_seconds();
    run(comparison->data);
    *seconds = app_seconds() - start;
    return comparison->digest(comparison->data);
}

static bool baseline_agrees(const bench_case *comparison, bench_baseline baseline, const char *name,
                            double ours, double *seconds) {
    // A CUDA baseline may spend its first run on choosing its launch shapes.
    if (setting.on_nvidia && !comparison->baseline_runs_once) {
        if (comparison->reset) comparison->reset(comparison->data);
        baseline.run(comparison->data);
    }
    const double theirs = digest_of_run(comparison, baseline.run, seconds);
    if (isfinite(ours) && fabs(ours - theirs) <= comparison->tolerance * fabs(theirs)) return true;
    app_warn("%s: Ferry's result sums up to %.17g, and %s's to %.17g", name, ours, baseline.name,
             theirs);
    return false;
}

static int by_value(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// The sides take turns, and swap places each round, so that drift and cache state favour neither.
static void time_sides(const bench_case *comparison, const bench_baseline *side_of, int sides,
                       double *median) {
    int batch[MOST_SIDES] = {1, 1, 1};
    for (int side = 0; side < sides && !setting.quick; side++) {
        double seconds = 0;
        for (int n = 0; n < WARM_UP_RUNS && seconds < seconds_per_case / WARM_UP_RUNS; n++)
            seconds = time_runs(comparison, side_of[side].run, 1);
        if (!comparison->resets_every_run)
            batch[side] = 1 + (int)fmin(batch_seconds / seconds, 1000);
    }
    double samples[MOST_SIDES][MOST_SAMPLES];
    const double deadline = app_seconds() + seconds_per_case;
    int count = 0;
    do {
        for (int turn = 0; turn < sides; turn++) {
            const int side = (turn + count) % sides;
            samples[side][count] = time_runs(comparison, side_of[side].run, batch[side]);
        }
        count++;
    } while (!setting.quick && count < MOST_SAMPLES &&
             (count < FEWEST_SAMPLES || app_seconds() < deadline));
    for (int side = 0; side < sides; side++) {
        qsort(samples[side], (size_t)count, sizeof(double), by_value);
        median[side] = samples[side][count / 2];
    }
}

void bench_compare(const bench_case *comparison) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s/%s", current_topic, comparison->name);
    if (!is_selected(name, false)) return;
    bench_baseline side[MOST_SIDES] = {{"Ferry", comparison->ferry}};
    int sides = 1;
    if (setting.on_host && comparison->host.run) side[sides++] = comparison->host;
    if (setting.on_nvidia && comparison->nvidia.run) side[sides++] = comparison->nvidia;
    if (setting.on_nvidia && comparison->tuned.run) side[sides++] = comparison->tuned;

    double median[MOST_SIDES] = {0};
    bool agrees = true;
    if (sides > 1) {
        const double ours = digest_of_run(comparison, comparison->ferry, &median[0]);
        for (int n = 1; n < sides; n++)
            agrees &= baseline_agrees(comparison, side[n], name, ours, &median[n]);
    } else if (comparison->reset) {
        comparison->reset(comparison->data);
    }
    time_sides(comparison, side, comparison->baseline_runs_once ? 1 : sides, median);
    const int best = sides > 2 && median[2] < median[1] ? 2 : 1;
    bench_report(&(bench_result){name, side[best].name, median[0], median[best], comparison->bytes,
                                 agrees, group_of(name, side[best])});
    cases_run++;
    cases_wrong += !agrees;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const topic *)left)->name, ((const topic *)right)->name);
}

static bool space_is(const char *kind) {
    return strncmp(ferry_space_name(setting.space), kind, strlen(kind)) == 0;
}

int main(int argc, char **argv) {
    bool lists = false;
    const app_option options[] = {
        {"--only NAMES",
         "run the cases whose names start with one of these, such as stream,scan/inclusive",
         .text = &selection},
        {"--list", "list the topics", .flag = &lists},
        {"--seconds S", "time to spend on each case", .real = &seconds_per_case, .min = 0,
         .max = 3600},
        {"--quick", "check the results at small sizes; the times then mean nothing",
         .flag = &setting.quick},
        {0},
    };
    app_context app = app_parse(
        &(app_command){
            "ferry-bench",
            "Times Ferry beside hand-written CUDA or plain OpenMP, and checks that they agree.",
            options},
        argc, argv);
    qsort(topics, (size_t)topic_count, sizeof *topics, by_name);
    if (lists) {
        for (int n = 0; n < topic_count; n++) puts(topics[n].name);
        return EXIT_SUCCESS;
    }

    app_start(&app);
    setting.space = app.space;
    setting.on_host = space_is("host") || space_is("serial");
    setting.on_nvidia = space_is("nvidia");
    bench_report_begin(ferry_space_name(app.space), app.json);
    for (int n = 0; n < topic_count; n++) {
        current_topic = topics[n].name;
        if (is_selected(current_topic, true)) topics[n].run(&setting);
    }
    bench_report_end();
    if (cases_run == 0) app_warn("no case on this space matches --only; --list shows the topics");
    return app_finish(cases_run > 0 && cases_wrong == 0);
}
